"""How far groups of vectors differ, when the vectors of one unit are not independent.

A unit is what was sampled, such as a speech. The estimate rests only on how far different units
agree, and never on a unit's agreement with itself (Chen and Qin 2010). So one odd speech cannot
make its group look different, and groups may have units of very different sizes.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.statistics.cells import Cells, sums_by

# A difference needs to rest on about this many units.
_FEWEST_UNITS = 2.99
# If less than this is left of a contrast once each unit's own part is gone, one unit made it.
_LEAST_INFORMATION = 0.1
_MOST_ROUNDS = 30
# This is added to the squared length of a mean, which can be close to nothing.
_LEAST_SQUARE = 0.02


def standardised(rows: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows about their mean and at length 1, so that a few odd ones cannot decide a test. The
    number says how much they have in common: it is the squared length of their mean direction."""
    direction = (1 / np.sqrt(np.vecdot(rows, rows)).clip(1e-9)) @ rows / len(rows)
    square = float(direction @ direction)
    square -= (1 - square) / max(1, len(rows) - 1)
    return unit(rows - rows.mean(axis=0)), max(0.0, square) + _LEAST_SQUARE


@dataclass(frozen=True)
class Estimate:
    # The variance between the groups' means, over the squared length of the mean of all. So, like
    # an angle, it is small for a small step from a long mean. Noise can take it under zero.
    size: float
    # The variance and the skewness that the estimate has if the groups do not differ.
    variance: float
    skewness: float
    # No arrangement of so few units could give a smaller p-value.
    floor: float


class Contrast:
    """Groups without an order are each compared with the rest. Ordered groups are cut at each place
    between two, and the cuts are averaged, which finds both a sudden change and a gradual one.

    `drift` has a row for each group, and `square` is from `standardised`.
    """

    def __init__(self, cells: Cells, is_ordered: bool, drift: np.ndarray, square: float) -> None:
        self.units, self.groups, self.is_ordered = cells.units, cells.groups, is_ordered
        codes, groups = np.unique(cells.groups)[int(is_ordered) :], cells.groups[:, None]
        sides = cells.residuals_of(groups >= codes if is_ordered else groups == codes).T
        lengths = np.linalg.norm(sides, axis=1)
        is_left = lengths > 1e-3
        # The group of each row of `sides`. For a cut, it is the first group after it.
        self.codes, self.sides = codes[is_left], sides[is_left] / lengths[is_left, None]
        self.held, self.residuals = cells.held, cells.without_drift(drift)
        self.scale = square * float(np.sum(cells.roots**2))

    def clearest_cut(self) -> int:
        """The first group after the cut that best parts the earlier groups from the later."""
        own = self.sides**2 @ np.sum(self.residuals**2, axis=1)
        return int(self.codes[np.argmax(np.sum((self.sides @ self.residuals) ** 2, axis=1) - own)])

    def _pair_weights(self, kernel: np.ndarray) -> np.ndarray:
        """The matrix nearest to `kernel` that gives no weight to pairs within a unit, and is blind
        to what is held constant. Imposing each of the two in turn converges on it."""
        within, held = np.flatnonzero(self.units[:, None] == self.units), self.held
        weights, small = kernel.copy(), 0.01 * np.linalg.norm(kernel)
        entries = weights.reshape(-1)
        for _ in range(_MOST_ROUNDS):
            entries[within] = 0
            # One product takes the held directions out of both the rows and the columns.
            along = held @ weights
            along -= 0.5 * (along @ held.T) @ held
            weights -= np.concatenate([held, along]).T @ np.concatenate([along, held])
            if np.abs(entries[within]).sum() < small:
                break
        entries[within] = 0
        return weights

    def estimate(self) -> Estimate | None:
        """None if there is too little to go on. The variance is that of giving each unit a random
        sign, in closed form."""
        if not len(self.codes):
            return None
        kernel = self.sides.T @ self.sides
        units = np.unique(self.units, return_inverse=True)[1]
        influence = np.bincount(units, kernel.diagonal())
        if influence.sum() ** 2 < _FEWEST_UNITS * (influence @ influence):
            return None
        weights = self._pair_weights(kernel)
        if (information := np.vdot(weights, kernel) / np.vdot(kernel, kernel)) < _LEAST_INFORMATION:
            return None
        sides = len(self.codes)
        weights *= (1 if self.is_ordered else max(1, sides - 1)) / (
            sides * information * self.scale
        )
        products = self.residuals @ self.residuals.T
        size = float(np.vdot(weights, products))
        # The fit of what is held constant has shrunk the residuals.
        stretches = (1 - np.sum(self.held**2, axis=0)).clip(0.05) ** -0.5
        products *= np.outer(stretches, stretches)
        pairs, is_nested = weights * products, len(influence) == len(units)
        if not is_nested:
            pairs = sums_by(units, sums_by(units, pairs, len(influence)).T, len(influence))
        if (variance := 2 * float(np.vdot(pairs, pairs))) < 1e-16:
            return None
        skewness = 8 * float(np.vdot(pairs @ pairs.T, pairs)) / variance**1.5
        if not is_nested:
            return Estimate(size, variance, skewness, 0.5 ** (len(influence) - 1))
        # A small group has too few pairs to show its own variance, so it borrows from all pairs.
        variance = (variance + _pooled_variance(weights, products)) / 2
        sizes = Counter(self.groups[kernel.diagonal() > 1e-9].tolist())
        return Estimate(size, variance, skewness, _floor(list(sizes.values()), self.is_ordered))


def _pooled_variance(weights: np.ndarray, products: np.ndarray) -> float:
    """The estimate's variance if the cosine of every pair of units varied alike."""
    # A unit that is alone in what is held constant has only rounding errors left.
    squares, count = products.diagonal().clip(1e-6), len(products)
    mean_square = ((1 / squares) @ products**2 @ (1 / squares) - count) / (count * (count - 1))
    return 2 * float(mean_square * (squares @ weights**2 @ squares))


def _floor(sizes: Sequence[int], is_ordered: bool) -> float:
    """The share of all ways to deal the units that differ from the data only in naming groups."""
    renamings = sum(math.lgamma(count + 1) for count in Counter(sizes).values())
    if is_ordered:
        renamings = math.log(2) if sizes == sizes[::-1] else 0
    same = renamings + sum(math.lgamma(size + 1) for size in sizes)
    return math.exp(same - math.lgamma(sum(sizes) + 1))


def false_discovery_rates(p_values: list[float]) -> list[float]:
    """Benjamini and Hochberg's q-values."""
    from scipy.stats import false_discovery_control

    return list(np.atleast_1d(false_discovery_control(p_values)).tolist()) if p_values else []
