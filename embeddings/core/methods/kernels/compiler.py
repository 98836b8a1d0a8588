"""Compiles the kernels with numba, and caches the compiled code on disk."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, codegen
from numba.extending import intrinsic

from embeddings.core.system import machine


def _cache_folder() -> str:
    # numba notices changes only in a kernel's own file, not in the files that it calls into. So the
    # cache folder is named after a hash of all the kernels' source files.
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return str(machine.cache_folder() / "kernels" / digest[:16])


_CACHE_FOLDER = _cache_folder()
# This is about the processor that numba compiles for, and numba caches each processor's code apart.
HAS_AVX512 = "+avx512f" in (numba.config.CPU_FEATURES or codegen.get_host_cpu_features())
# These are the fast-math flags that do not assume finite values. NaN and infinity must survive, so
# that we can detect divergence.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz"}
# `_nrt=False` turns off reference counting. Kernels allocate nothing, and threads would contend for
# the reference counts of shared arrays. No C code calls a kernel, so it needs no wrapper for that.
_OPTIONS = {"error_model": "numpy", "fastmath": _FAST_MATH, "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function once per machine. It runs without the GIL, so that other training threads
    and the job's heartbeat keep running."""
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous


def inline(function: Callable[..., Any]) -> Any:
    """A helper that becomes part of each kernel that calls it."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


def part(function: Callable[..., Any]) -> Any:
    """Like `inline`, but only kernels can call it. It is compiled once, with its caller, where an
    `inline` helper is first compiled on its own. That halves the wait for a large helper."""
    return numba.njit(inline="always", **_OPTIONS)(function)


@intrinsic
def short_loop(typing: Any) -> Any:
    """Call this in a loop of a few rounds, to keep LLVM from unrolling it. An unrolled loop gets a
    second loop for the remainder, which costs a mispredicted branch and more time to compile."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        # This call makes no machine code. LLVM gives no remainder to a loop with a convergent call.
        kind = ir.FunctionType(ir.VoidType(), [])
        marker = cgutils.get_or_insert_function(builder.module, kind, "llvm.sideeffect")
        builder.call(marker, [], attrs=("convergent",))

    return numba.void(), emit
