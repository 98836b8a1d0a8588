"""Maps and clusters a sample of the documents, and gives each its value in a column."""

import numpy as np

from embeddings.analyses.documents.result import (
    DocumentPurity,
    DocumentsParams,
    DocumentsResult,
    MappedDocument,
    Theme,
)
from embeddings.blocks.charts import DISTINCT_COLOURS
from embeddings.core import pretrained
from embeddings.core.documents import averaging, clusters, texts
from embeddings.core.geometry import layouts
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages, units
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.columns import Column

_PERPLEXITY = 30
_SHOWN_CHARACTERS = 160
_WORDS_IN_NAME = 3


def compute(subject: Subject, params: DocumentsParams, run: Run) -> DocumentsResult:
    documents = texts.Texts(subject, run)
    reading = None
    if params.model:
        from embeddings.core.pretrained import whole_texts

        chosen = passages.spread(np.arange(len(documents)), params.documents)
        source = pretrained.source_of(params.model, subject.models.sentence)
        encoded = whole_texts.encode(source, [documents.text(n) for n in chosen], run)
        embedded, reading, empty = encoded.rows, encoded.reading, 0
    else:
        rows = documents.sif()
        known = np.flatnonzero(rows.any(axis=1))
        chosen = passages.spread(known, params.documents)
        embedded, empty = rows[chosen], len(rows) - len(known)
    corpus, total = documents.corpus, len(documents)
    result = DocumentsResult.of(
        total=total, empty=empty, cut=total > corpus.documents, reading=reading
    )
    if not len(chosen):
        return result
    run.begin("Projecting")
    places, result.explained = layouts.pca(embedded, 2)
    if params.method == "tsne" and len(chosen) >= layouts.FEWEST_FOR_GRAPH:
        places = layouts.tsne(embedded, places, min(_PERPLEXITY, (len(chosen) - 1) / 3), run)
        result.method = "tsne"
    result.points = points = [
        MappedDocument.of(**documents.described(n, _SHOWN_CHARACTERS), x=x, y=y)
        for n, (x, y) in zip(chosen.tolist(), places.astype(float).round(4).tolist(), strict=True)
    ]
    if params.clusters:
        found = clusters.find(embedded, documents.counts[chosen], corpus, params.clusters)
        for number, cluster in enumerate(found, 1):
            for n in cluster.members:
                points[n].cluster = number
            result.clusters.append(
                Theme(
                    cluster=number,
                    name=", ".join(cluster.words[:_WORDS_IN_NAME]) or "no distinctive word",
                    size=len(cluster.members),
                    share=len(cluster.members) / len(points),
                    words=cluster.words,
                    typical=[points[n] for n in cluster.typical],
                )
            )
    numbers = documents.documents[chosen].tolist()
    metadata = corpus.metadata_of(set(numbers))
    result.columns = {
        column: [metadata[number].get(column, "") for number in numbers] for column in corpus.facets
    }
    result.purities = _purities(embedded, corpus, numbers, result.columns)
    return result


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


def _fill(result: DocumentsResult, corpus: Corpus, column: Column) -> None:
    """Give the points their dates or numbers."""
    numbers = [corpus.document_at(point.position or 0) for point in result.points]
    levels, is_known = column.values[numbers].astype(float), ~column.missing[numbers]
    if len(np.unique(levels[is_known])) > DISTINCT_COLOURS:
        result.scale = "date" if column.kind == "date" else "number"
    for point, number, level, known in zip(
        result.points, numbers, levels.tolist(), is_known, strict=True
    ):
        point.value = column.written(number)
        point.level = level if known and result.scale else None


def finish(subject: Subject, params: DocumentsParams, result: DocumentsResult) -> DocumentsResult:
    corpus = texts.corpus_of(subject)
    result.label = label = params.label or corpus.likeliest_label
    result.purity = (result.purities or {}).get(label)
    if column := texts.ordered_columns(corpus).get(label):
        _fill(result, corpus, column)
    elif values := (result.columns or {}).get(label):
        for point, value in zip(result.points, values, strict=True):
            point.value = value
    result.columns = result.purities = None
    by_position = {point.position: point for point in result.points}
    for theme in result.clusters:
        theme.typical = [by_position[point.position] for point in theme.typical]
    return result


def check(subject: Subject, params: DocumentsParams) -> None:
    texts.require_passages(subject)
    averaging.check_room_for_sif(subject.vectors)
    corpus = texts.corpus_of(subject)
    if params.label and params.label not in texts.ordered_columns(corpus):
        texts.column_of(corpus, params.label, "label")
    if params.model:
        pretrained.source_of(params.model, subject.models.sentence)


def seconds(subject: Subject, params: DocumentsParams) -> float:
    encoding = 15 + params.documents / 100 if params.model else 0
    return 2 + texts.seconds(subject, "") + encoding + params.documents / 200
