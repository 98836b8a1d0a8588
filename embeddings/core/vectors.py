"""What every method returns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from embeddings.core import caching
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.compact_rows import CompactRows
from embeddings.core.system import folders
from embeddings.core.text.folding import FoldedIndex
from embeddings.core.text.phrases import with_phrases
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.vector_parts.distilled import Distilled
from embeddings.core.vector_parts.subwords import Subwords
from embeddings.core.vector_parts.training_record import TrainingRecord

FORMAT = "firth-vectors"
VERSION = 1

Rows: TypeAlias = np.ndarray | sparse.csr_array

_ARRAY_PARTS = (
    "counts",
    "context",
    "biases",
    "singular_values",
    "keep",
    "noise",
    "start",
    "start_context",
    "latest_counts",
)
UNMOVED_COSINE = 0.95
# Rows with fewer numbers than this are scanned in a millisecond or two, and get no compact copy.
LARGE_NUMBERS = 2**24
_SPARSE_ARRAYS = ("data", "indices", "indptr")


def dense(rows: Rows) -> np.ndarray:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def check_parts(parts: Collection[str], needs: Iterable[str]) -> None:
    for need in needs:
        if need == "dense" and need not in parts:
            raise InputError(
                "These vectors are sparse rows with a column for every word, which this cannot "
                "take; train a method with a dimension, such as ppmi-svd. To export, use .npz."
            )
        if need == "distilled" and need not in parts:
            raise InputError(
                "Only vectors as the method distilled trained them can be saved as a model; train "
                "with that method, or choose another format."
            )
        if need not in parts:
            raise InputError(
                f"This needs the {need.replace('_', ' ')} that some methods keep and these "
                "vectors lack; train with such a method."
            )


@dataclass(eq=False, repr=False)
class Vectors:
    """A row for each word, commonest first. Every other part is optional."""

    words: list[str]
    rows: Rows
    counts: np.ndarray | None = None
    normalizer: Normalizer | None = None
    context: np.ndarray | None = None
    # Two columns: each word's bias as a centre and as a context.
    biases: np.ndarray | None = None
    singular_values: np.ndarray | None = None
    # The chance that subsampling kept each word, and that a negative draw picked it.
    keep: np.ndarray | None = None
    noise: np.ndarray | None = None
    subwords: Subwords | None = None
    # The weights of a network that gives each occurrence of a word its own vector.
    network: dict[str, np.ndarray] | None = None
    # The words that the corpus dropped. Typed text has to lose the same ones.
    stop_words: frozenset[str] = frozenset()
    # `save` does not write this, since the portal keeps it in its database.
    training: TrainingRecord = field(default_factory=TrainingRecord)
    # After a warm start, the vectors that the prior gave the words, with zeros for a word that it
    # lacked. A continued run also keeps the context vectors that it began with.
    start: np.ndarray | None = None
    start_context: np.ndarray | None = None
    # A continued run's `counts` are of all its texts together, and these are of the latest alone.
    latest_counts: np.ndarray | None = None
    distilled: Distilled | None = None
    # A folder for what can be made again from these very rows. `replace` does not pass it on.
    cache: Path | None = field(default=None, init=False)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self.words):,} words × {self.dim:,}>"

    @property
    def dim(self) -> int:
        return int(self.rows.shape[1])

    @property
    def parts(self) -> list[str]:
        """The optional parts that are present. Analyses and exports list those that they need."""
        optional = (*_ARRAY_PARTS, "normalizer", "subwords", "network", "distilled")
        present = [name for name in optional if getattr(self, name) is not None]
        return [*present, "dense"] if isinstance(self.rows, np.ndarray) else present

    def require(self, needs: Iterable[str]) -> None:
        check_parts(self.parts, needs)

    @cached_property
    def index(self) -> dict[str, int]:
        rows = {word: row for row, word in enumerate(self.words)}
        origin = self.training.ready_made
        if origin and origin.from_model and self.normalizer:
            return FoldedIndex(rows.items(), self.normalizer.language)
        return rows

    @property
    def digest(self) -> str:
        """The same only for the same vectors, so a cache can name what it made from them by it. It
        is not kept, because a copy may be given other words."""
        return caching.digest("\n".join(self.words), type(self.index), self._digest_of_rows)

    @cached_property
    def _digest_of_rows(self) -> str:
        if self.cache:
            return self.cache.name
        return caching.digest(self.description(), *self.arrays().values())

    @cached_property
    def lengths(self) -> np.ndarray:
        if isinstance(self.rows, np.ndarray):
            squares = np.einsum("ij,ij->i", self.rows, self.rows)
        else:
            squares = self.rows.power(2).sum(axis=1)
        return np.sqrt(squares, dtype=np.float32)

    @cached_property
    def empty_rows(self) -> np.ndarray:
        return np.flatnonzero(self.lengths == 0)

    @cached_property
    def _scales(self) -> np.ndarray:
        return np.divide(1, self.lengths, out=np.zeros_like(self.lengths), where=self.lengths > 0)

    @cached_property
    def compact(self) -> CompactRows | None:
        """A copy of a large set's rows that is quicker to search. It is made as it is used."""
        if not isinstance(self.rows, np.ndarray) or self.rows.size < LARGE_NUMBERS:
            return None
        return CompactRows(self.rows, self._scales, self.cache)

    def hardly_moved(self, index: int) -> bool:
        """Whether the word's vector is still much as a warm start's prior gave it."""
        if self.start is None:
            return False
        lengths = np.linalg.norm(self.start[index]) * self.lengths[index]
        return bool(self.start[index] @ self.row(index) > UNMOVED_COSINE * lengths)

    def row(self, index: int) -> np.ndarray:
        if isinstance(self.rows, np.ndarray):
            return np.asarray(self.rows[index])
        return np.asarray(self.rows[[index]].toarray()[0])

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of `vector` with every row; 0 where either has no length."""
        cosines = self.rows @ (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
        cosines *= self._scales
        return np.asarray(cosines)

    def units(self, indices: Sequence[int] | np.ndarray | slice) -> Rows:
        """A copy of some rows, at length 1 unless they have none."""
        chosen = indices if isinstance(indices, slice) else np.asarray(indices, np.int64)
        if isinstance(self.rows, np.ndarray):
            return self.rows[chosen] * self._scales[chosen, None]
        return self.rows[chosen].multiply(self._scales[chosen, None]).tocsr()

    @property
    def spells(self) -> bool:
        """Whether a word outside the vocabulary can get a vector from its spelling."""
        return bool(self.subwords or self.distilled)

    def from_spelling(self, words: Sequence[str]) -> np.ndarray:
        """Vectors for words outside the vocabulary, with zeros for those that can have none."""
        if self.distilled:
            return self.distilled.vectors(words, self.index, dense(self.rows))
        if self.subwords:
            return self.subwords.vectors(words)
        return np.zeros((len(words), self.dim), np.float32)

    def tokens_of(self, text: str) -> list[str]:
        """Tokenize `text` the way that the training text was tokenized."""
        normalizer = self.normalizer or Normalizer("words", lowercase=False)
        kept = [token for token in normalizer.tokens(text) if token not in self.stop_words]
        return with_phrases(kept, self.index)

    def arrays(self) -> dict[str, np.ndarray]:
        """Every array, under the name that it is stored by."""
        arrays = {name: getattr(self, name) for name in (*_ARRAY_PARTS, "lengths")}
        if isinstance(self.rows, np.ndarray):
            arrays["rows"] = self.rows
        else:
            arrays |= {f"rows.{name}": getattr(self.rows, name) for name in _SPARSE_ARRAYS}
        arrays = {name: array for name, array in arrays.items() if array is not None}
        arrays |= {f"network.{name}": array for name, array in (self.network or {}).items()}
        if table := self.subwords:
            arrays |= {"subwords.keys": table.keys, "subwords.rows": table.rows}
        if more := self.distilled:
            arrays |= {f"distilled.{each.name}": getattr(more, each.name) for each in fields(more)}
        return arrays

    def description(self) -> dict[str, Any]:
        """What `assemble` needs besides the words and the arrays, as JSON."""
        ngrams = None
        if table := self.subwords:
            ngrams = {"min_n": table.min_n, "max_n": table.max_n, "buckets": table.buckets}
        return {
            "dim": self.dim,
            "subwords": ngrams,
            "stop_words": sorted(self.stop_words),
            "normalizer": asdict(self.normalizer) if self.normalizer else None,
        }

    @classmethod
    def assemble(
        cls, words: list[str], arrays: Mapping[str, np.ndarray], description: Mapping[str, Any]
    ) -> "Vectors":
        rows: Rows | None = arrays.get("rows")
        if rows is None:
            parts = tuple(arrays[f"rows.{name}"] for name in _SPARSE_ARRAYS)
            rows = sparse.csr_array(parts, shape=(len(words), description["dim"]))
        vectors = cls(words, rows, stop_words=frozenset(description.get("stop_words", ())))
        for name in arrays.keys() & {*_ARRAY_PARTS, "lengths"}:
            setattr(vectors, name, arrays[name])
        weights = (name for name in arrays if name.startswith("network."))
        vectors.network = {name.partition(".")[2]: arrays[name] for name in weights} or None
        if description["normalizer"]:
            vectors.normalizer = Normalizer.from_stored(description["normalizer"])
        if ngrams := description["subwords"]:
            vectors.subwords = Subwords(arrays["subwords.keys"], arrays["subwords.rows"], **ngrams)
        if "distilled.pairs" in arrays:
            vectors.distilled = Distilled(
                *(arrays[f"distilled.{f.name}"] for f in fields(Distilled))
            )
        return vectors

    def save(self, folder: Path) -> None:
        arrays = self.arrays()
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        folders.write_json(folder / "words.json", self.words)
        folders.write_manifest(folder, FORMAT, VERSION, arrays=list(arrays), **self.description())

    @classmethod
    def load(
        cls, folder: Path, same_words: "Vectors | None" = None, cache: Path | None = None
    ) -> "Vectors":
        """The arrays are memory-mapped, so processes share them. If `same_words` is given, its
        word list and index are reused instead of being read again."""
        manifest = folders.read_manifest(folder, FORMAT, VERSION)
        arrays = {name: folders.map_npy(folder / f"{name}.npy") for name in manifest["arrays"]}
        words = same_words.words if same_words else folders.read_json(folder / "words.json")
        vectors = cls.assemble(words, arrays, manifest)
        vectors.cache = cache
        if same_words:
            vectors.index = same_words.index
        return vectors
