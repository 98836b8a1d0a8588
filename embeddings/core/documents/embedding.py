"""The vector of a text that searches, the embeddings route and the Parquet file share.

It depends on the word vectors and on that one text, and on no corpus. So a query that is embedded
today can be compared with documents that were embedded last month.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from embeddings.core.documents import averaging
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.vectors import Vectors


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
    weighting = _weighting_of(vectors)
    # A word that was built from its spelling has the place -1, and so the rarest word's weight.
    weights = weighting.weights[table.places] * table.known
    return np.asarray((table.rows - weighting.centre) * weights[:, None])


def of_counts(vectors: Vectors, table: averaging.Table, counts: sparse.csr_array) -> np.ndarray:
    """A unit vector for each row of `counts`, whose columns are the words of `table`. A text in
    which no word has a vector gets zeros."""
    return unit(counts.sqrt() @ parts_of(vectors, table))


@dataclass(frozen=True)
class Embedded:
    rows: np.ndarray
    # For each text, how many tokens it has, and how many of those have a vector.
    tokens: list[int]
    known_tokens: list[int]


def of_texts(vectors: Vectors, texts: Sequence[str]) -> Embedded:
    vectors.require(["dense"])
    table, counts = averaging.bags_of(vectors, texts)
    return Embedded(
        of_counts(vectors, table, counts),
        counts.sum(axis=1).astype(int).tolist(),
        (counts @ table.known.astype(np.float32)).astype(int).tolist(),
    )
