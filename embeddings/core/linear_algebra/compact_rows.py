"""A copy of unit rows at a sixth of their size, which bounds their cosines from above.

A row u is kept as m + s c + e. Here m is the mean of the rows, s is a scale, c is a row of small
integers, and e is what is left, of which we keep only the length. A unit query q is likewise
t w + f, with integers w. So

    q · u  =  q · m + s (t w · c + f · c) + q · e  ≤  q · m + s (t w · c + |f| |c|) + |e|

by the Cauchy–Schwarz inequality. Only w · c needs a pass over the copy.
"""

import math
import os
import tempfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from embeddings.core.linear_algebra import packed_products
from embeddings.core.linear_algebra.packed_products import (
    BANDS,
    LARGEST_CODE,
    LARGEST_SUM,
    TILE_ROWS,
    in_bands,
)
from embeddings.core.system import folders

VERSION = 1
# The copy is made a part at a time, so that no query waits for all of it.
PARTS = 8
# A row's scale keeps the root mean square of each band of its codes to this, before rounding.
_CODE_SIZE = 6
_SAMPLED_ROWS = 512
_BLOCK_NUMBERS = 2**17


def rounding_allowance(dim: int) -> float:
    """A float32 product of two unit vectors is off by at most `dim` × 2⁻²⁴, in whatever order it
    is summed. This allows for sixteen such errors, and for the single roundings between them."""
    return (dim + 8) * 2.0**-20


class CompactRows:
    """`to_unit` holds the factor that brings each row to length 1. If there is a `cache` folder,
    the parts are mapped from it, so that all processes share them."""

    def __init__(self, rows: np.ndarray, to_unit: np.ndarray, cache: Path | None = None) -> None:
        self._rows, self._to_unit, (self._size, self._dim) = rows, to_unit, rows.shape
        self._folder = cache and cache / f"compact-rows-{VERSION}"
        sample = self._units(slice(None, None, max(1, self._size // _SAMPLED_ROWS)))
        self._mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._packs = -(-self._dim // BANDS)
        tiles = -(-self._size // TILE_ROWS)
        self._spans = list(pairwise(tiles * n // PARTS * TILE_ROWS for n in range(PARTS + 1)))
        self._parts: dict[int, np.ndarray] = {}
        self._was_asked = False

    def cosines(self, unit: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The cosines of some rows with `unit`, from the full rows. BLAS would round a row's
        product according to its place among the others, which `einsum` does not."""
        cosines = np.empty(len(chosen), np.float32)
        for at in range(0, len(chosen), block := max(1, _BLOCK_NUMBERS // self._dim)):
            rows = self._rows.take(chosen[at : at + block], axis=0)
            cosines[at : at + block] = np.einsum("ij,j->i", rows, unit)
        return cosines * self._to_unit[chosen]

    def tight_ceilings(self, unit: np.ndarray, span: slice = slice(None)) -> np.ndarray:
        """Like `ceilings`, but from the full rows, so slower and within rounding of the cosines."""
        return self._rows[span] @ unit * self._to_unit[span] + rounding_allowance(self._dim)

    def ceilings(self, unit: np.ndarray) -> np.ndarray:
        """For each row, a number that its cosine with `unit` does not exceed."""
        self._grow()
        # Rounding moves each code, and each weight, by at most a half.
        longest_band = (_CODE_SIZE + 0.5) * math.sqrt(self._packs)
        # No sum overflows if each band of the weights is no longer than `room`. Rounding adds at
        # most half the root of its size to its length, and never more than doubles it.
        room = LARGEST_SUM / longest_band
        banded = in_bands(unit)
        step = float(np.linalg.norm(banded, axis=1).max() or 1)
        step /= max(room - math.sqrt(self._packs) / 2, room / 2)
        weights = np.rint(banded / step).astype(np.int16)
        shift = float(np.linalg.norm(banded - step * weights, axis=1).sum()) * longest_band
        base = float(unit @ self._mean) + rounding_allowance(self._dim)
        ceilings = np.empty(self._spans[-1][1], np.float32)
        for number, (first, last) in enumerate(self._spans):
            if (tiles := self._parts.get(number)) is None:
                ceilings[: self._size][first:last] = self.tight_ceilings(unit, slice(first, last))
            else:
                packed_products.multiply(tiles, weights, step, shift, base, ceilings[first:last])
        return ceilings[: self._size]

    def _units(self, span: slice) -> np.ndarray:
        return self._rows[span] * self._to_unit[span, None]

    def _grow(self) -> None:
        """Open the parts that are in the cache, and make the first that is not. The first query
        makes none, since many sets are opened for only one."""
        may_make, self._was_asked = self._was_asked, True
        for number in range(PARTS):
            if number not in self._parts and not self._open(number) and may_make:
                self._parts[number] = self._make(*self._spans[number])
                self._share(number)
                return

    def _open(self, number: int) -> bool:
        if self._folder is None:
            return False
        try:
            tiles = folders.map_npy(self._folder / f"{number}.npy")
            # Mark the folder as used, because a full cache evicts the least recently used first.
            os.utime(self._folder)
        except (OSError, ValueError, EOFError):
            return False
        self._parts[number] = tiles
        return True

    def _share(self, number: int) -> None:
        if self._folder is None:
            return
        # If the cache is full or is being deleted, this process keeps the part to itself.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as temporary:
                with (path := Path(temporary, f"{number}.npy")).open("wb") as file:
                    np.save(file, self._parts[number])
                    file.flush()
                    # After a power cut, a file with holes in it would give wrong lists.
                    os.fsync(file.fileno())
                path.replace(self._folder / path.name)
            self._open(number)

    def _make(self, first: int, last: int) -> np.ndarray:
        tiles = np.empty((last - first) // TILE_ROWS, packed_products.tile_type(self._packs))
        # Blocks this small stay in the processor's cache through all the passes over them.
        block = max(1, _BLOCK_NUMBERS // self._dim // TILE_ROWS)
        for at in range(0, len(tiles), block):
            start = first + at * TILE_ROWS
            rows = self._units(slice(start, min(start + block * TILE_ROWS, last)))
            tiles[at : at + block] = _rounded(in_bands(rows - self._mean))
        return tiles


def _rounded(rows: np.ndarray) -> np.ndarray:
    sizes = np.sqrt(np.vecdot(rows, rows).max(axis=1) / rows.shape[2])
    scales = np.maximum(abs(rows).max(axis=(1, 2)) / LARGEST_CODE, sizes / _CODE_SIZE).clip(1e-12)
    scaled = rows / scales[:, None, None]
    codes = np.rint(scaled)
    scaled -= codes
    errors = scales * np.sqrt(np.vecdot(scaled, scaled).sum(axis=1))
    return packed_products.pack(codes, scales, errors)
