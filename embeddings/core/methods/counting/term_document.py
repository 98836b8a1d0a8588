"""The term–document matrix and its weightings."""

import numpy as np
from scipy import sparse

from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text.corpus import Corpus

_BLOCK_TOKENS = 2**21


def column_starts(corpus: Corpus, passage: int) -> np.ndarray:
    """Where each column's tokens begin. A document over `passage` tokens is cut in equal parts."""
    starts, lengths = corpus.boundaries[:-1], np.diff(corpus.boundaries)
    if not passage:
        return starts
    parts = -(-lengths // passage)
    number = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
    return np.repeat(starts, parts) + number * np.repeat(lengths, parts) // np.repeat(parts, parts)


def count(corpus: Corpus, words: int, passage: int, run: Run) -> sparse.csr_array:
    run.begin("Counting")
    starts, blocks = column_starts(corpus, passage), []
    for at in range(0, corpus.tokens, _BLOCK_TOKENS):
        ids = corpus.ids[at : at + _BLOCK_TOKENS]
        known = np.flatnonzero(ids < words)
        columns = np.searchsorted(starts, at + known, side="right") - 1
        cells, counts = np.unique(columns * words + ids[known], return_counts=True)
        blocks.append((counts.astype(np.float32), *np.array(np.divmod(cells, words), np.int32)))
        folders.release_pages(corpus.ids)
        run.report((at + len(ids)) / corpus.tokens, at + len(ids))
    counts, columns, rows = map(np.concatenate, zip(*blocks, strict=True))
    # A column that spans two blocks has its cells summed here.
    matrix = sparse.csr_array((counts, (rows, columns)), shape=(words, len(starts)))
    run.facts["nonzeros"] = int(matrix.nnz)
    return matrix


def weigh(counts: sparse.csr_array, weighting: str) -> sparse.csr_array:
    if weighting == "raw":
        return counts
    spread, documents = np.diff(counts.indptr), counts.shape[1]
    if weighting == "tf-idf":
        local, overall = counts.data, np.log(documents / spread.clip(1))
    else:
        words = np.repeat(np.arange(len(spread), dtype=np.int32), spread)
        shares = counts.data / np.bincount(words, counts.data)[words]
        entropy = -np.bincount(words, shares * np.log(shares), minlength=len(spread))
        # We round so that a perfectly evenly spread word gets a weight of exactly zero.
        local, overall = np.log1p(counts.data), (1 - entropy / np.log(documents)).round(12)
    values = (local * np.repeat(overall, spread)).astype(np.float32)
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
