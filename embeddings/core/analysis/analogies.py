"""A is to B as C is to what? By 3CosAdd and 3CosMul (Levy and Goldberg 2014), for any sum."""

import re

import numpy as np

from embeddings.core.analysis import lookup
from embeddings.core.analysis.analysis import Analysis, Data, Subject, top_param, word_param
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors

_SIGNS = {"+": 1, "-": -1, "−": -1, "–": -1}
_MOST_TERMS = 12
# Keeps 3CosMul's quotient finite. The paper's value.
EPSILON = 1e-3


class AnalogiesParams(Params):
    a: str = word_param("This word")
    b: str = word_param("is to this one")
    c: str = word_param("as this one is to …")
    sum: str = word_param("Or a sum, such as king - man + woman")
    top: int = top_param(8)


def parse_sum(vectors: Vectors, text: str) -> list[tuple[int, str]]:
    """The signed terms of `king - man + woman`. A word that has a sign in it stays whole."""
    terms, sign, waiting = [], 1, False
    for piece in text.split():
        spelt = vectors.normalizer.normalize(piece) if vectors.normalizer else piece
        whole = piece not in _SIGNS and spelt in vectors.index
        for part in [piece] if whole else filter(None, re.split("([-+−–])", piece)):
            if part in _SIGNS:
                sign, waiting = sign * _SIGNS[part], True
            else:
                terms.append((sign, part))
                sign, waiting = 1, False
    if waiting:
        raise InputError("A sign needs a word after it, as in king - man + woman.", "sum")
    if len(terms) > _MOST_TERMS:
        raise InputError(f"A sum can have {_MOST_TERMS} words at most; leave some out.", "sum")
    return terms


def _terms(vectors: Vectors, params: AnalogiesParams) -> list[tuple[int, str]]:
    if params.sum:
        return parse_sum(vectors, params.sum)
    blank = [name for name in "abc" if not getattr(params, name)]
    if 0 < len(blank) < 3:
        raise InputError("An analogy needs all three words.", blank[0])
    return [] if blank else [(1, params.b), (-1, params.a), (1, params.c)]


def compute(subject: Subject, params: AnalogiesParams, run: Run) -> Data:
    vectors = subject.vectors
    typed = _terms(vectors, params)
    looked_up = {word: lookup.find(vectors, word) for _, word in typed}
    missing = [lookup.explain_missing(vectors, word) for word, hit in looked_up.items() if not hit]
    if missing or not typed:
        return {"terms": [], "3cosadd": [], "3cosmul": [], "missing": missing}

    terms = [(sign, found) for sign, word in typed if (found := looked_up[word])]
    total = np.sum([sign * found.unit for sign, found in terms], axis=0)
    if np.linalg.norm(total) < 1e-5:
        raise InputError(
            "These words cancel out and leave no direction; change one of them.", "sum"
        )
    above, below = np.ones(len(vectors.words)), np.ones(len(vectors.words))
    for sign, found in terms:
        side = above if sign > 0 else below
        side *= (1 + vectors.cosines(found.vector)) / 2
    asked = [found for _, found in terms]
    return {
        "terms": [lookup.describe(vectors, found) | {"sign": sign} for sign, found in terms],
        "3cosadd": lookup.best(vectors, vectors.cosines(total), params.top, asked, "score"),
        "3cosmul": lookup.best(vectors, above / (below + EPSILON), params.top, asked, "score"),
        "missing": [],
    }


ANALYSIS = Analysis("analogies", AnalogiesParams, f"{__name__}:compute")
