"""Reads a sheet of metadata that is given apart from the text."""

import zipfile
from collections import Counter
from itertools import islice

from embeddings.core import limits, wording
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.text import readers
from embeddings.core.text.catalog import Row
from embeddings.core.text.cleaning import masking, mojibake
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.report import FileReport


def read_sheet(source: Source) -> Sheet:
    """The first table in the file. Its first row must name the columns."""
    if _unpacked_size(source) > limits.SHEET_BYTES:
        raise InputError(
            f"A sheet of metadata can be {wording.size(limits.SHEET_BYTES)} at most; leave out "
            "the columns that you do not need."
        )
    # A plain text file can only be meant as a table here.
    plain = {"format": "csv"} if source.extension in ("", ".txt") else {}
    options = TextOptions.parse({"header": "yes", **plain})
    with File(source, options, FileReport(source.name)) as file, file.blame_file():
        table = next((part for part in readers.read(file) if isinstance(part, Table)), None)
        rows, characters = [], 0
        for row in islice(table.rows, limits.SHEET_ROWS + 1) if table else ():
            rows.append({_storable(name): _storable(cell) for name, cell in row.items()})
            characters += sum(map(len, [*row, *row.values()]))
            if len(rows) > limits.SHEET_ROWS or characters > 2 * limits.SHEET_BYTES:
                raise InputError(
                    f"{source.name} is too large for a sheet of metadata, which can have "
                    f"{limits.SHEET_ROWS:,} rows; leave out what you do not need."
                )
    if not rows or len(rows[0]) < 2:
        raise InputError(
            f"{source.name} is not a table of metadata; save a CSV or Excel file with a header, a "
            "column of file names, and a column for each thing that is known about them."
        )
    return Sheet(source.name, rows)


def _unpacked_size(source: Source) -> int:
    if not zipfile.is_zipfile(source.path):
        return source.path.stat().st_size
    with zipfile.ZipFile(source.path) as package:
        return sum(member.file_size for member in package.infolist())


def _storable(cell: str) -> str:
    cell = cell.replace("\0", "").encode(errors="replace").decode()
    return cell if cell.isascii() else mojibake.fix_mojibake(cell, Counter())


def masked(row: Row) -> Row:
    return {name: masking.mask(cell, Counter(), name) for name, cell in row.items()}


def as_read_with(sheet: Sheet, options: TextOptions) -> Sheet:
    return Sheet(sheet.name, list(map(masked, sheet.rows))) if options.mask else sheet
