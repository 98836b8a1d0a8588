"""Removes what killed processes left on disk, and keeps the cache within its size."""

import logging
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from embeddings import storage
from embeddings.jobs.attempt import scratch_name
from embeddings.models import Corpus, Job, Upload, VectorSet

# Files are written before the row that names them, so young ones may be about to get theirs.
GRACE_SECONDS = 3600
_OWNER_FILE = "database-id"

log = logging.getLogger(__name__)


def tidy(grace_seconds: float = GRACE_SECONDS) -> None:
    if not _database_owns_folder():
        log.warning(
            "%s was last used with another database, so nothing in it will be tidied away. "
            "Check DATABASE_URL; if the change is meant, delete the file %s there.",
            settings.DATA_DIR,
            _OWNER_FILE,
        )
        return
    Upload.discard_unused()
    areas = (*storage.AREAS, "scratch", "incoming", "cache")
    present = [key for area in areas for key in storage.keys_in(area)]
    for key in set(present) - _keys_in_use():
        # The first files of a slow upload wait there until its last has arrived.
        grace = grace_seconds * (48 if key.startswith("incoming/") else 1)
        with suppress(FileNotFoundError):
            if time.time() - storage.path(key).stat().st_mtime >= grace:
                log.info("Removing %s, which nothing uses", key)
                storage.remove(key)
    _trim_cache()
    old = timezone.now() - timedelta(days=7)
    Job.objects.filter(kind=Job.Kind.ANALYZE, finished__lt=old).delete()


def _database_owns_folder() -> bool:
    """To any other database every stored file looks like an orphan. A database is known by the
    moment of its first migration, which dumps keep."""
    first = MigrationRecorder(connection).migration_qs.earliest("applied")
    identity, marker = first.applied.isoformat(), storage.path(_OWNER_FILE)
    if not marker.exists():
        marker.write_text(identity)
    return marker.read_text() == identity


def _keys_in_use() -> set[str]:
    running = Job.objects.filter(status=Job.Status.RUNNING).only("attempt")
    corpora = set(Corpus.objects.values_list("folder", flat=True))
    return {
        *(f"scratch/{scratch_name(job)}" for job in running),
        *Upload.objects.values_list("folder", flat=True),
        *VectorSet.objects.values_list("folder", flat=True),
        *corpora,
        *map(storage.cache_key, corpora),
    }


def _trim_cache() -> None:
    """The entries used longest ago go first. A run that has one mapped keeps its copy."""
    entries = []
    for key in (key for corpus in storage.keys_in("cache") for key in storage.keys_in(corpus)):
        with suppress(FileNotFoundError):
            folder = storage.path(key)
            size = sum(file.stat().st_size for file in folder.glob("*"))
            entries.append((folder.stat().st_mtime, size, key))
    total = 0
    for _, size, key in sorted(entries, reverse=True):
        total += size
        if total > settings.CACHE_BYTES:
            storage.remove(key)
