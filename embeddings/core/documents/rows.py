"""A corpus as a table with a row for each document, in a file that other programs open."""

import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from embeddings.core.documents import parquet
from embeddings.core.errors import InputError
from embeddings.core.formats.spreadsheet import to_csv
from embeddings.core.text.corpus import Corpus

if TYPE_CHECKING:
    import pyarrow as pa

EXTENSIONS = ("csv", "xlsx", "parquet")
# Excel's limits. Its first row is the header.
_SHEET_ROWS, _CELL_CHARACTERS = 2**20 - 1, 2**15 - 1


def _csv(batches: "Iterator[pa.RecordBatch]") -> Iterator[bytes]:
    for number, batch in enumerate(batches):
        yield to_csv(batch.to_pylist(), is_continued=number > 0, is_exact=True)


def _xlsx(batches: "Iterator[pa.RecordBatch]") -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    sheet = (workbook := Workbook(write_only=True)).create_sheet("Documents")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub(" ", value)
        is_long = len(text) > _CELL_CHARACTERS
        written = WriteOnlyCell(sheet, f"{text[: _CELL_CHARACTERS - 1]}…" if is_long else text)
        # Otherwise text that begins with = would be a formula.
        written.data_type = "s"
        return written

    for number, batch in enumerate(batches):
        rows = (row.values() for row in batch.to_pylist())
        for row in rows if number else [batch.schema.names, *rows]:
            sheet.append(list(map(cell, row)))
    with tempfile.TemporaryFile() as file:
        workbook.save(file)
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")


def blocks(corpus: Corpus, extension: str, with_text: bool = True) -> Iterator[bytes]:
    """Any refusal is raised at once, before the first block is made."""
    if extension not in EXTENSIONS:
        raise InputError(f"A table cannot be written so; choose from {', '.join(EXTENSIONS)}.")
    if extension == "xlsx" and corpus.documents > _SHEET_ROWS:
        raise InputError(f"An Excel sheet has room for {_SHEET_ROWS:,} rows; use CSV or Parquet.")
    write = {"csv": _csv, "xlsx": _xlsx, "parquet": parquet.blocks}[extension]
    return write(parquet.batches(None, corpus, "document", with_text))
