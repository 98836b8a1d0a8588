"""Which words did the text move furthest from the vectors that training started with?"""

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.geometry.alignment import usual_by_frequency
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import UNMOVED_COSINE, Vectors
from embeddings.core.words import lookup

_NEIGHBORS = 5
_NEW_WORDS = 15
_MOST_WORDS, _WORDS_AT_ONCE, _NEW_NEIGHBORS = 10_000, 500, 10


class MovedParams(Params):
    word: str = word_param("Word")
    least: int = param(10, "Fewest occurrences", "", ge=1, le=10**9)
    top: int = top_param(25)


def check(subject: Subject, params: MovedParams) -> None:
    if subject.vectors.start is None:
        raise InputError(
            "Debiasing replaced these vectors, so ask this of the original ones."
            if subject.training.warm_start
            else "This compares vectors with the ones that they started from, and these had no "
            "such start. Train on a corpus with “Start from” to see it."
        )


def _nearest(vectors: Vectors, index: int, among: np.ndarray) -> list[str]:
    if not vectors.lengths[index]:
        return []
    found = lookup.found_at(vectors, index)
    cosines = np.where(among, vectors.cosines(found.vector), -np.inf)
    return [row["word"] for row in lookup.best(vectors, cosines, _NEIGHBORS, [found])]


def _counts(vectors: Vectors) -> np.ndarray:
    counts = vectors.counts if vectors.latest_counts is None else vectors.latest_counts
    return np.ones(len(vectors.words), np.int64) if counts is None else counts


def compute(subject: Subject, params: MovedParams, run: Run) -> Data:
    """A word's gain is how much closer it came to the words that are now its nearest. The plain
    distance from its start would rank words such as "and" first, which move without gaining any
    company of their own."""
    run.begin("Comparing")
    after, counts = subject.vectors, _counts(subject.vectors)
    assert after.start is not None
    before = Vectors(after.words, after.start)
    rows = np.flatnonzero((before.lengths * after.lengths > 0) & (counts >= params.least))
    rows = rows[np.argsort(-counts[rows], kind="stable")][:_MOST_WORDS]
    if not (nearest := min(_NEW_NEIGHBORS, len(rows) // 4)):
        return {"rows": [], "gains": [], "shifts": []}
    old, new, gains = before.units(rows), after.units(rows), np.empty(len(rows))
    for first in range(0, len(rows), _WORDS_AT_ONCE):
        block = slice(first, first + _WORDS_AT_ONCE)
        cosines = new[block] @ new.T
        np.fill_diagonal(cosines[:, first:], -np.inf)
        chosen = np.argpartition(cosines, -nearest, axis=1)[:, -nearest:]
        earlier = np.einsum("ij,ikj->ik", old[block], old[chosen])
        gains[block] = (np.take_along_axis(cosines, chosen, axis=1) - earlier).mean(axis=1)
        run.report(first / len(rows))
    # Common words move further than rare ones, so each is measured against those of like frequency.
    usual, spreads = usual_by_frequency(gains)
    # The rarest words all stay near their start. Against so small a spread, a tiny gain would
    # outrank a real move, so the spread is at least the typical one among words that did move.
    has_moved = np.einsum("ij,ij->i", old, new) <= UNMOVED_COSINE
    least_spread = np.median(spreads[has_moved]) if has_moved.any() else spreads.max()
    shifts = (gains - usual) / spreads.clip(least_spread)
    return {
        "rows": rows.tolist(),
        "gains": gains.round(4).tolist(),
        "shifts": shifts.round(2).tolist(),
    }


def finish(subject: Subject, params: MovedParams, data: Data) -> Data:
    after, counts = subject.vectors, _counts(subject.vectors)
    assert after.start is not None
    before, place = (
        Vectors(after.words, after.start),
        {row: n for n, row in enumerate(data["rows"])},
    )
    lengths = before.lengths * after.lengths
    cosines = np.einsum("ij,ij->i", after.start, after.rows) / lengths.clip(1e-12)
    # A rare word's neighbors say little, but a word from an earlier text may be the best one.
    among = (counts >= min(params.least, np.median(counts))) | (counts == 0)

    def entry(index: int) -> Row:
        return {
            "word": after.words[index],
            "count": int(counts[index]),
            "shift": data["shifts"][place[index]] if index in place else None,
            "gain": data["gains"][place[index]] if index in place else None,
            "cosine": float(cosines[index]) if lengths[index] else None,
            "hardly_moved": after.hardly_moved(index),
            "before": _nearest(before, index, among),
            "after": _nearest(after, index, among),
        }

    shifts, has_start = np.array(data["shifts"]), (lengths > 0) & (counts > 0)
    shifts[cosines[data["rows"]] > UNMOVED_COSINE] = 0
    new = np.where((before.lengths == 0) & (after.lengths > 0), counts, 0)
    (found,), missing = lookup.find_each(after, params.word)
    if found and found.index is None:
        found, missing = None, lookup.explain_all(after, [params.word])
    return {
        "query": entry(found.index) if found and found.index is not None else None,
        "words": [
            entry(data["rows"][n]) for n in lookup.largest(shifts, params.top) if shifts[n] > 0
        ],
        "new_words": [entry(n) for n in lookup.largest(new, _NEW_WORDS) if new[n]],
        "compared": int(has_start.sum()),
        "hardly_moved": int(np.sum(cosines[has_start] > UNMOVED_COSINE)),
        "missing": missing,
    }


def seconds(subject: Subject, params: MovedParams) -> float:
    words = min(_MOST_WORDS, int(np.sum(_counts(subject.vectors) >= params.least)))
    return words**2 * (1e-8 + 5e-11 * subject.vectors.dim)


ANALYSIS = Analysis(
    "moved",
    MovedParams,
    f"{__name__}:compute",
    seconds=seconds,
    check=check,
    finish=finish,
    finish_params=("word", "top"),
    version=2,
)
