"""Chooses where torch computes: on a GPU when there is one, and on the CPU otherwise."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from embeddings.core.errors import InputError
from embeddings.core.run import Run


@contextmanager
def device_for(run: Run, threads: int) -> Iterator[torch.device]:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    run.facts["device"] = device.type
    if device.type == "cuda":
        # A GPU adds up gradients in no fixed order.
        run.facts["repeatable"] = False
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        # The sparse gradients are always valid, and checking them would take an extra pass.
        with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
            yield device
    except torch.OutOfMemoryError:
        raise InputError(
            "The GPU ran out of memory; lower the batch size or the dimension, "
            "or choose the compiled engine."
        ) from None
    finally:
        torch.set_num_threads(before)
        if device.type == "cuda":
            torch.cuda.empty_cache()
