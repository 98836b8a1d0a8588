"""Removes what killed processes left behind, and keeps caches and copies within their sizes."""

import io
import logging
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from embeddings import storage
from embeddings.jobs import attempt, notifications, sweeper
from embeddings.models import Corpus, Job, Tally, Upload, VectorSet, Worker
from embeddings.models.owned import owner_locked
from embeddings.storage import bucket, local

# A folder is stored before the row that refers to it is saved. So a folder with no row is removed
# only once it is this old.
GRACE_SECONDS = 3600
_OWNER_FILE = "database-id"

log = logging.getLogger(__name__)


def clear_scratch(grace_seconds: float = 1) -> None:
    """Remove the scratch folders of dead processes, and requeue their jobs."""
    local.remove_abandoned_scratch(time.time() - grace_seconds, _settle_dead_job)


def tidy(grace_seconds: float = GRACE_SECONDS) -> None:
    """Remove unused folders from this machine, trim its caches, and delete expired rows."""
    clear_scratch(min(grace_seconds, 1))
    if not _database_owns_files():
        return
    Upload.discard_unused()
    present = [key for area in (*storage.AREAS, "cache") for key in storage.keys_in(area)]
    in_use = keys_in_use()
    in_use |= {storage.cache_key(key) for key in in_use if key.startswith(("corpora/", "vectors/"))}
    for key in set(present) - in_use:
        # A folder that can be fetched or computed again gets a shorter grace period.
        replaceable = bucket.is_used() or key.startswith(("cache/", "checkpoints/"))
        grace = min(grace_seconds, settings.JOB_STALE_SECONDS) if replaceable else grace_seconds
        with suppress(FileNotFoundError):
            if time.time() - storage.path(key).stat().st_mtime >= grace:
                log.info("Removing %s from the data folder: no database row refers to it", key)
                local.remove_local(key)
    storage.trim_copies()
    local.trim(
        (key for source in storage.keys_in("cache") for key in storage.keys_in(source)),
        settings.CACHE_BYTES,
    )
    now = timezone.now()
    Job.objects.filter(kind=Job.Kind.ANALYZE, finished__lt=now - timedelta(days=7)).delete()
    Job.objects.filter(kind=Job.Kind.WRITE_REPORT, finished__lt=now - timedelta(days=1)).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Tally.objects.filter(ends__lt=now).delete()
    Worker.objects.filter(seen__lt=now - timedelta(days=1)).delete()


def remove_unrecorded(scratch_name: str, owner_id: int) -> None:
    """Remove what a killed process was storing from this scratch folder, unless a row names it."""
    for key in storage.being_published(scratch_name):
        # The lock waits for a commit that the process may have sent just before it was killed.
        with owner_locked(owner_id):
            is_in_use = key in keys_in_use()
        if not is_in_use:
            storage.remove(key)


def _settle_dead_job(scratch_name: str) -> None:
    """A running job keeps its scratch folder locked, so this folder's process is dead. Only the
    folder says what the job was storing. So if we come to it before the job's worker does, or that
    worker died too, we must do the worker's part."""
    with suppress(ValidationError, Job.DoesNotExist):
        job = Job.objects.get(id=scratch_name.partition("-")[0])
        remove_unrecorded(scratch_name, job.owner_id)
        if scratch_name == attempt.scratch_name(job) and sweeper.recover(attempt.Attempt(job).row):
            log.warning("Requeued %s, whose process died", job)
            notifications.notify_workers(job.lane)


def tidy_bucket(grace_seconds: float = GRACE_SECONDS) -> None:
    if bucket.is_used() and _database_owns_files():
        written = {
            key: at for area in storage.AREAS for key, at in bucket.last_written(area).items()
        }
        for key in set(written) - keys_in_use():
            if time.time() - written[key] >= grace_seconds:
                log.info("Removing %s from the bucket: no database row refers to it", key)
                storage.remove(key)


def stored_keys() -> set[str]:
    keys: set[str] = set()
    for model in (Upload, Corpus, VectorSet):
        keys.update(model._default_manager.values_list("folder", flat=True))
    return keys - {""}


def keys_in_use() -> set[str]:
    return stored_keys() | {*Job.objects.active().values_list("checkpoint", flat=True)}


def _identity() -> bytes:
    """Identify the database by the time of its first migration, which survives a dump and
    reload."""
    first = MigrationRecorder(connection).migration_qs.earliest("applied")
    return bytes(first.applied.isoformat().encode())


def mark_files_as_ours() -> None:
    if bucket.is_used():
        bucket.write_file(_OWNER_FILE, io.BytesIO(_identity()))
    storage.path(_OWNER_FILE).write_bytes(_identity())


def _database_owns_files() -> bool:
    """Whether the stored files belong to this database. If they do not, no row refers to them, and
    tidying would delete them all."""
    try:
        with (
            bucket.open_file(_OWNER_FILE)
            if bucket.is_used()
            else storage.path(_OWNER_FILE).open("rb") as marker
        ):
            ours = marker.read() == _identity()
    except FileNotFoundError:
        mark_files_as_ours()
        return True
    if not ours:
        log.warning(
            "Unused files are not being removed, because the stored files belong to a different "
            "database. Check DATABASE_URL. If you changed databases on purpose, delete the file "
            "%s from the bucket, or from the data folder if there is no bucket. Firth will then "
            "remove every stored file that this database does not refer to.",
            _OWNER_FILE,
        )
    return ours
