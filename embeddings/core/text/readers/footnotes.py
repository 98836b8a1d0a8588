"""Keeps raised footnote marks from fusing with words, as in "fortune12"."""

import re

from embeddings.core.text.readers.file import File

_MARK = re.compile(r"[\s\[(,]*+[\d*†‡§][\d*†‡§\s,–\-\])]*+")
# A raised 2 or 3 after one of these is a power, as in km2.
_UNIT = re.compile(r"(?<![^\W\d_])(?<!['’])([kcdm]?m|ft|yd|mi|[rxyz])$")


class Marks:
    """Is given all of a document's text in order, since what stands before a raised number tells
    whether it is a mark."""

    def __init__(self, file: File) -> None:
        self.file, self.count = file, 0
        self.before, self.in_mark = "", False

    def strip(self, text: str, raised: bool) -> str:
        """The text, or a space in place of a mark. Raised letters, as in "1st", stay."""
        if not self.file.options.drop_furniture:
            return text
        is_power = text in ("2", "3") and _UNIT.search(self.before)
        if raised and not is_power and _MARK.fullmatch(text):
            # A word processor may store one mark in several pieces.
            self.count += not self.in_mark
            self.before, self.in_mark = "", True
            return " "
        self.before, self.in_mark = (self.before + text[-4:])[-4:], False
        return text

    def report(self) -> None:
        self.file.report.left_out(self.count, "footnote mark")
