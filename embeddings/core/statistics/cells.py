"""One word's vectors, averaged within each unit and group, and the drift that words share."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

# A word may follow the common drift up to this many times as far as the average word does, and
# still count as only drifting. What goes beyond that is its own change.
_MOST_DRIFT = 3


def sums_by(codes: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows that have each code from 0 up to `count`."""
    cells = np.ones(len(codes), rows.dtype), codes, np.arange(len(codes) + 1)
    return np.asarray(sparse.csc_array(cells, (count, len(codes))) @ rows)


def without(directions: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows, less their parts along some orthonormal directions."""
    return np.asarray(rows - (rows @ directions.T) @ directions)


def basis_of(columns: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the columns."""
    columns = columns / np.linalg.norm(columns, axis=0).clip(1e-30)
    squares, mixes = np.linalg.eigh(columns.T @ columns)
    is_used = squares > 1e-9
    return np.asarray((columns @ (mixes[:, is_used] / np.sqrt(squares[is_used]))).T)


class Cells:
    """`numbers` gives each row's cell, and the other arrays have an entry for each cell. The
    columns of `held` are held constant, and must be able to fit a constant."""

    def __init__(
        self,
        rows: np.ndarray,
        numbers: np.ndarray,
        units: np.ndarray,
        groups: np.ndarray,
        held: np.ndarray,
    ) -> None:
        self.units, self.groups, uses = units, groups, np.bincount(numbers)[:, None]
        # These are the square roots of the cells' weights. The uses in one unit share its topic,
        # so twice as many are not twice the evidence.
        self.roots = uses.astype(np.float32) ** 0.375
        self.held = basis_of(held * self.roots).astype(np.float32)
        means = sums_by(numbers, rows, len(uses)) / uses.astype(np.float32)
        self.residuals = self.residuals_of(means)

    def residuals_of(self, values: np.ndarray) -> np.ndarray:
        """What is left of a row for each cell, once it is weighted and the held columns fitted."""
        weighted = np.multiply(values, self.roots, dtype=np.float32)
        return np.asarray(weighted - self.held.T @ (self.held @ weighted))

    def _loading(self, common: np.ndarray) -> float:
        loading = np.vdot(common, self.residuals) / max(float(np.vdot(common, common)), 1e-20)
        return min(max(float(loading), 0), _MOST_DRIFT)

    def loading(self, drift: np.ndarray) -> float:
        """How many times the common drift these cells have, as far as that counts as drifting."""
        return self._loading(self.residuals_of(drift[self.groups]))

    def without_drift(self, drift: np.ndarray) -> np.ndarray:
        common = self.residuals_of(drift[self.groups])
        return self.residuals - self._loading(common) * common


def common_drift(words: Sequence[Cells], groups: int, dim: int) -> np.ndarray:
    """For each group, the shift that best fits all these words at once, by least squares."""
    # The ones on the diagonal keep a group with hardly any uses from getting a large shift.
    gram, sums = np.eye(groups), np.zeros((groups, dim))
    for cells in words:
        codes = np.unique(cells.groups)
        members = cells.residuals_of(cells.groups[:, None] == codes)
        gram[np.ix_(codes, codes)] += members.T @ members
        sums[codes] += members.T @ cells.residuals
    return np.asarray(np.linalg.solve(gram, sums))
