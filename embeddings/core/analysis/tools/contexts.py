"""The company that one word keeps in the corpus, counted on demand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embeddings.core.analysis.analysis import Subject
from embeddings.core.analysis.tools import lookup
from embeddings.core.analysis.tools.lookup import Found
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus

_USUAL_WINDOW = 5
_SMOOTHING = 0.75
# Of a commoner word, an even sample of this many occurrences is counted.
MOST_OCCURRENCES = 200_000
# Scanning the ids for a word, per token.
_SCAN_SECONDS = 3e-9
_PAIR_SECONDS = 2.5e-7


def window_of(subject: Subject) -> int:
    return int(subject.training.get("params", {}).get("window", _USUAL_WINDOW))


def seconds(subject: Subject, *typed: str) -> float:
    found = [hit for word in typed if word and (hit := lookup.find(subject.vectors, word))]
    if subject.corpus is None:
        return 0.0
    counts = [subject.corpus.counts[hit.index] for hit in found if hit.index is not None]
    pairs = 2 * window_of(subject) * sum(min(count, MOST_OCCURRENCES) for count in counts)
    return float(len(counts) * _SCAN_SECONDS * subject.corpus.tokens + _PAIR_SECONDS * pairs)


@dataclass(frozen=True, eq=False)
class Contexts:
    """Pair `n` is the word at position `centres[n]` with the word `words[n]` in its window."""

    corpus: Corpus
    size: int
    positions: np.ndarray
    centres: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, subject: Subject, found: Found) -> "Contexts":
        assert found.index is not None
        corpus, size = subject.require_corpus(), len(subject.vectors.words)
        positions = passages.occurrences(corpus, found.index)
        sample = passages.spread(positions, MOST_OCCURRENCES)
        gaps = subject.training.get("params", {}).get("rare_words") == "gap"
        documents = np.searchsorted(corpus.boundaries, sample, side="right")
        centres, words = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        for step, ends in (
            (-1, corpus.boundaries[documents - 1] - 1),
            (1, corpus.boundaries[documents]),
        ):
            centre, at, left = sample, sample + step, np.full(len(sample), window_of(subject))
            while (going := (at != ends) & (left > 0)).any():
                centre, at, left, ends = centre[going], at[going], left[going], ends[going]
                ids = corpus.ids[at]
                centres.append(centre[ids < size])
                words.append(ids[ids < size])
                at, left = at + step, left - ((ids < size) | gaps)
        return cls(corpus, size, positions, np.concatenate(centres), np.concatenate(words))

    @property
    def sampled(self) -> bool:
        return len(self.positions) > MOST_OCCURRENCES

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.words, minlength=self.size)

    @cached_property
    def chances(self) -> np.ndarray:
        """P(context | word)."""
        return self.counts / max(1, len(self.words))

    @cached_property
    def ppmi(self) -> np.ndarray:
        """Against smoothed word frequencies, which need no count of every other word's pairs."""
        smoothed = self.corpus.counts[: self.size] ** _SMOOTHING
        return np.log(np.maximum(self.chances * smoothed.sum() / smoothed, 1))

    def together_with(self, word: int) -> np.ndarray:
        return np.unique(self.centres[self.words == word])
