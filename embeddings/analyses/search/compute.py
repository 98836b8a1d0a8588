"""Ranks the documents, and finds the sentence of each that matches best."""

import re
from contextlib import suppress

import numpy as np

from embeddings.analyses.search.result import (
    BM25,
    COMBINED,
    MEANING,
    SearchHit,
    SearchParams,
    SearchRanking,
    SearchResult,
)
from embeddings.analyses.shared.texts import ModelReading
from embeddings.core import pretrained
from embeddings.core.documents import averaging, embedding, ranking, texts
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages
from embeddings.core.words import lookup, sums

_SHOWN_CHARACTERS, _AROUND_SENTENCE = 320, 110

# A score for each text, by the name of the ranking.
Scores = dict[str, np.ndarray]


def has_sign(query: str) -> bool:
    """Whether it has a plus or a minus between words. A hyphen inside a word is neither."""
    return bool(re.search(r"[\w)](\s+[-–]|\s*[+−])\s*[\w(]", query))


def _terms(subject: Subject, query: str) -> list[sums.Typed]:
    """The weighted words of a sum, or else the whole query as one term."""
    if has_sign(query) and not re.search(r"\w[,.;]?\s+\w", query):
        # A text such as "Help - urgent!" only looks like a sum.
        with suppress(InputError):
            if len(terms := sums.parse(subject.vectors, query, "query")) > 1:
                return terms
    return [(1.0, query)]


class _Search:
    def __init__(self, subject: Subject, params: SearchParams, run: Run) -> None:
        self.vectors, self.model, self.run = subject.vectors, params.model, run
        self.documents = texts.Texts(subject, run)
        weights, self.terms = zip(*_terms(subject, params.query), strict=True)
        self.weights, self.is_sum = np.array(weights, np.float32), len(weights) > 1
        self.table, counts = averaging.bags_of(self.vectors, self.terms)
        self.rows = embedding.of_counts(self.vectors, self.table, counts)
        self.direction = unit(self.weights @ self.rows)
        self.asked = self.documents.counts_of(params.query)
        self.readings: dict[str, ModelReading] = {}
        if self.model:
            from embeddings.core.pretrained import whole_texts

            self.source = pretrained.source_of(self.model, subject.models.sentence)
            self.encoded = self.documents.encoded_by(self.source)
            query = whole_texts.encode(self.source, list(self.terms), run, "query")
            self.model_direction = unit(self.weights @ query.rows)
            self.readings["documents"] = ModelReading(**self.encoded.reading)
            self.readings["query"] = ModelReading(**query.reading)

    def _scores(self, rows: np.ndarray, by_words: np.ndarray, encoded: np.ndarray | None) -> Scores:
        """The ranking that is usually best comes first. A transformer does better without BM25."""
        by_model = {} if encoded is None else {self.model: encoded @ self.model_direction}
        meaning = rows @ self.direction
        if self.is_sum:
            return by_model | {MEANING: meaning}
        both = ranking.combined(by_model.get(self.model, meaning), by_words)
        return by_model | {COMBINED: both, MEANING: meaning, BM25: by_words}

    def of_documents(self) -> Scores:
        documents = self.documents
        by_words = ranking.bm25(documents.counts, documents.stops - documents.starts, self.asked)
        return self._scores(
            documents.embedded(), by_words, self.encoded.rows if self.model else None
        )

    def of_sentences(self, sentences: list[str]) -> Scores:
        """By words, a sentence scores the rarity in the corpus of the query's words that it has."""
        asked, encoded = np.flatnonzero(self.asked), None
        rarity = texts.inverse_frequencies(self.documents.counts[:, asked]) - 1
        has_word = np.array([self.documents.counts_of(each)[asked] > 0 for each in sentences])
        if self.model:
            from embeddings.core.pretrained import whole_texts

            encoded = whole_texts.encode(self.source, sentences, self.run, "document").rows
        rows = embedding.of_texts(self.vectors, sentences).rows
        return self._scores(rows, has_word @ (rarity + 1e-6), encoded)


def _marked(sentences: list[str], scores: np.ndarray) -> dict[str, str]:
    if scores.max() <= 0:
        return {}
    best = int(scores.argmax())
    match = sentences[best].rstrip()
    after = sentences[best][len(match) :] + "".join(sentences[best + 1 :])
    parts = {"before": "".join(sentences[:best]), "match": match, "after": after}
    return passages.narrowed(parts, _AROUND_SENTENCE)


def _rankings(search: _Search, top: int) -> list[SearchRanking]:
    documents, scores = search.documents, search.of_documents()
    found = {
        name: [n for n in lookup.largest(each, top) if each[n] > 0] for name, each in scores.items()
    }
    whole = {n: documents.text(n) for n in sorted({n for each in found.values() for n in each})}
    metadata = documents.corpus.metadata_of({int(documents.documents[n]) for n in whole})
    sentences, places = list[str](), dict[int, slice]()
    for n, text in whole.items():
        if len(own := passages.sentences_of(text)) > 1:
            places[n] = slice(len(sentences), len(sentences) + len(own))
            sentences += own
    of_sentences = search.of_sentences(sentences) if sentences else {}

    def hit(name: str, n: int) -> SearchHit:
        marked = _marked(sentences[places[n]], of_sentences[name][places[n]]) if n in places else {}
        return SearchHit.of(
            **documents.described(n, _SHOWN_CHARACTERS),
            **marked,
            score=scores[name][n],
            metadata=metadata[documents.documents[n]],
        )

    return [
        SearchRanking(encoder=name, results=[hit(name, n) for n in found[name]]) for name in found
    ]


def compute(subject: Subject, params: SearchParams, run: Run) -> SearchResult:
    if not params.query:
        return SearchResult()
    search = _Search(subject, params, run)
    table, documents = search.table, search.documents
    absent = [word for word, known in zip(table.words, table.known, strict=True) if not known]
    lacks_a_term = search.is_sum and not search.rows.any(axis=1).all()
    if lacks_a_term:
        absent = [
            term for term, row in zip(search.terms, search.rows, strict=True) if not row.any()
        ]
    return SearchResult.of(
        documents=documents.corpus.documents,
        passages=len(documents),
        readings=search.readings,
        cut=len(documents) > documents.corpus.documents,
        rankings=[] if lacks_a_term else _rankings(search, params.top),
        unseen=table.unseen(subject.vectors),
        is_sum=search.is_sum,
        missing=lookup.explain_all(subject.vectors, absent),
    )


def finish(subject: Subject, params: SearchParams, result: SearchResult) -> SearchResult:
    for hit in (hit for each in result.rankings for hit in each.results):
        hit.metadata = texts.corpus_of(subject).shown_metadata(hit.metadata)
    return result


def check(subject: Subject, params: SearchParams) -> None:
    texts.require_passages(subject)
    if params.query:
        texts.check_encoder(subject, params.model)


def seconds(subject: Subject, params: SearchParams) -> float:
    return texts.seconds(subject, params.model) if params.query else 0.0
