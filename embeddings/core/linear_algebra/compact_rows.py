"""A copy of unit rows at a quarter of their size, which bounds their cosines from above.

A row u is kept as s c + e. Here s is a scale, c is a row of 8-bit integers, and e is what is left,
of which we keep only the length. A unit query q is likewise t w + f. So

    q · u  =  s t (w · c) + f · (u − e) + q · e  ≤  s t (w · c) + |f| (1 + |e|) + |e|

by the Cauchy–Schwarz inequality. Only w · c needs a pass over the copy.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from embeddings.core import caching
from embeddings.core.run import Run

_NAME = "compact-rows-2"
_LARGEST_CODE = 127
# Blocks of this many numbers stay in the processor's cache through all the passes over them.
_BLOCK_NUMBERS = 2**17
# A thread takes this many rows at a time.
_TASK_ROWS = 2**16


def _rounded(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The integers, the scales, and the lengths of what is left."""
    scales = (abs(rows).max(axis=-1) / _LARGEST_CODE).clip(1e-12)
    scaled = rows / scales[..., None]
    scaled -= (codes := np.rint(scaled))
    return codes.astype(np.int8), scales, scales * np.sqrt(np.vecdot(scaled, scaled))


class CompactRows:
    """`to_unit` holds the factor that brings each row to length 1. If there is a `cache` folder,
    the copy is mapped from it, so that all processes share it."""

    def __init__(self, rows: np.ndarray, to_unit: np.ndarray, cache: Path | None = None) -> None:
        self._rows, self._to_unit, self._cache = rows, to_unit, cache
        self._block = max(1, _BLOCK_NUMBERS // rows.shape[1])
        # A float32 product of two unit vectors is off by at most the dimension × 2⁻²⁴, in whatever
        # order it is summed. This allows for sixteen such errors.
        self._allowance = (rows.shape[1] + 8) * 2.0**-20
        self._was_asked = False

    def cosines(self, unit: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The cosines of some rows with `unit`, from the full rows. BLAS would round a row's
        product according to its place among the others, which `einsum` does not."""
        cosines = np.empty(len(chosen), np.float32)
        for at in range(0, len(chosen), self._block):
            rows = self._rows.take(chosen[at : at + self._block], axis=0)
            cosines[at : at + self._block] = np.einsum("ij,j->i", rows, unit)
        return cosines * self._to_unit[chosen]

    def ceilings(self, unit: np.ndarray) -> np.ndarray:
        """For each row, a number that its cosine with `unit` does not exceed."""
        if not self._was_asked:
            # Many sets are opened for only one query, which is not worth making the copy for.
            self._was_asked = True
            return np.asarray(self._rows @ unit * self._to_unit + self._allowance)
        import numkong

        copy, (weights, step, left) = self._copy, _rounded(unit)

        def of_rows_from(start: int) -> np.ndarray:
            span = slice(start, start + _TASK_ROWS)
            dots = numkong.cdist(weights[None], copy["codes"][span], metric="dot")
            products = np.asarray(dots, np.float32).reshape(-1)
            errors = copy["errors"][span] * (1 + left) + (left + self._allowance)
            return np.asarray(products * (step * copy["scales"][span]) + errors)

        starts = range(0, len(self._rows), _TASK_ROWS)
        return np.concatenate(list(Run().in_order(of_rows_from, starts)))

    @cached_property
    def _copy(self) -> caching.Arrays:
        return caching.kept_arrays(Run(cache=self._cache), _NAME, self._make)

    def _make(self) -> caching.Arrays:
        codes = np.empty(self._rows.shape, np.int8)
        scales, errors = np.empty((2, len(codes)), np.float32)
        for at in range(0, len(codes), self._block):
            span = slice(at, at + self._block)
            units = self._rows[span] * self._to_unit[span, None]
            codes[span], scales[span], errors[span] = _rounded(units)
        return {"codes": codes, "scales": scales, "errors": errors}
