"""Rotates one vector space onto another (orthogonal Procrustes), to find the words that differ
between them."""

import numpy as np

from embeddings.core import wording
from embeddings.core.questions.records import Record
from embeddings.core.vectors import Vectors

MOST_WORDS = 20_000
# The rotation is fitted to the commonest words, whose vectors are the least noisy.
_ANCHORS = 5_000
_FOLDS = 10
_FEWEST_WORDS = 20
_LIKE_WORDS = 200


class Fit(Record):
    """How well one space could be rotated onto another. With a `problem`, it could not be."""

    problem: str | None = None
    shared: int | None = None
    mean_cosine: float | None = None
    # The mean cosine of unrelated words, and its 95th percentile.
    chance: float | None = None
    chance_high: float | None = None


class Alignment(Record):
    fit: Fit
    words: list[str] = []
    cosines: list[float] = []
    # The median cosine among words of similar frequency.
    usual: list[float] = []
    shifts: list[float] = []


def rotation(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return np.asarray(left @ right)


def align(first: Vectors, second: Vectors) -> Alignment:
    """For each shared word: its cosine with itself after alignment, and how unusual that is."""
    if not ("dense" in first.parts and "dense" in second.parts):
        problem = "Sparse rows cannot be aligned; train a method with a dimension."
        return Alignment(fit=Fit(problem=problem))
    rows = np.array(
        [
            (i, j)
            for i, word in enumerate(first.words)
            if (j := second.index.get(word)) is not None and first.lengths[i] and second.lengths[j]
        ]
    ).reshape(-1, 2)
    shared = len(rows)
    if shared < (needed := max(_FEWEST_WORDS, 2 * min(first.dim, second.dim))):
        problem = (
            f"They share only {wording.counted(shared, 'word')}, and a meaningful "
            f"alignment needs {needed:,}; train on more text, or with a lower dimension."
        )
        return Alignment(fit=Fit(problem=problem))
    # We order words by the lower of their two counts, because the comparison is only as reliable as
    # the vector that had less text.
    if first.counts is not None and second.counts is not None:
        scarcity = -np.minimum(first.counts[rows[:, 0]], second.counts[rows[:, 1]])
    else:
        scarcity = rows.max(axis=1)
    rows = rows[np.argsort(scarcity, kind="stable")[:MOST_WORDS]]
    a, b = _centred(first.units(rows[:, 0])), _centred(second.units(rows[:, 1]))
    rotated = _rotated_without_itself(b, a)
    cosines = np.einsum("ij,ij->i", a, rotated).clip(-1, 1)
    # Pairing each word with another shows how high a cosine gets by chance.
    strangers = np.einsum("ij,ij->i", a, np.roll(rotated, len(a) // 2 + 1, axis=0))
    usual, spread = usual_by_frequency(cosines)
    return Alignment(
        fit=Fit(
            shared=shared,
            mean_cosine=float(cosines.mean()),
            chance=float(strangers.mean()),
            chance_high=float(np.quantile(strangers, 0.95)),
        ),
        words=[first.words[i] for i in rows[:, 0].tolist()],
        cosines=cosines.astype(float).round(4).tolist(),
        usual=usual.round(4).tolist(),
        shifts=((usual - cosines) / spread).round(2).tolist(),
    )


def _rotated_without_itself(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each word is rotated by a fit to other words. A rotation has so many free parameters that it
    brings the words that it was fitted on close together, even between unrelated spaces."""
    rotated, folds = np.empty_like(target), np.arange(len(source)) % _FOLDS
    for fold in range(_FOLDS):
        fitted = np.flatnonzero(folds[:_ANCHORS] != fold)
        rotated[folds == fold] = source[folds == fold] @ rotation(source[fitted], target[fitted])
    return rotated


def _centred(units: np.ndarray) -> np.ndarray:
    """Subtract the mean and normalize again. The direction that all words share says nothing about
    any one word, and it differs between runs."""
    centred = units - units.mean(axis=0)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))


def usual_by_frequency(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the median cosine and a robust standard deviation among words of similar
    frequency. Rare words move more between any two runs, so without this correction they would fill
    the list of moved words (Dubossarsky et al. 2017)."""
    size = len(cosines)
    centres = np.unique(np.geomspace(1, size, 60).astype(int)) - 1
    medians, spreads = [], []
    for centre in centres.tolist():
        reach = int(np.clip(centre // 2, 15, _LIKE_WORDS))
        like = cosines[max(0, centre - reach) : centre + reach].astype(float)
        medians.append(np.median(like))
        spreads.append(max(1.4826 * np.median(abs(like - medians[-1])), 0.01))
    places = np.arange(size)
    return np.interp(places, centres, medians), np.interp(places, centres, spreads)
