"""Finds a table's title rows and header. The options override each guess."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from embeddings.core import wording
from embeddings.core.text.catalog import Row
from embeddings.core.text.pieces import peek
from embeddings.core.text.readers import surveys, totals
from embeddings.core.text.readers.file import File
from embeddings.core.text.readers.headers import USUAL_NAMES, grouped_header, is_header
from embeddings.core.text.readers.text_column import prose_in
from embeddings.core.text.table_shape import Cells

_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def has_text(cells: Cells) -> bool:
    return any(map(str.strip, cells))


def _title_rows(sample: list[Cells]) -> int:
    """The number of title rows: rows at the top that are much emptier than the table below them."""
    counts = Counter(filter(None, map(_filled, sample)))
    if not counts:
        return 0
    usual = max(counts, key=lambda count: (counts[count], count))
    for number, cells in enumerate(sample[:_MOST_TITLE_ROWS]):
        above_blank = number + 2 < len(sample) and number < 5 and not _filled(sample[number + 1])
        sparse = _filled(cells) < min(usual, 2) or (
            _filled(cells) < usual and (above_blank or len(cells) < usual)
        )
        # In a table of one column, a title can be recognized only by the blank row and the header
        # that follow it.
        lone = (
            usual == 1
            and above_blank
            and USUAL_NAMES.fullmatch("".join(sample[number + 2]).strip())
        )
        # pandas leaves the header's first cell empty, above its index column.
        indexed = len(cells) == usual == _filled(cells) + 1 > 1 and not cells[0]
        if indexed or not (sparse or lone):
            return number
    return 0


def column_name(text: str) -> str:
    """Control characters become spaces. PostgreSQL could not store a name that had a NUL."""
    return " ".join(_CONTROL.sub(" ", text).replace("\ufeff", "").split())


def _names(header: Cells, width: int) -> list[str]:
    names: list[str] = []
    taken: set[str] = set()
    for number in range(width):
        name = column_name(header[number]) if number < len(header) else ""
        names.append(f"{name} {number + 1}" if name in taken else name or f"column {number + 1}")
        taken.add(names[-1])
    return names


def _may_have_more_headers(file: File) -> bool:
    return file.options.header in ("auto", "yes")


def _completes_header(rows: list[Cells]) -> bool:
    """Whether the first row, though as short as a title, has names that the second one needs."""
    if _filled(rows[0]) < 2 or not has_text(rows[1]):
        return False
    grouped = grouped_header(list(filter(has_text, rows)))
    return grouped is not None and grouped[0] != [cell.strip() for cell in rows[1]]


def _header(sample: list[Cells], file: File) -> tuple[Cells, int]:
    """The header's cells, and how many rows it takes up."""
    if _may_have_more_headers(file):
        if further := surveys.further_header_rows(sample):
            file.report.left_out(len(further), "further header row", "of a survey")
            return surveys.full_header(sample[0], further[0]), 1 + len(further)
        if grouped := grouped_header(sample):
            file.report.left_out(grouped[1] - 1, "row", "of groups above the header")
            return grouped
    chosen = file.options.header
    has_header = is_header(sample[0], sample[1:]) if chosen == "auto" else chosen != "no"
    return (sample[0], 1) if has_header else ([], 0)


def rows_of(grid: Iterable[Cells], file: File, separator: str = "") -> Iterator[Row]:
    """Yield each row as a dict by column name. `separator` is used to rejoin a cell that was split
    because it lacked quotes."""
    options, report = file.options, file.report
    sample, grid = peek(grid, _SAMPLE_ROWS, lambda cells: 1)
    if options.title_rows != "auto":
        skip = int(options.title_rows)
    elif _may_have_more_headers(file) and (start := surveys.header_position(sample)) is not None:
        # A survey's header can have so many empty cells that it would be taken for a title.
        skip = start
    else:
        skip = _title_rows(sample)
        if skip and _may_have_more_headers(file) and _completes_header(sample[skip - 1 :]):
            skip -= 1
    report.left_out(sum(map(has_text, islice(grid, skip))), "title row")
    sample, grid = peek(filter(has_text, grid), _SAMPLE_ROWS, lambda cells: 1)
    if not sample:
        return
    header, header_rows = _header(sample, file)
    headers, has_header = sample[:header_rows], header_rows > 0
    grid, sample = islice(grid, header_rows, None), sample[:has_header] + sample[header_rows:]
    if not has_header:
        report.notes.append("No header: the first row is data.")
    widths = Counter(map(len, sample))
    width = (len(header) or widths.most_common(1)[0][0]) if separator else max(widths)
    names, overfull, repeats = _names(header, width), 0, 0
    regular = [
        dict(zip(names, cells, strict=False))
        for cells in sample[has_header:]
        if len(cells) <= width
    ]
    amounts = prose_in(regular)
    wordiest = names.index(max(amounts, key=amounts.__getitem__)) if amounts else width - 1
    if options.drop_furniture:
        grid = totals.without_totals(grid, sample[has_header:], report)
    for cells in grid:
        if cells in headers:
            repeats += 1
            continue
        if separator and len(cells) > width and has_text(cells[width:]):
            overfull += width > 1
            end = wordiest + len(cells) - width + 1
            cells[wordiest:end] = [separator.join(cells[wordiest:end])]
        elif len(cells) > len(names) and not separator:
            names = _names(header, len(cells))
        yield dict(zip(names, cells, strict=False))
    report.left_out(repeats, "repeat", "of the header")
    if overfull:
        report.warnings.append(
            f"{wording.counted(overfull, 'row')} had too many cells, which were taken as part of "
            f"“{names[wordiest]}”; check the separator and the quotes."
        )
