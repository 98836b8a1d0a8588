"""The typed parts of an analysis's result, and the marks that say which values are private."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from embeddings.core.questions.predictor import Predictor
from embeddings.core.text.metadata.saved import ColumnValues


@dataclass(frozen=True)
class Private:
    """Marks a field whose value someone may see only if they may read the text. For anyone else,
    a name is replaced by its `kind` and a number, as in "group 2", and quoted text is erased."""

    kind: Literal["group", "file", "quoted"]


GroupName = Annotated[str, Private("group")]
FileName = Annotated[str, Private("file")]
# A part of the text, a cell of its metadata, or a condition that names one.
Quoted = Annotated[str, Private("quoted")]


def _open_to_new_keys(schema: dict[str, Any]) -> None:
    """A later release may add keys, which a client made from today's schema must not refuse."""
    schema.pop("additionalProperties", None)


class Record(BaseModel):
    """A row of a result. Its fields are the keys of the API's answer and the columns of a CSV."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_serialization_defaults_required=True,
        json_schema_extra=_open_to_new_keys,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_computed(cls, values: Any) -> Any:
        """Computed fields are stored with the others, and worked out again when they are read."""
        if isinstance(values, dict) and cls.model_computed_fields:
            return {k: v for k, v in values.items() if k not in cls.model_computed_fields}
        return values

    @classmethod
    def of(cls, **values: object) -> Self:
        """For values of which some are plain rows, as the core's functions return them."""
        return cls.model_validate(values)


def optional(default: Any = None) -> Any:
    """A field that is left out of the data while it has this default."""
    return Field(default, exclude_if=lambda value: value == default)


class Cited(Record):
    """Something at a place in the text. It is cited by the columns that its reader may see."""

    # Of its first token, in the corpus.
    position: int | None = optional()
    citation: Quoted = optional("")


class Passage(Cited):
    """A piece of the text. A list of these is empty for someone who may not read it."""

    # The name of its file, and where in that it is.
    document: str = optional("")

    @property
    def parts(self) -> tuple[str, str, str]:
        """What comes before the part to mark, that part, and what comes after it."""
        raise NotImplementedError

    @property
    def remark(self) -> str:
        """What to say of it after its citation, such as its score."""
        return ""


class Use(Passage):
    """A word in its passage."""

    before: str
    match: str
    after: str
    # How many tokens match.
    length: int | None = optional()

    @property
    def parts(self) -> tuple[str, str, str]:
        return self.before, self.match, self.after


class Excerpt(Passage):
    text: str

    @property
    def parts(self) -> tuple[str, str, str]:
        return self.text, "", ""


class TextWord(Record):
    """A row about a word that was taken from the text and may have no vector. Such a word may be a
    name or a number, so its row is dropped for someone who may not read the text."""

    word: str


class Missing(Record):
    typed: str
    reason: str
    suggestions: list[str]


class Result(Record):
    """All that an analysis found. Dumped, it is the API's answer and the library's `data`."""

    # The words that were asked about and have no vector.
    missing: list[Missing] = []

    @property
    def quotes_only_the_question(self) -> bool:
        """Whether its passages were typed by the person who asked, and so are no secret."""
        return False

    def public_names(self) -> set[str]:
        """Values of `GroupName` fields that say nothing private, such as decades."""
        return set()

    def column(self) -> ColumnValues | None:
        """Its value for each document, if it has one, under a name to suggest."""
        return None

    def predictor(self) -> Predictor | None:
        """What gives a new text its value in that column, if anything can."""
        return None
