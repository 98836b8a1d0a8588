"""All the columns of a corpus."""

import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.text import catalog
from embeddings.core.text.catalog import Row
from embeddings.core.text.metadata import dates
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.saved import ColumnValues
from embeddings.core.text.metadata.sheet import Match, Sheet

DATE_ALIASES = ("date", "year")
_PERSONAL_DATE = re.compile(r"(?i)birth|born|death|died|(?<![a-z])dob(?![a-z])")


class FileCells(NamedTuple):
    name: str
    # From a sheet that was uploaded with the file, and from the file's name.
    from_sheet: Row
    from_name: Row


@dataclass(frozen=True, eq=False)
class Metadata(Mapping[str, Column]):
    """The columns by name. Every array has one entry for each document."""

    columns: dict[str, Column]
    file_names: Sequence[str]
    # Each document's place in `file_names`.
    files: np.ndarray
    # The number of each document's table row. A file of prose counts as one row.
    rows: np.ndarray
    # The columns that come from the names of files and folders.
    from_names: Collection[str] = ()
    # How the added sheet was paired with the corpus, if there is one and it could be.
    match: Match | None = None
    # The columns that come from it.
    added: Collection[str] = ()

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def date(self) -> Column | None:
        """The column that says when a document is from: the first with dates, unless a later one
        is called "date" or "year". Any other that is mostly blank comes last."""

        def rank(name: str) -> tuple[bool, ...]:
            is_sparse = 2 * int(np.count_nonzero(self[name].codes >= 0)) < len(self.files)
            is_other = name.lower() not in DATE_ALIASES
            return is_sparse and is_other, name in self.from_names, is_other

        dated = (self[name] for name in sorted(self, key=rank) if not _PERSONAL_DATE.search(name))
        return next((column for column in dated if column.kind == "date"), None)

    def find(self, name: str) -> Column | None:
        """Look a column up as people type it. Failing that, "date" and "year" mean `date`."""
        if name in self:
            return self[name]
        wanted = catalog.key(catalog.column_name(name) if name == "tokens" else name)
        same = (column for own, column in self.items() if catalog.key(own) == wanted)
        return next(same, None) or (self.date if name.lower() in DATE_ALIASES else None)

    def column(self, name: str, field: str | None = None) -> Column:
        """The same as `find`, but a wrong name is an error in the parameter `field`."""
        if column := self.find(name):
            return column
        way_out = (
            f"choose from {wording.listed(list(self), 20)}"
            if self
            else "add a sheet of metadata that names the files, or use a table with more columns"
        )
        raise InputError(f"There is no column “{name[:60]}”; {way_out}.", field)

    def only(self, names: Collection[str]) -> "Metadata":
        kept = {name: column for name, column in self.items() if name in names}
        return replace(self, columns=kept, match=None, added=())

    def by_own_names(self, typed: Mapping[str, str]) -> dict[str, str]:
        """The same values under the columns' own names. Those for no column are left out."""
        return {found.name: value for name, value in typed.items() if (found := self.find(name))}

    def with_types(self, chosen: Mapping[str, str]) -> "Metadata":
        by_name = self.by_own_names(chosen)
        columns = {name: column.with_type(by_name.get(name, "")) for name, column in self.items()}
        return replace(self, columns=columns)

    def with_saved(self, saved: Sequence[ColumnValues]) -> "Metadata":
        """Each document has its own value, but those of one row or file still belong together."""
        given_for = "file" if self.rows[-1] == self.files[-1] else "row"
        names = {catalog.key(each.name) for each in saved}
        columns = {name: each for name, each in self.items() if catalog.key(name) not in names}
        for each in saved:
            column = Column(each.name, *each.coded, given_for, self.rows, each.kind)
            columns[each.name] = column.with_type() if each.kind == "category" else column
        return replace(self, columns=columns)

    def match_for(self, sheet: Sheet) -> Match | None:
        return sheet.match(self.file_names, {name: each.labels for name, each in self.items()})

    def with_sheet(self, sheet: Sheet) -> "Metadata":
        """The sheet's columns take the place of any with the same names. A document for which
        the sheet has no value keeps the one that it had."""
        if (match := self.match_for(sheet)) is None:
            return self
        if match.joined_to == "file":
            keys, codes, units = self.file_names, self.files, self.files
        else:
            joined = self[match.joined_to]
            keys, codes, units = joined.labels, joined.codes, joined.codes
        # Types are settled on the whole sheet, so that they are the same in every sub-corpus.
        rows = np.arange(len(sheet.rows))
        types = {
            name: Column(name, labels, own[rows], "row", rows).with_type().settled_type
            for name, (labels, own) in _coded(sheet.rows).items()
        }
        added = {
            name: Column(name, labels, own[codes], match.joined_to, units, types.get(name, ""))
            for name, (labels, own) in _coded([match.cells.get(key, {}) for key in keys]).items()
        }
        for name, column in added.items():
            if earlier := self.find(name):
                added[name] = _corrected(earlier, column)
        replaced = set(map(catalog.key, added))
        kept = {name: each for name, each in self.items() if catalog.key(name) not in replaced}
        from_names = [name for name in self.from_names if name in kept]
        return replace(
            self, columns=added | kept, from_names=from_names, match=match, added=list(added)
        )


class _Cells:
    """Collects the cells of many rows compactly, by column."""

    def __init__(self) -> None:
        self.rows = 0
        self._columns: dict[str, tuple[dict[str, int], array[int], array[int]]] = {}

    def add(self, row: Row) -> None:
        for name, cell in row.items():
            if not cell or len(cell) > limits.METADATA_CHARACTERS:
                continue
            if (column := self._columns.get(name)) is None:
                if len(self._columns) == limits.METADATA_COLUMNS:
                    continue
                column = self._columns[name] = ({}, array("i"), array("i"))
            labels, rows, codes = column
            rows.append(self.rows)
            codes.append(labels.setdefault(cell, len(labels)))
        self.rows += 1

    def coded(self) -> dict[str, tuple[list[str], np.ndarray]]:
        """Each column's labels, and each row's code. One more code, of -1, follows the rows, so
        that looking up row -1 gives a blank."""
        coded = {}
        for name, (labels, rows, codes) in self._columns.items():
            dense = np.full(self.rows + 1, -1, np.min_scalar_type(-len(labels) - 2))
            dense[np.asarray(rows)] = codes
            coded[catalog.column_name(name)] = list(labels), dense
        return coded


def _coded(rows: Iterable[Row]) -> dict[str, tuple[list[str], np.ndarray]]:
    cells = _Cells()
    for row in rows:
        cells.add(row)
    return cells.coded()


def build(files: Sequence[FileCells], rows: Iterable[tuple[int, int, Row]]) -> Metadata:
    """Each of `rows` is its file's number, how many documents it has, and its cells."""
    cells, file_of_row, sizes = _Cells(), array("i"), array("q")
    for number, documents, row in rows:
        cells.add(row)
        file_of_row.append(number)
        sizes.append(documents)
    row_of = np.repeat(np.arange(cells.rows, dtype=np.int32), sizes)
    file_of = np.asarray(file_of_row)[row_of]
    columns = {
        name: Column(name, labels, codes[file_of], "file", file_of)
        for name, (labels, codes) in _coded(file.from_sheet for file in files).items()
    }
    by_key = {catalog.key(name): name for name in columns}
    for name, (labels, codes) in cells.coded().items():
        column = Column(name, labels, codes[row_of], "row", row_of)
        # Two files may spell a column's name differently, as in "Date" and "date".
        name = by_key.setdefault(catalog.key(name), name)
        if name in columns and name != column.name and _overlap(columns[name], column):
            name = column.name
        columns[name] = _filled_in(columns[name], column) if name in columns else column
    from_names = []
    for name, (labels, codes) in _coded(file.from_name for file in files).items():
        from_names.append(f"{name} in name" if name in by_key else name)
        columns[from_names[-1]] = Column(from_names[-1], labels, codes[file_of], "file", file_of)
    metadata = Metadata(columns, [file.name for file in files], file_of, row_of, from_names)
    return _with_dates_from_names(metadata)


def _with_dates_from_names(metadata: Metadata) -> Metadata:
    """A file that has no value in the column of dates gets the date in its name."""
    in_name = metadata.only(metadata.from_names).date
    given = [name for name in metadata if name not in metadata.from_names]
    name = next((name for name in given if name.lower() in DATE_ALIASES), None)
    if not (in_name and name and metadata[name].kind == "date"):
        return metadata
    is_dated = np.isin(metadata.files, metadata.files[metadata[name].codes >= 0])
    others = replace(in_name, codes=np.where(is_dated, -1, in_name.codes))
    if not np.any(others.codes >= 0):
        return metadata
    return replace(metadata, columns=metadata.columns | {name: _corrected(others, metadata[name])})


def _corrected(earlier: Column, later: Column) -> Column:
    """The later column, with its blanks taken from the earlier one, which may write its dates or
    numbers in another way."""
    kept = np.count_nonzero((later.codes < 0) & (earlier.codes >= 0))
    if not kept:
        return later
    main = earlier if kept > np.count_nonzero(later.codes >= 0) else later
    first, second = (each if each is main else _written_as(main, each) for each in (later, earlier))
    merged = _filled_in(first, second)
    return Column(
        later.name, merged.labels, merged.codes, main.given_for, main.units, main.settled_type
    )


def _written_as(model: Column, column: Column) -> Column:
    """The column, with each cell respelt that `model` would read as another date or number."""

    def respelt(cell: str) -> str:
        if column.kind == "number" and column.decimal_comma != model.decimal_comma:
            return cell.translate(str.maketrans(".,", ",."))
        if column.kind == "date" and (period := column.period(cell)) != model.period(cell):
            return dates.as_typed(period) if period else cell
        return cell

    return (
        replace(column, labels=list(map(respelt, column.labels)))
        if column.kind == model.kind
        else column
    )


def _overlap(first: Column, second: Column) -> bool:
    return bool(np.any((first.codes >= 0) & (second.codes >= 0)))


def _filled_in(first: Column, second: Column) -> Column:
    """The first column, with its blanks taken from the second."""
    labels: dict[str, int] = {}

    def recoded(column: Column, codes: np.ndarray) -> np.ndarray:
        new = np.full(len(column.labels) + 1, -1)
        for code in np.unique(codes[codes >= 0]).tolist():
            new[code] = labels.setdefault(column.labels[code], len(labels))
        return new[codes]

    own = recoded(first, first.codes)
    codes = np.maximum(own, recoded(second, np.where(own >= 0, -1, second.codes)))
    return replace(second, name=first.name, labels=list(labels), codes=codes)
