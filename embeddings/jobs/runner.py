"""Runs a lane's jobs, and makes sure that each claimed job either ends or is requeued."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError

from embeddings import storage
from embeddings.core.errors import InputError, Stopped
from embeddings.core.run import Run
from embeddings.jobs import checkpointing, janitor, notifications, starting
from embeddings.jobs.attempt import Attempt, scratch_name
from embeddings.jobs.claim import claim
from embeddings.jobs.kinds import KINDS, TooLongForLane
from embeddings.jobs.priors import NotYetMade
from embeddings.models import Job, Upload, open_folders

log = logging.getLogger(__name__)


def work(lane: str, should_stop: Callable[[], bool] = lambda: False) -> None:
    """Run the lane's jobs in this process, where only a progress report can stop one. The portal's
    workers use `watching.Watcher` instead."""
    while not should_stop() and (job := claim(lane)):
        perform(attempt := Attempt(job, should_stop))
        clean_up(attempt)


def clean_up(attempt: Attempt) -> None:
    job = attempt.job
    open_folders.close_deleted()
    if job.upload_id:
        Upload.discard_unused()
    for waiting in set(job.dependents.values_list("lane", flat=True)):
        notifications.notify_workers(waiting)


def clean_up_after_kill(attempt: Attempt) -> None:
    """Also remove the files that `perform` would have removed if its process had lived."""
    for name in (scratch_name(attempt.job), checkpointing.scratch_name(attempt.job)):
        janitor.remove_unrecorded(name, attempt.job.owner_id)
        storage.remove(f"scratch/{name}")
    if job := Job.objects.filter(id=attempt.job.id).first():
        checkpointing.discard_if_ended(job)
    clean_up(attempt)


def perform(attempt: Attempt) -> None:
    job = attempt.job
    log.info("Starting %s, attempt %d", job, job.attempt)
    try:
        starting.check(job)
        with attempt.heartbeat(), storage.scratch(scratch_name(job)) as scratch:
            (scratch / "out").mkdir()
            KINDS[job.kind](attempt, Run(attempt.report, scratch=scratch), scratch / "out")
    except Stopped:
        # If the row is still ours, the worker is shutting down and another will take the job.
        attempt.row.update(status=Job.Status.QUEUED)
    except NotYetMade as wait:
        attempt.row.update(status=Job.Status.QUEUED, prerequisite=wait.job)
    except TooLongForLane:
        attempt.row.update(status=Job.Status.QUEUED, lane=Job.Lane.LONG, is_quick=False)
        notifications.notify_workers(Job.Lane.LONG)
    except (InterfaceError, OperationalError):
        # The database is unreachable. The sweeper requeues the job once it is back.
        raise
    except Exception as error:
        if attempt.row.end(Job.Status.FAILED, _explain(error)) and not isinstance(
            error, InputError
        ):
            log.exception("%s failed", job)
    checkpointing.discard_if_ended(job)


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory; raise the minimum count or lower the dimension."
    if isinstance(error, OSError) and (trouble := storage.explain(error)):
        return trouble
    return (
        f"Firth hit a fault of its own ({type(error).__name__}); try again, and if it fails "
        "again ask the administrator to look in the worker's log."
    )
