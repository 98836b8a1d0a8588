"""The range in which control words move, to draw behind a word's own figures."""

import numpy as np

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.statistics.cells import sums_by
from embeddings.core.statistics.usual import FEWEST_CONTROLS
from embeddings.core.studies.records import Band
from embeddings.core.studies.sample import Sample

# A band holds nine control words in ten.
_ENDS = (5, 95)
# A control word counts in a group if it has this many uses there.
_FEWEST_USES = 5


def _band(values: np.ndarray) -> Band:
    if len(values) < FEWEST_CONTROLS:
        return Band()
    low, high = np.percentile(values, _ENDS)
    return Band(usual_low=low, usual_high=high)


def of_cosines(found: Sample, by_name: dict[str, np.ndarray], size: int) -> list[list[Band]]:
    """For each of `size` groups and each target, the cosines that the word would have if it moved
    away from its own mean as the control words move away from theirs."""
    groups, targets = found.comparison.groups, np.array(list(by_name.values()))
    own = np.bincount(found.groups, minlength=size)
    centre, moved = found.adjusted.mean(axis=0), []
    for uses, vectors in found.like_words if len(targets) else ():
        codes = groups[uses.documents]
        counts = np.bincount(codes, minlength=size)
        if np.count_nonzero(weights := own * (counts >= _FEWEST_USES)) < 2:
            continue
        means = sums_by(codes, found.adjust(uses, vectors), size) / counts.clip(1)[:, None]
        shifts = (means - weights @ means / weights.sum()) @ targets.T / np.linalg.norm(centre)
        moved.append(np.where(weights[:, None] > 0, targets @ unit(centre) + shifts, np.nan))
    table = np.reshape(moved, (len(moved), size, len(targets))).transpose(1, 2, 0).clip(-1, 1)
    return [[_band(values[~np.isnan(values)]) for values in group] for group in table]


def of_frequency(found: Sample, size: int) -> list[Band]:
    """For each of `size` periods, the uses per million that the word would have if its use varied
    as that of the control words does."""
    tokens = np.bincount(found.comparison.groups + 1, found.space.corpus.sizes, size + 1)[1:]
    shares = [
        np.bincount(found.comparison.groups[uses.documents], minlength=len(tokens)) / len(uses)
        for uses in found.controls.like(found.count)
    ]
    expected = 1e6 * found.count * np.reshape(shares, (-1, len(tokens))).T
    return [_band(uses / n) if n else Band() for uses, n in zip(expected, tokens, strict=True)]
