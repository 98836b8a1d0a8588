"""Factiva's layout, with or without the codes of its fields, such as HD for the headline."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise

from babel import Locale

from embeddings.core.text.catalog import Row
from embeddings.core.text.readers.news.article import (
    COPYRIGHT,
    Layout,
    Lines,
    date_in,
    paragraphs_of,
    row_of,
)

# An accession number has the source's code, the day on which it was loaded, and a serial number.
_END = r"(AN )?[^\W\d]{1,12} ?(?=[A-Za-z\d]{18,})[A-Za-z\d]{3,12}(19|20)\d{6}[A-Za-z\d]{5,12}"
_WORDS = r"\d[\d,.' ]{0,8}\s?(words?|Wörter|mots|palabras|parole|palavras|woorden|слов\w?|語|字)"
_IS_WORDS = re.compile(rf"(WC\s+)?{_WORDS}")
_TIME = re.compile(r"\d\d?:\d\d\b.{0,12}")
_BYLINE = re.compile(r"(?i)(by|von|par|por|di|door) ")
_PAGE_FURNITURE = re.compile(r".{0,40}© \d{4} Factiva, Inc\..{0,60}")
_CONTENTS_ENTRY = re.compile(r".*(\.{4} ?\d+|, \d[\d,.]* words\b.*)")
_CODE = re.compile(r"(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD)(?:\s+(.*))?")
# What follows the text: its subjects, regions and companies by their codes, captions and contacts.
_INDEXING = re.compile(r"(CO|IN|NS|RE)(\s+\w+ ?: .*)?|IPC|IPD|PUB|ART|CT|RF|AN")
_LAST_CODE = re.compile(r"(IPC|IPD|PUB|ART|CT|RF)\s")
_INTERFACE_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "ru", "ja", "zh")
_MOST_HEADER_LINES = 12
_LONGEST_EDITION = 80


@cache
def _language_names() -> set[str]:
    locales = map(Locale, _INTERFACE_LANGUAGES)
    return {name.casefold() for locale in locales for name in locale.languages.values()}


def _coded(lines: Lines) -> tuple[Row, Lines] | None:
    fields: dict[str, Lines] = {}
    code, start = "", 0
    for number, line in enumerate(lines):
        found = _CODE.fullmatch(line)
        in_text = code in ("LP", "TD")
        # In the text, a paragraph may begin with "BY" or "LA" too.
        if found and found[1] not in fields and (not in_text or found[1] == "TD"):
            code, line = found[1], found[2] or ""
            start = start if fields else number
        elif in_text and _INDEXING.fullmatch(line):
            break
        if code:
            fields.setdefault(code, []).append(line)
    if not {"PD", "SN"} <= fields.keys():
        return None
    body = paragraphs_of([*fields.get("LP", []), "", *fields.get("TD", [])])
    while len(body) > 1 and _LAST_CODE.match(body[-1][0]):
        body.pop()
    headline, date, source, author, section = (
        " ".join(filter(None, fields.get(code, []))) for code in ("HD", "PD", "SN", "BY", "SE")
    )
    return _row(headline, body, date, source, author, section), lines[:start]


def _row(headline: str, body: list[Lines], date: str, source: str, by: str, section: str) -> Row:
    author = by[byline.end() :] if (byline := _BYLINE.match(by)) else by
    date = date_in(date) or date
    return row_of([headline], body, date=date, publication=source, author=author, section=section)


def _header_length(header: Lines) -> int:
    """After the publication come its code, any edition and page, the language and the copyright."""
    for number, line in enumerate(header[1:], 1):
        is_language = re.split(r" \(| - ", line)[0].casefold() in _language_names()
        if is_language or COPYRIGHT.match(line):
            end = number + 1
            notice = " ".join(header[end : end + 1])
            # Some notices begin with the year, or with "Provided by".
            end += is_language and bool(re.match(r"(?i)\W*\d{4}\b|provided by|.*(©|\(c\))", notice))
            while end < len(header) and COPYRIGHT.match(header[end]):
                end += 1
            return end
        if len(line) > _LONGEST_EDITION:
            break
    return 2


def _parse(all_lines: Lines) -> tuple[Row, Lines] | None:
    lines = [line for line in all_lines if not _PAGE_FURNITURE.fullmatch(line)]
    codes = Counter(line.partition(" ")[0] for line in lines)
    if codes["PD"] and (coded := _coded(lines)):
        return coded if min(codes["PD"], codes["SN"]) == 1 else None
    filled = [n for n, line in enumerate(lines) if line]
    counts = (
        at
        for at, (n, following) in enumerate(pairwise(filled))
        if _IS_WORDS.fullmatch(lines[n]) and date_in(lines[following])
    )
    if (at := next(counts, None)) is None or next(counts, None):
        return None
    below = filled[at + 2 :]
    below = below[1:] if below and _TIME.fullmatch(lines[below[0]]) else below
    header = [lines[n] for n in below[:_MOST_HEADER_LINES]]
    if not header:
        return None
    body = paragraphs_of(lines[below[: _header_length(header)][-1] + 1 :])
    # A section may come before the headline, and authors after it. None of them has a label.
    above = [n for n in filled[max(0, at - 4) : at] if not _is_front(lines[n])]
    top = [lines[n] for n in above] or [""]
    titles = [line for line in top if not _BYLINE.match(line)] or top[:1]
    place = top.index(max(titles, key=len))
    author, section = "".join(top[place + 1 : place + 2]), "".join(top[:place][-1:])
    row = _row(top[place], body, lines[filled[at + 1]], header[0], author, section)
    return row, lines[: above[0] if above else filled[at]]


def _is_front(line: str) -> bool:
    return bool(_CONTENTS_ENTRY.fullmatch(line)) or line in ("Dow Jones", "Factiva")


# A manuscript may give its length and a date too, but no source's code.
_SIGN = rf"(?m)^{_END}$|^(WC )?{_WORDS}$(?s:.{{,300}}?^(SC )?[A-Z\d]{{3,8}}$.{{,300}}?(©|\(c\)))"
LAYOUT = Layout("Factiva", re.compile(_END), True, re.compile(_SIGN), _parse)
