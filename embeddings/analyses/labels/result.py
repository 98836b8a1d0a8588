"""The question and its result."""

import re

from pydantic.json_schema import SkipJsonSchema

from embeddings.analyses.shared.texts import Stretch
from embeddings.blocks import percent
from embeddings.core import limits
from embeddings.core.params import Params
from embeddings.core.questions.fields import id_param, list_param, word_param
from embeddings.core.questions.predictor import Predictor
from embeddings.core.questions.records import GroupName, Record, Result, optional
from embeddings.core.text.metadata.saved import ColumnValues

PREDICTED = " (predicted)"


def column_name(label: str) -> str:
    """The start of the names of the columns that are made from this one."""
    return re.sub(r"[^\w -]", "", label.removesuffix(PREDICTED))[:40].strip() or "label"


class LabelsParams(Params):
    corpus: str = id_param("Corpus")
    label: str = word_param(
        "Given labels",
        "A column, blank where a document has no label.",
        widget="category",
        example="Automatic",
    )
    themes: str = word_param(
        "Or start from themes",
        "A column of themes. They are only a start, and are not taken to be right.",
        widget="category",
        example="No column",
    )
    descriptions: str = list_param(
        "Or describe each label",
        "One a line, as in “refund: I want my money back”.",
        widget="",
        most=limits.EDIT_CHARACTERS,
    )
    by_hand: str = word_param(
        "Your own labels",
        "A column of further labels, which overrule the given ones.",
        widget="category",
        example="No column",
    )

    @property
    def is_blank(self) -> bool:
        return not (self.label or self.themes or self.descriptions or self.by_hand)


class Label(Record):
    name: GroupName
    # How many documents were given it, and how many others are predicted to have it.
    given: int
    predicted: int
    # How many of the tested documents have it, and how many of those were predicted rightly.
    tested: int
    right: int


class Accuracy(Record):
    """On held-out documents, with its 95% interval."""

    # How many labels each classifier learned from.
    learned_from: int
    accuracy: float
    low: float
    high: float


class ConfidenceBand(Record):
    """The tested documents whose predictions had a confidence in this range."""

    start: float
    stop: float
    documents: int
    confidence: float
    accuracy: float


class LabelledDocument(Stretch):
    # From 1.
    number: int
    given: GroupName | None
    # The likeliest labels first, and the chance of the first.
    likeliest: list[GroupName]
    confidence: float | None

    @property
    def remark(self) -> str:
        chance = "" if self.confidence is None else f" ({percent(self.confidence)})"
        if self.given is None:
            return f"nearest to {self.likeliest[0]}"
        return f"given {self.given}, but looks like {self.likeliest[0]}{chance}"


class LabelsResult(Result):
    # The column of given labels, if there is one.
    label: str = ""
    labels: list[Label] = []
    # For each document: its label's place in `labels`, and whether that was given. It is None if it
    # has neither a label nor a known word.
    values: list[int | None] = []
    is_given: list[bool] = []
    # The chance that a predicted label is right. None for a given one, or while too few labels can
    # be tested.
    confidence: list[float | None] = []
    # How many documents the accuracy rests on, and how many of what the labels were given for.
    tested: int = 0
    tested_units: int = 0
    unit: str = "row"
    # Whether only the labels in a fixed random part of the corpus were tested.
    is_tested_on_reserve: bool = False
    accuracy: Accuracy | None = None
    # That of always guessing the commonest label.
    majority: float | None = None
    # With fewer labels, and lastly with all.
    curve: list[Accuracy] = []
    calibration: list[ConfidenceBand] = []
    # The documents to label next.
    next: list[LabelledDocument] = []
    # The documents whose labels look wrong, and those that fit no label: their numbers from 1, with
    # the clearest first, and the first few in full.
    wrong_numbers: list[int] = []
    misfit_numbers: list[int] = []
    wrong: list[LabelledDocument] = []
    misfits: list[LabelledDocument] = []
    # `finish` moves the first into the second, so that it is no part of the answer's data.
    kept: SkipJsonSchema[Predictor | None] = optional()
    _kept: Predictor | None = None

    def column(self) -> ColumnValues | None:
        values = [None if place is None else self.labels[place].name for place in self.values]
        name = column_name(self.label) + PREDICTED
        return ColumnValues(name, values, "category") if values else None

    def predictor(self) -> Predictor | None:
        return self._kept
