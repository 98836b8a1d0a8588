"""Takes vectors from numpy and gensim, and gives them to gensim."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.vector_parts.subwords import Subwords
from embeddings.core.vectors import Vectors


def from_matrix(words: Iterable[str], matrix: Any) -> Vectors:
    words = [str(word) for word in words]
    with np.errstate(over="ignore"):
        if sparse.issparse(matrix):
            rows = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        else:
            try:
                rows = np.array(np.asarray(matrix), np.float32)
            except (TypeError, ValueError):
                raise InputError("Give the words first, and then a matrix of numbers.") from None
        if rows.ndim != 2 or rows.shape[0] != len(words) or 0 in rows.shape:
            raise InputError(
                f"There are {len(words):,} words and the matrix has the shape {rows.shape}; give "
                "a matrix with one row for each word."
            )
        vectors = Vectors(words, rows)
        unusable = np.flatnonzero(~np.isfinite(vectors.lengths))
    if len(vectors.index) < len(words):
        ((twice, _),) = Counter(words).most_common(1)
        raise InputError(f"“{twice}” is among the words more than once; keep one of its rows.")
    if len(unusable):
        raise InputError(
            f"The row of “{words[unusable[0]]}” has a number that is not finite, or too large; "
            "leave that word out."
        )
    return vectors


def from_gensim(source: Any) -> Vectors:
    keyed = getattr(source, "wv", source)
    if not hasattr(keyed, "index_to_key"):
        raise InputError("Give gensim's KeyedVectors or a model. For a file, use firth.load.")
    words = [word for word in keyed.index_to_key if word is not None]
    vectors = from_matrix(words, keyed.vectors[: len(words)])
    counts = np.array(keyed.expandos.get("count", ())[: len(words)], np.int64)
    # When gensim loads a file that has no counts, it makes up the counts n, n - 1, ..., 1.
    if len(counts) and counts.min() > 0 and not (np.diff(counts) == -1).all():
        vectors.counts = counts
    if getattr(keyed, "bucket", 0) and 0 < keyed.min_n <= keyed.max_n:
        keys, rows = np.arange(keyed.bucket, dtype=np.uint32), np.array(keyed.vectors_ngrams)
        vectors.subwords = Subwords(keys, rows, keyed.min_n, keyed.max_n, keyed.bucket)
    return vectors


def to_gensim(words: list[str], rows: np.ndarray, counts: np.ndarray | None) -> Any:
    try:
        from gensim.models import KeyedVectors
    except ModuleNotFoundError as error:
        error.add_note("Firth does not install gensim; run “pip install gensim”.")
        raise

    keyed = KeyedVectors(rows.shape[1])
    keyed.add_vectors(words, rows)
    if counts is not None:
        keyed.expandos["count"] = np.array(counts)
    return keyed
