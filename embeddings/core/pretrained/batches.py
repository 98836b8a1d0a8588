"""Runs inputs through a transformer. Every use of a pretrained model goes through `run_model`.

On a processor, a batch holds inputs of one length, so nothing is padded. Each batch runs on one
thread, and the threads take different batches, so their number does not change the result.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from transformers.pytorch_utils import Conv1D

from embeddings.core.linear_algebra.devices import device_for
from embeddings.core.run import Run

# The pieces in a batch. On a processor, its numbers should stay in one core's cache.
_BATCH_PIECES = {"cpu": 512, "cuda": 16_384}
# A smaller job runs in full precision, since rounding the weights would take what it saves.
_ROUNDED_FROM_PIECES = 1024

Features = dict[str, Any]


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware itself multiplies in bfloat16. Emulating that is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


class _RoundedProduct:
    """A linear layer's product in bfloat16. Attention, sums and normalization stay in float32,
    which halves the error of rounding the whole model, at the same speed."""

    def __init__(self, layer: Any) -> None:
        self._layer = layer

    @cached_property
    def _parameters(self) -> tuple[torch.Tensor, torch.Tensor | None]:
        weight, bias = self._layer.weight, self._layer.bias
        weight = weight.T if isinstance(self._layer, Conv1D) else weight
        return weight.bfloat16().contiguous(), None if bias is None else bias.bfloat16()

    def __call__(self, states: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(states.bfloat16(), *self._parameters).float()


@contextmanager
def _rounded(layers: Sequence[Any]) -> Iterator[None]:
    for layer in layers:
        layer.forward = _RoundedProduct(layer)
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


def plan(sizes: Sequence[int], pieces: int, may_pad: bool) -> Iterator[list[int]]:
    """The inputs' numbers in batches of about so many pieces, from the longest inputs down."""
    order = sorted(range(len(sizes)), key=lambda number: -sizes[number])
    for _, group in groupby(order, lambda number: may_pad or sizes[number]):
        numbers, at = list(group), 0
        while at < len(numbers):
            count = max(1, pieces // sizes[numbers[at]])
            yield numbers[at : at + count]
            at += count


def run_model(
    model: Any,
    sizes: Sequence[int],
    features_of: Callable[[list[int]], Features],
    read: Callable[[list[int], Features], torch.Tensor],
    run: Run,
    is_part: bool = False,
) -> np.ndarray:
    """What `read` makes of each input, in the inputs' order. There must be at least one.

    `sizes` has each input's number of pieces. `features_of` makes a batch's tensors on the caller's
    thread, because a tokenizer cannot be shared. `read` calls the model, on several threads.
    With `is_part`, even a few inputs are rounded, so that a result does not depend on how a larger
    job was divided.
    """
    total, done = sum(sizes), 0
    with device_for(run, 1) as device:
        model.to(device)
        on_gpu = device.type == "cuda"

        def work(batch: tuple[list[int], Features]) -> tuple[list[int], np.ndarray]:
            numbers, features = batch
            # Both of these settings belong to a thread.
            torch.set_num_threads(1)
            with torch.inference_mode():
                placed = {k: v.to(device) if torch.is_tensor(v) else v for k, v in features.items()}
                return numbers, read(numbers, placed).cpu().numpy()

        batches = ((n, features_of(n)) for n in plan(sizes, _BATCH_PIECES[device.type], on_gpu))
        rounds = (is_part or total >= _ROUNDED_FROM_PIECES) and has_bfloat16(device)
        products = [each for each in model.modules() if type(each) in (torch.nn.Linear, Conv1D)]
        outcomes = (work(each) for each in batches) if on_gpu else run.in_order(work, batches)
        # If the run is stopped, its threads must end before the model is put back as it was.
        with _rounded(products if rounds else []), closing(outcomes):
            for numbers, outcome in outcomes:
                if not done:
                    rows = np.empty((len(sizes), *outcome.shape[1:]), np.float32)
                rows[numbers] = outcome
                done += sum(sizes[number] for number in numbers)
                run.report(done / total)
    return rows
