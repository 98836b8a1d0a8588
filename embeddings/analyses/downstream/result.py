"""The question and its result."""

from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.records import GroupName, Quoted, Record, Result, optional

Features = Literal["frozen", "tuned", "tfidf", "random"]
FEATURES: dict[Features, str] = {
    "frozen": "These vectors, frozen",
    "tuned": "These vectors, fine-tuned",
    "tfidf": "TF-IDF",
    "random": "Random vectors, frozen",
}


class DownstreamParams(Params):
    corpus: str = id_param("Labelled table")
    label: str = word_param("Label column", widget="label", example="No column")
    test_file: str = param(
        "", "Held out", "", max_length=1000, widget="file", example="Chosen at random"
    )
    confusion: Features = param(
        "frozen",
        "Confusions of",
        "",
        choices={str(k): v for k, v in FEATURES.items()},
        widget="roomy",
    )


class ClassifierScore(Record):
    features: Features
    accuracy: float
    low: float
    high: float
    macro_f1: float
    # Each classifier's is stored, and the answer has only the one that was asked for.
    matrix: SkipJsonSchema[list[list[int]] | None] = optional()


class DownstreamResult(Result):
    # The column, and its values.
    label: str
    labels: list[GroupName]
    # In each round.
    trained_on: int
    held_out: int
    # What the labels were given for, such as "file".
    unit: str
    held_out_units: int
    rounds: int
    # How many documents were left out, by the reason.
    left_out: dict[str, int]
    # The accuracy of always guessing the commonest value.
    majority: float
    known_share: float
    saw_the_text: bool
    scores: list[ClassifierScore]
    # The commonest of the text's words that have no vector.
    absent: list[Quoted]
    absent_count: int
    confusion: Features = "frozen"
    # A row for each true label, and a column for each predicted one.
    matrix: list[list[int]] = []
