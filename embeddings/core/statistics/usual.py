"""What is usual among many differences, so that one can be judged against the rest.

Between two centuries nearly every word's contexts differ a little, and a test against no difference
finds them all. Here the null distribution comes from control words (Efron 2004).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embeddings.core.statistics.differences import Estimate

# The distribution is an approximation, which cannot be trusted further out than this.
SMALLEST_P = 1e-6
FEWEST_CONTROLS = 20
# The controls' true sizes are taken to be gamma distributed. A large difference is the sum of many
# small ones, so the distribution's shape is the number of steps of this size in its mean.
_STEP = 0.03
# The mean is fitted so that a test at this level flags just this share of the controls.
_FITTED_LEVEL = 0.15


@dataclass(frozen=True)
class Usual:
    """The mean of the control words' true sizes, and how many controls there are."""

    size: float = 0.0
    controls: int = 0

    @classmethod
    def of(cls, estimates: Sequence[Estimate]) -> "Usual":
        from scipy.optimize import brentq

        if len(estimates) < FEWEST_CONTROLS:
            return cls()
        table = np.array([(each.size, each.variance, each.skewness) for each in estimates]).T

        def surplus(size: float) -> float:
            p_values = cls(size)._upper_tail(*table)
            return float(np.quantile(p_values, _FITTED_LEVEL)) - _FITTED_LEVEL

        return cls(0.0 if surplus(0) >= 0 else brentq(surplus, 0, 100, xtol=1e-7), len(estimates))

    @property
    def _step(self) -> float:
        return min(self.size, _STEP)

    @property
    def _variance(self) -> float:
        return self.size * self._step

    def _gamma(self, variance: np.ndarray, skewness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shape and the scale of the gamma distribution whose second and third moments are
        those of a control word's estimate: its true size plus noise."""
        total = variance + self._variance
        third = skewness * variance**1.5 + 2 * self._variance * self._step
        shape = 4 / np.clip(third / total**1.5, 0.05, 8**0.5) ** 2
        return shape, np.sqrt(total / shape)

    def _upper_tail(self, *columns: np.ndarray) -> np.ndarray:
        from scipy.special import gammaincc

        size, variance, skewness = columns
        shape, scale = self._gamma(variance, skewness)
        return np.asarray(gammaincc(shape, np.maximum(0, shape + (size - self.size) / scale)))

    def p_value(self, estimate: Estimate) -> float:
        """The chance that a control word's estimate would be as large."""
        tail = self._upper_tail(*np.array([estimate.size, estimate.variance, estimate.skewness]))
        return max(float(tail), estimate.floor, SMALLEST_P)

    def z(self, estimate: Estimate) -> float:
        return (estimate.size - self.size) / float(np.sqrt(estimate.variance + self._variance))

    def limit(self, estimate: Estimate, level: float) -> float:
        """The size at which this estimate would have the p-value `level`."""
        from scipy.special import gammainccinv

        shape, scale = self._gamma(*np.array([estimate.variance, estimate.skewness]))
        return self.size + float((gammainccinv(shape, level) - shape) * scale)
