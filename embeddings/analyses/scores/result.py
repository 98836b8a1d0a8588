"""The question and its result."""

from embeddings.analyses.shared.texts import ModelReading, Stretch
from embeddings.analyses.studies.group_means import Grouped, GroupMean
from embeddings.blocks import interval, number
from embeddings.core.concepts.axes import Seeds
from embeddings.core.concepts.definition import ConceptParams, word_ratings_param
from embeddings.core.concepts.ratings import Check
from embeddings.core.params import param
from embeddings.core.questions.fields import word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.studies.design import GroupingParams
from embeddings.core.text.metadata.saved import ColumnValues


class ScoresParams(GroupingParams, ConceptParams):
    model: str = word_param("Read by", widget="model", example="The word vectors")
    ratings: str = param(
        "",
        "People's ratings",
        "A column of numbers, blank where a document is not rated.",
        widget="numbers",
        example="No column",
        max_length=1000,
    )
    word_ratings: str = word_ratings_param()


class ScoredPassage(Stretch):
    score: float
    # The middle 95% of its scores when the seeds are resampled.
    low: float | None = None
    high: float | None = None
    # The words that move it furthest to its end of the axis.
    drivers: list[str]

    @property
    def remark(self) -> str:
        reach = "" if self.low is None else f" ({interval(self.low, self.high, 2)})"
        driven = f" · driven by {', '.join(self.drivers)}" if self.drivers else ""
        return f"score {number(self.score, 2)}{reach}{driven}"


class Bin(Record):
    """A bar of the histogram."""

    start: float
    stop: float
    documents: int


class ByGroup(Grouped):
    groups: list[GroupMean]
    # Of the test that all groups have one mean. None if fewer than two have an interval.
    p_value: float | None
    # The share of the scores' variance that lies between the groups.
    share: float
    # How many axes of random words were tried, and on how many that share is as large.
    controls: int
    controls_as_large: int


class ScoresResult(Result):
    concept: Seeds = Seeds()
    # One for each document, in the corpus's order. None if it has no known word. Someone who may
    # not read the text gets none.
    scores: list[float | None] = []
    # The rest describes the documents that `where` selects.
    documents: int = 0
    unscored: int = 0
    mean: float | None = None
    deviation: float | None = None
    distribution: list[Bin] = []
    highest: list[ScoredPassage] = []
    lowest: list[ScoredPassage] = []
    by_group: ByGroup | None = None
    check: Check = Check()
    reading: ModelReading | None = optional()

    def public_names(self) -> set[str]:
        grouped = self.by_group
        return (
            {each.value for each in grouped.groups if grouped.has_public_labels}
            if grouped
            else set()
        )

    def column(self) -> ColumnValues | None:
        name = self.concept.name.lower() or "score"
        return ColumnValues(name, self.scores, "number") if self.scores else None
