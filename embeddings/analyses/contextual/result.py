"""The question and its result."""

from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import word_param
from embeddings.core.questions.records import Record, Result, Use, optional

# The name under which an elmo vector set offers its own network.
OWN = "own"


class ContextualParams(Params):
    word: str = word_param("Word", example="bank")
    model: str = word_param("Model", widget="model")
    sentences: str = param(
        "",
        "Sentences of your own",
        "One a line. Left empty, the corpus's passages are used.",
        multiline=True,
        max_length=limits.WORD_LIST_CHARACTERS,
        widget="line",
        advanced=True,
    )
    occurrences: int = param(60, "Passages", "", ge=2, le=limits.CONTEXTUAL_PASSAGES, widget="slim")
    clusters: int = param(2, "Clusters", "", ge=1, le=8, widget="slim")
    layer: int = param(
        -1, "Layer", "0 is the static input, and -1 is the last.", ge=-1, le=200, widget="absent"
    )


class ClusteredUse(Use):
    cluster: int
    # How near it is to its cluster's centre.
    typical: float


class NetworkLayer(Record):
    name: str
    mean_cosine: float
    silhouette: float | None
    # The place of each passage on the plane.
    points: list[list[float]]


class ContextualResult(Result):
    layers: list[NetworkLayer] = []
    # The place in `layers` of the one that was asked for.
    layer: int = -1
    passages: list[ClusteredUse] = []
    # The typed sentences that lack the word.
    without_word: list[str] = []
    # The word's occurrences in the corpus, and how many were found if that is too few.
    total: int | None = optional()
    found: int | None = optional()
    model: str = optional("")
    # How many passages were too long for the model to read whole, and its limit.
    cut: int | None = optional()
    limit: int | None = optional()
    # The name of the layer at which the clusters were found.
    clustered_at: str = optional("")
    # The model's spelling of the word.
    pieces: list[str] | None = optional()

    @property
    def quotes_only_the_question(self) -> bool:
        return all(passage.position is None for passage in self.passages)
