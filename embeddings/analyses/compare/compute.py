"""Scores the sets on the same items, and aligns each of the others with the first."""

from collections import Counter
from dataclasses import replace

import numpy as np

from embeddings.analyses import evaluate
from embeddings.analyses.compare.result import (
    AlignedSet,
    ComparedNeighbor,
    ComparedSet,
    CompareParams,
    CompareResult,
    DifferingSetting,
    Movement,
    Mover,
    NeighborsInSet,
    WordShift,
)
from embeddings.analyses.shared.settings import differing, settings_of
from embeddings.core.geometry import alignment
from embeddings.core.geometry.alignment import Alignment
from embeddings.core.questions import benchmarks
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.statistics.scoring import BenchmarkScore
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, rare

_MOVERS = 20
_HINTS = 4
# A shift of this many standard deviations stands out from the words of similar frequency.
_CLEAR_SHIFT = 2
# With this cosine after alignment, a word has much the same vector in both sets.
_SAME_COSINE = 0.9


def _shared_part(benchmark: benchmarks.Benchmark, sets: list[Vectors]) -> benchmarks.Benchmark:
    """The items that every set can answer. A small vocabulary has only the easier ones, so scores
    on different items could not be compared."""
    is_analogies = benchmark.kind == benchmarks.ANALOGIES
    words = slice(1, None) if is_analogies else slice(2)
    known = {word for item in benchmark.items for word in item[words]}
    for vectors in sets:
        spellings = scoring.Spellings(vectors, evaluate.CANDIDATES if is_analogies else None)
        known = set(filter(spellings.of, known))
    items = [item for item in benchmark.items if known.issuperset(item[words])]
    return replace(benchmark, items=items)


def _score_of_whole(row: BenchmarkScore, whole: benchmarks.Benchmark) -> BenchmarkScore:
    total = len(whole.items)
    score = row.score if scoring.enough(row.covered, total) else None
    return BenchmarkScore(benchmark=whole.name, score=score, covered=row.covered, total=total)


def _in_set(vectors: Vectors, word: str) -> tuple[int | None, list[str]]:
    """A word's count and its nearest words."""
    nearest = rare.nearest(vectors, lookup.found_at(vectors, row := vectors.index[word]), _HINTS)
    return lookup.entry(vectors, row).count, [each.word for each in nearest]


def _mover(pair: tuple[Vectors, Vectors], aligned: Alignment, n: int) -> Mover:
    word = aligned.words[n]
    (count_here, near_here), (count_there, near_there) = (_in_set(each, word) for each in pair)
    return Mover(
        word=word,
        cosine=aligned.cosines[n],
        usual=aligned.usual[n],
        shift=aligned.shifts[n],
        count_here=count_here,
        near_here=near_here,
        count_there=count_there,
        near_there=near_there,
    )


def _align(pair: tuple[Vectors, Vectors], least: int) -> tuple[Alignment, list[Mover]]:
    aligned = alignment.align(*pair)
    shifts = np.array(aligned.shifts)
    for vectors in pair:
        if vectors.counts is not None and len(shifts):
            shifts[vectors.counts[[vectors.index[word] for word in aligned.words]] < least] = 0
    shifts[np.array(aligned.cosines) >= _SAME_COSINE] = 0
    return aligned, [
        _mover(pair, aligned, n) for n in lookup.largest(shifts, _MOVERS) if shifts[n] > 0
    ]


def compute(subject: Subject, params: CompareParams, run: Run) -> CompareResult:
    if not subject.others:
        return CompareResult()
    sets, wholes = [each.vectors for each in (subject, *subject.others)], benchmarks.built_in()
    parts, scores = [_shared_part(whole, sets) for whole in wholes], []
    for number, vectors in enumerate(sets, 1):
        run.begin(f"Scoring {number} of {len(sets)} sets")
        rows = evaluate.score(vectors, parts, evaluate.CANDIDATES, run)
        scores.append(list(map(_score_of_whole, rows, wholes)))
    run.begin("Aligning")
    aligned = [_align((subject.vectors, other.vectors), params.least) for other in subject.others]
    return CompareResult(scores=scores, aligned=aligned)


def _verdict(cosine: float, shift: float) -> Movement:
    """A small shift is no evidence that a word kept its meaning. The words that it is measured
    against may have changed too, and on little text their vectors are mostly noise."""
    if cosine >= _SAME_COSINE:
        return "alike"
    if abs(shift) < _CLEAR_SHIFT:
        return "cannot tell"
    return "moved more" if shift > 0 else "moved less"


def _shifts_of(words: set[str], aligned: Alignment) -> list[WordShift]:
    rows = zip(aligned.words, aligned.cosines, aligned.usual, aligned.shifts, strict=True)
    return [
        WordShift(
            word=word, cosine=cosine, usual=usual, shift=shift, verdict=_verdict(cosine, shift)
        )
        for word, cosine, usual, shift in rows
        if word in words
    ]


def _neighbors(sets: tuple[Subject, ...], word: str, top: int) -> list[NeighborsInSet]:
    hits = [(each, lookup.find(each.vectors, word)) for each in sets]
    lists = [rare.nearest(each.vectors, found, top) if found else [] for each, found in hits]
    times = Counter(row.word for own in lists for row in own)
    return [
        NeighborsInSet(
            id=each.id,
            name=each.name,
            query=lookup.describe(each.vectors, found) if found else None,
            neighbors=[ComparedNeighbor(**dict(row), shared=times[row.word] > 1) for row in own],
        )
        for (each, found), own in zip(hits, lists, strict=True)
    ]


def finish(subject: Subject, params: CompareParams, stored: CompareResult) -> CompareResult:
    sets = (subject, *subject.others) if subject.others else ()
    settings = [
        {"Words": f"{len(each.vectors.words):,}", "Dimension": f"{each.vectors.dim:,}"}
        | settings_of(each.training)
        for each in sets
    ]
    # Every set is asked for the first set's spelling. Otherwise a set that keeps capitals could
    # answer for a different word.
    found = lookup.find(subject.vectors, params.word) if params.word else None
    word = found.word if found else params.word
    lists = _neighbors(sets, word, params.top) if word else []
    is_absent = lists and not any(each.query for each in lists)
    meant = {subject.vectors.words[row] for row in found.rows} if found else set()
    shifts = [_shifts_of(meant, aligned) for aligned, _ in stored.aligned]
    return CompareResult(
        sets=[
            ComparedSet(
                id=each.id,
                name=each.name,
                method=each.training.method or None,
                had_warm_start=each.training.warm_start is not None,
                has_counts=each.vectors.counts is not None,
                curve=each.training.curve,
                scores=scores,
            )
            for each, scores in zip(sets, stored.scores, strict=True)
        ],
        differences=[
            DifferingSetting(setting=label, values=[each.get(label) for each in settings])
            for label in differing(settings)
        ],
        neighbors=lists,
        alignments=[
            AlignedSet(
                **aligned.fit.model_dump(),
                id=other.id,
                name=other.name,
                moved=moved,
                query=own[0] if own else None,
                matches=own[: params.top] if len(meant) > 1 else [],
            )
            for other, (aligned, moved), own in zip(
                subject.others, stored.aligned, shifts, strict=True
            )
        ],
        missing=lookup.explain_all(subject.vectors, [params.word] if is_absent else []),
    )
