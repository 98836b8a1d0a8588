"""Documents and seed words in one space: that of the word vectors, or of a sentence model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from embeddings.core.concepts import axes
from embeddings.core.concepts.axes import Axis, Seeds
from embeddings.core.concepts.definition import Concept
from embeddings.core.concepts.poles import Poles
from embeddings.core.documents import embedding
from embeddings.core.documents.texts import Texts
from embeddings.core.questions.records import Missing
from embeddings.core.words import lookup

_PASSAGES_AT_ONCE = 16_384


class Scoring:
    """A long document is read in passages, and its vector is the mean of theirs."""

    seeds: Seeds
    poles: Poles
    # The seeds' axis, as any ratings of words have improved it.
    axis: np.ndarray
    missing: list[Missing]
    # The words that the seeds of each pole stand for.
    seed_words: tuple[list[str], list[str]]

    def __init__(self, texts: Texts) -> None:
        self.texts = texts

    def passages(self, numbers: np.ndarray | slice) -> np.ndarray:
        """Unit vectors, and zeros for a passage of which nothing is known."""
        raise NotImplementedError

    def words(self, ids: np.ndarray) -> np.ndarray:
        """The part that one use of each of the corpus's words has in a passage's vector."""
        raise NotImplementedError

    @cached_property
    def known_tokens(self) -> np.ndarray:
        """For each passage."""
        return np.asarray(self.texts.stops - self.texts.starts, np.float32)

    @cached_property
    def _shares(self) -> sparse.csr_array:
        """A row for each document, with the share that each passage has in it."""
        of_passage, known = self.texts.documents, self.known_tokens
        shares = known / np.bincount(of_passage, known).clip(1)[of_passage]
        return sparse.csr_array((shares.astype(np.float32), (of_passage, np.arange(len(known)))))

    @property
    def has_score(self) -> np.ndarray:
        return np.bincount(self.texts.documents, self.known_tokens) > 0

    def along(self, directions: np.ndarray, numbers: np.ndarray | None = None) -> np.ndarray:
        """A row for each passage, or for each of `numbers`, with a column for each direction."""
        numbers = np.arange(len(self.texts)) if numbers is None else numbers
        batches = np.array_split(numbers, 1 + len(numbers) // _PASSAGES_AT_ONCE)
        return np.vstack([self.passages(batch) @ directions.T for batch in batches])

    def of_documents(self, by_passage: np.ndarray) -> np.ndarray:
        return np.asarray(self._shares @ by_passage)

    def documents(self, numbers: np.ndarray) -> np.ndarray:
        """The vectors of some documents."""
        shares = self._shares[numbers]
        batches = np.array_split(np.unique(shares.indices), 1 + shares.nnz // _PASSAGES_AT_ONCE)
        return np.asarray(sum(shares[:, batch] @ self.passages(batch) for batch in batches))

    def _may_seek(self, word: str) -> bool:
        """Someone who may not read the text must not learn which words without a vector it has."""
        return self.texts.corpus.has_text or word in self.texts.subject.vectors.index

    def spelt_out(self, seeds: list[str]) -> list[str]:
        """Each pattern is replaced by the commonest word of the text that fits it."""

        def first_fit(pattern: str) -> str:
            fitting = filter(lookup.fitting(pattern.casefold()), self.texts.corpus.words)
            return next(filter(self._may_seek, fitting), pattern.replace("*", ""))

        return [first_fit(seed) if "*" in seed else seed for seed in seeds]

    def by_counting(self) -> np.ndarray:
        """For each document, its high seeds less its low seeds, as a share of its tokens."""
        signs = np.zeros(self.texts.counts.shape[1], np.float32)
        for sign, words in zip((1, -1), self.seed_words, strict=True):
            signs += sign * (self.texts.counts_of(" ".join(words)) > 0)
        for id in np.flatnonzero(signs).tolist():
            if not self._may_seek(self.texts.corpus.words[id]):
                signs[id] = 0
        balance = np.bincount(self.texts.documents, self.texts.counts @ signs)
        return np.asarray(balance / self.texts.corpus.sizes.clip(1))


class ByWordVectors(Scoring):
    def __init__(self, texts: Texts, concept: Concept) -> None:
        super().__init__(texts)
        vectors = texts.subject.vectors
        found = Axis.of(vectors, concept)
        self.seeds, self.poles, self.axis = found.seeds, found.poles, found.vector
        self.missing = found.missing
        high, low = (
            [vectors.words[row] for row in lookup.rows_of(pole)] for pole in (found.high, found.low)
        )
        self.seed_words = high, low

    def passages(self, numbers: np.ndarray | slice) -> np.ndarray:
        return np.asarray(self.texts.rows[numbers])

    def words(self, ids: np.ndarray) -> np.ndarray:
        return embedding.parts_of(self.texts.subject.vectors, self.texts.table_of(ids))

    @cached_property
    def known_tokens(self) -> np.ndarray:
        return self.texts.known_tokens


class ByModel(Scoring):
    """The model reads the seeds too, so a seed may be any word or phrase."""

    def __init__(self, texts: Texts, concept: Concept, source: str) -> None:
        super().__init__(texts)
        self._source, vectors = source, texts.subject.vectors
        typed = axes.Typed.of(vectors, concept, "")
        high, low = typed.high, typed.low
        if typed.pairs:
            high, low = map(list, zip(*typed.pairs, strict=True))
        else:
            axes.check_apart(map(str.casefold, high), map(str.casefold, low), "")
        self.seeds = Seeds(name=concept.name, high=high, low=low, are_pairs=bool(typed.pairs))
        self.seed_words = high, low = self.spelt_out(high), self.spelt_out(low)
        self.missing = []
        self.encoded = texts.encoded_by(source)
        self._mean = np.asarray(self.encoded.rows).mean(axis=0)
        ends = (self._read(pole) if pole else self._mean[None] for pole in (high, low))
        self.poles = Poles(next(ends), next(ends), bool(typed.pairs))
        self.axis = self.poles.axis

    def _read(self, words: Sequence[str]) -> np.ndarray:
        from embeddings.core.pretrained import single_words

        return single_words.encode(self._source, words, self.texts.run)

    def passages(self, numbers: np.ndarray | slice) -> np.ndarray:
        return np.asarray(self.encoded.rows[numbers])

    def words(self, ids: np.ndarray) -> np.ndarray:
        rows = self._read([self.texts.corpus.words[id] for id in ids.tolist()])
        return np.asarray(rows - (self.poles.high.mean(axis=0) + self.poles.low.mean(axis=0)) / 2)
