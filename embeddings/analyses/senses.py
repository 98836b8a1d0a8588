"""Which senses are mixed in one vector? A word as a weighted sum of a few atoms that the whole
vocabulary shares (Arora et al. 2018)."""

import numpy as np
from pydantic.json_schema import SkipJsonSchema

from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Download,
    Empty,
    Method,
    Note,
    Table,
    Verdict,
    number,
    percent,
    words,
)
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra import sparse_coding
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup
from embeddings.core.words.records import Query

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
        widget="roomy",
    )


class Atom(Record):
    atom: int
    weight: float
    words: list[str]


class SensesResult(Result):
    # How many words the atoms were learned from, and how many atoms there are.
    words: int = 0
    atoms: int = 0
    query: Query | None = None
    senses: list[Atom] = []
    # The share of the word's vector that its atoms hold.
    explained: float | None = optional()
    # The mean of the words, and the atoms. They are stored, and left out of the answer.
    learned: SkipJsonSchema[tuple[list[float], list[list[float]]] | None] = optional()


def _sizes(vectors: Vectors, params: SensesParams) -> tuple[int, int, int]:
    known = int(np.count_nonzero(vectors.lengths[:_MOST_WORDS]))
    atoms = params.atoms or max(params.senses, known // _WORDS_AN_ATOM)
    return known, atoms, min(params.senses, atoms, vectors.dim)


def check(subject: Subject, params: SensesParams) -> None:
    known, atoms, _ = _sizes(subject.vectors, params)
    if 3 * atoms > known:
        raise InputError(
            f"{known:,} words are too few for {atoms:,} atoms, which would only copy them; ask "
            "for fewer, or train on more text.",
            "atoms",
        )


def _centred(units: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Remove the mean, because a direction that all words share is not a sense of any one."""
    centred = units - mean
    return np.asarray(centred / np.linalg.norm(centred, axis=-1, keepdims=True).clip(1e-9))


def compute(subject: Subject, params: SensesParams, run: Run) -> SensesResult:
    run.begin("Learning atoms")
    vectors = subject.vectors
    _, size, count = _sizes(vectors, params)
    units = vectors.units(np.flatnonzero(vectors.lengths[:_MOST_WORDS]))
    mean = units.mean(axis=0)
    atoms = sparse_coding.learn(_centred(units, mean), size, count, run)
    return SensesResult(learned=(mean.tolist(), atoms.astype(float).round(4).tolist()))


def finish(subject: Subject, params: SensesParams, stored: SensesResult) -> SensesResult:
    vectors = subject.vectors
    (found,), missing = lookup.find_each(vectors, params.word)
    known, size, count = _sizes(vectors, params)
    result = SensesResult.of(words=known, atoms=size, missing=missing)
    if found is None or stored.learned is None:
        return result
    mean, atoms = (np.array(each, np.float32) for each in stored.learned)
    target = _centred(found.unit, mean)
    (chosen,), (weights,) = sparse_coding.pursue(target[None], atoms, count)
    cosines = _centred(vectors.units(slice(_MOST_WORDS)), mean) @ atoms[chosen].T
    for n in np.argsort(-abs(weights)).tolist():
        scores = np.full(len(vectors.words), -np.inf, np.float32)
        # An atom's sign is arbitrary, so we flip it to the direction in which this word uses it.
        scores[: len(cosines)] = np.sign(weights[n]) * cosines[:, n]
        nearest = [row.word for row in lookup.best(vectors, scores, _SHOWN_WORDS, [found])]
        result.senses.append(Atom(atom=chosen[n], weight=abs(weights[n]), words=nearest))
    rest = target - weights @ atoms[chosen]
    result.query = lookup.describe(vectors, found)
    result.explained = float(1 - rest @ rest)
    return result


def seconds(subject: Subject, params: SensesParams) -> float:
    known, atoms, count = _sizes(subject.vectors, params)
    return 1.1 + known * count * (subject.vectors.dim + 60) * (atoms + 200) * 1e-10


def present(result: SensesResult, params: SensesParams, view: View) -> list[Block]:
    if not (query := result.query):
        return [] if result.missing else [Empty("Type a word.", offers_words=True)]
    columns = [
        Column[Atom]("The atom's nearest words", lambda row: words(row.words)),
        Column[Atom]("Weight", lambda row: number(row.weight, 2), True, lambda row: row.weight),
    ]
    return [
        Verdict(
            f"The strongest atom of “{query.word}” is near "
            f"{wording.listed(result.senses[0].words[:3])}. The atoms below hold "
            f"{percent(result.explained or 0)} of its vector."
        ),
        notes.on_unseen(word_rows.unseen_among([query])),
        Table("Atoms", result.senses, columns),
        Note("Some atoms are senses, and others are topics, grammar or noise.", "notice"),
        Note(
            [
                f"{wording.counted(result.atoms, 'atom')} were learned from "
                f"{wording.counted(result.words, 'word')}, after Arora et al. (2018). Weights "
                "follow how often a sense occurs, so a rare one may not show, and on little text "
                "a common one can be missed too. ",
                Action(
                    "See its occurrences in context", view.url("contextual", {"word": query.word})
                ),
            ]
        ),
        Download(
            "Senses", [row.model_dump() | {"words": " ".join(row.words)} for row in result.senses]
        ),
        Method(
            f"Vectors were taken apart by sparse coding, with {result.atoms:,} atoms learned "
            f"from {result.words:,} words (Arora et al. 2018)."
        ),
    ]


ANALYSIS = Analysis(
    name="senses",
    title="In one vector",
    guide="One vector mixes all of a word's senses. Here it is taken apart into a few atoms that "
    "the whole vocabulary shares.",
    button="Take apart",
    params=SensesParams,
    result=SensesResult,
    compute=compute,
    present=present,
    needs=("dense",),
    requires=(("word",),),
    check=check,
    seconds=seconds,
    finish=finish,
    finish_params=("word",),
    version=2,
)
