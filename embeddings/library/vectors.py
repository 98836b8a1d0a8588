"""The library's `Vectors`, and `firth.load`."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from embeddings.core import vectors as core
from embeddings.core import wording
from embeddings.core.documents import embedding, parquet
from embeddings.core.errors import InputError
from embeddings.core.formats import STATIC_MODEL, export_for, static_model, write_whole
from embeddings.core.system import folders
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.words import lookup, rare, sums
from embeddings.library import conversions
from embeddings.library.arguments import as_params
from embeddings.library.errors import ReadingWarning, UnknownWord
from embeddings.library.progress import progress_bar
from embeddings.library.reading import Corpus
from embeddings.library.sources import path_of, texts_of
from embeddings.library.vector_files import import_files, in_memory

if TYPE_CHECKING:
    import pandas as pd
    import torch
    from numpy.typing import ArrayLike

_Path = str | os.PathLike[str]


class Vectors:
    """A vector for each word. `firth.train` and `firth.load` return these, and
    `Vectors(words, matrix)` makes one from a matrix with a row for each word.

    A word that you pass is treated as the training text was, so "King" finds "king".
    """

    def __init__(self, words: Iterable[str], matrix: "ArrayLike") -> None:
        self._set(conversions.from_matrix(words, matrix))

    def _set(self, vectors: core.Vectors, name: str = "", corpus: Corpus | None = None) -> None:
        self._core, self._corpus = vectors, corpus
        self._resamples: list[core.Vectors] = []
        # This is what a comparison calls these vectors. You may change it.
        self.name = name or vectors.training.method or "vectors"

    @classmethod
    def _of(cls, vectors: core.Vectors, name: str = "", corpus: Corpus | None = None) -> Self:
        wrapper = cls.__new__(cls)
        wrapper._set(vectors, name, corpus)
        return wrapper

    @property
    def words(self) -> list[str]:
        """The vocabulary, from the commonest word to the rarest."""
        return self._core.words

    @property
    def dim(self) -> int:
        return self._core.dim

    @property
    def counts(self) -> np.ndarray | None:
        """How often the training text has each word, if that is known."""
        return self._core.counts

    @property
    def training(self) -> TrainingRecord:
        return self._core.training

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word is in the vocabulary. fastText can also give other words a vector."""
        return isinstance(word, str) and self._spelling(word) in self._core.index

    def __getitem__(self, word: str | Iterable[str]) -> np.ndarray:
        """A copy of a word's vector, or a matrix for a list of words."""
        if not isinstance(word, str):
            if not isinstance(word, Iterable):
                raise TypeError("Look a vector up by its word. `to_numpy()` has the numbered rows.")
            return np.array([self[each] for each in word], np.float32).reshape(-1, self.dim)
        index = self._core.index.get(self._spelling(word))
        return np.array(self._find(word).vector if index is None else self._core.row(index))

    def __repr__(self) -> str:
        size = f"{wording.counted(len(self), 'word')} × {self.dim:,}"
        return f"<firth.Vectors {self.name[:40]!r}: {size}>"

    def __getstate__(self) -> dict[str, Any]:
        # The corpus is in a temporary folder, which would be gone when the pickle is loaded.
        return self.__dict__ | {"_corpus": None, "_resamples": []}

    def __sklearn_clone__(self) -> Self:
        # scikit-learn would otherwise copy the whole matrix for each fold of a cross-validation.
        return self

    def _spelling(self, word: str) -> str:
        return word if word in self._core.index else lookup.spelling(self._core, word)

    def _find(self, word: object) -> lookup.Found:
        if not isinstance(word, str):
            raise InputError(f"Give one word as a string, not as {type(word).__name__}.")
        (found,), absent = lookup.find_each(self._core, word)
        if found and not absent:
            return found
        missing = absent[0] if absent else lookup.explain_missing(self._core, word)
        word = missing.typed
        if missing.reason == "no context":
            raise UnknownWord(f"“{word}” has no direction, since it never stood near another word.")
        hint = f" Did you mean {', '.join(missing.suggestions)}?" if missing.suggestions else ""
        raise UnknownWord(f"“{word}” is not in the vocabulary.{hint}")

    def _nearest(
        self, vector: np.ndarray, top: int, without: list[lookup.Found], min_count: int
    ) -> list[tuple[str, float]]:
        if top < 1:
            raise InputError("`top` should be 1 or more.", "top")
        common = rare.common(self._core, min_count)
        rows = lookup.Neighborhood(self._core, vector).nearest(top, without, common)
        return [(row.word, row.cosine) for row in rows]

    def neighbors(
        self, word: str | np.ndarray, top: int = 10, min_count: int = rare.AUTOMATIC
    ) -> list[tuple[str, float]]:
        """The words nearest to a word or to a vector, as (word, cosine), the nearest first. Words
        that occur fewer than `min_count` times are left out. By default that is 10, if it leaves
        1,000 words or more."""
        if isinstance(word, np.ndarray) and word.dtype.kind in "fiu":
            if word.shape != (self.dim,) or not 0 < np.linalg.norm(word) < np.inf:
                raise InputError(f"Give a vector of {self.dim} finite numbers that is not zero.")
            return self._nearest(word, top, [], min_count)
        found = self._find(word)
        return self._nearest(found.vector, top, [found], min_count)

    def analogy(
        self, a: str, b: str, c: str, top: int = 10, min_count: int = rare.AUTOMATIC
    ) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? These are the other words nearest to b − a + c."""
        terms = [(1.0, self._find(c)), (-1.0, self._find(a)), (1.0, self._find(b))]
        return self._nearest(sums.total(terms), top, [found for _, found in terms], min_count)

    def similarity(self, a: str, b: str) -> float:
        """The cosine of two words."""
        return float(self._find(a).unit @ self._find(b).unit)

    def embed(self, texts: str | Iterable[str]) -> np.ndarray:
        """A text's unit vector, or a matrix for a list of texts. These are what a search
        by meaning compares. A text in which no word has a vector gets zeros."""
        if isinstance(texts, str):
            return np.asarray(self.embed([texts])[0])
        return embedding.of_texts(self._core, texts_of(texts)).rows

    def embed_documents(
        self, corpus: Corpus | None = None, unit: str = "document"
    ) -> "pd.DataFrame":
        """A row for each document of the corpus, with its text, its metadata and its `embedding`.
        The default is the corpus that `train` was given. `unit="passage"` cuts long documents."""
        import pyarrow as pa

        self._core.require(["dense"])
        params = as_params(parquet.DocumentVectorsParams, {"unit": unit})
        if not isinstance(corpus := self._corpus if corpus is None else corpus, Corpus):
            raise InputError("Give `corpus`, as firth.read returns it.", "corpus")
        parts = parquet.batches(self._core, corpus._encoded, params.unit)
        return pa.Table.from_batches(parts).to_pandas()

    def debiased(self, **params: Any) -> "Vectors":
        """New vectors with a direction projected out. `params` are those of `ask("debias")`."""
        # The analyses take a while to import, and training needs none of them.
        from embeddings.analyses import debias

        self._core.require(["dense"])
        plan = debias.Plan.of(self._core, as_params(debias.DebiasParams, params))
        if plan.missing:
            words = wording.listed([row.typed for row in plan.missing])
            warnings.warn(f"Left out {words}, for lack of a vector.", stacklevel=2)
        return self._of(plan.apply(self._core), f"{self.name}, debiased", self._corpus)

    def save(self, path: str | os.PathLike[str]) -> None:
        """The ending chooses the format. `.npz` keeps everything, and so does `.safetensors`
        unless it warns otherwise. `.vec`, `.bin` and `.txt` keep only the words and vectors,
        and a warning names the words that they have to respell."""
        export = export_for(path := path_of(path, "the destination"))
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}; make it, or choose another.")
        export.save(self._core, path)
        for note in export.notes(self._core):
            warnings.warn(note, stacklevel=2)

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write a distilled set as a model that sentence-transformers and model2vec load without
        Firth. Their `encode` gives what `embed` does, unless this warns otherwise."""
        self._core.require(STATIC_MODEL.needs)
        if (path := path_of(folder, "the destination")).is_file():
            raise InputError(f"{path} is a file; name a folder.")
        path.mkdir(parents=True, exist_ok=True)
        for name, content in static_model.files(self._core).items():
            write_whole(path / name, iter([content]))
        for note in STATIC_MODEL.notes(self._core):
            warnings.warn(note, stacklevel=2)

    def to_numpy(self) -> np.ndarray:
        """A copy of the matrix, with a row for each of `words`."""
        self._core.require(["dense"])
        return np.array(self._core.rows)

    def to_scipy(self) -> Any:
        """A copy of the matrix as a sparse CSR array, which suits `ppmi` and `counts`."""
        from scipy import sparse

        return sparse.csr_array(self._core.rows, copy=True)

    def to_torch(self, freeze: bool = True) -> "torch.nn.Embedding":
        """An embedding layer in which row `n` belongs to `words[n]`."""
        import torch

        weight = torch.from_numpy(self.to_numpy())
        return torch.nn.Embedding.from_pretrained(weight, freeze)  # type: ignore[no-untyped-call]

    def to_gensim(self) -> Any:
        """gensim's `KeyedVectors`, with the counts if they are known."""
        return conversions.to_gensim(self.words, self.to_numpy(), self.counts)

    @classmethod
    def from_torch(cls, words: Iterable[str], embedding: "torch.nn.Embedding") -> Self:
        if not hasattr(embedding, "weight"):
            raise InputError("Give a torch.nn.Embedding. For a tensor, use Vectors(words, tensor).")
        return cls(words, embedding.weight.detach().cpu().float().numpy())

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> Self:
        """From gensim's `KeyedVectors`, or from a model that has them. n-grams come along."""
        return cls._of(conversions.from_gensim(keyed_vectors))


def load(path: _Path | Sequence[_Path], words: _Path | None = None) -> Vectors:
    """Read a file that Firth saved, one in the word2vec, GloVe or fastText format, or a table. It
    may be compressed. For a matrix without words, give the file that lists them as `words`, or
    give both paths in a list. Rows that had to be left out give a `ReadingWarning`."""
    given = path if isinstance(path, list | tuple) else [path]
    paths = [path_of(each, "the vectors") for each in given]
    paths += [] if words is None else [path_of(words, "the words")]
    with folders.temporary() as folder, progress_bar() as run:
        imported = import_files(paths, folder, run)
        vectors = in_memory(imported.vectors)
    for note in imported.notes:
        warnings.warn(f"{paths[0].name}: {note}", ReadingWarning, stacklevel=2)
    return Vectors._of(vectors, paths[0].stem)


def as_vectors(given: object) -> Vectors:
    if isinstance(given, str | os.PathLike):
        return load(given)
    if isinstance(given, Corpus):
        raise InputError("This is a corpus, and vectors are needed; pass it to firth.train first.")
    if not isinstance(given, Vectors):
        raise InputError(
            f"Expected firth.Vectors or a path, not {type(given).__name__}; convert it with "
            "Vectors(words, matrix), Vectors.from_gensim or Vectors.from_torch."
        )
    return given
