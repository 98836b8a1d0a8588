"""Which words did the text move furthest from the vectors that training started with?"""

import numpy as np
from pydantic.json_schema import SkipJsonSchema

from embeddings import blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Quiet, Strong, Word, number, words
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.geometry.alignment import usual_by_frequency
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import UNMOVED_COSINE, Vectors
from embeddings.core.words import lookup

_NEIGHBORS = 5
_NEW_WORDS = 15
_MOST_WORDS, _WORDS_AT_ONCE, _NEW_NEIGHBORS = 10_000, 500, 10


class MovedParams(Params):
    word: str = word_param("Word", example="optional")
    least: int = param(10, "Fewest occurrences", "", ge=1, le=10**9)
    top: int = top_param(25)


class MovedWord(Record):
    word: str
    count: int
    shift: float | None
    gain: float | None
    # With its own start.
    cosine: float | None
    hardly_moved: bool
    before: list[str]
    after: list[str]


class MovedResult(Result):
    query: MovedWord | None = None
    # The words that a pattern or a list meant, the commonest first. The `query` is the first.
    matches: list[MovedWord] = optional([])
    words: list[MovedWord] = []
    # The commonest words that the start lacked.
    new_words: list[MovedWord] = []
    compared: int = 0
    hardly_moved: int = 0
    # Each measured word's row, gain and shift. These are stored, and `finish` replaces them.
    rows: SkipJsonSchema[list[int]] = optional([])
    gains: SkipJsonSchema[list[float]] = optional([])
    shifts: SkipJsonSchema[list[float]] = optional([])


def unavailable(subject: Subject) -> str:
    if subject.vectors.start is not None:
        return ""
    if subject.training.warm_start:
        return "Debiasing replaced these vectors, so ask this of the original ones."
    return (
        "This compares vectors with the ones that they started from, and these had no such start. "
        "Train on a corpus with “Start from” to see it."
    )


def check(subject: Subject, params: MovedParams) -> None:
    if problem := unavailable(subject):
        raise InputError(problem)


def _nearest(vectors: Vectors, index: int, among: np.ndarray) -> list[str]:
    if not vectors.lengths[index]:
        return []
    found = lookup.found_at(vectors, index)
    cosines = np.where(among, vectors.cosines(found.vector), -np.inf)
    return [row.word for row in lookup.best(vectors, cosines, _NEIGHBORS, [found])]


def _counts(vectors: Vectors) -> np.ndarray:
    counts = vectors.counts if vectors.latest_counts is None else vectors.latest_counts
    return np.ones(len(vectors.words), np.int64) if counts is None else counts


def compute(subject: Subject, params: MovedParams, run: Run) -> MovedResult:
    """A word's gain is how much closer it came to the words that are now its nearest. The plain
    distance from its start would rank words such as "and" first, which move without gaining any
    company of their own."""
    run.begin("Comparing")
    after, counts = subject.vectors, _counts(subject.vectors)
    assert after.start is not None
    before = Vectors(after.words, after.start)
    rows = np.flatnonzero((before.lengths * after.lengths > 0) & (counts >= params.least))
    rows = rows[np.argsort(-counts[rows], kind="stable")][:_MOST_WORDS]
    if not (nearest := min(_NEW_NEIGHBORS, len(rows) // 4)):
        return MovedResult()
    old, new, gains = before.units(rows), after.units(rows), np.empty(len(rows))
    for first in range(0, len(rows), _WORDS_AT_ONCE):
        block = slice(first, first + _WORDS_AT_ONCE)
        cosines = new[block] @ new.T
        np.fill_diagonal(cosines[:, first:], -np.inf)
        chosen = np.argpartition(cosines, -nearest, axis=1)[:, -nearest:]
        earlier = np.einsum("ij,ikj->ik", old[block], old[chosen])
        gains[block] = (np.take_along_axis(cosines, chosen, axis=1) - earlier).mean(axis=1)
        run.report(first / len(rows))
    # Common words move further than rare ones, so each is measured against those of like frequency.
    usual, spreads = usual_by_frequency(gains)
    # The rarest words all stay near their start. Against so small a spread, a tiny gain would
    # outrank a real move, so the spread is at least the typical one among words that did move.
    has_moved = np.einsum("ij,ij->i", old, new) <= UNMOVED_COSINE
    least_spread = np.median(spreads[has_moved]) if has_moved.any() else spreads.max()
    shifts = (gains - usual) / spreads.clip(least_spread)
    return MovedResult(
        rows=rows.tolist(), gains=gains.round(4).tolist(), shifts=shifts.round(2).tolist()
    )


def finish(subject: Subject, params: MovedParams, stored: MovedResult) -> MovedResult:
    after, counts = subject.vectors, _counts(subject.vectors)
    assert after.start is not None
    before = Vectors(after.words, after.start)
    place = {row: n for n, row in enumerate(stored.rows)}
    lengths = before.lengths * after.lengths
    cosines = np.einsum("ij,ij->i", after.start, after.rows) / lengths.clip(1e-12)
    # A rare word's neighbors say little, but a word from an earlier text may be the best one.
    among = (counts >= min(params.least, np.median(counts))) | (counts == 0)

    def entry(index: int) -> MovedWord:
        return MovedWord(
            word=after.words[index],
            count=int(counts[index]),
            shift=stored.shifts[place[index]] if index in place else None,
            gain=stored.gains[place[index]] if index in place else None,
            cosine=float(cosines[index]) if lengths[index] else None,
            hardly_moved=after.hardly_moved(index),
            before=_nearest(before, index, among),
            after=_nearest(after, index, among),
        )

    shifts, has_start = np.array(stored.shifts), (lengths > 0) & (counts > 0)
    shifts[cosines[stored.rows] > UNMOVED_COSINE] = 0
    new = np.where((before.lengths == 0) & (after.lengths > 0), counts, 0)
    (found,), missing = lookup.find_each(after, params.word)
    if found and not found.rows:
        missing = lookup.explain_all(after, [params.word])
    # A mean of several vectors moves less than they do, so each word is measured by itself.
    meant = sorted(found.rows if found else (), key=lambda row: -counts[row])
    asked = list(map(entry, meant[: params.top]))
    return MovedResult(
        query=asked[0] if asked else None,
        matches=asked if len(meant) > 1 else [],
        words=[entry(stored.rows[n]) for n in lookup.largest(shifts, params.top) if shifts[n] > 0],
        new_words=[entry(n) for n in lookup.largest(new, _NEW_WORDS) if new[n]],
        compared=int(has_start.sum()),
        hardly_moved=int(np.sum(cosines[has_start] > UNMOVED_COSINE)),
        missing=missing,
    )


def seconds(subject: Subject, params: MovedParams) -> float:
    size = min(_MOST_WORDS, int(np.sum(_counts(subject.vectors) >= params.least)))
    return size**2 * (1e-8 + 5e-11 * subject.vectors.dim)


def _on_word(row: MovedWord) -> str:
    if row.cosine is None:
        return f"“{row.word}” lacks a vector before or after, so it has no move."
    how, cosine = "hardly moved" if row.hardly_moved else "moved", number(row.cosine, 2)
    return f"The text {how} “{row.word}”: its cosine with its start is {cosine}."


def _finding(result: MovedResult) -> str:
    if result.query:
        return " ".join(map(_on_word, result.matches[:3] or [result.query]))
    if not result.words:
        return "No word that is frequent enough moved more than usual."
    furthest = wording.listed([row.word for row in result.words[:3]])
    return f"The text moved {furthest} furthest from the start."


def present(result: MovedResult, params: MovedParams, view: View) -> list[Block]:
    word = Column[MovedWord]("Word", lambda row: Strong(Word(row.word)))
    count = Column[MovedWord]("Count", lambda row: Quiet(number(row.count)), True)
    columns: list[Column[MovedWord]] = [
        word,
        Column("Shift", lambda row: number(row.shift, 1), True),
        Column("Cosine", lambda row: number(row.cosine, 2), True),
        count,
        Column("Nearest before", lambda row: words(row.before) or Quiet("It had no vector.")),
        Column("Nearest after", lambda row: words(row.after)),
    ]
    asked = result.matches or ([result.query] if result.query else [])
    new = "The commonest words that the start lacked"
    nearest = Column[MovedWord]("Nearest", lambda row: words(row.after))
    return [
        blocks.Verdict(
            f"{_finding(result)} In all, {result.hardly_moved:,} of the "
            f"{wording.counted(result.compared, 'word')} hardly moved."
        ),
        blocks.Table("Asked about", asked, columns),
        blocks.Section(
            "Words that moved most",
            [blocks.Table("Words that moved most", result.words, columns)],
            "A word's shift is how far it moved towards its new neighbors, compared with words of "
            "similar frequency, in standard deviations. The cosine is that with its own start. "
            f"Words with a cosine over {UNMOVED_COSINE} hardly moved, and are not listed.",
        ),
        blocks.Section(new, [blocks.Table(new, result.new_words, [word, count, nearest])]),
        blocks.Download("Moved words", result.words),
        blocks.Download("New words", result.new_words),
        blocks.Method(
            "A word's shift from its start is how far it moved towards its new neighbors, "
            "compared with words of similar frequency, in standard deviations."
        ),
    ]


ANALYSIS = Analysis(
    name="moved",
    title="What your text changed",
    guide="The words that your text moved furthest from the vectors that training started with. "
    "Names and jargon tend to come first, since your text uses them in its own way.",
    params=MovedParams,
    result=MovedResult,
    compute=compute,
    present=present,
    seconds=seconds,
    check=check,
    unavailable=unavailable,
    finish=finish,
    finish_params=("word", "top"),
    version=2,
)
