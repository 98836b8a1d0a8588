"""What the readers of spreadsheets share."""

from collections.abc import Iterable, Iterator
from typing import Any

from embeddings.core.text.readers import office_escapes
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.layout import rows_of
from embeddings.core.text.table_shape import Cells

# A sheet's title and its rows.
Sheet = tuple[str, Iterator[Cells]]

# Empty rows matter only near the top, for finding title rows and for row numbers in messages.
NUMBERED_ROWS = 10_000
# Empty cells at the end of a row are kept up to this column, so that rows are equally long.
MOST_EMPTY = 256


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return office_escapes.decoded(str(value)).removesuffix(" 00:00:00")


def note_hidden(title: str, file: File) -> None:
    file.report.notes.append(f"Left out the hidden sheet “{title}”.")


def tables_of(sheets: Iterable[Sheet], file: File) -> Iterator[Table]:
    return (Table(rows_of(grid, file), f"the sheet “{title}”") for title, grid in sheets)
