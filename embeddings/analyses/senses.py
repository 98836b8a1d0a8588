"""Which senses are mixed in one vector? A word as a weighted sum of a few atoms that the whole
vocabulary shares (Arora et al. 2018)."""

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.linear_algebra import sparse_coding
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.fields import word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup

# Atoms are learned from, and described by, the commonest words.
_MOST_WORDS = 30_000
_WORDS_AN_ATOM, _MOST_ATOMS = 20, 2000
_SHOWN_WORDS = 8


class SensesParams(Params):
    word: str = word_param("Word")
    senses: int = param(5, "Atoms in a word", "", ge=1, le=10)
    atoms: int = param(
        0,
        "Atoms in all",
        f"0 uses one atom for every {_WORDS_AN_ATOM} words.",
        ge=0,
        le=_MOST_ATOMS,
    )


def _sizes(vectors: Vectors, params: SensesParams) -> tuple[int, int, int]:
    words = int(np.count_nonzero(vectors.lengths[:_MOST_WORDS]))
    atoms = params.atoms or max(params.senses, words // _WORDS_AN_ATOM)
    return words, atoms, min(params.senses, atoms, vectors.dim)


def check(subject: Subject, params: SensesParams) -> None:
    words, atoms, _ = _sizes(subject.vectors, params)
    if 3 * atoms > words:
        raise InputError(
            f"{words:,} words are too few for {atoms:,} atoms, which would only copy them; ask "
            "for fewer, or train on more text.",
            "atoms",
        )


def _centred(units: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Remove the mean, because a direction that all words share is not a sense of any one."""
    centred = units - mean
    return np.asarray(centred / np.linalg.norm(centred, axis=-1, keepdims=True).clip(1e-9))


def compute(subject: Subject, params: SensesParams, run: Run) -> Data:
    run.begin("Learning atoms")
    vectors = subject.vectors
    _, size, count = _sizes(vectors, params)
    units = vectors.units(np.flatnonzero(vectors.lengths[:_MOST_WORDS]))
    mean = units.mean(axis=0)
    atoms = sparse_coding.learn(_centred(units, mean), size, count, run)
    return {"mean": mean.tolist(), "atoms": atoms.astype(float).round(4).tolist()}


def finish(subject: Subject, params: SensesParams, data: Data) -> Data:
    vectors = subject.vectors
    words, size, count = _sizes(vectors, params)
    (found,), missing = lookup.find_each(vectors, params.word)
    answer: Data = {"words": words, "atoms": size, "query": None, "senses": [], "missing": missing}
    if found is None:
        return answer
    mean, atoms = np.array(data["mean"], np.float32), np.array(data["atoms"], np.float32)
    target = _centred(found.unit, mean)
    (chosen,), (weights,) = sparse_coding.pursue(target[None], atoms, count)
    cosines = _centred(vectors.units(slice(_MOST_WORDS)), mean) @ atoms[chosen].T
    for n in np.argsort(-abs(weights)).tolist():
        scores = np.full(len(vectors.words), -np.inf, np.float32)
        # An atom's sign is arbitrary, so we flip it to the direction in which this word uses it.
        scores[: len(cosines)] = np.sign(weights[n]) * cosines[:, n]
        nearest = [row["word"] for row in lookup.best(vectors, scores, _SHOWN_WORDS, [found])]
        answer["senses"].append(
            {"atom": int(chosen[n]), "weight": float(abs(weights[n])), "words": nearest}
        )
    rest = target - weights @ atoms[chosen]
    return answer | {"query": lookup.describe(vectors, found), "explained": float(1 - rest @ rest)}


def seconds(subject: Subject, params: SensesParams) -> float:
    words, atoms, count = _sizes(subject.vectors, params)
    return 2 + 20 * words * count * (subject.vectors.dim + 60) * (atoms + 600) * 2.5e-11


ANALYSIS = Analysis(
    "senses",
    SensesParams,
    f"{__name__}:compute",
    ("dense",),
    seconds,
    check=check,
    finish=finish,
    finish_params=("word",),
    version=2,
)
