"""Parquet: a column of words, and either a column of vectors or a column for each dimension."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.formats import cells, columns
from embeddings.core.formats.collector import Collector
from embeddings.core.text.table_shape import Cells

MAGIC = b"PAR1"
_BATCH_ROWS = 1_000
_SAMPLE_ROWS = 50


def is_parquet(head: bytes) -> bool:
    # The first page's header follows, and 0x15 is how it begins. An empty table has none.
    return head.startswith(MAGIC + b"\x15")


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    # The web process checks uploads through this module, and should not load pyarrow to do so.
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            _check_size(file.metadata, name)
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        raise InputError(f"{name} is Parquet, but damaged or cut short; save it again.") from None


def _chunks(metadata: Any) -> Iterator[Any]:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        yield from map(group.column, range(group.num_columns))


def _check_size(metadata: Any, name: str) -> None:
    """Parquet stores a repeated value once, so a small file can stand for a huge table."""
    values = sum(chunk.num_values for chunk in _chunks(metadata))
    size = max(4 * values, sum(chunk.total_uncompressed_size for chunk in _chunks(metadata)))
    if metadata.num_rows > limits.VOCABULARY or size > limits.VECTOR_FILE_BYTES:
        raise OverLimit(
            f"{name} has over {limits.VOCABULARY:,} rows, or unpacks to more than "
            f"{wording.size(limits.VECTOR_FILE_BYTES)}; keep its first rows only."
        )
    if values > 2 * limits.IMPORTED_DIMENSIONS * metadata.num_rows:
        raise InputError(
            f"{name} has rows of over {limits.IMPORTED_DIMENSIONS:,} numbers; check that it is a "
            "file of word vectors."
        )


def count_numbers(path: Path, name: str) -> int:
    with _opened(path, name) as file:
        chunks = _chunks(file.metadata)
        return sum(c.num_values for c in chunks if c.physical_type != "BYTE_ARRAY")


def _text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return "" if cell is None else str(cell)


def _as_cells(batch: Any) -> list[Cells]:
    values = (column.to_pylist() for column in batch.columns)
    return [list(map(_text, row)) for row in zip(*values, strict=True)]


def rows_of(path: Path, name: str) -> Iterator[Cells]:
    """The names of the columns, and then each row, all as text."""
    with _opened(path, name) as file:
        yield file.schema_arrow.names
        for batch in file.iter_batches(_BATCH_ROWS):
            yield from _as_cells(batch)


def _vectors_in(batch: Any, chosen: columns.Columns) -> list[Any]:
    """A vector for each row, or None for a row without one."""
    arrays = [batch.column(n).to_numpy(zero_copy_only=False) for n in chosen.values]
    if not chosen.packed:
        return list(np.column_stack(arrays))
    return [cells.vector_in(cell) if isinstance(cell, str) else cell for cell in arrays[0]]


def _as_floats(vector: Any, dim: int) -> np.ndarray | None:
    try:
        floats = np.asarray(vector, float)
    except (ValueError, TypeError):
        return None
    return floats if floats.shape == (dim,) else None


def _add(batch: Any, chosen: columns.Columns, out: Collector) -> None:
    vectors = [_as_floats(vector, out.dim) for vector in _vectors_in(batch, chosen)]
    if chosen.word is None:
        for vector in vectors:
            out.add_wordless(vector)
        return
    for word, vector in zip(batch.column(chosen.word).to_pylist(), vectors, strict=True):
        if vector is None:
            out.reject(f"without {out.dim:,} readable numbers", _text(word))
        else:
            out.add(_text(word), vector)


def read(path: Path, out: Collector, report: Callable[[float], None]) -> str:
    with _opened(path, out.name) as file:
        first = next(file.iter_batches(_SAMPLE_ROWS), None)
        if first is None:
            raise out.unusable()
        texts = [n for n, field in enumerate(first.schema) if "string" in str(field.type)]
        chosen = columns.choose(first.schema.names, _as_cells(first), out.has_word_file, texts)
        if chosen.dim < 2:
            raise out.unusable()
        if chosen.are_records:
            raise out.not_vectors()
        (out.expect_wordless if chosen.word is None else out.expect)(chosen.dim)
        out.notes += chosen.notes
        for number, batch in enumerate(file.iter_batches(_BATCH_ROWS)):
            _add(batch, chosen, out)
            report(number * _BATCH_ROWS / file.metadata.num_rows)
    return "Parquet"
