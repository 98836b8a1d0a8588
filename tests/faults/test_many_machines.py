"""A web server and two workers that share PostgreSQL, Redis and a bucket, but no folder."""

import time
from contextlib import ExitStack

import pytest

from tests import data, servers
from tests.portal import PASSWORD, Portal, Visitor, wait_for

RUN = {"method": "skipgram", "dim": 100, "epochs": 15, "subsample": 0, "threads": 1}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    bucket = servers.Bucket()
    with ExitStack() as stack:
        env = stack.enter_context(servers.database()) | servers.broker() | bucket.env
        env |= {
            "FIRTH_JOB_STALE_SECONDS": "5",
            "FIRTH_CHECKPOINT_SECONDS": "1",
            "FIRTH_GPU_QUEUE": "on",
        }
        env |= {"FIRTH_LONG_WORKERS": "1", "FIRTH_SHORT_WORKERS": "1", "FIRTH_COPIES_MB": "0"}
        web = Portal(tmp_path_factory.mktemp("web"), **env)
        web.flags = ["--no-worker"]
        stack.enter_context(web.running())
        web.bucket = bucket
        web.workers = [
            stack.enter_context(web.another_worker(tmp_path_factory.mktemp("worker")))
            for _ in range(2)
        ]
        web.visitor = Visitor(web)
        web.corpus = web.visitor.add_text(data.topic_text(20_000))
        yield web


def runs_of(cluster):
    return [
        worker.log.read_text().count("Starting train")
        + worker.log.read_text().count("Starting resample")
        for worker in cluster.workers
    ]


def newest(cluster):
    query = "SELECT id FROM embeddings_vectorset WHERE resample_of_id IS NULL ORDER BY created"
    return f"{cluster.url}/vector-sets/{cluster.rows(query)[-1][0]}"


def test_sweeps_and_stability_runs_spread_over_the_workers(cluster):
    visitor = cluster.visitor
    visitor.submit(f"{cluster.corpus}train/", **RUN, sweep="seed", sweep_values="1 2 3 4")
    cluster.ended("status")
    swept = runs_of(cluster)
    assert (sum(swept), min(swept) > 0) == (4, True)
    visitor.submit(f"{newest(cluster)}/resamples/", runs=4)
    cluster.ended("status")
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
    assert "<mark>pear" in cluster.visitor.get(f"{newest(cluster)}/word/?word=pear").text


def test_another_machine_takes_up_a_dead_ones_checkpoint(cluster):
    visitor, run = cluster.visitor, RUN | {"epochs": 40}
    visitor.submit(f"{cluster.corpus}train/", **run)
    cluster.ended("status")
    undisturbed, before = visitor.get(f"{newest(cluster)}/download.bin").content, runs_of(cluster)
    visitor.submit(f"{cluster.corpus}train/", **run)
    wait_for(lambda: cluster.job("checkpoint")[0])
    busy = cluster.workers[runs_of(cluster)[1] > before[1]]
    busy.kill_all()
    assert cluster.ended("status, attempt") == ("done", 2)
    assert (
        "resumed_after_epoch"
        in cluster.rows("SELECT training FROM embeddings_vectorset ORDER BY created")[-1][0]
    )
    assert visitor.get(f"{newest(cluster)}/download.bin").content == undisturbed


def test_torch_jobs_wait_for_the_gpu_queue(cluster, tmp_path):
    visitor = cluster.visitor
    job = visitor.submit(f"{cluster.corpus}train/", method="glove", engine="torch", dim=4, epochs=1)
    time.sleep(2)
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
        assert cluster.ended("status, lane") == ("done", "gpu")
        assert visitor.get(f"{cluster.url}/healthz").ok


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
