"""Where do words lie, flattened into two or three dimensions?"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import sparse

from embeddings.core import limits
from embeddings.core.analysis import neighbors
from embeddings.core.errors import InputError
from embeddings.core.geometry import layouts
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import SHORT_SECONDS, Analysis, Data, Row
from embeddings.core.questions.fields import list_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Rows, Vectors
from embeddings.core.words import lookup, rare, sums, wordlists

_AXES = {"method": ["axes"]}
_COUNTED = {"source": ["common", "near"]}
_CLUSTER_NAME_WORDS = 3


class ProjectionParams(Params):
    source: Literal["common", "near", "lists"] = param(
        "common",
        "Draw",
        "",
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
        choices={"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP", "axes": "My own axes"},
    )
    view: Literal["2d", "3d"] = param("2d", "View", "", choices={"2d": "2D", "3d": "3D"})
    perplexity: float = param(30, "Perplexity", "", only_when={"method": ["tsne"]}, ge=1, le=200)
    neighbors: int = param(15, "Neighbors", "", only_when={"method": ["umap"]}, ge=2, le=200)
    x: str = word_param("Across", only_when=_AXES)
    y: str = word_param("Up", only_when=_AXES)
    z: str = word_param("Deep", only_when=_AXES | {"view": ["3d"]})
    clusters: int = param(0, "Clusters", "", ge=0, le=limits.CLUSTERS)
    find: str = word_param("Find a word")

    @property
    def axes(self) -> str:
        return "xyz" if self.view == "3d" else "xy"


@dataclass(frozen=True)
class Chosen:
    words: list[str]
    units: Rows
    categories: list[str] = field(default_factory=list)
    missing: list[Row] = field(default_factory=list)


def _choose(vectors: Vectors, params: ProjectionParams) -> Chosen:
    """The words to draw. Their vectors are scaled to unit length, so that distance in the picture
    reflects cosine and not word frequency."""
    if params.source == "common":
        rows = np.flatnonzero(vectors.lengths)[: params.words]
        return Chosen([vectors.words[row] for row in rows], vectors.units(rows))
    categories: list[str] = []
    if params.source == "lists":
        listed = wordlists.look_up(vectors, params.lists, "lists", limits.PROJECTED_WORDS)
        found, categories, missing = listed.found, listed.categories, listed.missing
    else:
        (centre,), missing = lookup.find_each(vectors, params.word)
        near = rare.nearest(vectors, centre, params.words - 1) if centre else []
        found = [centre] if centre else []
        found += [
            lookup.Found(row["word"], vectors.index[row["word"]], np.empty(0)) for row in near
        ]
    units = vectors.units([each.index or 0 for each in found])
    for number, each in enumerate(found):
        if each.index is None:
            units[number] = each.unit
    return Chosen([each.word for each in found], units, categories, missing)


def compute(subject: Subject, params: ProjectionParams, run: Run) -> Data:
    run.begin("Projecting")
    chosen = _choose(subject.vectors, params)
    data: Data = {"method": params.method, "points": [], "missing": chosen.missing}
    if not chosen.words:
        return data
    if params.method == "axes":
        points, missing = _along_axes(subject.vectors, chosen.units, params)
        if missing:
            return data | {"missing": chosen.missing + missing}
    else:
        points, facts = _flatten(chosen.units, params, run)
        data |= facts
    data["points"] = [
        {"word": word, **dict(zip(params.axes, place, strict=True))}
        for word, place in zip(chosen.words, points.astype(float).round(5).tolist(), strict=True)
    ]
    if any(chosen.categories):
        for point, category in zip(data["points"], chosen.categories, strict=True):
            point["category"] = category
        data["purity"] = _purity(chosen)
    if params.clusters:
        labels, central = layouts.clusters(chosen.units, params.clusters)
        for point, label in zip(data["points"], labels.tolist(), strict=True):
            point["cluster"] = label + 1
        data["clusters"] = [
            [
                chosen.words[n]
                for n in lookup.largest(
                    np.where(labels == label, central, -np.inf), _CLUSTER_NAME_WORDS
                )
                if labels[n] == label
            ]
            for label in range(labels.max() + 1)
        ]
    return data


def _flatten(units: Rows, params: ProjectionParams, run: Run) -> tuple[np.ndarray, Data]:
    points, explained = layouts.pca(units, len(params.axes))
    if params.method == "pca" or len(points) < layouts.FEWEST_FOR_GRAPH:
        return points, {"method": "pca", "explained": explained}
    if params.method == "tsne":
        # t-SNE uses 3 × perplexity neighbors for each word, so few words need a lower perplexity.
        perplexity = min(params.perplexity, (len(points) - 1) / 3)
        return layouts.tsne(units, points, perplexity, run), {"perplexity": perplexity}
    count = min(params.neighbors, len(points) - 1)
    return layouts.umap(units, points, count, run), {"neighbors": count}


def _along_axes(
    vectors: Vectors, units: Rows, params: ProjectionParams
) -> tuple[np.ndarray, list[Row]]:
    """Each axis is a sum of words, and a word's coordinate is its cosine with that sum."""
    columns, missing = [], []
    for name in params.axes:
        typed = sums.parse(vectors, getattr(params, name), name)
        if not typed:
            raise InputError("Give this axis a word or a sum, such as woman - man.", name)
        terms, absent = sums.look_up(vectors, typed)
        missing += absent
        if terms:
            direction = sums.total(terms, name)
            columns.append(units @ (direction / np.linalg.norm(direction)))
    return np.array(columns).T, missing


def _purity(chosen: Chosen) -> Row | None:
    """The share of words whose nearest listed word, in the full space, is of the same category."""
    if len(set(chosen.categories)) < 2:
        return None
    closest = layouts.nearest(chosen.units, 1)[0][:, 0].tolist()
    strays = [
        {"word": chosen.words[n], "nearest": chosen.words[other]}
        for n, other in enumerate(closest)
        if chosen.categories[n] != chosen.categories[other]
    ]
    return {**(layouts.purity(chosen.categories, closest) or {}), "strays": strays}


def finish(subject: Subject, params: ProjectionParams, data: Data) -> Data:
    sought = params.find or (params.word if params.source == "near" else "")
    search = neighbors.compute(subject, neighbors.NeighborsParams(word=sought, top=10), Run())
    missing = search.pop("missing") if params.find else []
    return data | {"search": search, "missing": data["missing"] + missing}


def seconds(subject: Subject, params: ProjectionParams) -> float:
    vectors = subject.vectors
    size = len(wordlists.parse(params.lists)) if params.source == "lists" else params.words
    size = min(size, len(vectors.words)) if params.source != "near" or params.word else 0
    graph = {"tsne": 2 + (size / 2500) ** 2, "umap": 2 + size / 1000}
    linear = size * (4e-4 if sparse.issparse(vectors.rows) else 2e-7 * vectors.dim)
    total = bool(size) * (linear + graph.get(params.method, 0) + 2 * bool(params.clusters))
    # Even the largest projection goes to the short lane, so that it does not wait behind training.
    return min(total, SHORT_SECONDS)


ANALYSIS = Analysis(
    "projection",
    ProjectionParams,
    f"{__name__}:compute",
    seconds=seconds,
    finish=finish,
    finish_params=("find",),
    version=2,
)
