"""Where do a corpus's documents lie, and does their metadata follow their meaning?"""

from typing import Literal

import numpy as np

from embeddings.core import limits, pretrained
from embeddings.core.documents import averaging, clusters, texts
from embeddings.core.geometry import layouts
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import citations, passages, units
from embeddings.core.text.corpus import Corpus

_PERPLEXITY = 30
_SHOWN_CHARACTERS = 160


class DocumentsParams(Params):
    corpus: str = id_param("Corpus")
    label: str = word_param("Colour by")
    model: str = word_param("Encoder")
    method: Literal["tsne", "pca"] = param(
        "tsne", "Method", "", choices={"tsne": "t-SNE", "pca": "PCA"}
    )
    documents: int = param(1500, "How many", "", ge=1, le=limits.MAPPED_DOCUMENTS)
    clusters: int = param(8, "Clusters", "", ge=0, le=limits.CLUSTERS)


def compute(subject: Subject, params: DocumentsParams, run: Run) -> Data:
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
    data: Data = {"total": len(documents), "empty": empty, "method": "pca", "points": []}
    data["reading"] = reading
    if not len(chosen):
        return data
    run.begin("Projecting")
    places, data["explained"] = layouts.pca(embedded, 2)
    if params.method == "tsne" and len(chosen) >= layouts.FEWEST_FOR_GRAPH:
        places = layouts.tsne(embedded, places, min(_PERPLEXITY, (len(chosen) - 1) / 3), run)
        data["method"] = "tsne"
    data["points"] = [
        documents.described(n, _SHOWN_CHARACTERS) | {"x": x, "y": y}
        for n, (x, y) in zip(chosen.tolist(), places.astype(float).round(4).tolist(), strict=True)
    ]
    if params.clusters:
        counts = documents.counts[chosen]
        labels, data["clusters"] = clusters.find(
            embedded, counts, documents.corpus, params.clusters
        )
        for point, label in zip(data["points"], labels, strict=True):
            point["cluster"] = label
    numbers = documents.documents[chosen].tolist()
    metadata = documents.corpus.metadata_of(set(numbers))
    data["columns"] = {
        column: [metadata[number].get(column, "") for number in numbers]
        for column in documents.corpus.facets
    }
    data["purities"] = _purities(embedded, documents.corpus, numbers, data["columns"])
    return data


def _purities(
    embedded: np.ndarray, corpus: Corpus, numbers: list[int], columns: dict[str, list[str]]
) -> dict[str, Row]:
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
            purities[column] = purity | {"from_another": given_for.name if is_shared else None}
    return purities


def finish(subject: Subject, params: DocumentsParams, data: Data) -> Data:
    corpus = texts.corpus_of(subject)
    citations.add_to(corpus, data["points"])
    column = params.label or corpus.likeliest_label
    values, purity = data.pop("columns", {}).get(column), data.pop("purities", {}).get(column)
    data |= {"label": column, "purity": purity, "cut": data["total"] > corpus.documents}
    if values:
        for point, value in zip(data["points"], values, strict=True):
            point["value"] = value
    for cluster in data.setdefault("clusters", []):
        cluster["typical"] = [data["points"][n] for n in cluster["typical"]]
    return data


def check(subject: Subject, params: DocumentsParams) -> None:
    texts.require_passages(subject)
    averaging.check_room_for_sif(subject.vectors)
    corpus = texts.corpus_of(subject)
    if params.label:
        texts.column_of(corpus, params.label, "label")
    if params.model:
        pretrained.source_of(params.model, subject.models.sentence)


def seconds(subject: Subject, params: DocumentsParams) -> float:
    encoding = bool(params.model) * (15 + params.documents / 100)
    return 2 + texts.seconds(subject, "") + encoding + params.documents / 200


ANALYSIS = Analysis(
    "documents",
    DocumentsParams,
    f"{__name__}:compute",
    ("dense",),
    seconds,
    check=check,
    reads_corpus=True,
    finish=finish,
    finish_params=("label",),
    version=2,
)
