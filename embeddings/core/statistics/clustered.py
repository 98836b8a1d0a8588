"""Estimates and intervals from vectors that come in units, such as the uses of a word in speeches.

The squared length of a noisy mean is too large by the mean's variance, most of all on little data.
The estimates here take that away (Green et al. 2025).
"""

from dataclasses import dataclass

import numpy as np

from embeddings.core.statistics.cells import sums_by

FEWEST_UNITS = 4


def effective_count(sizes: np.ndarray) -> float:
    """Units of unequal size count as fewer (Kish 1965)."""
    return float(sizes.sum() ** 2 / max(sizes @ sizes, 1e-300))


def _quantile(sizes: np.ndarray) -> float:
    """Student's t for a 95% interval."""
    from scipy.special import stdtrit

    return float(stdtrit(max(1.0, effective_count(sizes) - 1), 0.975))


def cosines_of_mean(rows: np.ndarray, units: np.ndarray, targets: np.ndarray) -> np.ndarray | None:
    """For each target, its cosine with the true mean of the rows, and the ends of a 95% interval
    by the jackknife. None if the units are too few or too unlike to tell."""
    units = np.unique(units, return_inverse=True)[1]
    if (count := int(units.max()) + 1) < FEWEST_UNITS:
        return None
    sums, sizes = sums_by(units, rows.astype(float), count), np.bincount(units).astype(float)
    # Row 0 is for all the units, and each further row leaves one out.
    sums, sizes = np.vstack([np.zeros(rows.shape[1]), sums]), np.append(0, sizes)
    totals, uses, own = sums.sum(axis=0) - sums, sizes.sum() - sizes, (sums**2).sum(axis=1)
    squares = ((totals**2).sum(axis=1) - own.sum() + own) / (uses**2 - sizes @ sizes + sizes**2)
    if squares.min() <= 0:
        return None
    cosines = totals @ targets.T / (uses * np.sqrt(squares))[:, None]
    reach = _quantile(sizes[1:]) * np.sqrt((count - 1) * cosines[1:].var(axis=0))
    return np.asarray(
        np.stack([cosines[0], cosines[0] - reach, cosines[0] + reach], axis=1).clip(-1, 1)
    )


@dataclass(frozen=True)
class Effect:
    coefficients: np.ndarray
    debiased: float
    low: float
    high: float


class Regression:
    """Ordinary least squares of each dimension of `rows` on the columns of `design`."""

    def __init__(self, design: np.ndarray, rows: np.ndarray, units: np.ndarray) -> None:
        self.units = np.unique(units, return_inverse=True)[1]
        self.count = int(self.units.max()) + 1
        self.weights = np.linalg.pinv(design)
        self.coefficients = self.weights @ rows
        self.residuals = rows - design @ self.coefficients
        self.leverages = np.einsum("ij,ji->i", design, self.weights)

    def _by_unit(self, values: np.ndarray) -> np.ndarray:
        return sums_by(self.units, values, self.count)

    def effect(self, column: int, as_independent: bool = False) -> Effect:
        """`as_independent` uses the HC1 variance, as conText does."""
        weights, beta = self.weights[column], self.coefficients[column]
        scores = self._by_unit(weights[:, None] * self.residuals)
        # The fit follows a large unit closely, so its residuals understate its noise.
        leverages = self._by_unit(self.leverages)
        shrinkage = np.full(self.count, leverages.mean()) if as_independent else leverages
        restored = scores / np.sqrt((1 - shrinkage).clip(0.05))[:, None]
        own = np.einsum("ij,ij->i", restored, restored)
        debiased = float(beta @ beta - own.sum())
        # The estimate varies with the noise's own length, and with the noise along the effect,
        # which counts for more the larger the effect is. The interval holds every size that the
        # estimate is near enough to, by that size's own variance.
        across = max(0.0, float(np.sum((restored.T @ restored) ** 2) - own @ own))
        along = float(np.sum((restored @ beta) ** 2) / max(beta @ beta, 1e-30))
        influence = self._by_unit(weights**2)
        # If a unit's rows agree, its influence is that of their weights together.
        together = influence + self._by_unit(weights) ** 2
        t = _quantile(together)
        middle = max(0.0, debiased) + 2 * t**2 * along
        reach = (middle**2 - max(0.0, debiased) ** 2 + 2 * t**2 * across) ** 0.5
        return Effect(beta, debiased, max(0.0, middle - reach), middle + reach)
