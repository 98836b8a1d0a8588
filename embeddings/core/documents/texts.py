"""A corpus's documents as vectors: by TF-IDF, from word vectors, or from a transformer."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from embeddings.core import caching, limits, pretrained, wording
from embeddings.core.documents import averaging, embedding
from embeddings.core.errors import InputError, NotShared
from embeddings.core.geometry import neighborhoods
from embeddings.core.methods.counting import term_document
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.phrases import with_phrases

if TYPE_CHECKING:
    from embeddings.core.pretrained.whole_texts import Encoded

# A longer document is cut into equal parts, because one vector cannot stand for a whole novel.
LONGEST = 200
_MOST_WORDS = 200_000
_BATCH = 8192
_TRANSFORMER_TOKENS_A_SECOND = 2500
# Raise this when the same model would give other vectors, so that cached ones are not used.
_ENCODING_VERSION = 2
# Raise this when anything else that is cached for a corpus's passages would come out differently.
_VERSION = 1


def corpus_of(subject: Subject) -> Corpus:
    if subject.corpus is None:
        raise InputError("These vectors have no corpus of their own; choose one.", "corpus")
    return subject.corpus


def require_passages(subject: Subject) -> None:
    if subject.corpus is not None and not subject.corpus.has_text:
        raise NotShared("This shows passages of the text, which its owner has not shared.")


def column_of(corpus: Corpus, wanted: str, field: str) -> str:
    if wanted not in corpus.facets:
        choices = (
            f"choose from {wording.listed(list(corpus.facets))}"
            if corpus.facets
            else "choose a table that has one"
        )
        raise InputError(
            f"The corpus has no such column, with 2 to {limits.FACET_VALUES} values; {choices}.",
            field,
        )
    return wanted


def ordered_columns(corpus: Corpus) -> dict[str, Column]:
    """The columns of dates and of numbers."""
    columns = corpus.metadata if corpus.has_text and corpus.has_quick_metadata else {}
    return {name: column for name, column in columns.items() if column.kind != "category"}


def check_encoder(subject: Subject, model: str) -> None:
    """Refuse to encode the corpus with `model`, or with the word vectors, if that cannot work."""
    corpus = corpus_of(subject)
    if not model:
        return
    pretrained.source_of(model, subject.models.sentence)
    if corpus.tokens > limits.TRANSFORMER_TOKENS:
        raise InputError(
            f"A transformer reads {limits.TRANSFORMER_TOKENS:,} tokens at most, and this corpus "
            f"has {corpus.tokens:,}; use a sub-corpus, or the word vectors.",
            "model",
        )


def seconds(subject: Subject, model: str) -> float:
    if (corpus := subject.corpus) is None:
        return 0.0
    counting = corpus.tokens * (2e-7 + 2e-9 * subject.vectors.dim) + 1e-5 * len(corpus.counts)
    return counting + bool(model) * (15 + corpus.tokens / _TRANSFORMER_TOKENS_A_SECOND)


def seconds_if_cached(subject: Subject, model: str) -> float:
    """To go once through the passages' counts and vectors. A transformer is too slow to load."""
    if model or (corpus := subject.corpus) is None:
        return math.inf
    passages = corpus.documents + corpus.tokens / LONGEST
    return 0.05 + 1e-8 * corpus.tokens + passages * (1e-6 + 2e-9 * subject.vectors.dim)


def sample_of(numbers: np.ndarray, most: int) -> np.ndarray:
    """At random, but always the same, and in order. Even steps could fall in with a pattern of the
    rows, such as a question and its answer by turns."""
    return np.sort(np.random.default_rng(0).permutation(numbers)[:most])


def in_batches(numbers: np.ndarray) -> list[np.ndarray]:
    """The vectors of a whole corpus may not fit in memory."""
    return [numbers[at : at + _BATCH] for at in range(0, len(numbers), _BATCH)]


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    weighted = counts.multiply(idf).tocsr()
    return weighted.multiply(1 / np.sqrt(weighted.power(2).sum(axis=1)).clip(1e-9)[:, None]).tocsr()


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    """The inverse document frequencies, smoothed in the same way as scikit-learn's."""
    documents = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + documents)) + 1).astype(np.float32)


def _arrays_of(matrix: sparse.csr_array) -> caching.Arrays:
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


class Texts:
    """The passages' word counts and vectors are worked out once, and then read from the cache."""

    def __init__(self, subject: Subject, run: Run, longest: int = LONGEST) -> None:
        self.subject, self.run, self._longest = subject, run, longest
        self.corpus = corpus = corpus_of(subject)
        self.starts = term_document.column_starts(corpus, longest)
        self.stops = np.append(self.starts[1:], corpus.tokens)
        self.documents = np.searchsorted(corpus.boundaries, self.starts, side="right") - 1
        self.counts = self._counted(min(len(corpus.counts), _MOST_WORDS))

    def __len__(self) -> int:
        return len(self.starts)

    def _counted(self, words: int) -> sparse.csr_array:
        def make() -> caching.Arrays:
            counts = term_document.count(self.corpus, words, self._longest, self.run)
            return _arrays_of(counts.T.tocsr())

        name = f"terms-{caching.digest(_VERSION, self.corpus.checksum, self._longest, words)}"
        cells = caching.kept_arrays(self.run, name, make)
        return sparse.csr_array(tuple(cells.values()), shape=(len(self), words))

    @cached_property
    def _digest(self) -> str:
        seen = self.corpus.digest, self.corpus.normalizer, self.subject.vectors.digest
        return caching.digest(_VERSION, *seen, self._longest, self.counts.shape)

    def kept(self, what: str, make: Callable[[], caching.Arrays], *given: object) -> caching.Arrays:
        """Arrays that depend only on these passages, the word vectors and what is `given`."""
        return caching.kept_arrays(self.run, f"{what}-{caching.digest(self._digest, *given)}", make)

    def table_of(self, ids: np.ndarray) -> averaging.Table:
        words = [self.corpus.words[id] for id in ids.tolist()]
        return averaging.Table.of(self.subject.vectors, words, self.corpus.normalizer)

    @cached_property
    def _embedded(self) -> tuple[np.ndarray, np.ndarray]:
        def write(folder: Path) -> None:
            table = self.table_of(np.arange(self.counts.shape[1]))
            np.save(folder / "known.npy", self.counts @ table.known.astype(np.float32))
            embedder, batches = embedding.Embedder(vectors, table), in_batches(np.arange(len(self)))
            self.run.begin("Making the documents' vectors")
            with (folder / "rows.f32").open("wb") as file:
                for done, batch in enumerate(batches, 1):
                    rows = embedder.rows(self.corpus.ids, self.starts[batch], self.stops[batch])
                    file.write(rows.data)
                    self.run.report(done / len(batches))

        def read(folder: Path) -> tuple[np.ndarray, np.ndarray]:
            rows = folders.map_raw(folder / "rows.f32", "=f4").reshape(len(self), vectors.dim)
            return rows, folders.map_npy(folder / "known.npy")

        vectors = self.subject.vectors
        return caching.kept(self.run, f"passages-{self._digest}", write, read)

    @property
    def rows(self) -> np.ndarray:
        """Each passage's unit vector, or zeros. They are mapped from a file, and so read-only."""
        return self._embedded[0]

    @property
    def known_tokens(self) -> np.ndarray:
        """For each passage, how many of its tokens have a vector."""
        return self._embedded[1]

    @cached_property
    def has_vector(self) -> np.ndarray:
        return self.known_tokens > 0

    def graph(self, numbers: np.ndarray) -> sparse.csr_array:
        """Links each of these passages to its nearest among them. Any order finds it cached."""
        ordered, places = np.unique(numbers, return_inverse=True)

        def make() -> caching.Arrays:
            return _arrays_of(neighborhoods.graph(neighborhoods.reduced(self.rows[ordered])))

        cells = tuple(self.kept("graph", make, ordered).values())
        return sparse.csr_array(cells, shape=(len(ordered), len(ordered)))[places][:, places]

    def counts_of(self, query: str) -> np.ndarray:
        """The row that `counts` would have for this text."""
        index, row = self.corpus.index, np.zeros(self.counts.shape[1], np.float32)
        for word, count in Counter(
            with_phrases(self.corpus.normalizer.tokens(query), index)
        ).items():
            if index.get(word, len(row)) < len(row):
                row[index[word]] = count
        return row

    def text(self, number: int) -> str:
        return passages.between(self.corpus, int(self.starts[number]), int(self.stops[number]))

    def described(self, number: int, width: int) -> dict[str, str | int]:
        name = self.corpus.document_name(int(self.documents[number]))
        start, stop = int(self.starts[number]), int(self.stops[number])
        text = passages.shorten(self.text(number), width)
        return {"document": name, "text": text, "position": start, "length": stop - start}

    def encoded_by(self, source: str) -> "Encoded":
        """Encode every document with a sentence-transformer. The result is cached, because every
        later search needs it."""
        from embeddings.core.pretrained import whole_texts

        def write(folder: Path) -> None:
            self.run.expect(self.corpus.tokens / _TRANSFORMER_TOKENS_A_SECOND)
            texts = [self.text(number) for number in range(len(self))]
            stage = "Encoding the documents, this once"
            encoded = whole_texts.encode(source, texts, self.run, "document", stage)
            np.save(folder / "rows.npy", encoded.rows)
            folders.write_json(folder / "reading.json", encoded.reading)

        def read(folder: Path) -> "Encoded":
            reading = folders.read_json(folder / "reading.json")
            return whole_texts.Encoded(folders.map_npy(folder / "rows.npy"), reading)

        model = source, whole_texts.fingerprint(source, self.run)
        name = f"texts-{caching.digest(*model, len(self), _ENCODING_VERSION)}"
        return caching.kept(self.run, name, write, read)
