"""How corpora and vectors are stored: as a folder of arrays with a versioned manifest."""

import atexit
import gc
import json
import mmap
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.core.errors import InputError

MANIFEST = "manifest.json"

# Windows deletes no file that is still mapped, so these folders are tried again later.
_not_yet_removed: set[Path] = set()


def write_json(path: Path, value: Any) -> None:
    with path.open("w", encoding="utf-8") as file:
        json.dump(value, file, ensure_ascii=False)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_manifest(folder: Path, kind: str, version: int, **fields: Any) -> None:
    write_json(folder / MANIFEST, {"format": kind, "version": version, **fields})


def read_manifest(folder: Path, kind: str, version: int) -> dict[str, Any]:
    manifest: dict[str, Any] = read_json(folder / MANIFEST)
    if manifest["format"] != kind:
        raise InputError(f"This folder holds {manifest['format']}, not {kind}.")
    if manifest["version"] > version:
        raise InputError(
            f"A newer Firth stored this (format version {manifest['version']}); "
            "upgrade Firth to open it."
        )
    return manifest


def sync(folder: Path) -> None:
    """Wait until the folder's files have reached the disk."""
    for file in folder.iterdir():
        # Windows syncs only a file that is open for writing.
        with file.open("r+b") as written:
            os.fsync(written.fileno())


def map_npy(path: Path) -> np.ndarray:
    """Memory-map a .npy file as a plain read-only array, which processes can share."""
    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def map_raw(path: Path, dtype: str) -> np.ndarray:
    """Memory-map a file with no header. Arrays are stored this way if their length is unknown when
    writing begins."""
    if path.stat().st_size == 0:
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, mode="r"))


def release_pages(array: np.ndarray) -> None:
    """Release a memory-mapped array's pages, so that reading all of it does not raise the process's
    resident memory."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    # Windows has no such call, and trims a process's memory by itself.
    if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)


@contextmanager
def temporary(within: Path | None = None) -> Iterator[Path]:
    """A temporary folder whose files may still be mapped when the block ends."""
    folder = Path(tempfile.mkdtemp(prefix="firth-", dir=within))
    try:
        yield folder
    finally:
        remove(folder)


def remove(folder: Path) -> None:
    for each in {folder, *_not_yet_removed}:
        shutil.rmtree(each, ignore_errors=True)
        if os.path.exists(each):
            _not_yet_removed.add(each)
        else:
            _not_yet_removed.discard(each)


@atexit.register
def _remove_the_rest() -> None:
    if _not_yet_removed:
        gc.collect()
        remove(_not_yet_removed.pop())
