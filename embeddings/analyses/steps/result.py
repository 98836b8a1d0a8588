"""The question, and the numbers of each step."""

from typing import Any, Literal

from embeddings.analyses.analogies import AnalogiesResult
from embeddings.core.lessons.skipgram import UPDATES
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.records import Record, Result, Use, optional

TITLES = {
    "window": "Window",
    "counts": "Counts",
    "pmi": "PMI",
    "svd": "SVD",
    "skipgram": "Skip-gram",
    "glove": "GloVe and n-grams",
    "cosine": "Cosine",
}
MOST_IN_A_TABLE = 10


def _slider(default: float, label: str, least: float, most: float) -> Any:
    return param(default, label, "", widget="slider", ge=least, le=most)


class StepsParams(Params):
    step: Literal["window", "counts", "pmi", "svd", "skipgram", "glove", "cosine"] = param(
        "window", "Step", "Every step's data has the pair's count, pmi and ppmi.", choices=TITLES
    )
    a: str = word_param("Word")
    b: str = word_param("Context word")
    c: str = word_param("Third word, for an analogy")
    words: str = word_param("Rows of the table", widget="roomy")
    contexts: str = word_param("Columns", widget="roomy")
    corpus: str = id_param("Corpus")
    min_count: int = param(0, "Minimum count", "0 is 5, or 1 for a short text.", ge=0, le=10**6)
    window: int = _slider(2, "Window", 1, 10)
    alpha: float = _slider(0.75, "Smoothing α", 0, 1)
    shift: float = _slider(1.0, "Shift k", 1, 1000)
    rank: int = _slider(2, "Rank d", 1, MOST_IN_A_TABLE)
    negatives: int = _slider(1, "Negatives k", 1, 5)
    update: int = _slider(1, "Update", 1, UPDATES)
    x_max: int = _slider(100, "Cap x_max", 1, 1000)

    def glove_weight(self, count: float) -> float:
        return min(1, (count / self.x_max) ** 0.75)


class WindowPair(Record):
    context: str
    # Negative before the word.
    distance: int


class Windowed(Record):
    """One use of the word. Its passage marks the whole window."""

    passage: Use | None
    pairs: list[WindowPair]
    # The words of the window that are under the minimum count.
    rare: int
    # The place of the 1 in the one-hot vector of each of the table's words, from 1.
    places: list[int]


class Grid(Record):
    """A row for each of `words`, and a column for each of `contexts`."""

    words: list[str] = []
    contexts: list[str] = []
    counts: list[list[int]] = []
    ppmi: list[list[float]] = []


class Factored(Record):
    rank: int
    singular_values: list[float]
    rebuilt: list[list[float]]
    # Two words that have no column in common, and their cosine at each rank from 1.
    strangers: list[str] = []
    cosines: list[float] = []


class Arrow(Record):
    word: str
    is_context: bool
    before: list[float]
    after: list[float]


class Scored(Record):
    """One context in one update."""

    context: str
    is_true: bool
    dot: float
    sigmoid: float
    loss: float
    dot_after: float


class Update(Record):
    word: str
    rate: float
    scored: list[Scored]
    # Of the loss, for the word's vector.
    gradient: list[float]
    vectors: list[Arrow]
    # The pair that is followed, its PMI in the small model's own table less log k, and its dot
    # product after some of the updates so far.
    followed: list[str]
    optimum: float
    updates: list[int]
    dots: list[float]


class Ratio(Record):
    context: str
    count: int
    # P(context | word) for the word and for the other.
    chance: float
    other_chance: float
    ratio: float | None
    weight: float


class Ngram(Record):
    ngram: str
    # How many other words have it, and the commonest of those.
    shared_by: int
    examples: list[str]


class Weighed(Record):
    other: str
    ratios: list[Ratio]
    ngrams: list[Ngram]


class Angled(Record):
    dot: float
    lengths: list[float]
    cosine: float
    third: str
    analogy: AnalogiesResult


class StepsResult(Result):
    a: str
    b: str
    vocabulary: int
    min_count: int
    # How often `b` is in the window of `a`, how many pairs each of them has, and all the pairs.
    count: int
    pairs_of_a: int
    pairs_of_b: int
    pairs: int
    # The smoothed share of `b` among contexts.
    chance_of_b: float
    # None if the two never meet. `ppmi` is after the shift.
    pmi: float | None
    ppmi: float
    table: Grid
    # Only the step that was asked for has its part.
    window: Windowed | None = optional()
    passages: list[Use] = optional([])
    svd: Factored | None = optional()
    skipgram: Update | None = optional()
    glove: Weighed | None = optional()
    cosine: Angled | None = optional()
