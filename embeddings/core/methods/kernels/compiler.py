"""How kernels are compiled and kept."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba


def _cache_folder() -> str:
    # numba checks only a kernel's own file for changes, not the files that it calls into.
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(root, "firth", "kernels", digest[:16])


_CACHE_FOLDER = _cache_folder()
# Fast arithmetic, but without the promise of finite values: divergence must stay visible.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile once per machine, and run without the GIL so that threads and heartbeats go on."""
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        # Kernels allocate nothing, and counting references to shared arrays would have the
        # threads fight over the counts.
        return numba.njit(nogil=True, cache=True, _nrt=False, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous


def inline(function: Callable[..., Any]) -> Any:
    """A helper that becomes part of each kernel that calls it."""
    return numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function)
