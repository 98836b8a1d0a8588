"""What this machine, or the container that Firth runs in, can give to one job."""

import os
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
from platformdirs.unix import Unix
from threadpoolctl import ThreadpoolController

# Where a container shows its memory limit, under versions 2 and 1 of Linux's control groups.
MEMORY_LIMITS = [
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
]


def cores() -> int:
    """The cores that this process may run on, or as many as its container may keep busy."""
    return joblib.cpu_count()


def limit_library_threads() -> None:
    """BLAS, torch and Arrow start a thread for each core that they see, even in a container that
    may use only a few. They read this variable as they are loaded, and numpy is loaded already."""
    if cores() < (os.cpu_count() or 1) and "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = str(cores())
        for library in ThreadpoolController().lib_controllers:
            library.set_num_threads(min(library.num_threads, cores()))


def memory_bytes() -> int:
    """The physical memory, or the container's memory limit if that is lower."""
    limits = [psutil.virtual_memory().total]
    for path in MEMORY_LIMITS:
        # Outside a container the file is missing, and without a limit it says "max".
        with suppress(OSError, ValueError):
            limits.append(int(path.read_bytes()))
    return min(limits)


def cache_folder() -> Path:
    """Where this user's downloads are kept: in ~/.cache or XDG_CACHE_HOME, on every system."""
    return Unix("firth").user_cache_path
