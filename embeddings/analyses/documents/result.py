"""The question and its result."""

from typing import Literal

from pydantic import BaseModel, field_validator
from pydantic.json_schema import SkipJsonSchema

from embeddings.analyses.shared.texts import ModelReading, Stretch
from embeddings.analyses.studies.group_means import Grouped, GroupMean
from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import list_param, word_param
from embeddings.core.questions.predictor import Packed, Predictor
from embeddings.core.questions.records import Quoted, Record, Result, optional
from embeddings.core.studies.design import GroupingParams
from embeddings.core.text.metadata.saved import ColumnValues

NO_KNOWN_WORD = "no known word"


class _Count(Params):
    clusters: int = param(0, "Themes", "With 0, Firth suggests how many.", ge=0, le=limits.THEMES)


class DocumentsParams(GroupingParams, _Count):
    label: str = word_param("Colour by", widget="colour", example="Theme")
    theme: str = word_param("Open theme", "The name of one to show in full.", widget="absent")
    model: str = word_param("Encoder", widget="model", example="These vectors", advanced=True)
    method: Literal["tsne", "pca"] = param(
        "tsne", "Map", "", choices={"tsne": "t-SNE", "pca": "PCA"}, advanced=True
    )
    documents: int = param(
        1500,
        "Documents that shape the map",
        "The others are placed among these.",
        ge=1,
        le=limits.MAPPED_DOCUMENTS,
        advanced=True,
    )
    edits: str = list_param(
        "Edits",
        "One a line: “old name => new name”, which merges if the name is taken, or “split name”.",
        widget="",
        most=limits.EDIT_CHARACTERS,
        advanced=True,
    )
    by_hand: str = word_param(
        "Moved by hand",
        "A column that names the themes of some documents.",
        widget="category",
        example="No column",
        advanced=True,
    )

    @field_validator("edits")
    @classmethod
    def _one_kind_of_line_break(cls, edits: str) -> str:
        return "\n".join(edits.splitlines())


class ThemedPassage(Stretch):
    # Of its document, from 1.
    number: int
    cluster: int

    @property
    def remark(self) -> str:
        return "" if self.citation.endswith(f"document {self.number:,}") else f"no. {self.number}"


class MappedDocument(ThemedPassage):
    x: float
    y: float
    # Its cell in the column that colours the map. If the colours are a scale, `level` is the cell
    # as a number, or a date as the days since 1970.
    value: str | None = optional()
    level: float | None = optional()


class Theme(Record):
    # From 1, and from the largest down.
    cluster: int
    name: Quoted
    # In passages.
    size: int
    share: float
    words: list[Quoted]
    # The passages nearest to its centre, and those furthest from it.
    typical: list[ThemedPassage]
    fringe: list[ThemedPassage]
    can_split: bool
    # Its place in `broader`, from 1, if there are enough themes to nest.
    broader: int | None = None
    # Its share of each group, and the false discovery rate at which those differ.
    groups: list[GroupMean] = []
    q_value: float | None = None


class BroaderTheme(Record):
    name: Quoted
    share: float


class DocumentPurity(Record):
    """How often a document's nearest has the same value."""

    share: float
    chance: float
    # What the nearest may not share with it, such as "file".
    from_another: str | None


class Kept(BaseModel):
    """What is stored with the result, and is no part of the answer's data."""

    # For each dot of the page's map: x, y, position, length, document and cluster.
    dots: Packed
    predictor: Predictor | None
    # These are here for every column, so that other colours need no new map.
    columns: dict[str, list[str]]
    purities: dict[str, DocumentPurity]


class DocumentsResult(Result):
    # Of all the documents or passages, and of those that have no word with a vector.
    total: int
    empty: int
    # Whether any document was cut into passages.
    cut: bool
    method: Literal["tsne", "pca"] = "pca"
    reading: ModelReading | None
    # The share of the variance that PCA's two axes hold.
    explained: float | None = optional()
    # The passages that shape the map, and how many the page draws.
    points: list[MappedDocument] = []
    drawn: int = 0
    clusters: list[Theme] = []
    broader: list[BroaderTheme] = []
    # Each document's cluster. It is 0 if it has no known word, and None if `where` leaves it out.
    themes: list[int | None] = []
    suggested: int = 0
    # How often a text's first half picks out its own second half from another's. Chance is 0.5.
    coherence: float | None = None
    has_themes: bool = True
    moved: int = 0
    # The edits that name no theme here, or split one that is too small.
    skipped: list[Quoted] = []
    by_group: Grouped | None = None
    label: str = ""
    # Set if the column has too many numbers or dates to give each its own colour.
    scale: Literal["number", "date"] | None = None
    purity: DocumentPurity | None = None
    # `finish` moves the first into the second.
    kept: SkipJsonSchema[Kept | None] = optional()
    _kept: Kept | None = None

    def theme_named(self, name: str) -> Theme | None:
        return next((theme for theme in self.clusters if theme.name == name), None)

    def column(self) -> ColumnValues | None:
        names = [NO_KNOWN_WORD, *(theme.name for theme in self.clusters)]
        values = [None if number is None else names[number] for number in self.themes]
        return ColumnValues("theme", values, "category") if values else None

    def predictor(self) -> Predictor | None:
        return self._kept.predictor if self._kept else None
