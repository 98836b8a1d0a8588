"""Places the passages on a plane, and gives each its value in a column."""

import json
from collections.abc import Callable
from functools import partial

import numpy as np

from embeddings.analyses.documents.result import (
    DocumentPurity,
    DocumentsParams,
    DocumentsResult,
    MappedDocument,
)
from embeddings.blocks.charts import DISTINCT_COLOURS
from embeddings.core import caching, limits
from embeddings.core.documents import texts
from embeddings.core.geometry import layouts
from embeddings.core.questions.subject import Subject
from embeddings.core.text import units
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.columns import Column

SHOWN_CHARACTERS = 160
_PERPLEXITY = 30
_DOT = [("x", "<f4"), ("y", "<f4"), ("position", "<u4"), ("length", "<u2")]
_DOT += [("document", "<u4"), ("cluster", "<u2")]


def described(documents: texts.Texts, number: int) -> dict[str, str | int]:
    document = int(documents.documents[number])
    return documents.described(number, SHOWN_CHARACTERS) | {"number": document + 1}


def draw(
    result: DocumentsResult,
    params: DocumentsParams,
    documents: texts.Texts,
    rows: Callable[[np.ndarray], np.ndarray],
    known: np.ndarray,
    clusters: np.ndarray,
) -> tuple[np.ndarray, dict[str, list[str]], dict[str, DocumentPurity]]:
    """Give the result its points. Returns the page's dots, and the points' cells and their purity
    in every column."""
    run, corpus = documents.run, documents.corpus
    drawn = texts.sample_of(known, limits.DRAWN_DOCUMENTS)
    chosen = texts.sample_of(drawn, params.documents)
    embedded = rows(chosen)
    is_tsne = params.method == "tsne" and len(chosen) >= layouts.FEWEST_FOR_GRAPH

    def make() -> caching.Arrays:
        run.begin("Projecting")
        places, explained = layouts.pca(embedded, 2)
        if is_tsne:
            places = layouts.tsne(embedded, places, min(_PERPLEXITY, (len(chosen) - 1) / 3), run)
        place = partial(
            layouts.beside_nearest if is_tsne else layouts.on_same_axes, embedded, places
        )
        placed = np.vstack([*run.in_order(lambda each: place(rows(each)), texts.in_batches(drawn))])
        placed[np.searchsorted(drawn, chosen)] = places
        # Finding where a passage's text begins takes a while too.
        points = json.dumps([described(documents, n) for n in chosen.tolist()]).encode()
        return {"placed": placed, "explained": np.array([explained]), "points": np.array([points])}

    kept = documents.kept("map", make, embedded, drawn, is_tsne, SHOWN_CHARACTERS)
    placed, result.explained = kept["placed"], float(kept["explained"][0])
    if is_tsne:
        result.method = "tsne"
    places = placed[np.searchsorted(drawn, chosen)].astype(float).round(4).tolist()
    result.points = [
        MappedDocument.of(**point, cluster=clusters[n], x=x, y=y)
        for n, point, (x, y) in zip(chosen, json.loads(kept["points"][0]), places, strict=True)
    ]
    starts, lengths = documents.starts[drawn], (documents.stops - documents.starts)[drawn]
    fields = *placed.T, starts, lengths, documents.documents[drawn], clusters[drawn]
    result.drawn = len(drawn)
    numbers = documents.documents[chosen].tolist()
    metadata = corpus.metadata_of(set(numbers))
    columns = {name: [metadata[n].get(name, "") for n in numbers] for name in corpus.facets}
    dots = np.rec.fromarrays(list(fields), _DOT)
    return np.asarray(dots), columns, _purities(embedded, corpus, numbers, columns)


def _purities(
    embedded: np.ndarray, corpus: Corpus, numbers: list[int], columns: dict[str, list[str]]
) -> dict[str, DocumentPurity]:
    """For each column, how often a point's nearest has its value. Points that got their value
    together, such as the paragraphs of one file, do not count as each other's nearest."""
    purities, nearest_by_unit = {}, {}
    for column, values in columns.items():
        given_for = units.of_label(corpus, column)
        groups = np.unique(given_for.numbers[numbers], return_inverse=True)[1]
        if not groups.any():
            continue
        if (key := groups.tobytes()) not in nearest_by_unit:
            nearest_by_unit[key] = layouts.nearest(embedded, 1, groups)[0][:, 0].tolist()
        if purity := layouts.purity(values, nearest_by_unit[key], groups.tolist()):
            is_shared = groups.max() + 1 < len(groups)
            unit = given_for.name if is_shared else None
            purities[column] = DocumentPurity.of(**dict(purity), from_another=unit)
    return purities


def levels(column: Column, documents: np.ndarray) -> np.ndarray:
    """The documents' numbers, or their dates as the days since 1970. A blank is NaN."""
    return np.where(column.missing[documents], np.nan, column.values[documents].astype(float))


def _fill(result: DocumentsResult, column: Column) -> None:
    """Give the points their dates or numbers."""
    found = levels(column, np.array([point.number - 1 for point in result.points], int))
    if len(np.unique(found[~np.isnan(found)])) > DISTINCT_COLOURS:
        result.scale = "date" if column.kind == "date" else "number"
    for point, level in zip(result.points, found.tolist(), strict=True):
        point.value = column.written(point.number - 1)
        point.level = level if result.scale and not np.isnan(level) else None


def finish(subject: Subject, params: DocumentsParams, result: DocumentsResult) -> DocumentsResult:
    corpus = texts.corpus_of(subject)
    result._kept, result.kept = (kept := result.kept), None
    result.label = label = params.label or corpus.likeliest_label
    if kept is None:
        return result
    result.purity = kept.purities.get(label)
    if column := texts.ordered_columns(corpus).get(label):
        _fill(result, column)
    elif values := kept.columns.get(label):
        for point, value in zip(result.points, values, strict=True):
            point.value = value
    return result
