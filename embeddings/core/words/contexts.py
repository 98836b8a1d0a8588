"""Counts the words that occur around one word in a corpus."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embeddings.core.questions.subject import Subject
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.words import lookup
from embeddings.core.words.lookup import Found

_USUAL_WINDOW = 5
_SMOOTHING = 0.75
# For a word that occurs more often than this, we count an evenly spaced sample.
MOST_OCCURRENCES = 200_000
# The time that it takes, per token of the corpus, to search for a word.
_SCAN_SECONDS = 3e-9
_PAIR_SECONDS = 2.5e-7


def window_of(subject: Subject) -> int:
    return int(subject.training.params.get("window", _USUAL_WINDOW))


def _ids_in_corpus(subject: Subject, found: Found) -> list[int]:
    """The ids of the words that were meant, if the corpus has them."""
    if subject.rows_are_ids:
        return list(found.rows)
    index, words = subject.require_corpus().index, subject.vectors.words
    return [index[words[row]] for row in found.rows if words[row] in index]


def _rows_by_id(subject: Subject) -> np.ndarray:
    """For each id of the corpus, that word's row in the vectors, or -1 if it has none."""
    corpus, vectors = subject.require_corpus(), subject.vectors
    if not subject.rows_are_ids:
        return np.array([vectors.index.get(word, -1) for word in corpus.words], np.int32)
    rows = np.arange(len(corpus.counts), dtype=np.int32)
    rows[len(vectors.words) :] = -1
    return rows


def seconds(subject: Subject, *typed: str) -> float:
    found = [hit for word in typed if word and (hit := lookup.find(subject.vectors, word))]
    if subject.corpus is None:
        return 0.0
    ids = [_ids_in_corpus(subject, hit) for hit in found]
    counts = [subject.corpus.counts[own].sum() for own in ids if own]
    pairs = 2 * window_of(subject) * sum(min(count, MOST_OCCURRENCES) for count in counts)
    return float(len(counts) * _SCAN_SECONDS * subject.corpus.tokens + _PAIR_SECONDS * pairs)


@dataclass(frozen=True, eq=False)
class Contexts:
    """Pair `n` is the word at position `centres[n]` with the word `words[n]` in its window.
    Words are numbered by their rows in the vectors."""

    corpus: Corpus
    positions: np.ndarray
    centres: np.ndarray
    words: np.ndarray
    # How often the corpus has each word.
    frequencies: np.ndarray

    @classmethod
    def of(cls, subject: Subject, found: Found) -> "Contexts":
        corpus, size = subject.require_corpus(), len(subject.vectors.words)
        is_meant = np.zeros(len(corpus.counts), bool)
        is_meant[_ids_in_corpus(subject, found)] = True
        positions = np.flatnonzero(is_meant[corpus.ids])
        rows = _rows_by_id(subject)
        sample = passages.spread(positions, MOST_OCCURRENCES)
        gaps = subject.training.params.get("rare_words") == "gap"
        documents = np.searchsorted(corpus.boundaries, sample, side="right")
        centres, words = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        for step, ends in (
            (-1, corpus.boundaries[documents - 1] - 1),
            (1, corpus.boundaries[documents]),
        ):
            centre, at, left = sample, sample + step, np.full(len(sample), window_of(subject))
            while (going := (at != ends) & (left > 0)).any():
                centre, at, left, ends = centre[going], at[going], left[going], ends[going]
                met = rows[corpus.ids[at]]
                centres.append(centre[met >= 0])
                words.append(met[met >= 0])
                at, left = at + step, left - ((met >= 0) | gaps)
        frequencies = np.zeros(size, np.int64)
        frequencies[rows[rows >= 0]] = corpus.counts[rows >= 0]
        pairs = np.concatenate(centres), np.concatenate(words)
        return cls(corpus, positions, *pairs, frequencies)

    @property
    def sampled(self) -> bool:
        return len(self.positions) > MOST_OCCURRENCES

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.words, minlength=len(self.frequencies))

    @cached_property
    def chances(self) -> np.ndarray:
        """P(context | word)."""
        return self.counts / max(1, len(self.words))

    @cached_property
    def ppmi(self) -> np.ndarray:
        """The baseline is the smoothed word frequency. Using pair counts, as the `ppmi` method
        does, would mean counting the pairs of every other word first."""
        smoothed = self.frequencies**_SMOOTHING
        return np.log(np.maximum(self.chances * smoothed.sum() / smoothed.clip(1), 1))

    def passages_with(self, words: list[int]) -> list[int]:
        """The length of `together_with` for each word. It is less than the word's count wherever
        one window holds the word twice."""
        chosen, tokens = np.isin(self.words, words), self.corpus.tokens
        pairs = np.unique(self.words[chosen].astype(np.int64) * tokens + self.centres[chosen])
        return list(np.bincount(pairs // tokens, minlength=len(self.frequencies))[words].tolist())

    def together_with(self, *words: int) -> np.ndarray:
        return np.unique(self.centres[np.isin(self.words, words)])
