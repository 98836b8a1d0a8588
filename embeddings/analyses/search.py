"""Which documents answer a query best: by meaning, by its words, and by both together?"""

import re
from contextlib import suppress
from typing import Literal

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared import notes
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import (
    DOCUMENT_VECTORS,
    ModelReading,
    Stretch,
    on_cells,
    on_reading,
    without_passages,
)
from embeddings.analyses.shared.view import View
from embeddings.blocks import Action, Block, Text
from embeddings.blocks.kinds import Cell
from embeddings.core import limits, pretrained, wording
from embeddings.core.documents import averaging, embedding, ranking, texts
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.params import Params, param
from embeddings.core.pretrained import citation_of
from embeddings.core.questions.fields import id_param, top_param, word_param
from embeddings.core.questions.records import Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages
from embeddings.core.words import lookup, sums

COMBINED, MEANING, BM25 = "Combined", "Meaning", "BM25"
# A citation gives these columns in its own words.
_CITED = ("file", "folder", "date")
_SHOWN_CHARACTERS, _AROUND_SENTENCE = 320, 110

# A score for each text, by the name of the ranking.
Scores = dict[str, np.ndarray]
_RANKED_BY = {COMBINED: "meaning and words", MEANING: "meaning", BM25: "words (BM25)"}
_SCORES = {
    COMBINED: "A score is 1 for a document that leads both by meaning and by words.",
    BM25: "A score compares only within this list.",
}
_NOTHING = {
    COMBINED: "Neither meaning nor words found a document.",
    BM25: "No document has a word of the query.",
}


class SearchParams(Params):
    query: str = param(
        "", "Find documents like", "", max_length=limits.SENTENCE_CHARACTERS, widget="line halves"
    )
    corpus: str = id_param("In the corpus")
    model: str = word_param("Beside a transformer", widget="model", example="Word vectors only")
    top: int = top_param(10)
    ranking: Literal["first", "combined", "meaning", "bm25"] = param(
        "first",
        "Ranking to show",
        "The data and the download have them all.",
        choices={"first": "The first", "combined": COMBINED, "meaning": MEANING, "bm25": BM25},
        widget="hidden",
    )


class SearchHit(Stretch):
    score: float
    metadata: dict[str, str]
    # Its sentence that this ranking scores highest, and what stands around that. These are blank
    # if it is a single sentence.
    before: str = ""
    match: str = ""
    after: str = ""

    @property
    def parts(self) -> tuple[str, str, str]:
        return (self.before, self.match, self.after) if self.match else super().parts

    @property
    def remark(self) -> str:
        cells = [cell for name, cell in self.metadata.items() if name not in _CITED]
        return " · ".join([*on_cells(cells[:5], self.citation), f"score {self.score:.2f}"])


class SearchRanking(Record):
    # A transformer's name, "Combined", "Meaning" or "BM25".
    encoder: str
    results: list[SearchHit]


class SearchResult(Result):
    documents: int = 0
    passages: int = 0
    # Whether any document was cut into passages.
    cut: bool = False
    # How the transformer read the "documents" and the "query".
    readings: dict[str, ModelReading] = {}
    # The one that is usually best comes first.
    rankings: list[SearchRanking] = []
    unseen: list[str] = []
    # Whether the query was read as a sum of words, which only meaning can rank by.
    is_sum: bool = False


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
        # These are read first, so that a run that may only read the cache finds out at once.
        self.document_rows = self.documents.rows
        weights, self.terms = zip(*_terms(subject, params.query), strict=True)
        self.weights, self.is_sum = np.array(weights, np.float32), len(weights) > 1
        self.table = averaging.bags_of(self.vectors, self.terms)[0]
        self.rows = embedding.of_texts(self.vectors, self.terms).rows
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
        """The ranking that is usually best comes first. A transformer does better without BM25,
        and so do vectors that were distilled from one."""
        by_model = {} if encoded is None else {self.model: encoded @ self.model_direction}
        meaning = rows @ self.direction
        if self.is_sum:
            return by_model | {MEANING: meaning}
        both = ranking.combined(by_model.get(self.model, meaning), by_words)
        first = by_model | ({MEANING: meaning} if self.vectors.distilled else {})
        return first | {COMBINED: both, MEANING: meaning, BM25: by_words}

    def of_documents(self) -> Scores:
        documents = self.documents
        by_words = ranking.bm25(documents.counts, documents.stops - documents.starts, self.asked)
        return self._scores(self.document_rows, by_words, self.encoded.rows if self.model else None)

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


def _ranked_by(ranking: SearchRanking) -> str:
    return _RANKED_BY.get(ranking.encoder, ranking.encoder)


def _verdict(result: SearchResult, shown: SearchRanking, query: str) -> blocks.Verdict:
    if not shown.results:
        return blocks.Verdict(
            _NOTHING.get(shown.encoder, "No document has a positive cosine with the query.")
        )
    searched = wording.counted(result.documents, "document")
    if result.cut:
        searched = f"{result.passages:,} passages of {searched}"
    count = len(shown.results)
    best = "The best match" if count == 1 else f"The {count} best matches"
    of_sum = f" for the sum {query}" if result.is_sum else ""
    return blocks.Verdict(f"{best}{of_sum} among {searched}, by {_ranked_by(shown)}.")


def _other_rankings(result: SearchResult, shown: SearchRanking, view: View) -> blocks.Note | None:
    links: list[Text] = []
    for place, each in enumerate(result.rankings):
        url = view.changed_url(ranking=each.encoder.lower() if place else "first")
        if url and each is not shown:
            links += [" · " if links else "Rank instead by ", Action(_ranked_by(each), url)]
    return blocks.Note(links) if links else None


def _rows(result: SearchResult) -> list[dict[str, Cell]]:
    return [
        {
            "encoder": ranking.encoder,
            "document": hit.document,
            "text": hit.text,
            "cosine": None if ranking.encoder in (COMBINED, BM25) else hit.score,
            "metadata": "; ".join(f"{name} = {cell}" for name, cell in hit.metadata.items()),
            "score": hit.score,
            "position": hit.position,
            "length": hit.length,
            "citation": hit.citation,
        }
        for ranking in result.rankings
        for hit in ranking.results
    ]


def present(result: SearchResult, params: SearchParams, view: View) -> list[Block]:
    if not result.rankings:
        offer = "Type a question, a complaint or a sentence, and see the documents most like it."
        return [blocks.Empty("Each word of a sum needs a vector." if result.missing else offer)]
    wanted = (each for each in result.rankings if each.encoder.lower() == params.ranking)
    shown = next(wanted, result.rankings[0])
    no_sum = (
        "This was searched as ordinary text, so nothing was added or subtracted. A sum has one "
        "word between its signs, as in peace - war."
    )
    facts = [_SCORES.get(shown.encoder, "A score is a cosine.")]
    if any(hit.match for hit in shown.results):
        facts.append("The sentence that matches best is marked.")
    if result.cut:
        facts.append("A passage has up to 200 tokens.")
    if result.is_sum:
        facts.append(
            "A search by words cannot add or subtract, so a sum is ranked by meaning alone."
        )
    by_model = f", by {params.model} ({citation_of(params.model)})" if params.model else ""
    how = "summed" if view.subject.vectors.distilled else "weighted mean"
    by_words = ", by BM25 (Robertson and Zaragoza 2009), and by meaning and BM25 combined"
    return [
        _verdict(result, shown, params.query),
        blocks.Note(no_sum, "caution") if has_sign(params.query) and not result.is_sum else None,
        notes.on_unseen(result.unseen),
        _other_rankings(result, shown, view),
        blocks.Passages(f"Ranked by: {shown.encoder}", shown.results),
        blocks.Note(" ".join(facts)) if shown.results else None,
        *on_reading(result.readings.get("query"), params.model, "the query", is_one=True),
        *on_reading(result.readings.get("documents"), params.model, "the documents"),
        DOCUMENT_VECTORS,
        blocks.Download("Results", _rows(result)),
        blocks.Method(
            f"Documents were ranked by the cosine of their {how} word vectors"
            f"{by_model}{'' if result.is_sum else by_words}."
        ),
    ]


ANALYSIS = Analysis(
    name="search",
    title="Search",
    guide="Finds documents by meaning and by the words that you typed. A sum such as peace - war "
    "finds those near the one and far from the other.",
    button="Search",
    params=SearchParams,
    result=SearchResult,
    compute=compute,
    present=present,
    reads_corpus=True,
    check=check,
    seconds=seconds,
    seconds_if_cached=lambda subject, params: texts.seconds_if_cached(subject, params.model),
    finish=finish,
    finish_params=("ranking",),
    needs=("dense",),
    requires=(("query",),),
    unavailable=without_passages,
    cached_by=("model",),
    is_only_text=True,
    version=4,
)
