"""Splits the lines of a table into cells, and reads the numbers in them."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import numpy as np

from embeddings.core.text.table_shape import Cells, trimmed

_LINE_CHARACTERS = 2**20
_NUMBER = re.compile(r"(?i)\s*[-+]?(\d++[.,]?\d*+|[.,]\d++)(e[-+−]?\d+)?\s*", re.ASCII)
_AS_ASCII = str.maketrans("−－＋．０１２３４５６７８９", "--+.0123456789")
_GROUPED = re.compile(r"([-+]?\d{1,3}(?:[,. '\xa0\u202f]\d{3})++)([.,]\d++)")
_NEGATIVE_IN_ACCOUNTS = re.compile(r"\((\d++[.,][\d.,]++)\)|(\d++[.,][\d.,]++)-")
# How R, pandas and spreadsheets write a number that is missing or not finite.
_MISSING = re.compile(r"(?i)\s*([-+]?inf(inity)?|nan|na|#?n/a|null|none|#[a-z/0]+[!?])?\s*")
_BRACKETS = re.compile(r"(?s)\s*(?:array\(|tensor\()?[\[({](.*?)[\])}](?:,\s*dtype=.*\)|\))?\s*")


def _plain(cell: str) -> str:
    """Undoes a spreadsheet's number formats, such as −0.5, (0.5) and 1,234.5."""
    cell = cell.strip().translate(_AS_ASCII)
    if negative := _NEGATIVE_IN_ACCOUNTS.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    # The mark between thousands differs from the decimal mark, unlike the commas in 0,125,0.
    if (grouped := _GROUPED.fullmatch(cell)) and grouped[2][0] not in grouped[1]:
        cell = re.sub(r"[^-\d]", "", grouped[1]) + grouped[2]
    return cell


def is_plain_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_number(cell: str) -> bool:
    return is_plain_number(cell) or is_plain_number(_plain(cell))


def is_text(cell: str) -> bool:
    return not (is_number(cell) or _MISSING.fullmatch(cell))


def mostly_fractions(cells: Iterable[str]) -> bool:
    """Whether most of the numbers among the cells are written with a decimal point or comma."""
    numeric = list(filter(is_number, cells))
    return 2 * sum("." in cell or "," in cell for cell in numeric) > len(numeric)


def vector_in(cell: str) -> Cells:
    """The numbers of a cell that holds a whole vector, such as `[0.5, 0.25]`, or else none."""
    if bracketed := _BRACKETS.fullmatch(cell):
        parts = bracketed[1].replace(",", " ").split()
    else:
        parts = cell.replace(",", " ").split() if "." in cell and not is_number(cell) else []
    return parts if len(parts) > 1 and not any(map(is_text, parts)) else []


def numbers(cells: Cells) -> np.ndarray:
    """Raises ValueError if a cell is not a number."""
    try:
        return np.array(list(map(float, cells)))
    except ValueError:
        return np.array([float(_plain(cell).replace(",", ".")) for cell in cells])


def split(line: str, separator: str) -> Cells:
    """A quote that breaks the rules of quoting is part of a word, since `"` is itself a word in
    many vocabularies."""
    if separator == " ":
        line = line.replace("\t", " ").strip(" ")
    if '"' in line:
        # R's write.table puts a backslash before a quote, where other programs double the quote.
        is_escaped = (line.count('"') - line.count('\\"')) % 2 == 0
        for spelt in (line.replace('\\"', '""'), line) if is_escaped else (line,):
            try:
                return next(
                    csv.reader([spelt], delimiter=separator, skipinitialspace=True, strict=True)
                )
            except csv.Error:
                continue
    cells = line.split(separator)
    return list(filter(None, cells)) if separator == " " else cells


def lines_of(text: IO[str]) -> Iterator[str]:
    return iter(partial(text.readline, _LINE_CHARACTERS), "")


def rows_of(lines: Iterator[str], separator: str) -> Iterator[Cells]:
    """The rows that are not blank, without the empty cells at their ends."""
    # A quoted cell goes on over several lines if it is an array as numpy prints it, or if it is a
    # word with a line break in it.
    mark = re.escape(separator)
    goes_on = re.compile(rf'(^|{mark})"(\[[^"\]]*+|[^"{mark}]*+)$' if separator != " " else "(?!)")
    for line in lines:
        if line.count('"') % 2 and goes_on.search(line):
            line = _until_quote_closes(line, lines)
        if cells := trimmed(split(line.rstrip("\r\n"), separator)):
            yield cells


def _until_quote_closes(first: str, lines: Iterator[str]) -> str:
    parts, length = [first], len(first)
    for line in lines:
        parts.append(line)
        length += len(line)
        if line.count('"') % 2 or length > _LINE_CHARACTERS:
            break
    return "".join(parts)
