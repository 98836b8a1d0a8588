"""The question and its result."""

from typing import ClassVar

from embeddings.core import limits
from embeddings.core.concepts.axes import Seeds
from embeddings.core.concepts.definition import GenderByDefault, word_ratings_param
from embeddings.core.concepts.ratings import Check
from embeddings.core.params import param
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.words.records import Query


class DirectionParams(GenderByDefault):
    words: str = list_param(
        "Words to place",
        "Left empty, the words at both ends are shown.",
        most=limits.RATED_WORD_CHARACTERS,
    )
    ratings: str = word_ratings_param()
    rejected: str = list_param("Words not to suggest", widget="hidden")
    rating_next: int = param(
        0, "Word to rate", "Its place in the drawn sample.", widget="absent", ge=0, le=10**6
    )

    WORD_RATINGS: ClassVar[str] = "ratings"


class DefiningPair(Record):
    first: str
    second: str
    # Whether the pair points the same way as the direction.
    agrees: bool


class Seed(Record):
    """A seed word or a pair, against the axis that the other seeds give. The numbers are None if
    its pole has no other."""

    seed: str
    # "high", "low" or "pair".
    pole: str
    # How far it lies to its own side. It disagrees with the others if this is not positive.
    lean: float | None = None
    # By how many degrees the axis turns without it.
    turn: float | None = None

    @property
    def disagrees(self) -> bool:
        return self.lean is not None and self.lean <= 0


class LeaningWord(Query):
    category: str
    cosine: float
    # The middle 95% of its cosines when the seeds are resampled.
    low: float | None = None
    high: float | None = None


class Suggestion(Record):
    word: str
    pole: str


class Angle(Record):
    concept: str
    degrees: float


class DirectionResult(Result):
    concept: Seeds = Seeds()
    pairs: list[DefiningPair] = []
    seeds: list[Seed] = []
    words: list[LeaningWord] = []
    suggestions: list[Suggestion] = []
    # With the presets and the asker's other concepts.
    angles: list[Angle] = []
    check: Check = Check()
    # The word that `rating_next` asks for.
    to_rate: str = optional("")
    explained: float | None = optional()
    projected_out: bool | None = optional()
    # How many words have any lean.
    leaning: int | None = optional()
    # The words at the ends are taken from this many of the commonest.
    among: int | None = optional()
