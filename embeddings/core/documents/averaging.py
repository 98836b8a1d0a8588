"""Makes a text's vector from its words' vectors, by a plain average or by SIF (Arora, Liang and Ma
2017)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from embeddings.core.documents import tokenizing
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import SIF_A, unit
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup


def frequencies(vectors: Vectors) -> np.ndarray:
    """Each word's relative frequency. Imported vectors have no counts, so we estimate it from the
    word's rank by Zipf's law."""
    counts = (
        vectors.counts if vectors.counts is not None else 1 / np.arange(1, len(vectors.words) + 1)
    )
    return np.asarray(counts / counts.sum())


@dataclass(frozen=True)
class Table:
    """The vectors of some words, zeros where there is none, and their SIF weights."""

    words: Sequence[str]
    rows: np.ndarray
    weights: np.ndarray
    # Each word's row in the vectors, or -1 if it is not in their vocabulary.
    places: np.ndarray

    @classmethod
    def of(cls, vectors: Vectors, words: Sequence[str], made_by: Normalizer | None) -> "Table":
        """`made_by` gave the words their spelling. If the vectors' own text was read another way,
        the words are spelt again as that was."""
        index, spelt = vectors.index, words
        if made_by is None or made_by != vectors.normalizer:
            spelt = [word if word in index else lookup.spelling(vectors, word) for word in words]
        places = np.array([index.get(word, -1) for word in spelt], np.int64)
        # Most words of a large corpus have no vector, and zeros take no memory until written to.
        rows = np.zeros((len(words), vectors.dim), np.float32)
        rows[places >= 0] = vectors.rows[places[places >= 0]]
        lacking = np.flatnonzero(places < 0).tolist()
        unseen = [n for n in lacking if spelt[n] not in vectors.stop_words]
        if vectors.spells and unseen:
            rows[unseen] = vectors.from_spelling(
                [words[n] if " " in spelt[n] else spelt[n] for n in unseen]
            )
        weights = np.where(places >= 0, SIF_A / (SIF_A + frequencies(vectors)[places]), 1)
        return cls(words, rows, weights.astype(np.float32), places)

    @cached_property
    def known(self) -> np.ndarray:
        return np.asarray(self.rows.any(axis=1))

    def only(self, numbers: np.ndarray) -> "Table":
        words = [self.words[n] for n in numbers.tolist()]
        return Table(words, self.rows[numbers], self.weights[numbers], self.places[numbers])

    def unseen(self, vectors: Vectors) -> list[str]:
        """The words whose vectors were built from their spelling."""
        known = (word for word, has in zip(self.words, self.known, strict=True) if has)
        return [word for word in known if vectors.spells and word not in vectors.index]

    def means(self, counts: sparse.csr_array, weighted: bool = False) -> np.ndarray:
        """`counts` has a row for each text and a column for each of the words."""
        rows = self.rows * self.weights[:, None] if weighted else self.rows
        return np.asarray(
            (counts @ rows) / (counts @ self.known.astype(np.float32)).clip(1)[:, None]
        )


def bags_of(vectors: Vectors, texts: Sequence[str]) -> tuple[Table, sparse.csr_array]:
    tokens = tokenizing.tokenize(vectors, texts)
    return Table.of(vectors, tokens.words, vectors.normalizer), tokens.counts()


def check_room_for_sif(vectors: Vectors) -> None:
    if vectors.dim < 3:
        raise InputError("SIF takes one direction away, so it needs three dimensions or more.")


def common_direction(means: np.ndarray) -> np.ndarray:
    """The first right singular vector."""
    if not means.any():
        return np.zeros(means.shape[1], means.dtype)
    return np.asarray(svds(means, 1, rng=0)[2][0])


def expected_direction(vectors: Vectors) -> np.ndarray:
    """The common direction to use when there are too few texts to estimate it from. It is the
    direction of the SIF average of an infinitely long text with these word frequencies."""
    shares = frequencies(vectors)
    return unit((shares * SIF_A / (SIF_A + shares)).astype(np.float32) @ vectors.rows)


def without(direction: np.ndarray, means: np.ndarray) -> np.ndarray:
    return unit(means - np.outer(means @ direction, direction))
