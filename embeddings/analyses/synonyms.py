"""Which words could a search engine treat as synonyms? Each candidate comes with its evidence, and
the user accepts the ones that are right."""

from typing import Literal
from urllib.parse import urlencode

import numpy as np

from embeddings import blocks
from embeddings.analyses import stability
from embeddings.analyses.shared import notes
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, number
from embeddings.core import limits, wording
from embeddings.core.geometry import layouts
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.records import Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import contexts, lookup, rare, synonym_rules, wordlists
from embeddings.core.words.contexts import MOST_OCCURRENCES, Contexts
from embeddings.core.words.lookup import Found
from embeddings.core.words.records import Neighbor, Query

_SUGGESTED, _MOST_TRIED = 20, 150
# Words are suggested from the commonest third of the vocabulary, within these bounds.
_COMMON_WORDS = (100, 2000)
# Two words that stand together in this share of their uses tend to form a phrase or a contrast.
_OFTEN = 0.25
_SHARED_CONTEXTS = 3


class SynonymsParams(Params):
    words: str = list_param(
        "Words that people search for", "Leave this empty for the closest pairs of common words."
    )
    top: int = param(3, "Candidates each", "", ge=1, le=stability.TOP)
    min_count: int = rare.min_count_param()
    direction: Literal["both", "one"] = param(
        "both",
        "A search finds",
        "",
        choices={"both": "Either word by the other", "one": "Only the candidate by the word"},
    )
    accepted: str = param(
        "",
        "Ticked pairs",
        "Their ids, with commas, as in card=cards,pin=passcode.",
        several=True,
        max_length=limits.SYNONYM_PAIR_CHARACTERS,
    )


class SynonymCandidate(Neighbor):
    id: str
    # The word's place among this candidate's own neighbors.
    rank_back: int
    # How many resamples have it in the word's top ten, and how many have the word at all.
    in_top: int | None
    runs: int
    # Words that both occur near, and the share of their uses in which the two stand together.
    contexts: list[str] = []
    together: float | None = None
    accepted: bool = False

    @property
    def is_often_beside(self) -> bool:
        return (self.together or 0) >= _OFTEN


class SearchedWord(Query):
    candidates: list[SynonymCandidate]
    # Search engines drop stop words and punctuation, so those cannot be in a rule.
    usable: bool


class AcceptedPair(Record):
    id: str
    word: str
    candidate: str


class SynonymsResult(Result):
    words: list[SearchedWord]
    runs: int
    min_count: int
    unseen: list[str]
    accepted: list[AcceptedPair] = []
    # The lines of the synonym file.
    rules: list[str] = []
    # The ticked pairs that cannot be in a rule.
    dropped: list[list[str]] = []


def _fits(subject: Subject, word: str) -> bool:
    return synonym_rules.fits_a_rule(word, subject.vectors, subject.training)


def _together(own: Contexts, other: Found) -> float:
    """How many of a word's occurrences have the other word in their window, as a share of the rarer
    word's count."""
    assert other.index is not None
    meetings = len(own.together_with(other.index)) * max(1, len(own.positions) / MOST_OCCURRENCES)
    return min(1.0, meetings / max(1, min(len(own.positions), int(own.frequencies[other.index]))))


def _suggested(subject: Subject, min_count: int) -> list[Found]:
    """The common words that have the closest neighbors, with one word for each close pair."""
    vectors = subject.vectors
    among = np.clip(len(vectors.words) // 3, *_COMMON_WORDS)
    usable = np.flatnonzero(rare.left_out(vectors, vectors.lengths, min_count)[:among] > 0)
    rows = [n for n in usable.tolist() if any(map(str.isalpha, vectors.words[n]))]
    rows = [n for n in rows if _fits(subject, vectors.words[n])]
    if len(rows) < 2:
        return []
    closest, distances = layouts.nearest(vectors.units(rows), 1)
    apart, side_by_side, covered = list[Found](), list[Found](), set[int]()
    for n in np.argsort(distances[:, 0].round(5), kind="stable")[:_MOST_TRIED].tolist():
        if len(apart) < _SUGGESTED and covered.isdisjoint(pair := (rows[n], rows[closest[n, 0]])):
            covered.update(pair)
            found, other = (lookup.found_at(vectors, row) for row in pair)
            is_phrase = subject.corpus and _together(Contexts.of(subject, found), other) >= _OFTEN
            (side_by_side if is_phrase else apart).append(found)
    return [*apart, *side_by_side][:_SUGGESTED]


def _nearest(subject: Subject, found: Found, top: int, min_count: int) -> list[Neighbor]:
    vectors = subject.vectors
    cosines = rare.left_out(vectors, vectors.cosines(found.vector), min_count)
    # We ask for more than are needed, because punctuation and stop words are then taken out.
    rows = lookup.best(vectors, cosines, top + 200, [found])
    return [row for row in rows if _fits(subject, row.word)][:top]


def _rank_back(vectors: Vectors, found: Found, other: Found, min_count: int) -> int:
    cosines = vectors.cosines(other.vector)
    ahead = rare.left_out(vectors, cosines, min_count) > other.unit @ found.unit
    ahead[[each.index for each in (found, other) if each.index is not None]] = False
    return int(np.count_nonzero(ahead & (vectors.lengths > 0))) + 1


def _shared_contexts(subject: Subject, own: Contexts, found: Found, other: Found) -> list[str]:
    theirs = Contexts.of(subject, other)
    assert found.index is not None
    assert other.index is not None
    products = own.ppmi * theirs.ppmi * (np.minimum(own.counts, theirs.counts) > 1)
    products[[found.index, other.index]] = 0
    shared = [n for n in lookup.largest(products, _SHARED_CONTEXTS) if products[n]]
    return [subject.vectors.words[n] for n in shared]


def _candidates(subject: Subject, found: Found, params: SynonymsParams) -> list[SynonymCandidate]:
    vectors = subject.vectors
    tops = [
        {row.word for row in _nearest(each, hit, stability.TOP, params.min_count)}
        for each in subject.others
        if (hit := lookup.find(each.vectors, found.word))
    ]
    has_contexts = subject.corpus is not None and found.index is not None
    own = Contexts.of(subject, found) if has_contexts else None
    rows = []
    for near in _nearest(subject, found, params.top, params.min_count):
        other = lookup.found_at(vectors, vectors.index[near.word])
        rows.append(
            SynonymCandidate(
                **dict(near),
                id=synonym_rules.id_of((found.word, other.word)),
                rank_back=_rank_back(vectors, found, other, params.min_count),
                in_top=sum(other.word in top for top in tops) if tops else None,
                runs=len(tops),
                contexts=_shared_contexts(subject, own, found, other) if own else [],
                together=_together(own, other) if own else None,
            )
        )
    return rows


def _pairs(result: SynonymsResult) -> list[tuple[str, SynonymCandidate]]:
    return [(entry.word, each) for entry in result.words for each in entry.candidates]


def _listed(subject: Subject, params: SynonymsParams) -> wordlists.Listed:
    return wordlists.look_up(subject.vectors, params.words, "words", limits.SYNONYM_WORDS)


def compute(subject: Subject, params: SynonymsParams, run: Run) -> SynonymsResult:
    vectors, listed = subject.vectors, _listed(subject, params)
    words = listed.found if params.words else _suggested(subject, params.min_count)
    run.begin("Weighing the candidates")
    entries = []
    for done, found in enumerate(words, 1):
        is_usable = _fits(subject, found.word)
        candidates = _candidates(subject, found, params) if is_usable else []
        described = dict(lookup.describe(vectors, found))
        entries.append(SearchedWord(**described, candidates=candidates, usable=is_usable))
        run.report(done / len(words))
    return SynonymsResult(
        words=entries,
        runs=len(subject.others),
        min_count=rare.settled(vectors, params.min_count),
        unseen=[found.word for found in words if found.index is None],
        missing=listed.missing,
    )


def finish(subject: Subject, params: SynonymsParams, result: SynonymsResult) -> SynonymsResult:
    """A pair stays accepted after its word has left the list, so that a file can be built up over
    several questions."""
    ticked = synonym_rules.pairs_in(params.accepted)
    pairs = [pair for pair in ticked if all(_fits(subject, word) for word in pair)]
    result.dropped = [list(pair) for pair in ticked if pair not in pairs]
    result.accepted = [
        AcceptedPair(id=synonym_rules.id_of(pair), word=pair[0], candidate=pair[1])
        for pair in pairs
    ]
    ids = {each.id for each in result.accepted}
    for _, candidate in _pairs(result):
        candidate.accepted = candidate.id in ids
    is_both_ways = params.direction == "both"
    result.rules = synonym_rules.rules(pairs, is_both_ways, subject.vectors, subject.training)
    return result


def check(subject: Subject, params: SynonymsParams) -> None:
    _listed(subject, params)
    rare.settled(subject.vectors, params.min_count)
    synonym_rules.pairs_in(params.accepted)


def seconds(subject: Subject, params: SynonymsParams) -> float:
    """The candidates are not known yet, so each is taken to be as common as its word."""
    vectors = subject.vectors
    typed = [word for _, word in wordlists.parse(params.words)][: limits.SYNONYM_WORDS]
    words = typed or vectors.words[100:][:_SUGGESTED]
    scans = len(words) * (1 + 2 * params.top + len(subject.others))
    ranking = scans * (3e-10 * vectors.rows.size + 5e-8 * len(vectors.words) + 1e-3)
    suggesting = 0 if typed else 0.1 + 2e-4 * vectors.dim
    counted = 1 + params.top + (0 if typed else 2)
    return suggesting + ranking + counted * contexts.seconds(subject, *words)


def _verdict(result: SynonymsResult) -> Block:
    if pairs := _pairs(result):
        word, closest = max(pairs, key=lambda pair: pair[1].cosine)
        return blocks.Verdict(
            f"Found {wording.counted(len(pairs), 'candidate')} for "
            f"{wording.counted(len(result.words), 'word')}. The closest pair is “{word}” and "
            f"“{closest.word}”."
        )
    if result.words:
        return blocks.Empty("None of these words has a candidate.")
    if result.missing:
        return None
    return blocks.Empty("Too few words occur that often; lower the minimum count.")


def present(result: SynonymsResult, params: SynonymsParams, view: View) -> list[Block]:
    pairs = _pairs(result)
    columns: list[Column[tuple[str, SynonymCandidate]]] = [
        Column("Word", lambda pair: pair[0]),
        Column("Candidate", lambda pair: pair[1].word),
        Column("Cosine", lambda pair: number(pair[1].cosine), True),
        Column("Rank in return", lambda pair: number(pair[1].rank_back), True),
        Column("Accepted", lambda pair: "yes" if pair[1].accepted else "no"),
    ]
    listed = {candidate.id for _, candidate in pairs}
    shown = {
        "unticked_url": view.url("synonyms", params.model_dump(exclude={"accepted", "direction"})),
        "question": urlencode(params.model_dump(exclude_defaults=True)),
        "earlier": [pair for pair in result.accepted if pair.id not in listed],
    }
    tables: list[Block] = [
        blocks.Table("Candidates", pairs, columns),
        blocks.Table("Rules", result.rules, [Column[str]("Rule", str)]),
    ]
    rows = [
        {"word": word, "candidate": each.word} | each.model_dump(exclude={"word"})
        for word, each in pairs
    ]
    return [
        _verdict(result),
        blocks.Note(
            "Opposites are neighbors too, and so are words of one kind, such as two currencies. "
            "The evidence shows that two words are used alike; only you can tell whether they "
            "mean the same.",
            "caution",
        ),
        notes.on_unseen(result.unseen),
        blocks.Custom("analyses/synonyms.html#ticks", shown, tables),
        blocks.Download("Candidates", rows),
        blocks.Method("A word's nearest neighbors were taken as candidates for its synonyms."),
    ]


ANALYSIS = Analysis(
    name="synonyms",
    title="Synonyms",
    guide="Words that a search engine could treat alike. Tick the ones that are right, and "
    "download them for Solr or Elasticsearch.",
    params=SynonymsParams,
    result=SynonymsResult,
    compute=compute,
    present=present,
    needs=("dense",),
    reads_corpus=True,
    reads_resamples=True,
    check=check,
    seconds=seconds,
    finish=finish,
    finish_params=("accepted", "direction"),
    version=2,
)
