"""The range in which control words move, to draw behind a word's own figures."""

import numpy as np

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.analysis import Row
from embeddings.core.statistics.cells import sums_by
from embeddings.core.statistics.usual import FEWEST_CONTROLS
from embeddings.core.studies.sample import Sample

# A band holds nine control words in ten.
_ENDS = (5, 95)
# A control word counts in a group if it has this many uses there.
_FEWEST_USES = 5


def _band(values: np.ndarray) -> Row:
    ends = np.percentile(values, _ENDS).tolist() if len(values) >= FEWEST_CONTROLS else [None] * 2
    return {"usual_low": ends[0], "usual_high": ends[1]}


def of_cosines(found: Sample, targets: np.ndarray, size: int) -> list[list[Row]]:
    """For each of `size` groups and each target, the cosines that the word would have if it moved
    away from its own mean as the control words move away from theirs."""
    groups = found.comparison.groups
    own = np.bincount(groups[found.uses.documents], minlength=size)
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


def with_bands(summary: Row, bands: list[Row]) -> Row:
    """A group's summary, with a band beside each cosine. A group with few uses has no cosines."""
    pairs = zip(summary["cosines"], bands, strict=False)
    return summary | {"cosines": [cosine | band for cosine, band in pairs]}


def of_frequency(found: Sample, tokens: np.ndarray) -> list[Row]:
    """For periods with so many tokens, the uses per million that the word would have if its use
    varied as that of the control words does."""
    shares = [
        np.bincount(found.comparison.groups[uses.documents], minlength=len(tokens)) / len(uses)
        for uses in found.controls.like(found.count)
    ]
    expected = 1e6 * found.count * np.reshape(shares, (-1, len(tokens))).T
    return [
        _band(uses / size if size else uses[:0])
        for uses, size in zip(expected, tokens, strict=True)
    ]
