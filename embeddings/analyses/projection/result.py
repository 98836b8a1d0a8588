"""The question and its result."""

from typing import Literal

from embeddings.analyses.neighbors import NeighborsResult
from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import axis_param, list_param, word_param
from embeddings.core.questions.records import Record, Result, optional

_AXES = {"method": ["axes"]}
_COUNTED = {"source": ["common", "near"]}


class ProjectionParams(Params):
    source: Literal["common", "near", "lists"] = param(
        "common",
        "Draw",
        "",
        widget="roomy",
        choices={
            "common": "Common words",
            "near": "A word's neighbors",
            "lists": "My own lists",
        },
    )
    word: str = word_param("Around the word", only_when={"source": ["near"]})
    words: int = param(500, "How many", "", only_when=_COUNTED, ge=1, le=limits.PROJECTED_WORDS)
    lists: str = list_param(
        "Word lists",
        "A line for each category, as in: kin: father, mother, son",
        only_when={"source": ["lists"]},
    )
    method: Literal["pca", "tsne", "umap", "axes"] = param(
        "pca",
        "Method",
        "",
        widget="slim",
        choices={"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP", "axes": "My own axes"},
    )
    view: Literal["2d", "3d"] = param(
        "2d", "View", "", widget="slim", choices={"2d": "2D", "3d": "3D"}
    )
    perplexity: float = param(30, "Perplexity", "", only_when={"method": ["tsne"]}, ge=1, le=200)
    neighbors: int = param(15, "Neighbors", "", only_when={"method": ["umap"]}, ge=2, le=200)
    x: str = axis_param("Across", example="woman - man", only_when=_AXES)
    y: str = axis_param("Up", example="rich - poor", only_when=_AXES)
    z: str = axis_param("Deep", example="old - young", only_when=_AXES | {"view": ["3d"]})
    clusters: int = param(0, "Clusters", "", ge=0, le=limits.CLUSTERS)
    find: str = word_param("Find a word")

    @property
    def axes(self) -> str:
        return "xyz" if self.view == "3d" else "xy"


class MapPoint(Record):
    word: str
    x: float
    y: float
    z: float | None = optional()
    category: str | None = optional()
    # Numbered from 1.
    cluster: int | None = optional()


class Stray(Record):
    word: str
    nearest: str


class CategoryPurity(Record):
    """The share of words whose nearest listed word, in the full space, is of the same category."""

    share: float
    chance: float
    strays: list[Stray]


class ProjectionResult(Result):
    # This is "pca" if there were too few words for the method that was asked for.
    method: str
    points: list[MapPoint] = []
    explained: float | None = optional()
    perplexity: float | None = optional()
    neighbors: int | None = optional()
    purity: CategoryPurity | None = None
    # The most central words of each cluster.
    clusters: list[list[str]] = optional([])
    # The word to mark, and its neighbors in the full space.
    search: NeighborsResult = NeighborsResult()
