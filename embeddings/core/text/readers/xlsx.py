"""Excel workbooks: each visible sheet is a table, and a formula is its last computed value."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet._reader import WorkSheetParser

from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.sheets import (
    MOST_EMPTY,
    NUMBERED_ROWS,
    Sheet,
    cell_text,
    note_hidden,
    tables_of,
)

# Strict workbooks differ in their namespaces, of which openpyxl knows only the usual ones.
_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL = b"http://schemas.openxmlformats.org/"
_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
}


class _Translated(io.RawIOBase):
    """A part with the usual namespaces in place of the strict ones. They are declared at the start
    of a large part, and the parts that name them throughout are small."""

    def __init__(self, part: IO[bytes]) -> None:
        self.part, start = part, part.read(2**20)
        for strict, usual in _NAMESPACES.items():
            start = start.replace(strict, usual)
        self.start = io.BytesIO(start)

    def readinto(self, buffer: Any) -> int:
        data = self.start.read(len(buffer)) or self.part.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self.part.close()
        super().close()


class _Package(zipfile.ZipFile):
    def open(self, name: Any, *args: Any, **kwargs: Any) -> Any:
        return _Translated(super().open(name, *args, **kwargs))


def _rows(book: Any, sheet: Any) -> Iterator[list[str]]:
    """openpyxl's `iter_rows` makes every empty row up to the last row number, which can be in the
    billions, so we use the parser beneath it. That also ignores the sheet's declared size, which
    many programs write wrongly."""
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        last = 0
        for number, cells in parser.parse():
            yield from ([] for _ in range(last + 1, min(number, NUMBERED_ROWS)))
            last = max(last, number)
            texts = {cell["column"]: cell_text(cell["value"]) for cell in cells}
            # Formatting alone can put an empty cell in the last of 16,384 columns.
            used = (column if text else min(column, MOST_EMPTY) for column, text in texts.items())
            yield [texts.get(column + 1, "") for column in range(max(used, default=0))]


def read(file: File) -> Iterator[Table]:
    return tables_of(grids(file), file)


def grids(file: File) -> Iterator[Sheet]:
    file.enter_context(warnings.catch_warnings(action="ignore", category=UserWarning))
    stream = file.enter_context(file.source.path.open("rb"))
    reader: Any = ExcelReader(stream, read_only=True, data_only=True)
    reader.archive = _Package(stream)
    reader.read()
    book = reader.wb
    file.callback(book.close)
    for number, sheet in enumerate(book.worksheets):
        file.fraction = number / len(book.worksheets)
        if sheet.sheet_state != "visible":
            note_hidden(sheet.title, file)
            continue
        yield sheet.title, _rows(book, sheet)
