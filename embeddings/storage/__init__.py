"""All access to stored files goes through this package.

The unit of storage is a folder that never changes, named by a key such as `vectors/<id>`. It is
built under `scratch/` and renamed into place, so a reader sees all of it or nothing. If a bucket is
configured, the originals are there, and the data folder holds copies of recently used ones.
"""

import errno
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings

from embeddings.core.errors import InputError
from embeddings.core.system import folders
from embeddings.storage import bucket, checksums
from embeddings.storage.local import keys_in, path, remove_local, scratch, size_of, trim

__all__ = ["AREAS", "cache_key", "fetch", "keys_in", "path", "publishing", "remove", "scratch"]

AREAS = ("uploads", "corpora", "vectors", "checkpoints")
_PUBLISHING = "publishing"

# The folders that this process's current job has fetched. Empty if no job is running.
_held: list[set[Path]] = []


class Stored(NamedTuple):
    key: str
    size: int


class Gone(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The stored files are gone. If nobody deleted them, tell the administrator."
        )


def fetch(key: str) -> Path:
    """The local path of a stored folder. It is downloaded from the bucket first if necessary."""
    folder = path(key)
    if not bucket.is_used():
        return folder
    try:
        # Mark the copy as used, because the least recently used copies are evicted first.
        os.utime(folder)
    except FileNotFoundError:
        with scratch() as temporary:
            bucket.download(key, copy := temporary / "copy")
            if not (copy / checksums.NAME).exists():
                raise Gone from None
            if problems := checksums.problems_in(copy):
                raise InputError(
                    f"A stored file is damaged ({problems[0]}); tell the administrator."
                ) from None
            # Another process may have fetched the same folder meanwhile.
            with suppress(OSError):
                _move(copy, key)
        trim_copies()
    for held in _held:
        held.add(folder)
    return folder


@contextmanager
def holding_copies() -> Iterator[Callable[[], None]]:
    """Keep the local copies that this block fetches from being evicted, since a job may open a file
    long after fetching its folder. Eviction spares recently used copies, so the caller must
    regularly call the yielded function, which marks them as used."""

    def renew() -> None:
        for folder in list(held):
            with suppress(FileNotFoundError):
                os.utime(folder)

    _held.append(held := set[Path]())
    try:
        yield renew
    finally:
        _held.pop()


def check_only_copies() -> None:
    """Refuse to use a bucket with a data folder that holds originals. They would be mistaken for
    copies, and deleted when the folder is full."""
    marker = path("holds-copies")
    if bucket.is_used() and not marker.exists():
        if any(keys_in(area) for area in AREAS) and not marker.exists():
            raise InputError(
                "The data folder holds files from before FIRTH_S3_BUCKET was set. To move them "
                "into the bucket, unset FIRTH_S3_BUCKET and run `firth backup`. Then set it again, "
                "and run `firth restore` with an empty data folder and an empty database."
            )
        marker.touch()


def trim_copies() -> None:
    if bucket.is_used():
        check_only_copies()
        copies = [key for area in AREAS for key in keys_in(area)]
        trim(copies, settings.COPIES_BYTES, spare_since=time.time() - settings.JOB_STALE_SECONDS)


def open_original(key: str, name: str) -> IO[bytes]:
    """Open the original of a stored file, never a local copy. Raises FileNotFoundError."""
    return bucket.open_file(f"{key}/{name}") if bucket.is_used() else (path(key) / name).open("rb")


@contextmanager
def publishing(folder: Path, area: str) -> Iterator[Stored]:
    """Store a finished folder. The block should save its key in the database, and if the block
    raises, the folder is removed again."""
    checksums.write(folder)
    stored = Stored(f"{area}/{uuid.uuid4().hex}", size_of(folder))
    try:
        (folder.parent / _PUBLISHING).write_text(stored.key)
        put(folder, stored.key)
        yield stored
    except BaseException:
        remove(stored.key)
        raise


def being_published(scratch_name: str) -> list[str]:
    """The key, if any, under which this scratch folder's output was last being stored. A process
    that is killed meanwhile leaves files there that no database row refers to."""
    try:
        return (path(f"scratch/{scratch_name}") / _PUBLISHING).read_text().split()
    except (FileNotFoundError, NotADirectoryError):
        return []


def put(folder: Path, key: str) -> None:
    # The files must reach the disk before the database row that refers to them does.
    folders.sync(folder)
    if bucket.is_used():
        bucket.upload(folder, key, last=checksums.NAME)
    _move(folder, key)
    trim_copies()


def _move(folder: Path, key: str) -> None:
    check_only_copies()
    path(key).parent.mkdir(exist_ok=True)
    os.utime(folder)
    folder.rename(path(key))


def cache_key(corpus_key: str) -> str:
    """Where this machine keeps results that can be made again from this corpus or vector set."""
    return f"cache/{Path(corpus_key).name}"


def remove(key: str) -> None:
    remove_local(key)
    if bucket.is_used() and key.partition("/")[0] in AREAS:
        bucket.remove(key)


def explain(error: OSError) -> str | None:
    """A message for the user if the disk is full or the bucket is unreachable, and otherwise
    None."""
    if isinstance(error, bucket.Unreachable):
        return "The file storage does not answer; try again soon, or tell the administrator."
    # numpy reports an incomplete write with a message of its own and no errno.
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or "requested and" in str(error):
        return "The server's disk is full; delete what you no longer need, then try again."
    return None
