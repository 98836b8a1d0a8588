"""Excel's workbooks from before 2007, with xlrd: each visible sheet is a table."""

import io
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import xlrd

from embeddings.core.errors import InputError
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.sheets import Sheet, cell_text, note_hidden, tables_of
from embeddings.core.text.table_shape import Cells

# About the years 1 and 9999, as Excel counts days. LibreOffice counts backwards before 1900.
_FIRST_DAY, _LAST_DAY = -690_000, 2_950_000
_DAY_ZERO = (datetime(1899, 12, 30), datetime(1904, 1, 1))


def _text(cell: Any, date_mode: int) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE and _FIRST_DAY < cell.value < 0:
        return cell_text(_DAY_ZERO[date_mode] + timedelta(seconds=round(cell.value * 86_400)))
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _LAST_DAY:
        moment = xlrd.xldate_as_datetime(cell.value, date_mode)
        return cell_text(moment if cell.value >= 1 else moment.time())
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value))
    return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell_text(cell.value)


def _rows(sheet: Any, date_mode: int) -> Iterator[Cells]:
    return ([_text(cell, date_mode) for cell in row] for row in sheet.get_rows())


def grids(file: File) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            str(file.source.path), logfile=io.StringIO(), on_demand=True, ragged_rows=True
        )
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        raise InputError(
            f"{file.name} is locked with a password; save it again without one."
        ) from None
    file.callback(book.release_resources)
    for number in range(book.nsheets):
        file.fraction = number / book.nsheets
        sheet = book.sheet_by_index(number)
        if sheet.visibility:
            note_hidden(sheet.name, file)
        else:
            # A text that many cells share is stored only once.
            values = (value for row in range(sheet.nrows) for value in sheet.row_values(row))
            file.charge(sum(len(value) + 1 for value in values if isinstance(value, str)))
            yield sheet.name, _rows(sheet, book.datemode)
        book.unload_sheet(number)


def read(file: File) -> Iterator[Table]:
    return tables_of(grids(file), file)
