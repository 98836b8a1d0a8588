"""Chooses the words of a map, and lays them out."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from embeddings.analyses import neighbors
from embeddings.analyses.projection.result import (
    CategoryPurity,
    MapPoint,
    ProjectionParams,
    ProjectionResult,
    Stray,
)
from embeddings.analyses.shared.analysis import SHORT_SECONDS
from embeddings.core import limits
from embeddings.core.concepts.axes import Axis
from embeddings.core.concepts.definition import Concept, is_written_out
from embeddings.core.errors import InputError
from embeddings.core.geometry import layouts
from embeddings.core.questions.records import Missing
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Rows, Vectors
from embeddings.core.words import lookup, rare, sums, wordlists

_CLUSTER_NAME_WORDS = 3


@dataclass(frozen=True)
class Chosen:
    words: list[str]
    units: Rows
    categories: list[str] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)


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
        found += [lookup.Found(row.word, vectors.index[row.word], np.empty(0)) for row in near]
    units = vectors.units([each.index or 0 for each in found])
    for number, each in enumerate(found):
        if each.index is None:
            units[number] = each.unit
    return Chosen([each.word for each in found], units, categories, missing)


def compute(subject: Subject, params: ProjectionParams, run: Run) -> ProjectionResult:
    run.begin("Projecting")
    chosen = _choose(subject.vectors, params)
    result = ProjectionResult(method=params.method, missing=chosen.missing)
    if not chosen.words:
        return result
    if params.method == "axes":
        places, missing = _along_axes(subject.vectors, chosen.units, params)
        result.missing += missing
        if missing:
            return result
    else:
        places = _flatten(chosen.units, params, result, run)
    result.points = [
        MapPoint(word=word, **dict(zip(params.axes, place, strict=True)))
        for word, place in zip(chosen.words, places.astype(float).round(5).tolist(), strict=True)
    ]
    if any(chosen.categories):
        for point, category in zip(result.points, chosen.categories, strict=True):
            point.category = category
        result.purity = _purity(chosen)
    if params.clusters:
        labels, central = layouts.clusters(chosen.units, params.clusters)
        for point, label in zip(result.points, labels.tolist(), strict=True):
            point.cluster = label + 1
        members = (labels == label for label in range(labels.max() + 1))
        result.clusters = [
            [
                chosen.words[n]
                for n in lookup.largest(np.where(own, central, -np.inf), _CLUSTER_NAME_WORDS)
                if own[n]
            ]
            for own in members
        ]
    return result


def _flatten(
    units: Rows, params: ProjectionParams, result: ProjectionResult, run: Run
) -> np.ndarray:
    """Also records in `result` the method and the settings that were in effect."""
    points, explained = layouts.pca(units, len(params.axes))
    if params.method == "pca" or len(points) < layouts.FEWEST_FOR_GRAPH:
        result.method, result.explained = "pca", explained
        return points
    if params.method == "tsne":
        # t-SNE uses 3 × perplexity neighbors for each word, so few words need a lower perplexity.
        result.perplexity = min(params.perplexity, (len(points) - 1) / 3)
        return layouts.tsne(units, points, result.perplexity, run)
    result.neighbors = min(params.neighbors, len(points) - 1)
    return layouts.umap(units, points, result.neighbors, run)


def _along_axes(
    vectors: Vectors, units: Rows, params: ProjectionParams
) -> tuple[np.ndarray, list[Missing]]:
    """Each axis is a concept or a sum of words, and a word's coordinate is its cosine with it."""
    columns, missing = [], []
    for name in params.axes:
        if is_written_out(text := getattr(params, name)):
            axis = Axis.of(vectors, Concept.parse(text), name)
            columns.append(units @ axis.vector)
            missing += axis.missing
            continue
        typed = sums.parse(vectors, text, name)
        if not typed:
            raise InputError(
                "Give this axis a concept, a word or a sum, such as woman - man.", name
            )
        terms, absent = sums.look_up(vectors, typed)
        missing += absent
        if terms:
            direction = sums.total(terms, name)
            columns.append(units @ (direction / np.linalg.norm(direction)))
    return np.array(columns).T, missing


def _purity(chosen: Chosen) -> CategoryPurity | None:
    if len(set(chosen.categories)) < 2:
        return None
    closest = layouts.nearest(chosen.units, 1)[0][:, 0].tolist()
    strays = [
        Stray(word=chosen.words[n], nearest=chosen.words[other])
        for n, other in enumerate(closest)
        if chosen.categories[n] != chosen.categories[other]
    ]
    return CategoryPurity(**(layouts.purity(chosen.categories, closest) or {}), strays=strays)


def finish(
    subject: Subject, params: ProjectionParams, result: ProjectionResult
) -> ProjectionResult:
    sought = params.find or (params.word if params.source == "near" else "")
    search = neighbors.compute(subject, neighbors.NeighborsParams(word=sought, top=10), Run())
    missing = result.missing + search.missing if params.find else result.missing
    return result.model_copy(update={"search": search, "missing": missing})


def seconds(subject: Subject, params: ProjectionParams) -> float:
    vectors = subject.vectors
    size = len(wordlists.parse(params.lists)) if params.source == "lists" else params.words
    size = min(size, len(vectors.words)) if params.source != "near" or params.word else 0
    graph = {"tsne": 2 + (size / 2500) ** 2, "umap": 2 + size / 1000}
    linear = size * (4e-4 if sparse.issparse(vectors.rows) else 2e-7 * vectors.dim)
    total = bool(size) * (linear + graph.get(params.method, 0) + 2 * bool(params.clusters))
    # Even the largest projection goes to the short lane, so that it does not wait behind training.
    return min(total, SHORT_SECONDS)
