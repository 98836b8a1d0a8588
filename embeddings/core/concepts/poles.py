"""The geometry of a concept: the axis that its seeds give, and how much it rests on each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embeddings.core.linear_algebra.scaling import unit

_RESAMPLES = 200


def degrees_between(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.degrees(np.arccos(np.clip(first @ second, -1, 1))))


@dataclass(frozen=True, eq=False)
class Poles:
    """The unit vectors of the seeds. A pole without seeds is one row: the mean of all words."""

    high: np.ndarray
    low: np.ndarray
    # Whether each row of `high` goes with the same row of `low`.
    are_pairs: bool = False

    @cached_property
    def axis(self) -> np.ndarray:
        """From the low pole's mean to the high pole's. For pairs, it is the first principal
        component of their differences (Bolukbasi et al. 2016)."""
        if not self.are_pairs:
            return unit(self.high.mean(axis=0) - self.low.mean(axis=0))
        differences = (self.high - self.low).astype(float)
        weights = np.linalg.eigh(differences @ differences.T)[1][:, -1]
        return unit(np.copysign(1, weights.sum()) * weights @ differences).astype(np.float32)

    @property
    def explained(self) -> float:
        """The share of the pairs' squared differences that lies along the axis."""
        differences = (self.high - self.low).astype(float)
        return float(np.sum((differences @ self.axis) ** 2) / np.sum(differences**2))

    def _of_rows(self, high: np.ndarray, low: np.ndarray) -> "Poles":
        return replace(self, high=self.high[high], low=self.low[high if self.are_pairs else low])

    def resampled_axes(self) -> np.ndarray | None:
        """An axis for each bootstrap sample of the seeds. None if there is only one sample."""
        sizes, rng = (len(self.high), len(self.low)), np.random.default_rng(0)
        if max(sizes) < 2:
            return None
        draws = ([rng.integers(size, size=size) for size in sizes] for _ in range(_RESAMPLES))
        return np.array([self._of_rows(*draw).axis for draw in draws])

    def left_out(self, is_high: bool, number: int) -> tuple[float, float] | None:
        """For one seed or pair: how far it lies to its own side of the axis that the others give,
        and by how many degrees that axis differs. None if its pole has no other."""
        own, other = (self.high, self.low) if is_high else (self.low, self.high)
        if len(own) < 2:
            return None
        rows = np.delete(np.arange(len(own)), number), np.arange(len(other))
        rest = self._of_rows(*(rows if is_high or self.are_pairs else rows[::-1]))
        # A single seed has a positive lean if its mean cosine with its own pole is the larger.
        lean = float((own[number] - other[number] if self.are_pairs else own[number]) @ rest.axis)
        return lean if is_high else -lean, degrees_between(rest.axis, self.axis)
