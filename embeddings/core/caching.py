"""Keeps what is slow to work out from a corpus, so that later questions need not repeat it.

The cache is a folder, so the portal's processes share it, and the library uses it in the same way.
"""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from embeddings.core.run import Run
from embeddings.core.system import folders

Kept = TypeVar("Kept")
Arrays = Mapping[str, np.ndarray]


class NotKept(Exception):
    """The run may only read the cache, which lacks something that it needs."""


def digest(*parts: object) -> str:
    """A short name for these values. Those that are not arrays must show in full in their repr."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
            part = part.dtype, part.shape
        elif isinstance(part, str):
            total.update(part.encode(errors="surrogatepass"))
            part = len(part)
        total.update(repr(part).encode())
    return total.hexdigest()[:24]


def kept(run: Run, name: str, write: Callable[[Path], None], read: Callable[[Path], Kept]) -> Kept:
    """Read the cache's folder of this name, after writing it if it is not there. The name must
    change with anything that would change the contents, including the code."""
    within = run.scratch
    if run.cache:
        try:
            # This marks the folder as used. A full cache loses the least recently used ones first.
            os.utime(run.cache / name)
            return read(run.cache / name)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (ValueError, EOFError):
            # A file is damaged.
            folders.remove(run.cache / name)
    if run.only_reads_cache:
        raise NotKept
    if run.cache:
        with suppress(OSError):
            run.cache.mkdir(parents=True, exist_ok=True)
            # A folder can be renamed only within one file system.
            within = run.scratch or run.cache
    with folders.temporary(within) as temporary:
        (folder := temporary / name).mkdir()
        write(folder)
        if run.cache:
            # If another run got there first, or the cache is unusable, the folder stays here.
            with suppress(OSError):
                # After a power cut, a file with holes in it would give wrong answers.
                folders.sync(folder)
                folder = folder.rename(run.cache / name)
        return read(folder)


def kept_arrays(run: Run, name: str, make: Callable[[], Arrays]) -> Arrays:
    """Like `kept`, for arrays by name. They come back mapped from their files, and so read-only."""
    make = cache(make)

    def write(folder: Path) -> None:
        folders.write_json(folder / "names.json", list(arrays := make()))
        for key, array in arrays.items():
            np.save(folder / f"{key}.npy", array)

    def read(folder: Path) -> Arrays:
        names = folders.read_json(folder / "names.json")
        return {key: folders.map_npy(folder / f"{key}.npy") for key in names}

    if run.cache or run.only_reads_cache:
        # On a full disk, the arrays are used without being kept.
        with suppress(OSError):
            return kept(run, name, write, read)
    return make()
