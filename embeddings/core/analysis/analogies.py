"""A is to B as C is to what?

Solves an analogy, or any sum of words, by 3CosAdd and 3CosMul (Levy and Goldberg 2014). The
baselines of Linzen (2016) show whether a rule that ignores part of the question does as well.
"""

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.scoring import BASELINES
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, rare, sums

# This keeps 3CosMul from dividing by zero. The value is from Levy and Goldberg (2014).
EPSILON = 1e-3


class AnalogiesParams(Params):
    a: str = word_param("This word")
    b: str = word_param("is to this one")
    c: str = word_param("as this is to …")
    sum: str = word_param("Or a sum, such as king - man + woman")
    expected: str = word_param("You expect")
    top: int = top_param(8)
    min_count: int = rare.min_count_param()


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


def compute(subject: Subject, params: AnalogiesParams, run: Run) -> Data:
    vectors = subject.vectors
    typed, typed_expected = _typed(vectors, params)
    terms, missing = sums.look_up(vectors, typed)
    (expected,), unexpected = lookup.find_each(vectors, typed_expected)
    data: Data = {"terms": [], "3cosadd": [], "3cosmul": [], "rules": [], "left_out": None}
    data["missing"] = missing + unexpected
    if not terms:
        return data
    min_count = rare.settled(vectors, params.min_count)
    total, asked = sums.total(terms), [found for _, found in terms]
    cosines = [vectors.cosines(found.vector) for found in asked]
    above, below = np.ones(len(vectors.words)), np.ones(len(vectors.words))
    for (weight, _), cosine in zip(terms, cosines, strict=True):
        side = above if weight > 0 else below
        side *= ((1 + cosine) / 2).clip(0, 1) ** abs(weight)
    scores = {"3cosadd": vectors.cosines(total), "3cosmul": above / (below + EPSILON)}
    data["left_out"] = rare.report(vectors, scores["3cosadd"], min_count, params.top, asked)
    for rule in scores:
        scores[rule] = rare.left_out(vectors, scores[rule], min_count, asked)
        data[rule] = lookup.best(vectors, scores[rule], params.top, asked, "score")
    scores["allowed"] = scores["3cosadd"]

    # Only a sum of the form c - a + b is an analogy, so other sums get no baselines.
    order = sorted(range(len(terms)), key=lambda n: (terms[n][0], -n))
    if [terms[n][0] for n in order] == [-1, 1, 1]:
        for rule, weights in BASELINES.items():
            mixed = np.array(weights, np.float32) @ np.array([cosines[n] for n in order])
            scores[rule] = rare.left_out(vectors, mixed, min_count, asked)
        answer = lookup.find(vectors, data["3cosadd"][0]["word"]) if data["3cosadd"] else None
        a, b, c = (asked[n] for n in order)
        corners = {"a": a, "b": b, "c": c, "answer": answer, "expected": expected}
        data["parallelogram"] = _parallelogram(total, corners)
    return data | {
        "terms": [
            lookup.describe(vectors, found)
            | {"sign": 1 if weight > 0 else -1, "weight": abs(weight)}
            for weight, found in terms
        ],
        "split_hyphens": sums.split_hyphens(params.sum, [*typed, (1, typed_expected)]),
        "expected": expected and lookup.describe(vectors, expected),
        "rules": [
            {"rule": rule} | _outcome(vectors, each, [] if rule == "allowed" else asked, expected)
            for rule, each in scores.items()
        ],
    }


def _outcome(
    vectors: Vectors, scores: np.ndarray, without: list[lookup.Found], expected: lookup.Found | None
) -> Row:
    best = lookup.best(vectors, scores, 1, without)
    left_out = [found.index for found in without if found.index is not None]
    rank = None
    if expected and expected.index is not None and expected.index not in left_out:
        ahead = (scores > scores[expected.index]) & (vectors.lengths > 0)
        ahead[left_out] = False
        rank = int(ahead.sum()) + 1 if scores[expected.index] > -np.inf else None
    return {"answer": best[0]["word"] if best else None, "expected_rank": rank}


def _parallelogram(total: np.ndarray, corners: dict[str, lookup.Found | None]) -> list[Row]:
    """Project the words onto the plane through a, b and c. `off` is a word's distance from that
    plane."""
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
        rows.append({"role": role, "word": word, "x": float(x), "y": float(y), "off": float(off)})
    return rows


ANALYSIS = Analysis("analogies", AnalogiesParams, f"{__name__}:compute")
