"""The means of groups of documents, with intervals and a test that count whole units."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from embeddings.core.statistics import clustered


@dataclass(frozen=True)
class Mean:
    value: float
    units: int
    # These are None if the units are too few for an interval.
    variance: float | None = None
    freedom: float | None = None

    @classmethod
    def of(cls, values: np.ndarray, units: np.ndarray) -> "Mean":
        """The variance is by the jackknife, leaving out one unit at a time."""
        units = np.unique(units, return_inverse=True)[1]
        sums, sizes = np.bincount(units, values), np.bincount(units).astype(float)
        if len(sizes) < clustered.FEWEST_UNITS:
            return cls(float(values.mean()), len(sizes))
        variance = (len(sizes) - 1) * np.var((sums.sum() - sums) / (sizes.sum() - sizes))
        freedom = max(1.0, clustered.effective_count(sizes) - 1)
        return cls(float(values.mean()), len(sizes), float(variance), freedom)

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        if self.variance is None:
            return None, None
        reach = float(special.stdtrit(self.freedom, 0.975) * self.variance**0.5)
        return self.value - reach, self.value + reach


def p_value(means: list[Mean]) -> float | None:
    """Welch's (1951) test that the groups have one mean. None if fewer than two can be tested."""
    tested = [(each.value, each.variance, each.freedom) for each in means if each.variance]
    if (count := len(tested)) < 2:
        return None
    values, variances, freedoms = np.array(tested, float).T
    shares = (1 / variances) / np.sum(1 / variances)
    spread = np.sum((values - shares @ values) ** 2 / variances) / (count - 1)
    doubt = np.sum((1 - shares) ** 2 / freedoms) / (count**2 - 1)
    return float(special.fdtrc(count - 1, 1 / (3 * doubt), spread / (1 + 2 * (count - 2) * doubt)))
