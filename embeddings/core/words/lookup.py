"""Finds the vector for a typed word, and turns scores back into ranked words."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from embeddings.core.errors import InputError
from embeddings.core.questions.records import Missing
from embeddings.core.vectors import Vectors
from embeddings.core.words.records import Entry, Neighbor, Query

_SPARE_GUESSES = 10
# The comma in 1,000 does not part two words.
_BETWEEN_WORDS = re.compile(r"[;，、]|(?<!\d),|,(?!\d)")


@dataclass(frozen=True)
class Found:
    word: str
    # None for a word that training never met, whose vector comes from its n-grams. It is also
    # None for a pattern or a list, which stands for several words.
    index: int | None
    vector: np.ndarray
    # The rows of those several words.
    members: tuple[int, ...] = ()

    @property
    def rows(self) -> tuple[int, ...]:
        """The rows of all the words that were meant."""
        return self.members if self.index is None else (self.index,)

    @property
    def unit(self) -> np.ndarray:
        return np.asarray(self.vector / np.linalg.norm(self.vector))


def spelling(vectors: Vectors, typed: str) -> str:
    """Normalize `typed` as the training text was. Several words are joined into a phrase if the
    vocabulary has that phrase."""
    if vectors.normalizer is None:
        # Imported vectors do not say how their text was treated.
        parts = typed.replace("’", "'").split()
        forms = (
            recase(unicodedata.normalize(form, joint.join(parts)))
            for form in ("NFC", "NFD")
            for joint in "_ "
            for recase in (str, str.lower, str.title, str.upper)
        )
        return next((form for form in forms if form in vectors.index), typed)
    tokens = vectors.normalizer.tokens(typed)
    phrase = "_".join(tokens)
    return phrase if phrase in vectors.index else " ".join(tokens) or typed


def found_at(vectors: Vectors, index: int) -> Found:
    return Found(vectors.words[index], index, vectors.row(index))


def rows_of(asked: Iterable[Found]) -> list[int]:
    return [row for found in asked for row in found.rows]


def is_pattern(vectors: Vectors, typed: str) -> bool:
    return "*" in typed and typed not in vectors.index


def fitting(pattern: str, flags: re.RegexFlag = re.NOFLAG) -> Callable[[str], object]:
    """Tests whether a word fits the pattern."""
    # Only the star is special, so fnmatch's other signs are escaped.
    escaped = re.sub(r"[?[]", r"[\g<0>]", "_".join(pattern.split()))
    return re.compile(fnmatch.translate(escaped), flags).match


def matching(vectors: Vectors, pattern: str) -> list[int]:
    """The rows of the words that fit a pattern such as immigr*. A star alone fits none."""
    if not pattern.strip("* "):
        return []
    spelt = vectors.normalizer.normalize(pattern) if vectors.normalizer else pattern
    fits = fitting(spelt, re.NOFLAG if vectors.normalizer else re.I)
    return [row for row, word in enumerate(vectors.words) if fits(word) and vectors.lengths[row]]


def find_word(vectors: Vectors, typed: str) -> Found | None:
    """One word or phrase, in which stars and commas have no meaning."""
    word = typed if typed in vectors.index else spelling(vectors, typed)
    index = vectors.index.get(word)
    if index is not None:
        return found_at(vectors, index) if vectors.lengths[index] else None
    built = vectors.from_spelling([word])[0] if vectors.spells and " " not in word else None
    return Found(word, None, built) if built is not None and 0 < built @ built < np.inf else None


def _find_entry(vectors: Vectors, typed: str) -> Found | None:
    """A pattern's words are weighted by their counts, so that a rare form adds little noise."""
    if not is_pattern(vectors, typed):
        return find_word(vectors, typed)
    if len(rows := matching(vectors, typed)) < 2:
        return found_at(vectors, rows[0]) if rows else None
    weights = np.ones(len(rows)) if vectors.counts is None else vectors.counts[rows].clip(1)
    mean = np.asarray((weights / weights.sum()) @ vectors.units(rows), np.float32).ravel()
    return Found(typed, None, mean, tuple(rows)) if mean.any() else None


def _find_entries(vectors: Vectors, typed: str) -> tuple[Found | None, list[str]]:
    """Also returns the entries that have no vector."""
    parts = [typed] if typed in vectors.index else map(str.strip, _BETWEEN_WORDS.split(typed))
    hits = {part: _find_entry(vectors, part) for part in list(filter(None, parts)) or [typed]}
    absent = [part for part, hit in hits.items() if not hit]
    found = list({hit.word: hit for hit in hits.values() if hit}.values())
    if len(found) < 2:
        return found[0] if found else None, absent
    mean = np.mean([each.unit for each in found], axis=0)
    if not mean.any():
        raise InputError(f"The words of “{typed[:60]}” cancel out; take one of them out.")
    name = ", ".join(each.word for each in found)
    return Found(name, None, mean, tuple(dict.fromkeys(rows_of(found)))), absent


def find(vectors: Vectors, typed: str) -> Found | None:
    """A word, a pattern such as immigr*, or several of those with commas. Several words stand for
    the mean of their unit vectors."""
    return _find_entries(vectors, typed)[0]


def find_each(vectors: Vectors, *typed: str) -> tuple[list[Found | None], list[Missing]]:
    """Returns the `find` result for each string, and an explanation for each missing word. A blank
    string gives None, but does not count as missing."""
    results = [_find_entries(vectors, each) if each else (None, []) for each in typed]
    absent = [word for _, own in results for word in own]
    return [found for found, _ in results], explain_all(vectors, absent)


def explain_all(vectors: Vectors, absent: Iterable[str]) -> list[Missing]:
    """Explain each missing word. Only the first three get suggestions, because each search for
    suggestions scans the whole vocabulary."""
    distinct = enumerate(dict.fromkeys(absent))
    return [explain_missing(vectors, typed, 5 * (number < 3)) for number, typed in distinct]


def explain_missing(vectors: Vectors, typed: str, most: int = 5) -> Missing:
    """Why `find` found nothing, and the words that may have been meant."""
    if is_pattern(vectors, typed):
        # A pattern that fits words is missing only where one word alone can be studied.
        matches = [vectors.words[row] for row in matching(vectors, typed)]
        reason = "several words" if matches else "no match"
        return Missing(typed=typed, reason=reason, suggestions=matches[:most])
    word = spelling(vectors, typed)
    if word in vectors.index:
        return Missing(typed=typed, reason="no context", suggestions=[])
    parts = [part for part in dict.fromkeys(word.split()) if part in vectors.index]
    edits = 1 if len(word) < 5 else 2
    # Ties keep the vocabulary's order, which puts the commoner word first.
    close = process.extract(
        word, vectors.words if most else [], scorer=OSA.distance, score_cutoff=edits, limit=most
    )
    return Missing(
        typed=typed,
        reason="several words" if " " in word else "unknown",
        suggestions=list(dict.fromkeys([*parts, *(match for match, _, _ in close)]))[:most],
    )


def completions(vectors: Vectors, typed: str, most: int = 8) -> list[str]:
    """The commonest words that begin with `typed`."""
    start = vectors.normalizer.normalize(typed.strip()) if vectors.normalizer else typed.strip()
    return list(islice((word for word in vectors.words if word.startswith(start)), most))


def entry(vectors: Vectors, index: int) -> Entry:
    return Entry(
        word=vectors.words[index],
        count=None if vectors.counts is None else int(vectors.counts[index]),
        hardly_moved=None if vectors.start is None else vectors.hardly_moved(index),
    )


def describe(vectors: Vectors, found: Found) -> Query:
    if rows := list(found.members):
        count = None if vectors.counts is None else int(vectors.counts[rows].sum())
        meant = [vectors.words[row] for row in rows]
        return Query(word=found.word, count=count, rank=None, unseen=False, matches=meant)
    if found.index is None:
        return Query(word=found.word, count=None, rank=None, unseen=True)
    return Query(**dict(entry(vectors, found.index)), rank=found.index + 1, unseen=False)


def best_rows(
    vectors: Vectors, scores: np.ndarray, top: int, without: Iterable[Found]
) -> list[int]:
    """The `top` rows by score. Words whose vector is all zeros have no direction to compare."""
    ranked = scores.copy()
    ranked[vectors.empty_rows] = -np.inf
    ranked[rows_of(without)] = -np.inf
    return [index for index in largest(ranked, top) if ranked[index] > -np.inf]


def best(
    vectors: Vectors, cosines: np.ndarray, top: int, without: Iterable[Found]
) -> list[Neighbor]:
    rows = best_rows(vectors, cosines, top, without)
    return [Neighbor(**dict(entry(vectors, row)), cosine=cosines[row]) for row in rows]


class Neighborhood:
    """The words near a vector. Several lists can be drawn from the one pass over the rows."""

    def __init__(self, vectors: Vectors, vector: np.ndarray) -> None:
        self._vectors = vectors
        self._unit = (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
        # Without a compact copy, these are the cosines themselves.
        self._ceilings = (
            vectors.compact.ceilings(self._unit) if vectors.compact else vectors.cosines(vector)
        )

    def nearest(
        self, top: int, without: Iterable[Found], among: np.ndarray | None = None
    ) -> list[Neighbor]:
        """The `top` words by cosine. `among` is true for each word that may be listed."""
        vectors = self._vectors
        ceilings = self._ceilings if among is None else np.where(among, self._ceilings, -np.inf)
        if not (compact := vectors.compact):
            return best(vectors, ceilings, top, without)
        asked = rows_of(without)

        def listable(rows: np.ndarray) -> np.ndarray:
            is_open = (vectors.lengths[rows] > 0) & (ceilings[rows] > -np.inf)
            return rows[is_open & ~np.isin(rows, asked)]

        # Any `top` words set a floor for the list, and the likeliest set a high one. A word whose
        # ceiling is under that floor cannot be in the list.
        likely = np.array(largest(ceilings, top + len(asked) + _SPARE_GUESSES), np.int64)
        guessed = np.sort(compact.cosines(self._unit, listable(likely)))
        floor = guessed[-top] if 0 < top <= len(guessed) else -np.inf
        rivals = listable(np.flatnonzero(ceilings >= floor))
        cosines = compact.cosines(self._unit, rivals)
        return [
            Neighbor(**dict(entry(vectors, rivals[n])), cosine=cosines[n])
            for n in largest(cosines, top)
        ]


def largest(scores: np.ndarray, top: int) -> list[int]:
    """The indices of the `top` largest scores, from the largest down. Ties go to the lower
    index."""
    if not (top := min(top, len(scores))):
        return []
    # The k-th largest score of a sample is a lower bound for the k-th largest of all, and is far
    # quicker to find. Only the scores that reach it need sorting.
    sample = scores[:: max(1, len(scores) // (256 * top))]
    chosen = np.flatnonzero(scores >= np.partition(sample, -top)[-top])
    if len(chosen) > top:
        chosen = chosen[scores[chosen] >= np.partition(scores[chosen], -top)[-top]]
    return list(chosen[np.argsort(-scores[chosen], kind="stable")][:top].tolist())
