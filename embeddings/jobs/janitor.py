"""Removes what killed processes left on disk, and keeps the cache within its size."""

import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from embeddings import storage
from embeddings.jobs.attempt import scratch_name
from embeddings.models import Corpus, Job, Upload, VectorSet

# Files are written before the row that names them, so young ones may be about to get theirs.
GRACE_SECONDS = 3600


def tidy(grace_seconds: float = GRACE_SECONDS) -> None:
    Upload.discard_unused()
    areas = (*storage.AREAS, "scratch", "incoming", "cache")
    present = [key for area in areas for key in storage.keys_in(area)]
    for key in set(present) - _keys_in_use():
        with suppress(FileNotFoundError):
            if time.time() - storage.path(key).stat().st_mtime >= grace_seconds:
                storage.remove(key)
    _trim_cache()
    old = timezone.now() - timedelta(days=7)
    Job.objects.filter(kind=Job.Kind.ANALYZE, finished__lt=old).delete()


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
