"""This machine's data folder."""

import fcntl
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings


def path(key: str) -> Path:
    return Path(settings.DATA_DIR, key)


def keys_in(area: str) -> list[str]:
    return [f"{area}/{entry.name}" for entry in path(area).glob("*")]


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*"))


def remove_local(key: str) -> None:
    if len(Path(key).parts) < 2:
        raise ValueError(f"{key!r} does not name one stored thing")
    if not path(key).is_dir():
        path(key).unlink(missing_ok=True)
        return
    # We rename the folder before deleting it, so that no reader sees it half deleted.
    with suppress(OSError):
        path("scratch").mkdir(exist_ok=True)
        shutil.rmtree(path(key).rename(path(f"scratch/{uuid.uuid4().hex}")), ignore_errors=True)
    shutil.rmtree(path(key), ignore_errors=True)


def trim(keys: Iterable[str], most_bytes: int, spare_since: float = float("inf")) -> None:
    """Keep the most recently used folders that fit in `most_bytes`, and those used since
    `spare_since`. Remove the rest. A process that has a removed file mapped can still read it."""
    entries = []
    for key in keys:
        with suppress(FileNotFoundError):
            entries.append((path(key).stat().st_mtime, size_of(path(key)), key))
    total = 0
    for used, size, key in sorted(entries, reverse=True):
        if total + size > most_bytes and used < spare_since:
            remove_local(key)
        else:
            total += size


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock a folder. The operating system releases the lock if the process dies in any way."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


@contextmanager
def scratch(name: str = "") -> Iterator[Path]:
    folder = path(f"scratch/{name or uuid.uuid4().hex}")
    folder.mkdir(parents=True)
    with _locked(folder):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_scratch(made_before: float, before_removing: Callable[[str], None]) -> None:
    """Remove the scratch folders that no process has locked. Those newer than `made_before` are
    kept, because their process may be about to lock them. `before_removing` gets each one's name.
    """
    for folder in path("scratch").glob("*"):
        with suppress(BlockingIOError, FileNotFoundError):
            if folder.stat().st_mtime <= made_before:
                with _locked(folder):
                    before_removing(folder.name)
                    shutil.rmtree(folder, ignore_errors=True)
