"""A corpus's documents with their vectors and metadata, as Arrow batches or a Parquet file. They
are made a batch at a time, so memory does not grow with the corpus."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import sparse

from embeddings.core.documents import averaging, embedding, texts
from embeddings.core.formats.zipping import Pipe
from embeddings.core.methods.counting import term_document
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.columns import Column
from embeddings.core.vectors import Vectors

if TYPE_CHECKING:
    import pyarrow as pa

_BATCH_TOKENS = 2**19
_BATCH_NUMBERS = 2**22
# Leading zeros, a plus sign or very many digits mark a code, which a number would spoil.
_CODE = re.compile(r"^\+|^0\d|\d{16}")


class DocumentVectorsParams(Params):
    corpus: str = id_param("Corpus")
    unit: Literal["document", "passage"] = param(
        "document", "A row for each", f"A passage has {texts.LONGEST} tokens at most."
    )


def _typed(column: Column) -> "pa.Array":
    """The column as dates or numbers if that loses nothing, and otherwise as it was written."""
    import pyarrow as pa

    blank = column.codes < 0
    if column.kind == "date":
        periods = map(column.period, column.labels)
        # Python and many other readers of Parquet have no dates before the year 1.
        are_days = all(p and p.first == p.last and p.first.year > 0 for p in periods)
        if are_days and not re.search(r":|\d{9}", " ".join(column.labels)):
            return pa.array(column.days, mask=blank)
    is_year = column.kind == "date" and all(re.fullmatch(r"\d{4}", each) for each in column.labels)
    if is_year or (column.kind == "number" and not any(map(_CODE.search, column.labels))):
        numbers = np.where(blank, 0, column.numbers)
        if np.isfinite(numbers).all():
            is_whole = (numbers % 1 == 0).all() and abs(numbers).max() < 2**53
            return pa.array(numbers.astype(np.int64) if is_whole else numbers, mask=blank)
    return pa.DictionaryArray.from_arrays(
        pa.array(column.codes, mask=blank), pa.array(column.labels, pa.string())
    )


def _counted(corpus: Corpus, bounds: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The ids between the first and last of `bounds`, and their counts between each two."""
    shape = (len(bounds) - 1, len(corpus.counts))
    counts = sparse.csr_array(shape, dtype=np.float32)
    # One document may be far longer than a batch.
    for at in range(bounds[0], bounds[-1], _BATCH_TOKENS):
        ids = corpus.ids[at : min(at + _BATCH_TOKENS, bounds[-1])]
        rows = np.searchsorted(bounds, at + np.arange(len(ids)), side="right") - 1
        counts += sparse.csr_array((np.ones(len(ids), np.float32), (rows, ids)), shape)
    present = np.unique(counts.indices)
    return present, counts[:, present]


def batches(
    vectors: Vectors | None, corpus: Corpus, unit: str, with_text: bool = True
) -> "Iterator[pa.RecordBatch]":
    """Without `vectors`, the rows have only what is known of the text itself."""
    import pyarrow as pa

    starts = term_document.column_starts(corpus, texts.LONGEST if unit == "passage" else 0)
    bounds = np.append(starts, corpus.tokens)
    documents = np.searchsorted(corpus.boundaries, starts, side="right") - 1
    metadata = corpus.metadata
    columns = {name: _typed(column) for name, column in metadata.items()}
    file_names = pa.array(metadata.file_names, pa.string())
    by_tokens = np.searchsorted(starts, np.arange(0, corpus.tokens, _BATCH_TOKENS))
    by_rows = np.arange(0, len(starts), _BATCH_NUMBERS // (vectors.dim if vectors else 100))
    for first, end in pairwise(np.unique([*by_tokens, *by_rows, len(starts)]).tolist()):
        own, edges = documents[first:end], bounds[first : end + 1]
        cells: dict[str, Any] = {"document": own + 1}
        if unit == "passage":
            cells["passage"] = np.arange(first, end) - np.searchsorted(documents, own) + 1
        cells["file"] = file_names.take(metadata.files[own])
        if with_text:
            spans = pairwise(edges.tolist())
            cells["text"] = pa.array(
                (passages.between(corpus, *s) for s in spans), pa.large_string()
            )
        cells["tokens"] = np.diff(edges)
        if vectors:
            present, counts = _counted(corpus, edges)
            words = [corpus.words[id] for id in present.tolist()]
            table = averaging.Table.of(vectors, words, corpus.normalizer)
            places = np.zeros(len(corpus.counts), np.int64)
            places[present] = np.arange(len(present))
            rows = embedding.Embedder(vectors, table, places).rows(
                corpus.ids, edges[:-1], edges[1:]
            )
            cells["known_tokens"] = (counts @ table.known.astype(float)).astype(np.int64)
            cells["embedding"] = pa.FixedSizeListArray.from_arrays(rows.ravel(), vectors.dim)
        for name, column in columns.items():
            # Some programs that read Parquet ignore the case of a column's name.
            while name.lower() in map(str.lower, cells):
                name += "_"
            chosen = column.take(own)
            cells[name] = chosen.dictionary_decode() if hasattr(chosen, "dictionary") else chosen
        yield pa.record_batch(cells)


def blocks(parts: "Iterator[pa.RecordBatch]") -> Iterator[bytes]:
    from pyarrow import parquet

    first, pipe = next(parts), Pipe()
    with parquet.ParquetWriter(pipe, first.schema) as writer:
        writer.write_batch(first)
        for batch in parts:
            yield pipe.take()
            writer.write_batch(batch)
    yield pipe.take()
