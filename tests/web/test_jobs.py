import errno
import os
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from embeddings import storage
from embeddings.analyses.registry import ANALYSES
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.vectors import Vectors
from embeddings.jobs import attempt, janitor, notifications, runner, submit, sweeper
from embeddings.jobs.attempt import Attempt
from embeddings.jobs.claim import claim
from embeddings.models import Job, VectorSet
from embeddings.storage import bucket, local


@pytest.fixture
def job(owner, corpus):
    owner.train(corpus, "skipgram", epochs=3, dim=16)
    return Job.objects.get(kind="train")


def fall_silent():
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))


def outcome(job):
    job.refresh_from_db()
    return job.status, VectorSet.objects.count(), len(storage.keys_in("vectors"))


def test_a_job_is_claimed_once(job):
    assert claim("short") is None
    assert claim("long").id == job.id
    assert claim("long") is None


def test_owners_take_turns(owner, stranger, corpus):
    for member in (owner, owner, owner, stranger, stranger):
        submit.training(member.user, corpus, METHODS["skipgram"], {})
    order = []
    while job := claim("long"):
        order.append(job.owner.username[0])
        Job.objects.filter(id=job.id).end("done")
    assert "".join(order) == "ososo"


def test_a_page_polls_less_often_while_its_job_stands_in_line(owner, job):
    def poll():
        headers = {"HX-Request": "true", "HX-Target": "progress"}
        return owner.get(job.get_absolute_url(), headers=headers).text

    Job.objects.update(created=timezone.now() + timedelta(minutes=1))
    assert '"every 500ms"' in poll()
    Job.objects.update(created=timezone.now() - timedelta(minutes=1))
    assert '"every 2000ms"' in poll()
    claim("long")
    assert '"every 500ms"' in poll()


def test_a_cancelled_job_shows_so_at_once_and_stops_at_its_next_report(owner, job, monkeypatch):
    monkeypatch.setattr(attempt, "_REPORT_EVERY_SECONDS", 0)
    held, reports = Attempt(claim("long")), []

    def cancel_midway():
        reports.append(Job.objects.get(id=job.id).progress)
        if reports[-1] > 0.3:
            assert "Cancelled" in owner.post(f"/jobs/{job.id}/cancel/", follow=True).text

    held.should_stop = cancel_midway
    runner.perform(held)
    assert sum(progress > 0.3 for progress in reports) == 1
    assert outcome(job) == ("cancelled", 0, 0)


def test_a_reading_is_cancelled_from_its_corpus_and_can_be_started_again(owner, work):
    url = owner.upload("some words to read").url
    held = Attempt(claim("short"))
    cancel = f"/jobs/{held.job.id}/cancel/"
    assert cancel in owner.get(url).text
    assert owner.post(cancel).url == url
    runner.perform(held)
    assert "The reading was cancelled" in owner.get(url).text
    assert not storage.keys_in("corpora")
    again = owner.post(f"{url}readings/").url
    work()
    assert "Train vectors" in owner.get(again).text


def test_an_analysis_is_cancelled_from_its_tab_by_the_member_who_asked(world, owner, stranger):
    owner.post(f"{world.url}/publish/", {"published": ""})
    page = owner.get(f"{world.url}/evaluate/").text
    cancel = f"/jobs/{Job.objects.get(kind='analyze').id}/cancel/"
    assert cancel in page
    assert cancel not in stranger.get(f"{world.url}/evaluate/").text
    assert cancel not in owner.get(f"{world.shared_url}/evaluate/").text
    assert owner.post(cancel, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "This was cancelled" in owner.get(f"{world.url}/evaluate/").text


def test_cancelling_too_late_changes_nothing(owner, job, work):
    work()
    owner.post(f"/jobs/{job.id}/cancel/")
    assert outcome(job) == ("done", 1, 1)


def test_a_worker_that_wakes_after_losing_its_job_publishes_nothing(job, work, monkeypatch):
    frozen, save = Attempt(claim("long")), Vectors.save

    def freeze_while_saving(vectors, folder):
        monkeypatch.setattr(Vectors, "save", save)
        fall_silent()
        sweeper.sweep()
        work()
        save(vectors, folder)

    monkeypatch.setattr(Vectors, "save", freeze_while_saving)
    runner.perform(frozen)
    assert outcome(job) == ("done", 1, 1)
    assert job.attempt == 2


def test_the_sweeper_spares_live_jobs_and_gives_up_on_deadly_ones(job):
    for _ in range(sweeper.MOST_LOST_ATTEMPTS):
        assert claim("long")
        sweeper.sweep()
        assert outcome(job)[0] == "running"
        fall_silent()
        sweeper.sweep()
    assert outcome(job)[0] == "failed"
    assert "died 3 times" in job.error


def test_a_broker_that_is_down_loses_nothing(owner, corpus, notified, monkeypatch):
    notified.clear()
    with monkeypatch.context() as patch:
        patch.setattr(notifications.app, "send_task", lambda *_, **__: 1 / 0)
        assert owner.train(corpus).status_code == 302
    sweeper.sweep()
    assert notified == ["long"]


def test_a_diverged_run_advises_and_publishes_nothing(owner, corpus, work):
    url = owner.train(corpus, "skipgram", rate=50).url
    work()
    assert "lower the learning rate" in owner.get(url).text
    assert outcome(Job.objects.get(kind="train")) == ("failed", 0, 0)


def test_a_full_disk_is_named(job, work, monkeypatch):
    def save(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Vectors, "save", save)
    work()
    assert outcome(job) == ("failed", 0, 0)
    assert "disk is full" in job.error


def test_deleting_the_corpus_ends_its_training(owner, corpus, job, stored):
    held = Attempt(claim("long"))
    owner.post(f"/corpora/{corpus.id}/delete/")
    runner.perform(held)
    assert outcome(job) == ("failed", 0, 0)
    assert "corpus was deleted" in owner.get(f"/jobs/{job.id}/").text
    assert not stored()


def test_the_janitor_removes_only_old_orphans(world, stored, settings):
    janitor.tidy()
    kept = stored()
    for area in ("vectors", "scratch", "cache"):
        storage.path(f"{area}/orphan").mkdir()
        storage.path(f"{area}/orphan/file").touch()
    janitor.tidy()
    assert len(stored()) >= len(kept) + 2
    janitor.tidy(grace_seconds=0)
    assert stored() == kept
    settings.CACHE_BYTES = 0
    janitor.tidy()
    assert stored() == [path for path in kept if "cache" not in path.parts] != kept


def test_a_result_too_large_for_the_cache_does_not_push_the_others_out():
    sizes = {"cache/a/oldest": 40, "cache/a/old": 40, "cache/b/new": 40, "cache/b/huge": 200}
    for used, (key, size) in enumerate(sizes.items()):
        storage.path(key).mkdir(parents=True)
        storage.path(f"{key}/file").write_bytes(bytes(size))
        os.utime(storage.path(key), (used, used))
    local.trim(sizes, 100)
    assert [key for key in sizes if storage.path(key).exists()] == ["cache/a/old", "cache/b/new"]


def test_the_janitor_removes_only_expired_sessions(owner):
    past = timezone.now() - timedelta(seconds=1)
    Session.objects.create(session_key="expired", expire_date=past)
    janitor.tidy()
    assert [each.session_key for each in Session.objects.all()] == [owner.session.session_key]


def test_the_janitor_leaves_another_databases_files_alone(world, stored):
    storage.path("database-id").write_text("another")
    VectorSet.objects.update(folder="vectors/elsewhere")
    kept = stored()
    janitor.tidy(grace_seconds=0)
    assert stored() == kept


def test_a_checkpoint_that_cannot_be_stored_does_not_end_the_run(job, work, settings, monkeypatch):
    settings.CHECKPOINT_SECONDS, put, refused = 0, storage.put, []

    def put_all_but_checkpoints(folder, key):
        if key.startswith("checkpoints/"):
            refused.append(key)
            raise bucket.Unreachable
        put(folder, key)

    monkeypatch.setattr(storage, "put", put_all_but_checkpoints)
    work()
    assert (outcome(job), len(refused)) == (("done", 1, 1), 2)


def test_a_short_job_that_finds_no_cache_moves_to_the_long_lane(world, owner, monkeypatch):
    slow = replace(ANALYSES["evaluate"], compute=lambda subject, params, run: run.expect(1000))
    monkeypatch.setitem(ANALYSES, "evaluate", slow)
    owner.get(f"{world.url}/evaluate/")
    runner.work("short")
    assert Job.objects.filter(kind="analyze").values_list("lane", "status").get() == (
        "long",
        "queued",
    )


def test_original_files_are_never_trimmed_as_if_they_were_copies(
    world, stored, settings, monkeypatch
):
    settings.COPIES_BYTES, settings.JOB_STALE_SECONDS, kept = 0, 0, stored()
    monkeypatch.setattr(bucket, "is_used", lambda: True)
    with pytest.raises(InputError, match="before FIRTH_S3_BUCKET"):
        storage.trim_copies()
    assert stored() == kept


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_killed_jobs_output_goes_even_if_the_janitor_comes_first(job, is_recorded):
    """A spawned process takes seconds to start cleaning up, and the janitor may pass meanwhile."""
    killed = Attempt(claim("long"))
    (out := storage.path(f"scratch/{attempt.scratch_name(killed.job)}/out")).mkdir(parents=True)
    (out / "rows.npy").touch()
    # The block is never left, as in a process that is killed inside it.
    key = (publishing := storage.publishing(out, "vectors")).__enter__().key
    if is_recorded:
        Job.objects.filter(id=job.id).update(checkpoint=key)
    os.utime(out.parent, (0, 0))
    janitor.tidy()
    runner.clean_up_after_kill(killed)
    assert storage.keys_in("vectors") == ([key] if is_recorded else [])
    assert not storage.keys_in("scratch")
    publishing.__exit__(None, None, None)
