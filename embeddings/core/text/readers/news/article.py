"""What the layouts of news archives share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from embeddings.core.text.catalog import Row
from embeddings.core.text.metadata import dates

# An article's lines, without the spaces around them. Blank ones are kept.
Lines = list[str]

COPYRIGHT = re.compile(
    r"(?i)\W{0,3}(copyright\b|©|\(c\)\s*\d{4})|.{0,150}(rights reserved|droits réservés"
    r"|rechte vorbehalten|derechos reservados|diritti riservati|rechten voorbehouden)\W*$"
)
_UP_TO_YEAR = re.compile(r".{3,40}?\b\d{4}\b")
_LONGEST_DATE_LINE = 120


@dataclass(frozen=True)
class Layout:
    name: str
    # The line that ends each article, or else the one that begins it.
    divider: re.Pattern[str]
    divider_is_last: bool
    # A quick test of a text's start. If it passes, the first article is parsed to be sure.
    sign: re.Pattern[str]
    # An article's row and the lines before its header, or None unless the lines are one article.
    parse: Callable[[Lines], tuple[Row, Lines] | None]


def date_in(line: str) -> str:
    """The date with which a line begins, as in "May 12, 1998, Tuesday, Late Edition", or ""."""
    if len(line) > _LONGEST_DATE_LINE or COPYRIGHT.match(line) or not re.search(r"\d{4}", line):
        return ""
    start = _UP_TO_YEAR.match(line)
    for text in (start[0], line) if start else (line,):
        if period := dates.read(text):
            return str(period.first) if period.first == period.last else text
    return ""


def paragraphs_of(lines: Lines) -> list[Lines]:
    """In a text without blank lines between its paragraphs, each line is one."""
    groups = [list(group) for filled, group in groupby(lines, bool) if filled]
    return groups if len(groups) > 3 else [[line] for line in lines if line]


def row_of(headline: Sequence[str], body: Sequence[Lines], **columns: str) -> Row:
    text = "\n\n".join("\n".join(paragraph) for paragraph in body)
    return columns | {"headline": " ".join(headline), "text": text}
