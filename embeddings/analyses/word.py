"""What is known of one word: its frequency, its contexts, and the passages that it occurs in."""

from collections import Counter

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Action, Block, Column, Link, Quiet, Text, Word, number
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import FileName, Record, Result, Use, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages
from embeddings.core.words import contexts, lookup
from embeddings.core.words.contexts import Contexts
from embeddings.core.words.records import Query

_QUOTE_SECONDS = 4e-4
# A context that occurs with the word only once or twice can have a high PMI by chance.
_FEWEST_TIMES = 3
_MOST_FILES = 10


class WordParams(Params):
    word: str = word_param("Word")
    near: str = word_param("Only passages with", example="any word", advanced=True)
    top: int = top_param(15, advanced=True)
    passages: int = param(15, "Passages a page", "", advanced=True, ge=1, le=limits.PASSAGES_A_PAGE)
    page: int = param(1, "Page of passages", "", widget="absent", ge=1, le=10**8)


class MeasuredWord(Query):
    # Of its vector, and of all the set's vectors.
    length: float
    median_length: float


class StrongContext(Record):
    word: str
    ppmi: float
    together: int
    passages: int


class CountInFile(Record):
    file: FileName
    count: int
    per_million: float


class WordResult(Result):
    query: MeasuredWord | None = None
    contexts: list[StrongContext] = []
    passages: list[Use] = []
    files: list[CountInFile] = []
    # These need the corpus.
    window: int | None = optional()
    fewest: int | None = optional()
    sampled: bool | None = optional()
    per_million: float | None = optional()
    documents: int | None = optional()
    # These need its text too.
    near: str | None = None
    occurrences: int | None = optional()
    page: int | None = optional()
    pages: int | None = optional()


def _add_contexts(result: WordResult, subject: Subject, company: Contexts, top: int) -> None:
    corpus = company.corpus
    fewest = _FEWEST_TIMES if np.any(company.ppmi[company.counts >= _FEWEST_TIMES]) else 1
    strength = np.where(company.counts >= fewest, company.ppmi, 0)
    strongest = [n for n in lookup.largest(strength, top) if strength[n] > 0]
    result.window, result.fewest = contexts.window_of(subject), fewest
    result.sampled = company.sampled
    result.per_million = 1e6 * len(company.positions) / corpus.tokens
    result.documents = len(
        np.unique(np.searchsorted(corpus.boundaries, company.positions, "right"))
    )
    result.contexts = [
        StrongContext(
            word=subject.vectors.words[n],
            ppmi=float(strength[n]),
            together=int(company.counts[n]),
            passages=count,
        )
        for n, count in zip(strongest, company.passages_with(strongest), strict=True)
    ]


def _add_passages(
    result: WordResult, company: Contexts, near: lookup.Found | None, params: WordParams
) -> None:
    corpus = company.corpus
    positions = company.together_with(*near.rows) if near else company.positions
    pages = max(1, -(-len(positions) // params.passages))
    page = min(params.page, pages)
    result.near = near.word if near else None
    result.occurrences, result.page, result.pages = len(positions), page, pages
    # A page takes every n-th occurrence, so that each page samples the whole corpus.
    shown = positions[page - 1 :: pages].tolist()
    result.passages = [Use(**passages.quote(corpus, at)) for at in shown]
    by_file = Counter(corpus.files_at(company.positions).tolist())
    result.files = [
        CountInFile(file=file.name, count=count, per_million=1e6 * count / file.tokens)
        for place, count in by_file.most_common(_MOST_FILES)
        if (file := corpus.files[place]).tokens < corpus.tokens
    ]


def compute(subject: Subject, params: WordParams, run: Run) -> WordResult:
    vectors, corpus = subject.vectors, subject.corpus
    (found, near), missing = lookup.find_each(vectors, params.word, params.near)
    result = WordResult(missing=missing)
    if found is None:
        return result
    result.query = MeasuredWord(
        **dict(lookup.describe(vectors, found)),
        length=float(np.linalg.norm(found.vector)),
        median_length=float(np.median(vectors.lengths)),
    )
    if corpus is None or not found.rows:
        return result
    if near and not near.rows:
        raise InputError(f"“{near.word}” is not in the vocabulary; choose a word that is.", "near")
    company = Contexts.of(subject, found)
    _add_contexts(result, subject, company, params.top)
    if corpus.has_text:
        _add_passages(result, company, near, params)
    return result


def seconds(subject: Subject, params: WordParams) -> float:
    counting = contexts.seconds(subject, params.word)
    quoting = subject.corpus is not None and subject.corpus.has_text
    return counting and counting + quoting * _QUOTE_SECONDS * params.passages


def _verdict(result: WordResult, query: MeasuredWord) -> blocks.Verdict:
    if result.documents is None:
        return blocks.Verdict(f"“{query.word}” has a vector of length {query.length:.2f}.")
    return blocks.Verdict(
        f"“{query.word}” occurs {result.per_million:,.1f} times in a million tokens, in "
        f"{wording.counted(result.documents, 'document')}."
    )


def _numbers(query: MeasuredWord, subject: Subject) -> blocks.Numbers:
    facts = [("Count", number(query.count))] if query.count else []
    if query.rank:
        place = f"{query.rank:,} of {len(subject.vectors.words):,}"
        facts.append(("Rank" if query.count else "Row in the file", place))
    if subject.training.changed:
        facts.append(("Vector length, scaled in debiasing", number(query.length, 2)))
    elif not query.matches:
        facts.append(("Vector length", number(query.length, 2)))
        facts.append(("Median length", number(query.median_length, 2)))
    return blocks.Numbers(facts)


def _contexts(result: WordResult, view: View) -> blocks.Section:
    def its_passages(row: StrongContext) -> Link:
        url = view.changed_url(near=row.word, page=None) if view.may_quote else ""
        label = f"{wording.counted(row.passages, 'passage')} with {row.word}"
        return Link(number(row.passages), url, label)

    columns: list[Column[StrongContext]] = [
        Column("Context", lambda row: Word(row.word)),
        Column("PPMI", lambda row: number(row.ppmi, 2), True),
        Column("Passages", its_passages, True),
    ]
    often = f", and at least {result.fewest} times" if result.fewest != 1 else ""
    sampled = " Counted on an even sample of its occurrences." if result.sampled else ""
    guide = (
        f"The words that occur within {result.window} words of it most often, relative to their "
        f"own frequency{often}. PPMI is smoothed, which lifts very common words.{sampled}"
    )
    method = blocks.Method(
        f"A word's contexts within {result.window} words were ranked by positive pointwise mutual "
        "information (Church and Hanks 1990), smoothed with an exponent of 0.75."
    )
    table = blocks.Table("Strongest contexts", result.contexts, columns)
    none = blocks.Note("No word stands near it more often than chance.")
    return blocks.Section("Strongest contexts", [table, method if result.contexts else none], guide)


def _files(files: list[CountInFile]) -> blocks.Section:
    columns: list[Column[CountInFile]] = [
        Column("File", lambda row: row.file),
        Column("Count", lambda row: number(row.count), True),
        Column("Per million", lambda row: Quiet(number(row.per_million, 0)), True),
    ]
    title = "Where it occurs most" if len(files) == _MOST_FILES else "Where it occurs"
    return blocks.Section(title, [blocks.Table(title, files, columns)])


def _passages(result: WordResult, view: View) -> blocks.Section:
    if not (view.may_quote and result.page and result.pages):
        return blocks.Section("Passages", [word_rows.NOT_SHARED])
    page, pages = result.page, result.pages
    guide: list[Text] = [wording.counted(result.occurrences or 0, "occurrence")]
    if result.near:
        guide += [" near ", Word(result.near), ", in the sample" if result.sampled else ""]
    guide.append(". Each page is an even sample from the whole text. " if pages > 1 else ". ")
    if result.near:
        guide.append(Action("Show all", view.changed_url(near="", page=None)))
    turning = {
        "page": page,
        "pages": pages,
        "previous": view.changed_url(page=page - 1) if page > 1 else "",
        "next": view.changed_url(page=page + 1) if page < pages else "",
    }
    pager = blocks.Custom("analyses/word.html#pages", turning) if pages > 1 else None
    return blocks.Section("Passages", [blocks.Passages("Passages", result.passages), pager], guide)


def present(result: WordResult, params: WordParams, view: View) -> list[Block]:
    if not (query := result.query):
        return [] if result.missing else [blocks.Empty("Type a word.", offers_words=True)]
    evidence: Block = word_rows.on_no_contexts(view.subject)
    if result.window:
        counted = blocks.Columns([_contexts(result, view), _files(result.files)], "stacked")
        evidence = blocks.Columns([counted, _passages(result, view)], "lopsided")
    return [
        _verdict(result, query),
        notes.on_unseen(word_rows.unseen_among([query])),
        _numbers(query, view.subject),
        blocks.Download("Contexts", result.contexts),
        evidence,
        blocks.Download("Passages on this page", result.passages),
        blocks.Download("Files", result.files),
        blocks.Download("Summary", [query]),
    ]


ANALYSIS = Analysis(
    name="word",
    title="Word",
    guide="The evidence behind one vector: how often the word occurs, the company that it keeps, "
    "and the passages themselves.",
    button="Look up",
    params=WordParams,
    result=WordResult,
    compute=compute,
    present=present,
    requires=(("word",),),
    seconds=seconds,
    reads_corpus=True,
    quotes=True,
    version=2,
)
