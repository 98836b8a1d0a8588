"""Decides which files and rows a sub-corpus has.

A condition such as `date < 1861-03-05` depends on how the whole column is read, so the metadata is
surveyed before any text is.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from embeddings.core.archives.unpacking import Skipped, Source
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.run import Run
from embeddings.core.text import catalog, sheets
from embeddings.core.text.catalog import Row
from embeddings.core.text.documents import RowFilter, cells_in_file
from embeddings.core.text.metadata import conditions, dates, file_names
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.metadata.table import DATE_ALIASES, FileCells, build
from embeddings.core.text.metadata.types import types_in
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers.file import File
from embeddings.core.text.report import FileReport

_REPORT_EVERY_ROWS = 20_000
_SAMPLED_VALUES = 20_000


class _Sampler:
    """Keeps the survey's memory small. Of a column that no condition needs, such as an id, only
    enough is kept to settle its type."""

    def __init__(self, fields: Sequence[str], sheet: Sheet | None) -> None:
        self._date_fields = [field for field in fields if field.lower() in DATE_ALIASES]
        needed = {catalog.key(name) for name in [*fields, *(sheet.columns if sheet else ())]}
        self._is_needed = cache(lambda name: catalog.key(name) in needed)
        self._seen: defaultdict[str, set[str]] = defaultdict(set)

    def thinned(self, cells: Row) -> Row:
        # "date" may stand for any of the columns, unless one has that name.
        if any(catalog.value_of(cells, field) is None for field in self._date_fields):
            return cells
        kept = {}
        for name, cell in cells.items():
            if not self._is_needed(name):
                cell, seen = dates.day_part(cell), self._seen[name]
                if len(seen) == _SAMPLED_VALUES and cell not in seen:
                    continue
                seen.add(cell)
            kept[name] = cell
        return kept


class Selection:
    def __init__(
        self,
        entries: Sequence[Source | Skipped],
        described: Mapping[str, Row],
        sheet_names: Sequence[str],
        options: TextOptions,
        sheet: Sheet | None,
        earlier_encodings: Mapping[str, str],
        run: Run,
    ) -> None:
        """`described` has the cells of each file from the uploaded sheets, which `sheet_names`
        names. `sheet` is one that was given apart from the files."""
        self._options, self._encodings, self._run = options, earlier_encodings, run
        real = [entry for entry in entries if not (isinstance(entry, Skipped) and entry.litter)]
        self.from_names = file_names.cells_in([entry.name for entry in real])
        self._entries = [entry for entry in real if entry.name not in sheet_names]
        self._numbers = {id(entry): number for number, entry in enumerate(self._entries)}
        self._unreadable: set[int] = set()
        self._fields = [
            field
            for field in conditions.fields_in(options.where)
            if field not in conditions.PLACES and not file_names.FOLDER_LEVEL.fullmatch(field)
        ]
        files = [
            FileCells(name, described.get(name, {}), self.from_names.get(name, {}))
            for name in (entry.name for entry in self._entries)
        ]
        sheet = sheet and sheets.as_read_with(sheet, options)
        metadata = build(files, self._survey(files, sheet))
        metadata = metadata.with_types(chosen := types_in(options.column_types))
        self.types = {name: column.settled_type for name, column in metadata.items()}
        self._metadata = metadata.with_sheet(sheet).with_types(chosen) if sheet else metadata
        self._results = conditions.evaluate(options.where, self._metadata)
        self._bounds = np.searchsorted(metadata.files, np.arange(len(files) + 1))

    def _survey(
        self, files: Sequence[FileCells], sheet: Sheet | None
    ) -> Iterator[tuple[int, int, Row]]:
        """A file is opened only if the conditions ask about something that its rows may have."""
        sampler = _Sampler(self._fields, sheet)
        match = sheet and sheet.match([file.name for file in files], {})
        for number, (entry, file) in enumerate(zip(self._entries, files, strict=True)):
            known = file.from_sheet | (match.cells.get(file.name, {}) if match else {})
            cells = None
            if isinstance(entry, Source) and not all(
                catalog.value_of(known, f) for f in self._fields
            ):
                for cells in self._cells_in(number, entry):
                    yield number, 1, sampler.thinned(cells)
            if cells is None:
                yield number, 1, {}

    def _cells_in(self, number: int, source: Source) -> Iterator[Row]:
        earlier = self._encodings.get(source.name, "")
        try:
            with File(source, self._options, FileReport(source.name), earlier) as file:
                for row, cells in enumerate(cells_in_file(file)):
                    if row % _REPORT_EVERY_ROWS == 0:
                        self._run.report((number + file.fraction) / len(self._entries))
                    yield cells
        except OverLimit:
            raise
        except InputError:
            # The error is reported when the file is read for its text.
            self._unreadable.add(number)

    def of(self, entry: Source | Skipped) -> RowFilter | bool:
        """True for all of a file, False if it is outside the sub-corpus, or else a filter for its
        rows. A file that lacks a column gets one too, so that the receipt says why it is out."""
        if (number := self._numbers.get(id(entry))) is None:
            return False
        rows = slice(*self._bounds[number : number + 2])
        kept = np.logical_and.reduce([meets[rows] for _, meets in self._results])
        if kept.all():
            return True
        lacking = ""
        for condition, meets in self._results:
            if not meets[rows].any():
                column = self._metadata.find(condition.field)
                has_value = column is None or np.any(column.codes[rows] >= 0)
                if has_value and (column is None or number not in self._unreadable):
                    return False
                lacking = lacking or condition.field
        answers = iter(kept.tolist())
        return lacking, lambda cells: next(answers, False)
