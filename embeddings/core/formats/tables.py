"""Vectors in a table, as R, pandas and spreadsheets save them, and matrices of bare numbers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_high

import numpy as np

from embeddings.core import wording
from embeddings.core.formats import cells, columns
from embeddings.core.formats.collector import Collector
from embeddings.core.text.table_shape import DECLARATION, SEPARATORS, Cells, usual_width

# Vectors, unlike texts, may also be separated by spaces.
_SEPARATORS = "".join(SEPARATORS.values()) + " "
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 50_000
# `0 1` is not a shape, but the header that pandas gives to two columns.
_SHAPE = re.compile(r"(?!\s*0\s+1\s)\s*(\d{1,12})[ \t]+(\d{1,9})\s*")
# A phrase in quotes, or a cell before a tab in which a quote is doubled.
_SURELY_QUOTED = re.compile(r'"[^"\d]+ [^"]+"\s|"[^"\t]*+""[^\t]*"\t')
# A first row such as `cat 1 2 3` is too short to be sure that it numbers the columns.
_COLUMNS_TO_BE_SURE = 8
_SUMMARY_NAME = re.compile(r"(?i)((grand )?total[se]?|sum|all|mean|average|summe|gesamt|somme):?")


@dataclass(frozen=True)
class Layout:
    # The number of rows before the first vector. The header is the last of them, if there is one.
    above: int
    header: Cells | None
    width: int
    columns: columns.Columns


def _numbers_in(row: Cells) -> int:
    single = sum(map(cells.is_number, row))
    # Under the wrong separator a whole line is one cell, which must not pass for a vector.
    is_unsplit = len(row) == 1 and "[" not in row[0]
    if is_unsplit or single + 1 >= len(row) > 2:
        return single
    return max(single, *(len(cells.vector_in(cell)) for cell in row))


def separator_of(lines: list[str]) -> str:
    """The separator that finds the most numbers."""
    if lines and (declared := DECLARATION.match(lines[0])) and declared[1] in _SEPARATORS:
        return declared[1]

    def numbers(separator: str) -> tuple[int, int]:
        rows = list(islice(cells.rows_of(iter(lines), separator), 25))
        return sum(map(_numbers_in, rows)), sum(map(cells.is_number, chain(*rows)))

    # Where tabs part the numbers, a space is part of its cell, as in "route 66".
    has_tabs = 2 * sum(line.strip().count("\t") > 1 for line in lines) > len(lines)
    return max(_SEPARATORS.replace(" ", "") if has_tabs else _SEPARATORS, key=numbers)


def _numbers_the_columns(row: Cells, below: list[Cells]) -> bool:
    """Whether a row is a header such as pandas writes: `,0,1,2` or `word,0,1,2`."""
    numeric = list(filter(cells.is_number, row))
    names = [cell.strip() for cell in row if not cells.is_number(cell)]
    if not (numeric and columns.counts_up(numeric)):
        return False
    if any(columns.WORD_NAME.fullmatch(n) or columns.ROW_NAME.fullmatch(n) for n in names):
        return True
    is_long = len(numeric) >= _COLUMNS_TO_BE_SURE
    return bool(names) and is_long and cells.mostly_fractions(chain(*below))


def sample_of(rows: Iterator[Cells]) -> list[Cells]:
    sample, size = [], 0
    for row in rows:
        sample.append(row)
        size += max(len(row), len(row[-1]) // 10)
        if len(sample) == _SAMPLE_ROWS or (size > _SAMPLE_CELLS and len(sample) > 25):
            break
    return sample


def layout_of(sample: list[Cells], has_word_file: bool) -> Layout | None:
    """None if the rows are not a table of numbers."""
    counts = list(map(_numbers_in, sample))
    if not any(counts):
        return None
    width, _ = usual_width(row for row, count in zip(sample, counts, strict=True) if count)
    usual = median_high(n for row, n in zip(sample, counts, strict=True) if n and len(row) == width)

    def is_header(n: int) -> bool:
        row = sample[n]
        if len(row) == width - 1 and columns.counts_up(row):
            return not any(map(cells.is_number, (below[0] for below in sample[n + 1 : n + 2])))
        names = sum(map(cells.is_text, row))
        is_wordy = 2 * counts[n] < usual and (names > 1 or (names == 1 and len(row) < width))
        is_numbered = _numbers_the_columns(row, sample[n + 1 : n + 6])
        return len(row) in (width - 1, width) and (is_wordy or is_numbered)

    def is_vector(n: int) -> bool:
        return len(sample[n]) >= width and 2 * counts[n] >= usual and not is_header(n)

    first = next(filter(is_vector, range(len(sample))), None)
    body = [] if first is None else [row for row in sample[first:] if len(row) == width]
    if first is None or not body:
        return None
    header = next((n for n in reversed(range(first)) if is_header(n)), None)
    if header is None:
        return Layout(first, None, width, columns.choose(None, body, has_word_file))
    # R writes no name for the column of row names, so its header is one cell short.
    names = [""] * (width - len(sample[header])) + sample[header]
    body = [row for row in body if row != sample[header]]
    return Layout(header + 1, sample[header], width, columns.choose(names, body, has_word_file))


def is_word2vec(lines: list[str]) -> bool:
    """Whether the first line is word2vec's, which gives the shape, and the rows have words."""
    if not (lines and (shape := _SHAPE.fullmatch(lines[0]))):
        return False
    # A word may be a no-break space, at which str.split() would split.
    rows = [row for line in lines[1:20] if (row := re.findall(r"\S+", line, re.ASCII))]
    is_bare = all(len(row) == len(rows[0]) and all(map(cells.is_number, row)) for row in rows)
    if not (rows and is_bare):
        return bool(rows) or "\t" not in lines[0]
    # In a matrix of two columns, a first row of whole numbers looks like a shape.
    is_first_row = len(rows[0]) == 2 and (int(shape[2]) != 1 or "\t" in lines[0])
    return not (is_first_row or len(rows[0]) == int(shape[2]))


def is_glove(lines: list[str], separator: str, layout: Layout, has_word_file: bool) -> bool:
    """Whether each line is simply a word and its numbers, with no header and no quoting."""
    chosen = layout.columns
    quoted = [line for line in lines if re.match(r'\s*".*"\s', line)]
    # In a table, 1, 2, 3… number the rows. In this format they are words, such as a graph's nodes.
    is_numbered = chosen.word is None and chosen.values[:1] == [1] and separator == " "
    values = (cell for line in lines[:25] for cell in cells.split(line.rstrip(), separator)[1:])
    is_formatted = any(cells.is_number(cell) != cells.is_plain_number(cell) for cell in values)
    # A spreadsheet saves tab-separated text in the system's encoding, and GloVe's is UTF-8.
    is_from_sheet = is_formatted or (separator == "\t" and "\ufffd" in "".join(lines))
    return (
        separator in " \t"
        and not (layout.header or chosen.packed or chosen.are_records or is_from_sheet)
        and (chosen.word == 0 or (is_numbered and not has_word_file))
        and chosen.values[-1:] == [layout.width - 1]
        and (separator == " " or chosen.dim == layout.width - 1)
        # R quotes every word. If only some words are in quotes, those are part of their spelling.
        and len(quoted) < len(lines) - layout.above
        and not any(_SURELY_QUOTED.match(line) for line in quoted)
    )


def read(rows: Iterator[Cells], out: Collector, report: Callable[[], None]) -> None:
    sample = sample_of(rows)
    layout = layout_of(sample, out.has_word_file)
    # One column of numbers beside some text is more likely counts or ratings than vectors.
    if not layout or layout.columns.dim < (1 if layout.columns.word is None else 2):
        raise out.unusable()
    chosen = layout.columns
    if chosen.are_records:
        raise out.not_vectors()
    if chosen.word is None:
        out.expect_wordless(chosen.dim)
    else:
        out.expect(chosen.dim)
    above = sample[: layout.above - bool(layout.header)]
    if titles := [" ".join(row) for row in above if not row[0].startswith("sep=")]:
        out.notes.append(
            f"Left out {wording.counted(len(titles), 'row')} above the table "
            f"(first: {wording.listed(titles[:1])})."
        )
    out.notes += chosen.notes
    for number, row in enumerate(chain(sample[layout.above :], rows)):
        if row != layout.header:
            _add(row, layout, out)
        if number % 500 == 0:
            report()


def _add(row: Cells, layout: Layout, out: Collector) -> None:
    chosen = layout.columns
    surplus = len(row) - layout.width
    if chosen.word == 0 and surplus > 0 and all(map(cells.is_text, row[1 : surplus + 1])):
        # R, with quote = FALSE, leaves the spaces of a phrase unquoted.
        row = [" ".join(row[: surplus + 1]), *row[surplus + 1 :]]
    word = row[chosen.word] if chosen.word is not None and chosen.word < len(row) else ""
    vector = _vector(row, layout)
    if chosen.word is None and (vector is not None or _numbers_in(row) * 2 >= out.dim):
        out.add_wordless(vector)
    elif vector is None:
        out.reject(f"without {out.dim:,} readable numbers", word or row[0])
    elif _sums_up(word.strip(" "), vector, out):
        out.reject("with the sum or the mean of the rows above", word)
    else:
        out.add(word.strip(" ") or word, vector)


def _sums_up(word: str, vector: np.ndarray, out: Collector) -> bool:
    """“total” is a word too, so its numbers decide. A spreadsheet may have rounded them."""
    if not _SUMMARY_NAME.fullmatch(word) or word in out.words or len(out.words) < 2:
        return False
    total = out.kept_rows().sum(axis=0, dtype=np.float64)
    return any(
        np.linalg.norm(vector - each) < 0.005 * np.linalg.norm(each)
        for each in (total, total / len(out.words))
    )


def _vector(row: Cells, layout: Layout) -> np.ndarray | None:
    chosen = layout.columns
    try:
        values = [row[n] for n in chosen.values]
        vector = cells.numbers(cells.vector_in(values[0]) if chosen.packed else values)
    except (ValueError, IndexError):
        return None
    return vector if len(vector) == chosen.dim and len(row) <= layout.width else None
