"""Office writes a character that XML cannot hold as _xHHHH_ (ECMA-376, ST_Xstring)."""

import re

_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
# These escapes outlive their workbook, as in a CSV file that pandas made of it.
OF_CONTROLS = re.compile(r"_x00[01][0-9A-Fa-f]_")
# Office ends a line within a paragraph with a vertical tab.
_LINE_BREAK = re.compile(r"\r\n?|\v")


def _characters(escapes: re.Match[str]) -> str:
    # A character beyond U+FFFF is written as two escapes, as in UTF-16.
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")


def decoded(text: str, escapes: re.Pattern[str] = _ESCAPES) -> str:
    return _LINE_BREAK.sub("\n", escapes.sub(_characters, text)) if "_x" in text else text
