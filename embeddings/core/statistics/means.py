"""The means of groups of documents, with intervals and a test that count whole units."""

from dataclasses import dataclass, replace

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

    def interval_of_share(self, per_unit: float = 1) -> tuple[float, float] | tuple[None, None]:
        """For values from 0 to 1. It is Wilson's, on as many observations as would give this
        variance (Korn and Graubard 1998). A share of 0 has no variance, so there each unit counts
        as `per_unit` observations."""
        if self.variance is None or self.freedom is None:
            return None, None
        count = per_unit * (self.freedom + 1)
        if self.variance > 1e-12:
            wider = (special.stdtrit(self.freedom, 0.975) / special.ndtri(0.975)) ** 2
            count = self.value * (1 - self.value) / (self.variance * wider)
        return wilson(self.value, count)

    def at_least_as_noisy_as(self, whole: "Mean") -> "Mean":
        """A group that has almost none of something has almost no variance, and would seem to
        differ from any other. This gives it the variance of a like-sized part of the whole."""
        if not (self.freedom and whole.freedom):
            return self
        least = (whole.variance or 0) * (whole.freedom + 1) / (self.freedom + 1)
        return replace(self, variance=max(self.variance or 0, least))


def observations_per_unit(shares: list[Mean]) -> float:
    """How many independent observations a unit is worth. A long text is worth several."""
    varied = [(e.value, e.variance, e.freedom) for e in shares if e.variance and e.variance > 1e-12]
    values, variances, freedoms = np.array(varied, float).reshape(-1, 3).T
    return float(max(1, values @ (1 - values) / (variances @ (freedoms + 1)))) if varied else 1.0


def wilson(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share among so many independent observations."""
    weight = float(special.ndtri(0.975)) ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = (weight * share * (1 - share) + weight**2 / 4) ** 0.5 / (1 + weight)
    return max(0.0, centre - margin), min(1.0, centre + margin)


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
