"""Ranks the answers to a sum of words by each rule and each baseline."""

import numpy as np

from embeddings.analyses.analogies.result import (
    AnalogiesParams,
    AnalogiesResult,
    AnalogyAnswer,
    Corner,
    RuleOutcome,
    SumTerm,
)
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.scoring import BASELINES
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, rare, sums

# This keeps 3CosMul from dividing by zero. The value is from Levy and Goldberg (2014).
EPSILON = 1e-3


def _typed(vectors: Vectors, params: AnalogiesParams) -> tuple[list[sums.Typed], str]:
    """The weighted words, and the expected one."""
    blank = [name for name in "abc" if not getattr(params, name)]
    if not params.sum:
        if 0 < len(blank) < 3:
            raise InputError("An analogy needs all three words.", blank[0])
        return [] if blank else [(1, params.c), (-1, params.a), (1, params.b)], params.expected
    if len(blank) < 3:
        raise InputError("Give either a sum or the words a, b and c, but not both.", "sum")
    terms, expected = sums.parse_equation(vectors, params.sum)
    spellings = {lookup.spelling(vectors, word) for word in (expected, params.expected) if word}
    if len(spellings) > 1:
        raise InputError(f"The sum already expects “{expected}”; leave this out.", "expected")
    return terms, expected or params.expected


def compute(subject: Subject, params: AnalogiesParams, run: Run) -> AnalogiesResult:
    vectors = subject.vectors
    typed, typed_expected = _typed(vectors, params)
    terms, missing = sums.look_up(vectors, typed)
    (expected,), unexpected = lookup.find_each(vectors, typed_expected)
    if not terms:
        return AnalogiesResult(missing=missing + unexpected)
    min_count = rare.settled(vectors, params.min_count)
    total, asked = sums.total(terms), [found for _, found in terms]
    cosines = [vectors.cosines(found.vector) for found in asked]
    above, below = np.ones(len(vectors.words)), np.ones(len(vectors.words))
    for (weight, _), cosine in zip(terms, cosines, strict=True):
        side = above if weight > 0 else below
        side *= ((1 + cosine) / 2).clip(0, 1) ** abs(weight)
    scores = {"3cosadd": vectors.cosines(total), "3cosmul": above / (below + EPSILON)}
    whole_list = lookup.best(vectors, scores["3cosadd"], params.top, asked)
    ranked = {}
    for rule in scores:
        scores[rule] = rare.left_out(vectors, scores[rule], min_count, asked)
        ranked[rule] = [
            AnalogyAnswer(**dict(lookup.entry(vectors, row)), score=scores[rule][row])
            for row in lookup.best_rows(vectors, scores[rule], params.top, asked)
        ]
    scores["allowed"] = scores["3cosadd"]

    # Only a sum of the form c - a + b is an analogy, so other sums get no baselines.
    order = sorted(range(len(terms)), key=lambda n: (terms[n][0], -n))
    parallelogram = []
    if [terms[n][0] for n in order] == [-1, 1, 1]:
        for rule, weights in BASELINES.items():
            mixed = np.array(weights, np.float32) @ np.array([cosines[n] for n in order])
            scores[rule] = rare.left_out(vectors, mixed, min_count, asked)
        answer = lookup.find(vectors, ranked["3cosadd"][0].word) if ranked["3cosadd"] else None
        a, b, c = (asked[n] for n in order)
        corners = {"a": a, "b": b, "c": c, "answer": answer, "expected": expected}
        parallelogram = _parallelogram(total, corners)
    return AnalogiesResult.of(
        terms=[
            SumTerm(**dict(lookup.describe(vectors, found)), sign=1 if w > 0 else -1, weight=abs(w))
            for w, found in terms
        ],
        added=ranked["3cosadd"],
        multiplied=ranked["3cosmul"],
        rules=[_outcome(vectors, rule, each, asked, expected) for rule, each in scores.items()],
        left_out=rare.report(whole_list, vectors, min_count),
        parallelogram=parallelogram,
        split_hyphens=sums.split_hyphens(params.sum, [*typed, (1, typed_expected)]),
        expected=expected and lookup.describe(vectors, expected),
        missing=missing + unexpected,
    )


def _outcome(
    vectors: Vectors,
    rule: str,
    scores: np.ndarray,
    asked: list[lookup.Found],
    expected: lookup.Found | None,
) -> RuleOutcome:
    """If several words are expected, the rank is that of the best of them."""
    without = [] if rule == "allowed" else asked
    best = lookup.best(vectors, scores, 1, without)
    ranked = np.where(vectors.lengths > 0, scores, -np.inf)
    ranked[lookup.rows_of(without)] = -np.inf
    score = ranked[list(expected.rows) if expected else []].max(initial=-np.inf)
    rank = int(np.count_nonzero(ranked > score)) + 1 if score > -np.inf else None
    return RuleOutcome(rule=rule, answer=best[0].word if best else None, expected_rank=rank)


def _parallelogram(total: np.ndarray, corners: dict[str, lookup.Found | None]) -> list[Corner]:
    """Project the words onto the plane through a, b and c."""
    points = {role: (found.word, found.unit) for role, found in corners.items() if found}
    points["sum"] = ("", total)
    origin = points["a"][1].astype(float)
    sides = np.array([points["b"][1] - origin, points["c"][1] - origin])
    basis = np.zeros((2, len(origin)))
    for n, side in enumerate(sides):
        rest = side - basis.T @ (basis @ side)
        if np.linalg.norm(rest) > 1e-6:
            basis[n] = rest / np.linalg.norm(rest)
    rows = []
    for role, (word, vector) in points.items():
        x, y = place = basis @ (vector - origin)
        off = np.linalg.norm(vector - origin - basis.T @ place)
        rows.append(Corner(role=role, word=word, x=float(x), y=float(y), off=float(off)))
    return rows
