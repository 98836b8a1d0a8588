"""Draws the uses that a word is tested on. A word gets the same ones in every study."""

from collections.abc import Iterator, Sequence

import numpy as np

from embeddings.core.studies.uses import Uses
from embeddings.core.text.corpus import Corpus

# A test reads this many uses at most, which is enough to find any difference of interest. They are
# picked from a larger, even sample, so that a small group can keep all of its own.
_TESTED_USES, _GATHERED_USES = 600, 5000
_BLOCK_TOKENS = 2**22


def _lots(positions: np.ndarray) -> np.ndarray:
    """A number from 0 to 1 for each position, which looks random and is always the same."""
    mixed = (positions.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray(mixed / 2.0**64)


def positions_in(corpus: Corpus, kept: np.ndarray) -> Iterator[np.ndarray]:
    """The positions in the kept documents, a block at a time."""
    for at in range(0, corpus.tokens, _BLOCK_TOKENS):
        bounds = corpus.boundaries.clip(at, at + _BLOCK_TOKENS)
        yield at + np.flatnonzero(np.repeat(kept, np.diff(bounds)))


def word_counts(corpus: Corpus, kept: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(corpus.counts), np.int64)
    for positions in positions_in(corpus, kept):
        counts += np.bincount(corpus.ids[positions], minlength=len(counts))
    return counts


def gathered(
    corpus: Corpus, kept: np.ndarray, ids: Sequence[int], counts: np.ndarray
) -> list[Uses]:
    """An even sample of each word's uses in the kept documents, given their `word_counts`."""
    chances, drawn = np.zeros(len(counts)), []
    chances[ids] = _GATHERED_USES / counts[ids]
    for positions in positions_in(corpus, kept):
        positions = positions[(chances > 0)[corpus.ids[positions]]]
        drawn.append(positions[_lots(positions) < chances[corpus.ids[positions]]])
    uses = Uses.at(corpus, np.concatenate(drawn))
    uses = uses[np.argsort(corpus.ids[uses.positions], kind="stable")]
    words = corpus.ids[uses.positions]
    starts, ends = np.searchsorted(words, ids, "left"), np.searchsorted(words, ids, "right")
    return [uses[start:end] for start, end in zip(starts, ends, strict=True)]


def thinned(uses: Uses) -> Uses:
    """Of all of a word's uses, those that `gathered` gives."""
    return uses[_lots(uses.positions) < _GATHERED_USES / max(1, len(uses))]


def balanced(uses: Uses, groups: np.ndarray, most: int = _TESTED_USES) -> Uses:
    """The uses to test, which the groups take turns to supply. `groups` are the documents'."""
    if len(uses) <= most:
        return uses
    order = np.lexsort((_lots(uses.positions), groups[uses.documents]))
    codes = groups[uses.documents[order]]
    turns = np.arange(len(order)) - np.searchsorted(codes, codes)
    return uses[np.sort(order[np.argsort(turns, kind="stable")[:most]])]
