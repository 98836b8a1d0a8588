"""The vector of a text that searches, the embeddings route and the Parquet file share.

It depends on the word vectors and on that one text, and on no corpus. So a query that is embedded
today can be compared with documents that were embedded last month.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from embeddings.core.documents import averaging, tokenizing
from embeddings.core.vector_parts.distilled import pair_counts
from embeddings.core.vectors import Vectors

# The sums of this many texts stay in the processor's cache.
_TEXTS_AT_ONCE = 2048
_TOKENS_AT_ONCE = 2**19


@dataclass(frozen=True)
class _Weighting:
    # A weight for each word of the vocabulary.
    weights: np.ndarray
    # The weighted mean of the words of an infinitely long text. Every text has much of it.
    centre: np.ndarray


# Finding the centre reads every row, so it is done once for as long as a set is open.
_weightings: WeakKeyDictionary[Vectors, _Weighting] = WeakKeyDictionary()


def _weighting_of(vectors: Vectors) -> _Weighting:
    if vectors not in _weightings:
        shares = averaging.frequencies(vectors)
        # SIF's weights fall much faster with frequency. In support tickets they all but erase
        # "card" and "transfer", which are common there and say what a ticket is about.
        weights = -np.log(shares.clip(1e-12)).astype(np.float32)
        parts = (shares * weights * (vectors.lengths > 0)).astype(np.float32)
        _weightings[vectors] = _Weighting(weights, parts @ vectors.rows / (parts.sum() or 1))
    return _weightings[vectors]


def parts_of(vectors: Vectors, table: averaging.Table) -> np.ndarray:
    """What one use of each of the table's words adds to a text's vector."""
    if vectors.distilled:
        # These rows were fitted to be added as they are.
        return table.rows
    weighting = _weighting_of(vectors)
    # A word that was built from its spelling has the place -1, and so the rarest word's weight.
    weights = weighting.weights[table.places] * table.known
    return np.asarray((table.rows - weighting.centre) * weights[:, None])


class Embedder:
    """Embeds stretches of a sequence of ids. `columns` gives each id's place among the table's
    words. By default that is the id itself, and an id past the table's end has no vector."""

    def __init__(
        self, vectors: Vectors, table: averaging.Table, columns: np.ndarray | None = None
    ) -> None:
        self._distilled = vectors.distilled
        # The words that have no vector share one last row of zeros.
        is_used = table.known | (table.places >= 0)
        used = table.only(np.flatnonzero(is_used))
        self._parts = np.vstack([parts_of(vectors, used), np.zeros(vectors.dim, np.float32)])
        self._places = np.append(used.places, -1)
        own = np.append(np.where(is_used, is_used.cumsum() - 1, len(used.words)), len(used.words))
        self._columns = own if columns is None else own[columns]

    def rows(self, ids: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """A unit vector for each stretch, or zeros if no word of it has a vector."""
        rows = np.empty((len(starts), self._parts.shape[1]), np.float32)
        for at in range(0, len(starts), _TEXTS_AT_ONCE):
            block = slice(at, at + _TEXTS_AT_ONCE)
            words, *pairs = self._counts(ids, starts[block], stops[block])
            if self._distilled:
                sums = words @ self._parts
                sums += pairs[0] @ self._distilled.pair_rows
            else:
                sums = words.sqrt() @ self._parts
            lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums))[:, None]
            np.multiply(sums, (lengths > 1e-9) / lengths.clip(1e-9), out=rows[block])
        return rows

    def _counts(
        self, ids: np.ndarray, starts: np.ndarray, stops: np.ndarray
    ) -> list[sparse.csr_array]:
        """The counts of words and, in a distilled set, of pairs. One text may be far too long to
        count at once."""
        bounds, totals = np.append(0, np.cumsum(stops - starts)), list[sparse.csr_array]()
        for first, end in pairwise(
            [0, *range(_TOKENS_AT_ONCE, bounds[-1], _TOKENS_AT_ONCE), bounds[-1]]
        ):
            own = bounds.clip(first, end) - first
            positions = np.arange(first, end) + np.repeat(starts - bounds[:-1], np.diff(own))
            columns = self._columns.take(ids[positions], mode="clip")
            counts = [tokenizing.counts_of(columns, own, len(self._parts))]
            if self._distilled:
                counts.append(pair_counts(self._distilled.pairs, self._places[columns], own))
            totals = [a + b for a, b in zip(totals, counts, strict=True)] if totals else counts
        return totals


@dataclass(frozen=True)
class Embedded:
    rows: np.ndarray
    # For each text, how many tokens it has, and how many of those have a vector.
    tokens: list[int]
    known_tokens: list[int]


def of_texts(vectors: Vectors, texts: Sequence[str]) -> Embedded:
    vectors.require(["dense"])
    tokens = tokenizing.tokenize(vectors, texts)
    table, bounds = averaging.Table.of(vectors, tokens.words, vectors.normalizer), tokens.bounds
    known_before = np.append(0, table.known[tokens.ids].cumsum())
    return Embedded(
        Embedder(vectors, table).rows(tokens.ids, bounds[:-1], bounds[1:]),
        np.diff(bounds).tolist(),
        np.diff(known_before[bounds]).tolist(),
    )
