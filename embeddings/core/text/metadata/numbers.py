"""Reads numbers as people write them, with either decimal mark."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

_DECORATION = re.compile(r"[$€£¥%]|(?<=\d)[ '’](?=\d{3})")
# A leading zero shows that digits are a code, such as a postcode.
_WITH_POINT = re.compile(r"[-+]?(?!0\d|0,\d)(\d{1,3}(,\d{3})+|\d*)(\.\d+)?(?<=\d)([eE][-+]?\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")


def read(text: str, decimal_comma: bool = False) -> float | None:
    if len(text) > 40:
        return None
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", text).replace("−", "-")).strip()
    if not _WITH_POINT.fullmatch(text := text.translate(_SWAP_MARKS) if decimal_comma else text):
        return None
    number = float(text.replace(",", ""))
    return number if math.isfinite(number) else None


def use_decimal_comma(texts: Iterable[str]) -> bool:
    """Whether more of a column can be read with a decimal comma than with a point."""
    marked = (text for text in texts if "," in text or "." in text)
    return sum((read(text) is None) - (read(text, True) is None) for text in marked) > 0


def either_mark(texts: Collection[str]) -> str:
    """An example such as 1.234, if no number shows whether its mark is for decimals or for
    thousands. Otherwise ""."""
    example = ""
    for text in texts:
        if "," in text or "." in text:
            with_point, with_comma = read(text), read(text, True)
            if (with_point is None) != (with_comma is None):
                return ""
            if with_point is not None:
                example = example or text
    # Beside whole numbers, as in 97 and 1,280, a comma is taken for thousands.
    return "" if "," in example and any(text.isdecimal() for text in texts) else example


def is_too_long(text: str) -> bool:
    """Whether it is a whole number that a float may not hold exactly, as a tweet's id is."""
    return len(text) > 15 and bool(re.fullmatch(r"-?\d{16,}(\.0+)?", text))


def written(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")
