"""What this machine, or the container that Firth runs in, can give to one job."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

# Linux alone has these. Without them there are no limits to follow.
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def cores() -> int:
    """The cores that this process may run on, or as many as its share of CPU time keeps busy."""
    quotas = [*_numbers("", "cpu.max"), *_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([_visible_cores(), *(math.ceil(quota / period) for quota, period in quotas)])


def _visible_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def limit_library_threads() -> None:
    """BLAS, torch and Arrow start a thread for each core that they see, even in a container that
    may use only a few. They all read this variable as they are loaded."""
    if cores() < _visible_cores():
        os.environ.setdefault("OMP_NUM_THREADS", str(cores()))


def memory_bytes() -> int:
    """The physical memory, or the container's memory limit if that is lower."""
    limits = [*_numbers("", "memory.max"), *_numbers("memory", "memory.limit_in_bytes")]
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])


def cache_folder() -> Path:
    """Where this user's downloads are kept, for the library and for every portal."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "firth"


def _numbers(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each control group that limits this process. A group without
    a limit has "max" or -1 there."""
    for folder in _groups(controller):
        with suppress(OSError, ValueError):
            numbers = [int(word) for file in files for word in (folder / file).read_bytes().split()]
            if min(numbers) > 0:
                yield numbers


def _groups(controller: str) -> list[Path]:
    """The folders of this process's control group and of those above it, whose limits also hold.
    Version 1 has a tree for each controller, and version 2 has one tree, whose name is empty."""
    own = PurePosixPath()
    with suppress(OSError):
        for line in os.fsdecode(OWN_CGROUPS.read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
    return [CGROUPS / controller / group for group in (own, *own.parents)]
