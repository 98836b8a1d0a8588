"""Reads CSV, TSV and other delimited tables."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from embeddings.core import limits
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.headers import is_header
from embeddings.core.text.readers.layout import has_text, rows_of
from embeddings.core.text.table_shape import DECLARATION, SEPARATORS, Cells, usual_width

_SAMPLE_CHARACTERS = 2**18
_LEAST_EVENNESS = 0.8

csv.field_size_limit(limits.CELL_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    columns: int = 1
    rows: int = 0
    # The share of rows that have the usual number of columns.
    evenness: float = 0.0
    # Whether a space mostly follows the separator, as it does in prose.
    spaced: bool = False
    # Whether the first row has a single cell, and whether it looks like a header.
    lone_first: bool = False
    headed: bool = False

    def parse(self, lines: Iterator[str]) -> Iterator[Cells]:
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        skip = self.columns > 1 or not self.spaced
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=skip)  # type: ignore[arg-type]


def _rows(text: str, separator: str, quoted: bool) -> list[Cells]:
    return list(filter(has_text, Dialect(separator, quoted).parse(io.StringIO(text, newline=""))))


def _may_be_table(text: str) -> bool:
    """A quick test that nearly all prose fails, and every table passes."""
    for separator in filter(text.__contains__, SEPARATORS.values()):
        for quoted in (True, False) if '"' in text else (True,):
            if rows := _rows(text, separator, quoted):
                columns, evenness = usual_width(rows)
                if columns > 1 and evenness > _LEAST_EVENNESS:
                    return True
    return False


def _measure(text: str, separator: str, quoted: bool) -> Dialect:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    raw = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, quoting=quoting))  # type: ignore[arg-type]
    rows = _rows(text, separator, quoted)
    if not rows:
        return Dialect(separator)
    columns, evenness = usual_width(rows)
    later = [cell for row in raw for cell in row[1:] if cell]
    spaced = sum(cell[0] == " " for cell in later) > 0.5 * len(later)
    first = len(rows[0]) == 1, is_header(rows[0], rows[1:200])
    return Dialect(separator, quoted, columns, len(rows), evenness, spaced, *first)


def _has_stray_quote(text: str, separator: str) -> bool:
    """Whether a closing quote is followed by more text in the same cell. Such a quote is part of
    the text, and not CSV quoting."""
    try:
        list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def _best(text: str, options: TextOptions) -> Dialect:
    separators = (
        [SEPARATORS[options.separator]]
        if options.separator != "auto"
        else list(SEPARATORS.values())
    )
    dialects = [_measure(text, separator, True) for separator in separators]
    best = max(dialects, key=lambda d: (d.columns > 1) * (d.evenness - 0.2 * d.spaced))
    if best.separator == "\t" or _has_stray_quote(text, best.separator):
        # Such files often use no quoting, and a quote in a cell's text would then swallow the rows
        # after it.
        bare = _measure(text, best.separator, False)
        if bare.rows > best.rows and bare.evenness >= best.evenness:
            return bare
    return best


def looks_like_table(text: str, options: TextOptions) -> bool:
    """Whether a file without a table's extension is a table. Prose with a comma in every line must
    not count as one."""
    if DECLARATION.match(text):
        return True
    if not _may_be_table(text):
        return False
    best = _best(text, options)
    if options.separator != "auto" or options.text_column != "auto":
        return best.columns > 1 and best.evenness > _LEAST_EVENNESS
    return (
        best.columns > 1
        and best.rows >= 3
        and best.evenness > 0.9
        and not best.spaced
        and not text[0].isspace()
        and (best.separator != "," or best.headed or ',"' in text or '",' in text)
    )


def grid_of(text: str) -> list[Cells]:
    """The cells of a small file that has three or more columns. They may also be separated by
    spaces alone."""
    if declared := DECLARATION.match(text):
        text, dialect = "\n" + text[declared.end() :], Dialect(declared[1], columns=3)
    else:
        dialect = _best(text[:_SAMPLE_CHARACTERS], TextOptions())
    if dialect.columns < 3:
        return [line.split() for line in text.split("\n")]
    return list(dialect.parse(io.StringIO(text, newline="")))


def read(file: File) -> Iterator[Table]:
    sample = file.open_text(newline="").read(_SAMPLE_CHARACTERS)
    text = file.open_text(newline="")
    lines = iter(partial(text.readline, limits.CELL_CHARACTERS), "")
    if declared := DECLARATION.match(sample):
        next(lines)
    dialect = Dialect(declared[1], columns=2) if declared else _best(sample, file.options)
    prose = (
        dialect.separator == ","
        and dialect.spaced
        and (dialect.lone_first or dialect.evenness < 0.8)
    )
    file.report.format = "TSV" if dialect.separator == "\t" and dialect.columns > 1 else "CSV"
    if (dialect.columns == 1 or prose) and file.options.separator == "auto":
        # The file has one column, and its commas are part of the text.
        rows = _noting_open_quotes(Dialect(",", spaced=True), lines, file)
        yield Table(rows_of(([",".join(cells)] for cells in rows), file))
        return
    name = next((n for n, s in SEPARATORS.items() if s == dialect.separator), dialect.separator)
    file.report.notes.append(f"Separator: {name}.")
    yield Table(rows_of(_noting_open_quotes(dialect, lines, file), file, dialect.separator))


def _noting_open_quotes(dialect: Dialect, lines: Iterator[str], file: File) -> Iterator[Cells]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    for cells in dialect.parse(watched()):
        # The parser reads past a row's last line only if a quote is still open.
        if ended:
            file.report.warnings.append(
                f"A quote that opens at “{cells[-1][:40]}” never closes, so the rest of the file "
                "is one cell; close it and upload the file again."
            )
        yield cells
