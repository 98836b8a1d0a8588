"""Which rows of the input table make up each word, and how they become the final vectors."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.core.methods.warm_start.starting import Start
from embeddings.core.methods.word2vec.params import MOST_NGRAM_ROWS, Word2VecParams
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.subwords import Subwords, ngram_hashes
from embeddings.core.vectors import Vectors


@dataclass(frozen=True)
class Bags:
    """The table has a row for each word, then one for each n-gram key.

    Word `w` is the mean of the rows `members[starts[w] : starts[w + 1]]`. Without n-grams there
    are no members, and it is row `w`.
    """

    words: list[str]
    starts: np.ndarray
    members: np.ndarray
    keys: np.ndarray
    buckets: int = 0

    @classmethod
    def of(cls, corpus: Corpus, params: Word2VecParams) -> "Bags":
        words, none = (
            corpus.words[: corpus.vocabulary_size(params.min_count)],
            np.empty(0, np.int32),
        )
        if params.ngram_lengths is None:
            return cls(words, none, none, none)
        owners, hashes = ngram_hashes(words, *params.ngram_lengths)
        # Each distinct n-gram gets its own row. If there are too many, they share rows by hash.
        keys, rows = np.unique(hashes, return_inverse=True)
        buckets = MOST_NGRAM_ROWS if len(keys) > MOST_NGRAM_ROWS else 0
        if buckets:
            keys, rows = np.unique(hashes % np.uint32(buckets), return_inverse=True)
        own = np.arange(len(words))
        firsts = np.searchsorted(owners, own)
        members = np.insert(rows + len(words), firsts, own).astype(np.int32)
        return cls(
            words, np.append(firsts + own, len(members)).astype(np.int32), members, keys, buckets
        )

    @property
    def rows(self) -> int:
        return len(self.words) + len(self.keys)

    def _members(self, weights: np.ndarray) -> sparse.csr_array:
        """A matrix with a row for each word, which holds its weight at each of its members."""
        cells = np.repeat(weights.astype(np.float32), np.diff(self.starts))
        return sparse.csr_array((cells, self.members, self.starts), (len(self.words), self.rows))

    def warm_start(
        self, start: Start, params: Word2VecParams, inputs: np.ndarray, outputs: np.ndarray
    ) -> None:
        """Set the tables, which have no padding, so that each word's vector is its start."""
        words, wanted = len(self.words), start.rows
        if start.context is not None and params.objective != "hierarchical":
            outputs[:] = start.context
            wanted = wanted - params.add_context * start.context
        if not len(self.members):
            inputs[:] = wanted
            return
        # An n-gram starts at the mean of the words that have it, so that unseen words fall near
        # those. A word's own row then makes up the difference.
        members = self._members(np.ones(words))
        inputs[:] = members.T @ wanted / members.sum(axis=0).clip(1)[:, None]
        if (old := start.subwords) and old.buckets == self.buckets:
            _, ours, theirs = np.intersect1d(self.keys, old.keys, return_indices=True)
            inputs[words + ours] = old.rows[theirs]
        inputs[:words] = 0
        inputs[:words] = np.diff(self.starts)[:, None] * wanted - members @ inputs

    def first_columns(self, inputs: np.ndarray) -> np.ndarray:
        return inputs[: len(self.words), :8].copy()

    def vectors(
        self,
        corpus: Corpus,
        params: Word2VecParams,
        inputs: np.ndarray,
        outputs: np.ndarray,
        start: np.ndarray,
    ) -> Vectors:
        """`inputs` may have columns of padding. `start` is `first_columns` from before training."""
        moved = (self.first_columns(inputs) != start).any(axis=1)
        subwords = None
        if params.ngram_lengths:
            table = inputs[len(self.words) :, : params.dim]
            subwords = Subwords(self.keys, table, *params.ngram_lengths, self.buckets)
            inputs = self._members(1 / np.diff(self.starts).astype(np.float32)) @ inputs
        rows = inputs[:, : params.dim] + outputs if params.add_context else inputs[:, : params.dim]
        if not subwords:
            # A word that never had a neighbor still has its random initial vector, so we zero it.
            rows = np.where(moved[:, None], rows, np.float32(0))
        return Vectors(
            self.words,
            np.ascontiguousarray(rows),
            # Under hierarchical softmax the output rows belong to the tree, not to words.
            context=None if params.objective == "hierarchical" else np.ascontiguousarray(outputs),
            keep=params.keep(corpus),
            noise=params.noise(corpus) if params.objective == "negative" else None,
            subwords=subwords,
        )
