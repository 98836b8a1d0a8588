"""A table, whose rows are shown through its columns and downloaded whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from embeddings.blocks.inline import Text

Row = TypeVar("Row")


@dataclass(frozen=True)
class Column(Generic[Row]):
    heading: str
    cell: Callable[[Row], Text]
    is_numeric: bool = False
    # On a page, each cell has a bar beside it, of this length from 0 to 1.
    bar: Callable[[Row], float] | None = None


@dataclass(frozen=True)
class Table(Generic[Row]):
    """The title names the table in a report, and to a screen reader. A page shows a heading only if
    the table is in a `Section`. A table without rows is not shown, nor a column without text."""

    title: str
    rows: Sequence[Row]
    columns: Sequence[Column[Row]]
    # Also offer the rows as a download of this title, with all their fields. They must then be
    # records. See `Download`.
    download: str = ""
    # Picks the rows to show in grey.
    is_quiet: Callable[[Row], bool] = lambda row: False
    # Set this if the first column names the rows and the others need no headings.
    is_list_of_facts: bool = False

    @staticmethod
    def of_facts(title: str, facts: Sequence[tuple[str, Text]]) -> "Table[tuple[str, Text]]":
        """A label and a value on each row."""
        columns = [
            Column[tuple[str, Text]]("Item", lambda fact: fact[0]),
            Column[tuple[str, Text]]("Value", lambda fact: fact[1]),
        ]
        return Table(title, facts, columns, is_list_of_facts=True)
