"""Which documents answer a query best: by meaning, by its words, and by both together?"""

import numpy as np

from embeddings.core import limits, pretrained
from embeddings.core.documents import averaging, embedding, ranking, texts
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import id_param, top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import citations
from embeddings.core.words import lookup

_SHOWN_CHARACTERS = 320

# A score for each document, by the name of the scoring.
Scores = dict[str, np.ndarray]


class SearchParams(Params):
    query: str = param("", "Find documents like", "", max_length=limits.SENTENCE_CHARACTERS)
    corpus: str = id_param("In the corpus")
    model: str = word_param("Beside a transformer")
    top: int = top_param(10)


def _listed(documents: texts.Texts, scores: Scores, top: int) -> list[Row]:
    """The best documents under each scoring."""
    found = {
        encoder: [n for n in lookup.largest(each, top) if each[n] > 0]
        for encoder, each in scores.items()
    }
    wanted = {n for numbers in found.values() for n in numbers}
    described = {n: documents.described(n, _SHOWN_CHARACTERS) for n in wanted}
    metadata = documents.corpus.metadata_of({int(documents.documents[n]) for n in wanted})
    return [
        {
            "encoder": encoder,
            "results": [
                described[n]
                | {"score": float(scores[encoder][n]), "metadata": metadata[documents.documents[n]]}
                for n in numbers
            ],
        }
        for encoder, numbers in found.items()
    ]


def compute(subject: Subject, params: SearchParams, run: Run) -> Data:
    if not params.query:
        return {"rankings": [], "missing": []}
    vectors, documents = subject.vectors, texts.Texts(subject, run)
    table, counts = averaging.bags_of(vectors, [params.query])
    meaning = documents.embedded() @ embedding.of_counts(vectors, table, counts)[0]
    by_model, readings = {}, {}
    if params.model:
        from embeddings.core.pretrained import whole_texts

        source = pretrained.source_of(params.model, subject.models.sentence)
        encoded = documents.encoded_by(source)
        query = whole_texts.encode(source, [params.query], run, "query")
        by_model[params.model] = encoded.rows @ query.rows[0]
        readings = {"documents": encoded.reading, "query": query.reading}
    asked = documents.counts_of(params.query)
    by_words = ranking.bm25(documents.counts, documents.stops - documents.starts, asked)
    both = ranking.combined(by_model.get(params.model, meaning), by_words)
    # The list that is usually best comes first, and a transformer does better without BM25.
    scores = {**by_model, "Combined": both, "Meaning": meaning, "BM25": by_words}
    absent = [word for word, known in zip(table.words, table.known, strict=True) if not known]
    return {
        "documents": documents.corpus.documents,
        "passages": len(documents),
        "readings": readings,
        "cut": len(documents) > documents.corpus.documents,
        "rankings": _listed(documents, scores, params.top),
        "unseen": table.unseen(vectors),
        "missing": lookup.explain_all(vectors, absent),
    }


def finish(subject: Subject, params: SearchParams, data: Data) -> Data:
    rows = [row for each in data["rankings"] for row in each["results"]]
    citations.add_to(subject.corpus, rows)
    for row in rows:
        row["metadata"] = texts.corpus_of(subject).shown_metadata(row["metadata"])
    return data


def check(subject: Subject, params: SearchParams) -> None:
    texts.require_passages(subject)
    if params.query:
        texts.check_encoder(subject, params.model)


def seconds(subject: Subject, params: SearchParams) -> float:
    return texts.seconds(subject, params.model) if params.query else 0.0


ANALYSIS = Analysis(
    "search",
    SearchParams,
    f"{__name__}:compute",
    ("dense",),
    seconds,
    check=check,
    reads_corpus=True,
    finish=finish,
    cached_by=("model",),
    version=3,
)
