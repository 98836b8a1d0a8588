"""The first sheet of a spreadsheet, which may hold vectors or the words of a matrix."""

from collections.abc import Iterator
from contextlib import contextmanager

from embeddings.core.archives.unpacking import Source, package_kind
from embeddings.core.text import readers
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers import old_office
from embeddings.core.text.readers.file import File
from embeddings.core.text.report import FileReport
from embeddings.core.text.table_shape import Cells, trimmed


def kind_of(source: Source) -> str | None:
    """The name of the format, or None for a file that is not a spreadsheet."""
    is_old = source.head(8).startswith(old_office.SIGNATURE)
    kind = old_office.format_of(source) if is_old else package_kind(source)
    return kind if kind in readers.FORMATS and readers.FORMATS[kind].has_sheets else None


@contextmanager
def opened(source: Source) -> Iterator[Iterator[Cells]]:
    """The rows that are not blank, without the empty cells at their ends."""
    report = FileReport(source.name, format="a spreadsheet")
    with File(source, TextOptions(), report) as file, file.blame_file():
        yield filter(None, map(trimmed, readers.first_sheet(file) or ()))
