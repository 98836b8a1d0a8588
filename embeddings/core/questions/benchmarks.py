"""Benchmarks of rated pairs or analogies: the built-in ones, and a reader for uploaded files."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from statistics import median
from typing import Any

from embeddings.core import limits, wording
from embeddings.core.archives import unpacking
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.formats import workbooks
from embeddings.core.text import datasets, readers
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers import delimited
from embeddings.core.text.readers.file import File
from embeddings.core.text.report import FileReport
from embeddings.core.text.table_shape import trimmed
from embeddings.core.text.tokenizers import Normalizer

WORD_PAIRS, SENTENCE_PAIRS, ANALOGIES = "word pairs", "sentence pairs", "analogies"

_BUILT_IN = {
    "WordSim-353": "wordsim353.tsv",
    "SimLex-999": "simlex999.txt",
    "Google analogies": "questions-words.txt",
}
_RATING_NAME = re.compile(r"(?i)score|sim|rating|mean|human|gold|related|label")
_ID_NAME = re.compile(r"(?i)(.*[ _.])?(id|index|no|nr|#|year)?")
_ANALOGY_HEADER = re.compile(r"(?i)(word[ _]?)?(a|1) (word[ _]?)?(b|2|a\*) .*")
_EXPECTED = (
    "each row should be two words or sentences and a rating, or the four words of an analogy"
)

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Benchmark:
    """An item is [first, second, rating], or for analogies [category, a, b, c, d]."""

    name: str
    kind: str
    items: list[list[Any]]
    notes: list[str] = field(default_factory=list)


@cache
def built_in() -> list[Benchmark]:
    return [read(Source(file, datasets.path_of(file)), name) for name, file in _BUILT_IN.items()]


def read(source: Source, name: str) -> Benchmark:
    if source.path.stat().st_size > limits.BENCHMARK_BYTES:
        raise InputError(
            f"{source.name} is over {wording.size(limits.BENCHMARK_BYTES)}; use part of it."
        )
    readers.check_readable(source)
    report = FileReport(source.name, format="a table")
    with File(source, TextOptions(), report) as file, file.blame_file():
        lines = _lines(file)
    if len(lines) > limits.BENCHMARK_ITEMS:
        raise InputError(f"{source.name} has over {limits.BENCHMARK_ITEMS:,} rows; use part of it.")
    rated = sum(any(_number(cell) is not None for cell in cells) for _, cells in lines)
    widths = Counter(len(cells) for _, cells in lines if not cells[0].startswith(":"))
    if widths and widths.most_common(1)[0][0] in (4, 5) and 2 * rated < len(lines):
        kind, (items, bad) = ANALOGIES, _analogies(lines, widths.most_common(1)[0][0])
    else:
        items, bad = _pairs(lines, report)
        split = Normalizer("words", False).split
        wordy = items and median(len(split(f"{a} {b}")) for a, b, _ in items[:200]) > 5
        kind = SENTENCE_PAIRS if wordy else WORD_PAIRS
    if len(items) <= len(bad):
        what = f"The first sheet of {source.name}" if workbooks.kind_of(source) else source.name
        raise InputError(f"{what} is not a benchmark that Firth knows: {_EXPECTED}.")
    if bad:
        report.left_out(len(bad), "row", f"that did not fit the others (the first is row {bad[0]})")
    return Benchmark(name, kind, items, report.warnings + report.notes)


def _lines(file: File) -> list[Line]:
    grid: Iterable[list[str]]
    if (sheet := readers.first_sheet(file)) is not None:
        grid = sheet
    elif unpacking.is_packed(file.head):
        raise InputError(f"{file.name} is packed; send the text, CSV or spreadsheet file itself.")
    else:
        text = file.open_text().read().replace("\ufeff", "").replace("\0", "")
        # Comment lines are blanked and not removed, so that messages give the right row numbers.
        grid = delimited.grid_of(re.sub(r"(?m)^#(?:[ #].*)?$", "", text))
    lines = []
    for number, cells in enumerate(grid, 1):
        cells = [unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip() for cell in cells]
        if cells := trimmed(cells):
            lines.append((number, cells))
    return lines


def _number(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _in_header_order(lines: list[Line], width: int) -> list[Line]:
    """If a header names the four words of an analogy in another order, the columns are sorted."""
    header = next(cells for _, cells in lines if len(cells) == width)
    names = [re.sub(r"^word[ _]?", "", cell.lower()) for cell in header]
    for wanted in (set("abcd"), set("1234")):
        if wanted <= set(names):
            order = sorted(range(width), key=lambda n: (names[n] in wanted, names[n]))
            return [
                (number, [cells[n] for n in order] if len(cells) == width else cells)
                for number, cells in lines
            ]
    return lines


def _analogies(lines: list[Line], width: int) -> tuple[list[list[Any]], list[int]]:
    items: list[list[Any]] = []
    bad, category, lines = [], "", _in_header_order(lines, width)
    # With five columns, the category is the first or the last, whichever has fewer distinct values.
    full = [cells for _, cells in lines if len(cells) == 5]
    leads = len({cells[0] for cells in full}) <= len({cells[4] for cells in full})
    for number, cells in lines:
        if cells[0].startswith(":"):
            category = " ".join(cells)[1:].strip()
        elif len(cells) != width or not all(cells):
            bad.append(number)
        else:
            item = [category, *cells] if width == 4 else cells if leads else [cells[4], *cells[:4]]
            if items or not _ANALOGY_HEADER.fullmatch(" ".join(item[1:])):
                items.append(item)
    return items, bad


def _pairs(lines: list[Line], report: FileReport) -> tuple[list[list[Any]], list[int]]:
    first = next(
        (
            n
            for n, (_, cells) in enumerate(lines)
            if len(cells) > 2 and any(_number(c) is not None for c in cells)
        ),
        len(lines),
    )
    header = next((cells for _, cells in reversed(lines[:first]) if len(cells) > 2), [])
    body = [line for line in lines[first:] if line[1] != header]
    if not body:
        return [], []
    # A row above the first rated row may be a header, or a pair whose rating is unreadable. We add
    # a note unless it names a rating column.
    if doubted := [
        n
        for n, cells in lines[:first]
        if len(cells) > 2 and not _RATING_NAME.search(" ".join(cells[-3:]))
    ]:
        report.notes.append(
            f"Row {doubted[-1]} has no rating, and was taken for a header or title."
        )
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    columns = list(zip(*(cells[:width] for _, cells in body if len(cells) >= width), strict=True))
    names = [*header, *[""] * width]
    numeric = [
        n
        for n in range(width)
        if 2 * sum(_number(c) is not None for c in columns[n]) > len(columns[n])
    ]
    varied = sorted(set(range(width)) - set(numeric), key=lambda n: (-len(set(columns[n])), n))
    if not numeric or len(varied) < 2:
        return [], []

    def promise(n: int) -> tuple[bool, ...]:
        values = [value for cell in columns[n] if (value := _number(cell)) is not None]
        whole = all(value.is_integer() for value in values)
        counts_rows = whole and len(set(values)) == len(values) and values == sorted(values)
        named_id = bool(names[n] and _ID_NAME.fullmatch(names[n]))
        return not named_id, bool(_RATING_NAME.search(names[n])), not counts_rows, not whole

    rating, (a, b) = max(numeric, key=promise), sorted(varied[:2])
    if width > 3:
        used = [names[n] or f"column {n + 1}" for n in (a, b, rating)]
        report.notes.append(f"The pairs are {wording.listed(used[:2])}, rated by “{used[2]}”.")
    items, bad = [], []
    for number, cells in body:
        fits = len(cells) > max(a, b, rating) and (len(cells) == width or width > 3)
        if fits and cells[a] and cells[b] and (value := _number(cells[rating])) is not None:
            items.append([cells[a], cells[b], value])
        else:
            bad.append(number)
    return items, bad
