"""The question that Compare is asked, and its answer."""

from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from embeddings.core.geometry.alignment import Alignment, Fit
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param, top_param, word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.statistics.scoring import BenchmarkScore
from embeddings.core.words.records import Neighbor, Query

Movement = Literal["alike", "cannot tell", "moved more", "moved less"]


class CompareParams(Params):
    others: str = id_param("Compare with", several=True)
    word: str = word_param("Word", example="optional")
    top: int = top_param(10, advanced=True)
    least: int = param(
        20,
        "Fewest occurrences",
        "A word is listed as moved only if it occurs this often in both sets.",
        ge=1,
        le=10**9,
        widget="roomy",
    )


class ComparedSet(Record):
    id: str
    name: str
    method: str | None
    had_warm_start: bool
    has_counts: bool
    curve: list[list[float]]
    scores: list[BenchmarkScore]


class DifferingSetting(Record):
    setting: str
    # One for each set.
    values: list[str | None]


class ComparedNeighbor(Neighbor):
    # Whether it is in another set's list too.
    shared: bool


class NeighborsInSet(Record):
    id: str
    name: str
    query: Query | None
    neighbors: list[ComparedNeighbor]


class Mover(Record):
    """A word that moved. "Here" is the first set, and "there" the other."""

    word: str
    cosine: float
    usual: float
    shift: float
    count_here: int | None
    near_here: list[str]
    count_there: int | None
    near_there: list[str]


class WordShift(Record):
    word: str
    cosine: float
    # The cosine of words of similar frequency.
    usual: float
    shift: float
    verdict: Movement


class AlignedSet(Fit):
    id: str
    name: str
    moved: list[Mover]
    query: WordShift | None
    # The words that a pattern or a list meant, the commonest first. The `query` is the first.
    matches: list[WordShift] = optional([])


class CompareResult(Result):
    sets: list[ComparedSet] = []
    differences: list[DifferingSetting] = []
    neighbors: list[NeighborsInSet] = []
    # One for each set after the first.
    alignments: list[AlignedSet] = []
    # These two are stored, and `finish` replaces them with the fields above.
    scores: SkipJsonSchema[list[list[BenchmarkScore]]] = optional([])
    aligned: SkipJsonSchema[list[tuple[Alignment, list[Mover]]]] = optional([])
