"""When a sense came into use or went out of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from embeddings.core.statistics import clustered, means

# A sense was gained or lost if its smaller share is under both of these: a share of the uses, and
# a share of its larger one.
_HARDLY_USED, _MUCH_LESS = 0.05, 0.2

Kind = Literal["gained", "lost", "rose", "fell"]


@dataclass(frozen=True)
class Turn:
    # The numbers of the last period before it and the first after it.
    last_before: int
    first_after: int
    # The sense's share of the uses on each side.
    earlier: float
    later: float
    p_value: float

    @property
    def kind(self) -> Kind:
        less, more = sorted([self.earlier, self.later])
        if less < min(_HARDLY_USED, _MUCH_LESS * more):
            return "gained" if self.later > self.earlier else "lost"
        return "rose" if self.later > self.earlier else "fell"


def turn_of(has_sense: np.ndarray, periods: np.ndarray, units: np.ndarray) -> Turn | None:
    """The cut between two periods that best parts the uses with the sense from the others. Its
    p-value counts whole units, and is multiplied by the number of cuts that were tried. None if no
    cut has enough units on both sides."""
    values, codes = has_sense.astype(float), np.unique(periods).tolist()
    cuts = [
        code
        for code in codes[1:]
        if min(len(np.unique(units[side])) for side in (periods < code, periods >= code))
        >= clustered.FEWEST_UNITS
    ]
    if not cuts or values.min() == values.max():
        return None

    def likelihood(cut: int) -> float:
        from scipy.special import entr

        sides = values[periods < cut], values[periods >= cut]
        return -sum(len(s) * float(entr(s.mean()) + entr(1 - s.mean())) for s in sides)

    cut, whole = max(cuts, key=likelihood), means.Mean.of(values, units)
    earlier, later = (
        means.Mean.of(values[side], units[side]).at_least_as_noisy_as(whole)
        for side in (periods < cut, periods >= cut)
    )
    p_value = means.p_value([earlier, later])
    corrected = 1.0 if p_value is None else min(1.0, p_value * len(cuts))
    return Turn(codes[codes.index(cut) - 1], cut, earlier.value, later.value, corrected)
