"""Positive pointwise mutual information, with smoothed contexts and a shift."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.methods.counting.chances import smoothed
from embeddings.core.methods.kernels.weighting import ratios_above_one
from embeddings.core.run import Run

_BLOCK_CELLS = 2**19


def ppmi(counts: sparse.csr_array, alpha: float, shift: float, run: Run) -> sparse.csr_array:
    """max(log P(c|w) - log P_alpha(c) - log shift, 0) for a symmetric count matrix."""
    return _weighed(counts, *_factors(counts, alpha, shift, run), shift, run)


def ppmi_and_transpose(
    counts: sparse.csr_array, alpha: float, shift: float, run: Run
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Since the counts are symmetric, swapping the factors gives the transpose. That is several
    times as quick as moving every cell."""
    totals, chances = _factors(counts, alpha, shift, run)
    return (
        _weighed(counts, totals, chances, shift, run, (0, 0.5)),
        _weighed(counts, chances, totals, shift, run, (0.5, 1)),
    )


def _blocks(counts: sparse.csr_array) -> list[tuple[int, int]]:
    cuts = np.searchsorted(counts.indptr, range(0, counts.nnz, _BLOCK_CELLS))
    return list(pairwise(np.unique([0, *cuts, counts.shape[0]])))


def _factors(
    counts: sparse.csr_array, alpha: float, shift: float, run: Run
) -> tuple[np.ndarray, np.ndarray]:
    """A factor for each word and one for each context. Their product is the count at which the
    shifted PMI is 0."""
    run.begin("Weighting")

    def row_sums(block: tuple[int, int]) -> np.ndarray:
        starts = counts.indptr[block[0] : block[1] + 1]
        values, sums = counts.data[starts[0] : starts[-1]], np.zeros(len(starts) - 1)
        filled = np.flatnonzero(np.diff(starts))
        sums[filled] = np.add.reduceat(values.astype(np.float64), starts[filled] - starts[0])
        return sums

    totals = np.concatenate(list(run.in_order(row_sums, _blocks(counts))))
    return totals, shift * smoothed(totals, alpha)


def _weighed(
    counts: sparse.csr_array,
    row_factors: np.ndarray,
    column_factors: np.ndarray,
    shift: float,
    run: Run,
    progress: tuple[float, float] = (0, 1),
) -> sparse.csr_array:
    blocks = _blocks(counts)

    def weigh(block: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        a, b = block
        most = counts.indptr[b] - counts.indptr[a]
        ends, kept, ratios = np.empty(b - a, np.int64), np.empty(most, np.int32), np.empty(most)
        cells = counts.indptr[a : b + 1], counts.indices, counts.data
        ratios_above_one(*cells, row_factors[a:b], column_factors, ends, kept, ratios)
        ratios = ratios[: ends[-1]]
        return ends, kept[: ends[-1]], np.log(ratios, out=ratios).astype(np.float32)

    columns, values = np.empty_like(counts.indices), np.empty(counts.nnz, np.float32)
    starts = np.zeros_like(counts.indptr)
    for (a, b), (ends, kept, logs) in zip(blocks, run.in_order(weigh, blocks), strict=True):
        starts[a + 1 : b + 1] = starts[a] + ends
        columns[starts[a] : starts[b]], values[starts[a] : starts[b]] = kept, logs
        run.report(float(np.interp(b, (0, counts.shape[0]), progress)))
    used = starts[-1]
    if not used:
        raise InputError(
            f"No pair of words has a PMI above log {shift:g}; lower the shift or add more text.",
            "shift",
        )
    return sparse.csr_array((values[:used], columns[:used], starts), shape=counts.shape)
