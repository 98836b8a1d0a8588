"""Turns a reader's prose and tables into pieces of documents, with their metadata."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from embeddings.core import limits, wording
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.text import catalog, readers
from embeddings.core.text.catalog import Row
from embeddings.core.text.cleaning import Cleaner
from embeddings.core.text.gutenberg import Boilerplate
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.options import TextOptions
from embeddings.core.text.pieces import guess_documents, peek, pieces_of_cell, read_pieces
from embeddings.core.text.readers.file import File, Prose, Table
from embeddings.core.text.readers.text_column import text_columns
from embeddings.core.text.report import FileReport
from embeddings.core.text.sheets import masked

# Some text, whether a document ends after it, and that document's metadata.
Piece = tuple[str, bool, Row]
# A field, and either the value that a row must have in it or a function that is asked about each
# row in turn. A text that is not a table counts as one row without cells.
RowFilter = tuple[str, str | Callable[[Row], bool]]
# This very object is the metadata of a piece that ends a page.
ENDS_PAGE: Row = {}

_GUESS_CHARACTERS = 256 * 1024
_SAMPLE_ROWS = 500
_TALLIED_COLUMNS = 200
_LISTED_NAMES = 50
_SHEET_BYTES = 2**23
_SHEET_EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


class _TextTable(NamedTuple):
    title: str
    rows: Iterator[Row]
    sample: list[Row]
    # The columns that hold its text.
    columns: list[str]
    # The column that its format keeps text in, if there is one.
    text_column: str


def _parts_with_text(
    file: File, missed: list[tuple[str, InputError]]
) -> Iterator[Prose | _TextTable]:
    """A table in which no text is found is added to `missed`, with the reason."""
    for part in readers.read(file):
        if isinstance(part, Prose):
            yield part
            continue
        sample, rows = peek(part.rows, _SAMPLE_ROWS, lambda row: 1)
        try:
            columns = text_columns(sample, file, part.text_column)
        except InputError as error:
            missed.append((part.title, error))
        else:
            yield _TextTable(part.title, rows, sample, columns, part.text_column)


def read_file(file: File, condition: RowFilter | None) -> Iterator[Piece]:
    """Yield the file's pieces. With a `condition`, only table rows that meet it are read."""
    with file.blame_file():
        missed, cleaner = list[tuple[str, InputError]](), Cleaner(file)
        for part in _parts_with_text(file, missed):
            if isinstance(part, _TextTable):
                rows = cleaner.rows(part.rows, part.columns, part.sample)
                table = Table(rows, part.title, part.text_column)
                yield from _table(file, table, part.columns, condition)
            elif condition and not _meets(condition, {}):
                file.report.notes.append(f"Left out: it has no {condition[0]}.")
            else:
                yield from _prose(file, part, cleaner)
        if missed and not file.report.unit:
            raise missed[0][1]
        cleaner.write_notes()
        file.report.notes += [f"Left out {title}: it has no such text." for title, _ in missed]


def _meets(condition: RowFilter, cells: Row) -> bool:
    field, wanted = condition
    return wanted(cells) if callable(wanted) else catalog.value_of(cells, field) == wanted


def _metadata(row: Row, text_columns: list[str]) -> Row:
    return {
        catalog.column_name(name): value.strip()
        for name, value in row.items()
        if name not in text_columns
    }


def cells_in_file(file: File) -> Iterator[Row]:
    """The metadata of each row that `read_file` would ask its condition about."""
    with file.blame_file():
        for part in _parts_with_text(file, []):
            if isinstance(part, Prose):
                yield {}
            else:
                cells = (_metadata(row, part.columns) for row in part.rows)
                yield from Cleaner(file).rows(cells, [], [])


def _prose(file: File, prose: Prose, cleaner: Cleaner) -> Iterator[Piece]:
    boilerplate, unit = Boilerplate(), file.options.documents
    lines = boilerplate.strip(prose.lines) if file.options.drop_boilerplate else prose.lines
    first, lines = peek(lines, _GUESS_CHARACTERS, len)
    guess = unit in ("auto", "row")
    sample = "".join(first)
    file.report.unit = (prose.unit or guess_documents(sample)) if guess else unit
    lines = cleaner.lines(lines, sample)
    nothing: Row = {}
    for text, ends_document in read_pieces(lines, file.report.unit, file.options.tokenized):
        if file.last_page:
            *before_breaks, text = text.split("\f")
            yield from ((each, False, ENDS_PAGE) for each in before_breaks)
        yield text, ends_document, nothing
    file.report.left_out(boilerplate.words, "word", "of Project Gutenberg's boilerplate")


def _table(
    file: File, table: Table, columns: list[str], condition: RowFilter | None
) -> Iterator[Piece]:
    report, unit, tokenized = file.report, file.options.documents, file.options.tokenized
    report.unit = unit = "row" if unit == "auto" else unit
    # We count the spaces in each metadata column as a rough word count. That reveals text in a
    # column that was empty in the sampled rows.
    others: dict[str, int] = {}
    empty = unmatched = spaces = 0

    def wordier() -> list[str]:
        return [name for name, count in others.items() if count > 2 * spaces + 100]

    # Those that were longer in the sampled rows too have been judged not to be prose.
    judged = None
    for number, row in enumerate(table.rows):
        if number == _SAMPLE_ROWS:
            judged = wordier()
        metadata = _metadata(row, columns)
        if condition and not _meets(condition, metadata):
            unmatched += 1
            continue
        text = "\n\n".join(row.get(column, "") for column in columns)
        spaces += text.count(" ")
        for name, value in metadata.items():
            if name in others or len(others) < _TALLIED_COLUMNS:
                others[name] = others.get(name, 0) + value.count(" ")
        empty += not text.strip()
        for piece, ends_document in pieces_of_cell(text, unit, tokenized):
            yield (piece, False, {}) if unit == "file" else (piece, ends_document, metadata)
    yield "", True, {}
    where = f" of {table.title}" if table.title else ""
    rest = f"; {wording.listed(list(others))} became metadata" if others else ""
    report.notes.append(f"The text{where} is from {wording.listed(columns)}{rest}.")
    missed = [] if judged is None else [name for name in wordier() if name not in judged]
    if missed and file.options.text_column == "auto" and not table.text_column:
        report.warnings.append(
            f"There is more text in {wording.listed(missed)}, which was not read; "
            "name the text column."
        )
    report.left_out(empty, "row", "with no text")
    report.left_out(unmatched, "row", "outside this sub-corpus")


def find_sheets(
    files: list[Source], options: TextOptions, earlier_encodings: Mapping[str, str] | None = None
) -> tuple[dict[str, FileReport], dict[str, Row]]:
    """Find the metadata sheets, which are tables that describe the other files. Returns a report
    for each sheet, and the metadata of each file that they describe."""
    reports: dict[str, FileReport] = {}
    metadata: dict[str, Row] = {}
    tables: dict[str, list[Row]] = {}
    small = [
        f
        for f in files
        if f.extension in _SHEET_EXTENSIONS and f.path.stat().st_size < _SHEET_BYTES
    ]
    # With very many tables, testing whether each one is a metadata sheet would take too long.
    for source in small if len(files) > 1 and len(small) <= 50 else []:
        report = FileReport(source.name)
        earlier = (earlier_encodings or {}).get(source.name, "")
        try:
            with (
                File(
                    source,
                    TextOptions(encoding=options.encoding, header="yes"),
                    report,
                    earlier,
                ) as file,
                file.blame_file(),
            ):
                table = next((part for part in readers.read(file) if isinstance(part, Table)), None)
                rows = list(islice(table.rows, 2 * limits.UPLOAD_FILES)) if table else []
        except InputError:
            # The error is reported later, when this file is read as text.
            continue
        others = [f.name for f in files if f is not source]
        if described := catalog.sheet_by_file(rows, others):
            columns = wording.listed(list(next(iter(described.values()))))
            report.notes = [
                f"Not a text: it gives {columns} for {wording.counted(len(described), 'file')}."
            ]
            report.left_out(
                max(0, len(rows) - len(described)), "row", "naming no file here", warn=True
            )
            reports[source.name], tables[source.name] = report, rows
            for name, row in described.items():
                # A blank cell does not erase what another sheet says.
                known = metadata.setdefault(name, {})
                for column, cell in (masked(row) if options.mask else row).items():
                    known[column] = cell or known.get(column, "")
    texts = [f.name for f in files if f.name not in reports]
    for name, rows in tables.items():
        if match := Sheet(name, rows).match(texts, {}):
            # Another sheet may describe the files that this one does not.
            match = replace(match, undescribed=[each for each in texts if each not in metadata])
            reports[name].warnings += match.warnings(_LISTED_NAMES)
    return reports, metadata
