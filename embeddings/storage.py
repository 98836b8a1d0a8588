"""Every stored file passes through here.

A stored thing is a folder that never changes, named by a key such as `vectors/<id>`. It is
built under `scratch/` and renamed into place, so a reader sees all of it or nothing.
"""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

AREAS = ("uploads", "corpora", "vectors")


def path(key: str) -> Path:
    return Path(settings.DATA_DIR, key)


def keys_in(area: str) -> list[str]:
    return [f"{area}/{entry.name}" for entry in path(area).glob("*")]


@contextmanager
def scratch(name: str) -> Iterator[Path]:
    folder = path(f"scratch/{name}")
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def publishing(folder: Path, area: str) -> Iterator[str]:
    """Move a finished folder into place and give its key. If the block fails to record the key,
    the folder is removed again."""
    key = f"{area}/{uuid.uuid4().hex}"
    for file in folder.iterdir():
        # The row that names these files must not reach the disk before they do.
        with file.open("rb") as written:
            os.fsync(written.fileno())
    path(area).mkdir(exist_ok=True)
    os.utime(folder)
    folder.rename(path(key))
    try:
        yield key
    except BaseException:
        remove(key)
        raise


def cache_key(corpus_key: str) -> str:
    """Where results that can be made again from this corpus are kept."""
    return f"cache/{Path(corpus_key).name}"


def remove(key: str) -> None:
    if len(Path(key).parts) < 2:
        raise ValueError(f"{key!r} does not name one stored thing")
    if path(key).is_dir():
        shutil.rmtree(path(key), ignore_errors=True)
    else:
        path(key).unlink(missing_ok=True)
