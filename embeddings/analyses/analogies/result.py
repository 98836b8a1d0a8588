"""The question and its result."""

from pydantic import ConfigDict, Field

from embeddings.core.params import Params
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.words import rare
from embeddings.core.words.records import Entry, LeftOut, Query


class AnalogiesParams(Params):
    a: str = word_param("This word")
    b: str = word_param("is to this one")
    c: str = word_param("as this is to …")
    sum: str = word_param("Or a sum, such as king - man + woman")
    expected: str = word_param("You expect")
    top: int = top_param(8)
    min_count: int = rare.min_count_param()


class SumTerm(Query):
    sign: int
    weight: float = 1


class AnalogyAnswer(Entry):
    score: float


class RuleOutcome(Record):
    rule: str
    answer: str | None
    # None if no word was expected, or if the rule leaves that word out.
    expected_rank: int | None


class Corner(Record):
    """A point in the plane through the analogy's three words."""

    role: str
    word: str
    x: float
    y: float
    # Its distance from that plane.
    off: float


class AnalogiesResult(Result):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    terms: list[SumTerm] = []
    added: list[AnalogyAnswer] = Field(default=[], alias="3cosadd")
    multiplied: list[AnalogyAnswer] = Field(default=[], alias="3cosmul")
    rules: list[RuleOutcome] = []
    left_out: LeftOut | None = None
    parallelogram: list[Corner] = optional([])
    # The hyphenated words that were read as subtractions.
    split_hyphens: list[str] = []
    expected: Query | None = None
