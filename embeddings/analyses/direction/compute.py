"""Places words on the axis, and examines its seeds."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from embeddings.analyses.direction.result import (
    Angle,
    DefiningPair,
    DirectionParams,
    DirectionResult,
    LeaningWord,
    Seed,
    Suggestion,
)
from embeddings.core import limits
from embeddings.core.concepts import axes, ratings
from embeddings.core.concepts.axes import COMMON_WORDS, NO_LEAN, Axis
from embeddings.core.concepts.definition import PRESETS, Concept
from embeddings.core.concepts.poles import degrees_between
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import lookup, wordlists

_EXTREMES, _SUGGESTED = 12, 6
# The commonest words are function words, which nobody can rate.
_FUNCTION_WORDS = 100


def defining_pairs(axis: Axis) -> list[DefiningPair]:
    return [
        DefiningPair(first=a.word, second=b.word, agrees=bool((a.unit - b.unit) @ axis.vector > 0))
        for a, b in axis.pairs
    ]


def _extremes(axis: Axis, leans: np.ndarray) -> list[lookup.Found]:
    cosines = leans.copy()
    cosines[axis.rows] = 0
    sides = cosines[:COMMON_WORDS], -cosines[:COMMON_WORDS]
    ends = [n for side in sides for n in lookup.largest(side, _EXTREMES) if side[n] > 0]
    return [lookup.found_at(axis.vectors, n) for n in ends]


def _placed(axis: Axis, found: list[lookup.Found], categories: list[str]) -> list[LeaningWord]:
    if not found:
        return []
    units, resampled = np.array([each.unit for each in found]), axis.resampled()
    cosines = units @ axis.vector
    cosines[abs(cosines) < NO_LEAN] = 0
    rows = [
        LeaningWord(**dict(lookup.describe(axis.vectors, each)), category=name, cosine=cosine)
        for each, name, cosine in zip(found, categories, cosines.tolist(), strict=True)
    ]
    if resampled is not None:
        ends = np.percentile(units @ resampled.T, [2.5, 97.5], axis=1).T.tolist()
        for row, (low, high) in zip(rows, ends, strict=True):
            row.low, row.high = low, high
    return sorted(rows, key=lambda row: -row.cosine)


def _seeds(axis: Axis) -> Iterator[Seed]:
    named = {"high": axis.seeds.high, "low": axis.seeds.low}
    if axis.are_pairs:
        named = {"pair": [f"{a.word}–{b.word}" for a, b in axis.pairs]}
    for pole, seeds in named.items():
        for number, seed in enumerate(seeds):
            lean, turn = axis.poles.left_out(pole != "low", number) or (None, None)
            yield Seed(seed=seed, pole=pole, lean=lean, turn=turn)


def _suggestions(axis: Axis, rejected: str) -> Iterator[Suggestion]:
    """A good seed is near its pole and far along the axis. A word's opposite is often near it
    too, so nearness alone would not do."""
    vectors = axis.vectors
    unwanted = [vectors.index.get(word) for _, word in wordlists.parse_for(vectors, rejected)]
    passed_over = {*axis.rows, *unwanted}
    high, low = (
        vectors.cosines(pole.mean(axis=0))[:COMMON_WORDS]
        for pole in (axis.poles.high, axis.poles.low)
    )
    for pole, seeds, own, other in (("high", axis.high, high, low), ("low", axis.low, low, high)):
        best = lookup.largest(2 * own - other, _SUGGESTED + len(passed_over)) if seeds else []
        rows = [row for row in best if row not in passed_over and own[row] > max(other[row], 0)]
        yield from (Suggestion(word=vectors.words[row], pole=pole) for row in rows[:_SUGGESTED])


def _angles(subject: Subject, axis: Axis) -> Iterator[Angle]:
    for concept in [*map(Concept.parse, subject.concepts), *PRESETS.values()]:
        with suppress(InputError):
            other = Axis.of(subject.vectors, concept)
            if other.rows != axis.rows:
                degrees = degrees_between(axis.vector, other.vector)
                yield Angle(concept=other.seeds.title, degrees=degrees)


def _to_rate(axis: Axis, place: int) -> str:
    """The next word of a random order that is no seed and has no rating yet."""
    words, seeds = axis.vectors.words[:COMMON_WORDS], set(axis.rows)
    rows = np.arange(min(_FUNCTION_WORDS, len(words) // 10), len(words))
    drawn = (words[row] for row in np.random.default_rng(0).permutation(rows) if row not in seeds)
    ratable = [word for word in drawn if word.isalpha() and word not in axis.rated]
    return ratable[(place - 1) % len(ratable)] if ratable else ""


def compute(subject: Subject, params: DirectionParams, run: Run) -> DirectionResult:
    vectors = subject.vectors
    # A sparse set's rows are as long as its vocabulary.
    most = limits.PLACED_WORDS if "dense" in vectors.parts else limits.WEAT_WORDS
    listed = wordlists.look_up(vectors, params.words, "words", most)
    try:
        axis = Axis.of(vectors, params.concept)
    except axes.NoSeeds as error:
        if error.field != "pairs":
            raise
        return DirectionResult(missing=error.missing + listed.missing)
    if not params.rating_next:
        ratings.check_variety(np.array(list(axis.rated.values())), "ratings")
    leans = axis.leans()
    found = listed.found if params.words else _extremes(axis, leans)
    return DirectionResult(
        concept=axis.seeds,
        pairs=defining_pairs(axis),
        seeds=list(_seeds(axis)),
        words=_placed(axis, found, listed.categories or [""] * len(found)),
        suggestions=list(_suggestions(axis, params.rejected)),
        angles=list(_angles(subject, axis)),
        check=axis.checked.check,
        to_rate=_to_rate(axis, params.rating_next) if params.rating_next else "",
        explained=axis.poles.explained if axis.are_pairs else None,
        projected_out=axes.is_projected_out(vectors, leans),
        leaning=int(np.count_nonzero(leans)),
        among=min(len(leans), COMMON_WORDS),
        missing=axis.missing + listed.missing,
    )
