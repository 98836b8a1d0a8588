"""Shows one ranking, with links to the others."""

from embeddings.analyses.search.compute import has_sign
from embeddings.analyses.search.result import (
    BM25,
    COMBINED,
    MEANING,
    SearchParams,
    SearchRanking,
    SearchResult,
)
from embeddings.analyses.shared import notes
from embeddings.analyses.shared.texts import DOCUMENT_VECTORS, on_reading
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Download,
    Empty,
    Method,
    Note,
    Passages,
    Text,
    Verdict,
)
from embeddings.blocks.kinds import Cell
from embeddings.core import wording
from embeddings.core.pretrained import citation_of

_RANKED_BY = {COMBINED: "meaning and words", MEANING: "meaning", BM25: "words (BM25)"}
_SCORES = {
    COMBINED: "A score is 1 for a document that leads both by meaning and by words.",
    BM25: "A score compares only within this list.",
}
_NOTHING = {
    COMBINED: "Neither meaning nor words found a document.",
    BM25: "No document has a word of the query.",
}


def _ranked_by(ranking: SearchRanking) -> str:
    return _RANKED_BY.get(ranking.encoder, ranking.encoder)


def _verdict(result: SearchResult, shown: SearchRanking, query: str) -> Verdict:
    if not shown.results:
        return Verdict(
            _NOTHING.get(shown.encoder, "No document has a positive cosine with the query.")
        )
    searched = wording.counted(result.documents, "document")
    if result.cut:
        searched = f"{result.passages:,} passages of {searched}"
    count = len(shown.results)
    best = "The best match" if count == 1 else f"The {count} best matches"
    of_sum = f" for the sum {query}" if result.is_sum else ""
    return Verdict(f"{best}{of_sum} among {searched}, by {_ranked_by(shown)}.")


def _other_rankings(result: SearchResult, shown: SearchRanking, view: View) -> Note | None:
    links: list[Text] = []
    for place, each in enumerate(result.rankings):
        url = view.changed_url(ranking=each.encoder.lower() if place else "first")
        if url and each is not shown:
            links += [" · " if links else "Rank instead by ", Action(_ranked_by(each), url)]
    return Note(links) if links else None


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
        return [Empty("Each word of a sum needs a vector." if result.missing else offer)]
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
    by_words = ", by BM25 (Robertson and Zaragoza 2009), and by meaning and BM25 combined"
    return [
        _verdict(result, shown, params.query),
        Note(no_sum, "caution") if has_sign(params.query) and not result.is_sum else None,
        notes.on_unseen(result.unseen),
        _other_rankings(result, shown, view),
        Passages(f"Ranked by: {shown.encoder}", shown.results),
        Note(" ".join(facts)) if shown.results else None,
        *on_reading(result.readings.get("query"), params.model, "the query", is_one=True),
        *on_reading(result.readings.get("documents"), params.model, "the documents"),
        DOCUMENT_VECTORS,
        Download("Results", _rows(result)),
        Method(
            "Documents were ranked by the cosine of their weighted mean word vectors"
            f"{by_model}{'' if result.is_sum else by_words}."
        ),
    ]
