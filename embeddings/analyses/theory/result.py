"""The question that Theory is asked, and its answer."""

from pydantic import ConfigDict, Field

from embeddings.core.params import Params, param
from embeddings.core.questions.records import Record, Result


class TheoryParams(Params):
    least: int = param(
        30, "Plot pairs seen at least", "Times in one epoch.", ge=1, le=10**9, widget="roomy"
    )


class Agreement(Record):
    """How well the learned values of some pairs match the predicted ones."""

    pairs: int
    # Whether only a random sample of the pairs was measured.
    sampled: bool
    correlation: float | None
    mean_predicted: float | None
    mean_learned: float | None


class _Counts(Record):
    model_config = ConfigDict(serialize_by_alias=True)

    least: int = Field(alias="from")
    to: int | None


# The last base's fields come first, and their order is that of the CSV's columns.
class FrequencyBand(Agreement, _Counts):
    """The pairs that are seen about equally often."""


class TheoryPoint(Record):
    word: str
    context: str
    seen: float
    predicted: float
    learned: float


class TheoryResult(Agreement, Result):
    # "skipgram" or "glove".
    kind: str
    least: int
    most_seen: int
    negatives: int | None
    bands: list[FrequencyBand]
    points: list[TheoryPoint]
