"""The question and its result."""

from embeddings.analyses.direction.result import DefiningPair
from embeddings.core.concepts.axes import Seeds
from embeddings.core.concepts.definition import GenderByDefault, word_ratings_param
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.records import Record, Result, optional


class DebiasParams(GenderByDefault):
    equalize: str = list_param("More pairs to equalize", "Such as: queen, king")
    spare: str = list_param(
        "Words to leave as they are", "Words that belong to one side by definition, such as aunt."
    )
    word_ratings: str = word_ratings_param()


class DebiasCheck(Record):
    # "before" or "after".
    stage: str
    # The mean unsigned cosine with the direction.
    direct: float
    # The share of the words whose side each method finds.
    clustering: float
    classifier: float


class DebiasPoint(Record):
    stage: str
    word: str
    # 0 if it leant to the high pole, and otherwise 1.
    side: int
    x: float
    y: float


class DebiasResult(Result):
    concept: Seeds = Seeds()
    # None unless the seeds are pairs.
    explained: float | None
    pairs: list[DefiningPair]
    # How many words of each side were clustered.
    each_side: int
    projected_out: bool
    # How many words lean to each side.
    leaning: list[int]
    not_equalized: list[list[str]]
    # How many words the classifier was given, and how many of those it was trained on.
    classified: int = optional(0)
    trained: int = optional(0)
    checks: list[DebiasCheck] = []
    points: list[DebiasPoint] = []
