"""Counts the pairs of a few words at a time, as the counting methods do for all words at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from embeddings.core.methods.counting import chances
from embeddings.core.text.corpus import Corpus

_MOST_KEPT = 32
# The marginals take a pass over all the tokens, so those of recent questions are kept.
_totals: dict[tuple[str, int, int], np.ndarray] = {}


@dataclass(frozen=True)
class Pairs:
    """The window is fixed, and a rare word leaves a gap in it, as in the textbook preset."""

    corpus: Corpus
    window: int
    # The words with ids under this are counted.
    size: int

    def around(self, positions: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each distance and side: which of `positions` have a context there, and its id."""
        ids, bounds = np.asarray(self.corpus.ids), np.asarray(self.corpus.boundaries)
        ends = np.searchsorted(bounds, positions, side="right")
        before, after = positions - bounds[ends - 1], bounds[ends] - positions - 1
        for distance in range(1, self.window + 1):
            for step, room in ((-distance, before), (distance, after)):
                inside = np.flatnonzero(room >= distance)
                met = ids[positions[inside] + step]
                yield inside[met < self.size], met[met < self.size]

    def rows(self, words: Sequence[int]) -> np.ndarray:
        """How often each of the words has each context."""
        ids, row_of = np.asarray(self.corpus.ids), np.full(len(self.corpus.counts), -1, np.int8)
        distinct, places = np.unique(words, return_inverse=True)
        row_of[distinct] = np.arange(len(distinct))
        positions = np.flatnonzero(row_of.take(ids) >= 0)
        starts = row_of[ids[positions]].astype(np.int64) * self.size
        cells = np.concatenate([starts[which] + met for which, met in self.around(positions)])
        return np.bincount(cells, minlength=len(distinct) * self.size).reshape(-1, self.size)[
            places
        ]

    def positions_of(self, word: int, context: int) -> np.ndarray:
        """Where the word has that context."""
        positions = np.flatnonzero(np.asarray(self.corpus.ids) == word)
        found = [which[met == context] for which, met in self.around(positions)]
        return np.asarray(positions[np.unique(np.concatenate(found))])

    @property
    def totals(self) -> np.ndarray:
        """How many pairs each word is the centre of."""
        if (totals := _totals.get(key := (self.corpus.checksum, self.window, self.size))) is None:
            if len(_totals) >= _MOST_KEPT:
                _totals.clear()
            totals = _totals[key] = self._count_totals()
        return totals

    def _count_totals(self) -> np.ndarray:
        ids = np.asarray(self.corpus.ids)
        is_counted, goes_on = ids < self.size, np.ones(len(ids), bool)
        goes_on[np.asarray(self.corpus.boundaries[1:]) - 1] = False
        contexts, is_unbroken = np.zeros(len(ids), np.uint8), goes_on
        for distance in range(1, min(self.window + 1, len(ids))):
            is_unbroken = is_unbroken[: len(ids) - distance] & goes_on[distance - 1 : -1]
            is_pair = is_unbroken & is_counted[:-distance] & is_counted[distance:]
            contexts[:-distance] += is_pair
            contexts[distance:] += is_pair
        return np.bincount(ids, contexts)[: self.size]

    def expected(self, words: Sequence[int], alpha: float) -> np.ndarray:
        """The rows that the words would have if their contexts came by chance."""
        return np.outer(self.totals[list(words)], chances.smoothed(self.totals, alpha))


def pmi(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Minus infinity where a pair was never seen."""
    logs = np.full(counts.shape, -np.inf)
    logs[counts > 0] = np.log(counts[counts > 0] / expected[counts > 0])
    return logs
