"""Positive pointwise mutual information, with smoothed contexts and a shift."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.run import Run

_BLOCK_CELLS = 2**19


def ppmi(counts: sparse.csr_array, alpha: float, shift: float, run: Run) -> sparse.csr_array:
    """max(log P(c|w) - log P_alpha(c) - log shift, 0) for a symmetric count matrix."""
    run.begin("Weighting")
    starts, size = counts.indptr, counts.shape[0]
    cuts = np.unique([0, *np.searchsorted(starts, range(0, counts.nnz, _BLOCK_CELLS)), size])
    blocks = [(a, b, slice(starts[a], starts[b])) for a, b in pairwise(cuts)]

    def row_sums(values: np.ndarray, a: int, b: int) -> np.ndarray:
        running = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        return np.diff(running[starts[a : b + 1] - starts[a]])

    totals = np.concatenate([row_sums(counts.data[cells], a, b) for a, b, cells in blocks])
    smoothed = np.where(totals > 0, totals**alpha, 0)
    context_chance = shift * smoothed / smoothed.sum()

    def weigh(block: tuple[int, int, slice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        a, b, cells = block
        columns = counts.indices[cells]
        expected = np.repeat(totals[a:b], np.diff(starts[a : b + 1])) * context_chance[columns]
        ratios = counts.data[cells] / expected
        positive = ratios > 1
        return row_sums(positive, a, b), columns[positive], np.log(ratios[positive])

    columns, values = np.empty_like(counts.indices), np.empty(counts.nnz, np.float32)
    new_starts = np.zeros_like(starts)
    for (a, b, _), (lengths, kept, logs) in zip(blocks, run.in_order(weigh, blocks), strict=True):
        new_starts[a + 1 : b + 1] = new_starts[a] + np.cumsum(lengths)
        cells = slice(new_starts[a], new_starts[b])
        columns[cells], values[cells] = kept, logs
        run.report(b / size)
    used = new_starts[-1]
    if not used:
        raise InputError(
            f"No pair of words has a PMI above log {shift:g}; lower the shift or add more text.",
            "shift",
        )
    return sparse.csr_array((values[:used], columns[:used], new_starts), shape=counts.shape)
