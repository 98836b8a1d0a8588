"""OpenDocument spreadsheets: each visible sheet is a table.

The libraries for this format load a whole sheet and write out its repeated rows and columns, which
can number billions in a small file. So we stream the XML.
"""

from collections.abc import Iterator
from itertools import groupby, repeat

from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.odt import HIDDEN, SPACES, content_of
from embeddings.core.text.readers.sheets import NUMBERED_ROWS, Sheet, note_hidden, tables_of
from embeddings.core.text.readers.xml import Walker, without_prefixes
from embeddings.core.text.table_shape import Cells

_CELLS = ("table-cell", "covered-table-cell")
_MOST_COLUMNS = 2**14
# A cell may also hold drawings, which have text of their own.
_LEFT_OUT = HIDDEN | {"frame", "custom-shape", "shapes"}


class _Book(Walker):
    def __init__(self, file: File) -> None:
        super().__init__()
        self.file = file
        self.style, self.hidden_styles = "", set[str]()
        # The sheet's number and title, and whether it is shown.
        self.sheet, self.is_shown = (0, ""), True
        # The rows that are complete, each with its sheet and how often it repeats.
        self.rows: list[tuple[tuple[int, str], Cells, int]] = []
        self.cells: Cells = []
        self.parts: list[str] = []
        self.value = ""
        self.hidden_from = self.row_number = self.empty_cells = 0
        self.row_repeats = self.cell_repeats = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.hidden_from:
            return
        attributes = without_prefixes(attributes)
        if tag in _CELLS:
            self.parts = []
            self.cell_repeats = max(1, int(attributes.get("number-columns-repeated", 1)))
            # The text of a date or a number is formatted for some locale, and its value is not.
            date = attributes.get("date-value", "").removesuffix("T00:00:00").replace("T", " ")
            truth = attributes.get("boolean-value", "").title()
            self.value = date or truth or attributes.get("value", "")
        elif tag == "table-row":
            self.cells, self.empty_cells = [], 0
            self.row_repeats = max(1, int(attributes.get("number-rows-repeated", 1)))
        elif tag in SPACES:
            self.parts.append(SPACES[tag])
        elif tag in _LEFT_OUT:
            self.hidden_from = len(self.path)
        elif tag == "table":
            self.sheet = self.sheet[0] + 1, attributes.get("name", "")
            self.row_number = 0
            self.is_shown = attributes.get("style-name") not in self.hidden_styles
            if not self.is_shown:
                note_hidden(self.sheet[1], self.file)
        elif tag == "style":
            self.style = attributes.get("name", "")
        elif tag == "table-properties" and attributes.get("display") == "false":
            self.hidden_styles.add(self.style)

    def end(self, tag: str) -> None:
        if self.hidden_from:
            self.hidden_from *= self.hidden_from != len(self.path)
        elif tag == "p":
            self.parts.append("\n")
        elif tag in _CELLS:
            self._end_cell(self.value or "".join(self.parts).removesuffix("\n"))
        elif tag == "table-row" and self.is_shown:
            self._end_row()

    def text(self, text: str) -> None:
        if not self.hidden_from and "p" in self.path:
            self.parts.append(text)

    def _end_cell(self, text: str) -> None:
        if not text:
            self.empty_cells += self.cell_repeats
            return
        if len(self.cells) + self.empty_cells + self.cell_repeats > _MOST_COLUMNS:
            raise ValueError(f"a row has over {_MOST_COLUMNS:,} columns")
        self.cells += [""] * self.empty_cells + [text] * self.cell_repeats
        self.empty_cells = 0

    def _end_row(self) -> None:
        if self.cells:
            size = sum(map(len, self.cells)) + len(self.cells)
            self.file.check_record(size)
            self.file.charge(size * self.row_repeats)
            self.rows.append((self.sheet, self.cells, self.row_repeats))
        elif (wanted := min(self.row_repeats, NUMBERED_ROWS - self.row_number)) > 0:
            self.rows.append((self.sheet, [], wanted))
        self.row_number += self.row_repeats


def _rows(file: File) -> Iterator[tuple[tuple[int, str], Cells, int]]:
    book = _Book(file)
    for _ in book.walk(content_of(file)):
        yield from book.rows
        book.rows.clear()


def _grid(rows: Iterator[tuple[tuple[int, str], Cells, int]]) -> Iterator[Cells]:
    empty = 0
    for _, cells, times in rows:
        if not cells:
            empty += times
            continue
        yield from ([] for _ in range(empty))
        yield from map(list, repeat(cells, times))
        empty = 0


def grids(file: File) -> Iterator[Sheet]:
    for (_, title), rows in groupby(_rows(file), lambda row: row[0]):
        yield title, _grid(rows)


def read(file: File) -> Iterator[Table]:
    return tables_of(grids(file), file)
