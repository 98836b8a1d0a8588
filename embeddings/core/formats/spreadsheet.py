"""Tables as CSV that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def _cell(value: Any, is_exact: bool = False) -> Any:
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value
    return round(value, 6) if isinstance(value, float) and not is_exact else value


def to_csv(
    rows: Sequence[Mapping[str, Any]], is_continued: bool = False, is_exact: bool = False
) -> bytes:
    """With `is_continued`, the rows follow others in their file, and so have no header. Numbers
    are rounded to six decimals unless `is_exact`."""
    text = io.StringIO()
    writer = csv.writer(text)
    if rows and not is_continued:
        writer.writerow(map(_cell, rows[0]))
    writer.writerows([_cell(value, is_exact) for value in row.values()] for row in rows)
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8" if is_continued else "utf-8-sig")
