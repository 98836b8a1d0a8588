"""Finds the separator and the width of a table, whether it holds texts, vectors or a benchmark."""

import re
from collections import Counter
from collections.abc import Iterable

Cells = list[str]

# The first of these wins a tie. The comma is last, because it also occurs in prose and in numbers.
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
# Excel can declare the separator in a first line such as `sep=;`.
DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[ \t]*(?:\r?\n|\Z)')


def usual_width(rows: Iterable[Cells]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it. The wider wins a tie."""
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width))
    return width, widths[width] / widths.total()


def trimmed(cells: Cells) -> Cells:
    """The row without the empty cells at its end."""
    while cells and not cells[-1].strip(" \t"):
        cells.pop()
    return cells
