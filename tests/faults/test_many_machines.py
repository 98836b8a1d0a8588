"""A web server and two workers that share PostgreSQL, Redis and a bucket, but no folder."""

from contextlib import ExitStack

import pytest

from tests import data, servers
from tests.portal import PASSWORD, QUICK_CHORES, SteeredPortal, Visitor, wait_for

RUN = {"method": "skipgram", "dim": 100, "epochs": 6, "subsample": 0, "threads": 1}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    bucket = servers.Bucket()
    with ExitStack() as stack:
        env = stack.enter_context(servers.database()) | servers.broker() | bucket.env
        env |= QUICK_CHORES | {"FIRTH_GPU_QUEUE": "on"}
        env |= {"FIRTH_LONG_WORKERS": "1", "FIRTH_SHORT_WORKERS": "1", "FIRTH_COPIES_MB": "0"}
        web = SteeredPortal(tmp_path_factory.mktemp("web"), **env)
        web.flags = ["--no-worker"]
        stack.enter_context(web.running())
        web.bucket = bucket
        web.workers = [
            stack.enter_context(web.another_worker(tmp_path_factory.mktemp("worker")))
            for _ in range(2)
        ]
        web.visitor = Visitor(web)
        web.corpus = web.visitor.add_text(data.topic_text())
        web.visitor.submit(f"{web.corpus}train/", **RUN)
        web.wait_until_idle()
        web.first = newest(web)
        yield web
        for worker in web.workers:
            worker.kill_all()


def runs_of(cluster):
    return [
        worker.log.read_text().count("Starting train")
        + worker.log.read_text().count("Starting resample")
        for worker in cluster.workers
    ]


def newest(cluster):
    query = "SELECT id FROM embeddings_vectorset WHERE resample_of_id IS NULL ORDER BY created"
    return f"{cluster.url}/vector-sets/{cluster.rows(query)[-1][0]}"


@pytest.mark.accept
def test_sweeps_and_stability_runs_spread_over_the_workers(cluster):
    visitor, earlier = cluster.visitor, runs_of(cluster)
    with cluster.holding_training():
        visitor.submit(f"{cluster.corpus}train/", **RUN, sweep="seed", sweep_values="1 2 3 4")
        cluster.wait_until_held(jobs=2)
    cluster.wait_until_idle()
    swept = runs_of(cluster)
    assert sum(swept) - sum(earlier) == 4
    assert all(after > before for before, after in zip(earlier, swept, strict=True))
    with cluster.holding_training():
        visitor.submit(f"{newest(cluster)}/resamples/", runs=4)
        cluster.wait_until_held(jobs=2)
    cluster.wait_until_idle()
    assert all(after > before for before, after in zip(swept, runs_of(cluster), strict=True))
    assert "of 4 runs" in visitor.get(f"{newest(cluster)}/stability/?word=apple").text
    assert "<mark>apple" in visitor.get(f"{newest(cluster)}/word/?word=apple").text


def test_copies_leave_and_are_fetched_again(cluster):
    folders = [cluster.folder, *(worker.folder for worker in cluster.workers)]
    wait_for(
        lambda: (
            not [
                copy
                for folder in folders
                for area in ("vectors", "corpora")
                for copy in folder.glob(f"{area}/*")
            ]
        )
    )
    assert "<mark>pear" in cluster.visitor.get(f"{cluster.first}/word/?word=pear").text


def test_another_machine_takes_up_a_dead_ones_checkpoint(cluster):
    visitor = cluster.visitor
    undisturbed, before = visitor.get(f"{cluster.first}/download.bin").content, runs_of(cluster)
    with cluster.holding_training():
        visitor.submit(f"{cluster.corpus}train/", **RUN)
        cluster.wait_until_held()
        busy = cluster.workers[runs_of(cluster)[1] > before[1]]
        busy.kill_all()
        cluster.wait_until_lost()
    assert cluster.ended("status, attempt") == ("done", 2)
    assert (
        "resumed_after_epoch"
        in cluster.rows("SELECT training FROM embeddings_vectorset ORDER BY created")[-1][0]
    )
    assert visitor.get(f"{newest(cluster)}/download.bin").content == undisturbed


@pytest.mark.accept
def test_torch_jobs_wait_for_the_gpu_queue(cluster, tmp_path):
    visitor = cluster.visitor
    job = visitor.submit(f"{cluster.corpus}train/", method="glove", engine="torch", dim=4, epochs=1)
    # An ordinary worker that does this later job has passed over the earlier one.
    visitor.submit(f"{cluster.corpus}train/", method="ppmi")
    wait_for(lambda: cluster.job("status") == ("done",))
    assert "No worker for this kind of job" in visitor.get(job).text
    assert visitor.get(f"{cluster.url}/healthz").json() == {
        "database": True,
        "broker": True,
        "storage": True,
        "worker": False,
    }
    with cluster.another_worker(
        tmp_path, FIRTH_GPU_WORKERS="1", FIRTH_LONG_WORKERS="0", FIRTH_SHORT_WORKERS="0"
    ):
        cluster.wait_until_idle()
        glove = cluster.rows("SELECT status, lane FROM embeddings_job WHERE method = 'glove'")
        assert glove == [("done", "gpu")]
        wait_for(lambda: visitor.get(f"{cluster.url}/healthz").ok)


@pytest.mark.accept
def test_the_bucket_holds_just_what_the_rows_name(cluster):
    cluster.bucket.s3.put_object(Key=f"vectors/{'0' * 32}/rows.npy", Body=b"left by a crash")
    cluster.run("shell", "-c", "from embeddings.jobs import janitor; janitor.tidy_bucket()")
    assert cluster.bucket.folders() - cluster.stored() >= {f"vectors/{'0' * 32}"}
    cluster.run("shell", "-c", "from embeddings.jobs import janitor; janitor.tidy_bucket(0)")
    assert cluster.bucket.folders() == cluster.stored()

    damaged = min(cluster.stored())
    cluster.bucket.s3.put_object(Key=f"{damaged}/words.json", Body=b"[]")
    assert f"{damaged} (corpus" in cluster.run("verify", status=1)
    cluster.visitor.submit(f"{cluster.url}/account/delete/", password=PASSWORD)
    assert not cluster.bucket.folders()
