"""The question and its result."""

from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from embeddings.analyses.shared.texts import ModelReading, Stretch, on_cells
from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.records import Quoted, Record, Result, optional


class DocumentsParams(Params):
    corpus: str = id_param("Corpus")
    label: str = word_param("Colour by", widget="colour", example="Automatic")
    model: str = word_param("Encoder", widget="model", example="These vectors, by SIF")
    method: Literal["tsne", "pca"] = param(
        "tsne", "Method", "", choices={"tsne": "t-SNE", "pca": "PCA"}, widget="slim"
    )
    documents: int = param(1500, "How many", "", ge=1, le=limits.MAPPED_DOCUMENTS, widget="slim")
    clusters: int = param(8, "Clusters", "", ge=0, le=limits.CLUSTERS, widget="slim")


class MappedDocument(Stretch):
    x: float
    y: float
    cluster: int | None = optional()
    # Its cell in the column that colours the map. If the colours are a scale, `level` is the cell
    # as a number, or a date as the days since 1970.
    value: str | None = optional()
    level: float | None = optional()

    @property
    def remark(self) -> str:
        return "".join(on_cells([self.value or ""], self.citation))


class Theme(Record):
    cluster: int
    name: Quoted
    size: int
    share: float
    words: list[Quoted]
    typical: list[MappedDocument]


class DocumentPurity(Record):
    """How often a document's nearest has the same value."""

    share: float
    chance: float
    # What the nearest may not share with it, such as "file".
    from_another: str | None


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
    points: list[MappedDocument] = []
    clusters: list[Theme] = []
    label: str = ""
    # Set if the column has too many numbers or dates to give each its own colour.
    scale: Literal["number", "date"] | None = None
    purity: DocumentPurity | None = None
    # These are stored for every column, so that other colours need no new map.
    columns: SkipJsonSchema[dict[str, list[Quoted]] | None] = optional()
    purities: SkipJsonSchema[dict[str, DocumentPurity] | None] = optional()
