"""Finds mail addresses and phone, card and account numbers, and replaces them with placeholders.

A number that may be personal is masked even if its kind is uncertain. Dates, years, amounts and
decimals are left alone.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from stdnum import iban, luhn

# Each is one word under every tokenizer, and none is a word that a text already has.
PLACEHOLDERS = {
    "mail address": "[MailAddress]",
    "phone number": "[PhoneNumber]",
    "card number": "[CardNumber]",
    "account number": "[AccountNumber]",
}
# A number does not begin in the minutes of a time, or in the decimals or thousands of an amount.
# After a time or a long number, a comma or a dot only separates.
_NUMBER_START = (
    r"(?<![\d$€£¥])(?!(?<=\d:)\d\d(?!\d))"
    r"(?!(?<=\d[.,])(?<!:\d\d.)(?<!\d{4}.)\d{1,9}+(?!\d|[ .-]\d{3}))"
)
_BLANK = r"[^\S\r\n]"
_BETWEEN_DIGITS = (
    rf"{_BLANK}?[\u2010-\u2014\u2212-]{_BLANK}?|{_BLANK}{{1,4}}|[./]|\){_BLANK}{{0,2}}-?"
    rf"|{_BLANK}{{0,2}}\((?=\d{{1,5}}\))|{_BLANK}?\r?\n(?=\d{{4}}\b)"
)
_CANDIDATE = re.compile(
    r"(?P<mail>(?<![\w.+%-])[\w.+%'-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8})"
    r"|(?P<iban>\b[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}|(?: (?:[A-Z\d]{4}|[a-z]{4}(?= \d))){2,7}"
    r"(?: \d[A-Z\d]{0,2})?)\b)"
    r"|(?P<starred>(?<![\w*•])(?:\d{4,6}[ -]{0,2})?(?:[*•xX]{4}[ -]{0,2}){1,3}[*•xX]{0,3}\d{4}\b)"
    rf"|{_NUMBER_START}(?:[3-6]\d{{3}}(?:,\d{{4}}){{3}}\b"
    rf"|(?:\+ ?|\((?=\+?\d{{1,5}}\)))?\+?\d(?:(?:{_BETWEEN_DIGITS})??\d){{3,}}+)"
)
_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))(?![\d.-])"
_YEAR = r"(?:1[0-9]|20)\d\d"
_RANGE = r"(?: ?[–—−-] ?|[ /])"
HARMLESS = re.compile(
    rf"{_DATE}(?:{_RANGE}(?:{_DATE}|\d\d?(?:\.\d\d){{0,2}}))*"
    rf"|(?:\d\d?, )?{_YEAR}(?:{_RANGE}(?:{_YEAR}|\d\d))*"
    r"|[1-9]\d{0,2}(?:(?:[ .]000)+|(?:\.\d{3})+|(?:,\d{3})+)"
    r"|\d{1,9}\.\d+|\d{1,3}(?:\.\d{1,3}){3}"
)
_DATE_BEFORE_OR_AFTER = re.compile(rf"^{_DATE}\s+|\s+{_DATE}$")
_CUES = {
    "card number": r"card|visa|amex",
    "account number": r"acc(?:oun)?t|a/c|iban|sort.?code|routing|ssn|konto(?:nummer)?|compte",
    "phone number": r"(?:tele)?phone|tel|call(?: me| us)?|mobile|cell|fax|telefon",
}
# The words that may stand between a cue and its number, as in "my account number is".
_LINKING = r"(?:[\W_]{1,4}(?:number|num|no|nr|is|was|on|at|id)\b){0,3}[\W_]{0,4}\Z"
_CUE_PATTERNS = {
    kind: re.compile(rf"(?i)(?<![a-z])(?:{cue}){_LINKING}") for kind, cue in _CUES.items()
}
_LAST_DIGITS = re.compile(
    r"(?i)\b(?:card|visa|amex|account)\b[^.]{0,20} end(?:ing|s)(?: in| with)? \Z"
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}")
# Among other digits, only the forms with punctuation can be told from a row of figures.
_NORTH_AMERICAN_AMONG_OTHERS = re.compile(r"(?:\(\d{3}\) ?|\b\d{3}[.-])\d{3}[.-]\d{4}\b")
# A candidate begins at most 64 characters before a digit or an @, and ends at most 40 after a
# digit or a mail domain. Stretches of those lie further apart than both together.
_BEFORE, _AFTER = 64, 40
_STRETCH = re.compile(rf"[@\d](?:(?<=@)[\w.-]++|[^@\d]{{0,{_BEFORE + _AFTER}}}+[@\d])*+")


def _candidates(text: str) -> Iterator[re.Match[str]]:
    """Trying the pattern at every letter would take longer than all the rest of the reading."""
    for stretch in _STRETCH.finditer(text):
        start, stop = stretch.span()
        yield from _CANDIDATE.finditer(text, max(0, start - _BEFORE), stop + _AFTER)


def _holds_a_card(number: str) -> bool:
    """Whether some of its groups in a row are a card's, beside an expiry date or another card."""
    groups = re.findall(r"\d+", number)
    for first in range(len(groups)):
        digits = ""
        for group in groups[first : first + 5]:
            digits += group
            # Every card of the large networks begins with 2 to 6.
            if 14 <= len(digits) <= 19 and digits[0] in "23456" and luhn.is_valid(digits):
                return True
            # One in ten rows of figures passes the check digit, but its groups are shorter.
            if len(group) < 4:
                break
    return False


def _kind_of_number(written: str, before: str) -> tuple[str | None, bool]:
    number, digits = re.sub(rf"{_BLANK}+", " ", written), re.sub(r"\D", "", written)
    is_harmless = HARMLESS.fullmatch(number)
    cue = next((kind for kind, cue in _CUE_PATTERNS.items() if cue.search(before)), None)
    if not is_harmless and _holds_a_card(number):
        return "card number", True
    is_north_american = _NORTH_AMERICAN.fullmatch(number) or _NORTH_AMERICAN_AMONG_OTHERS.search(
        number
    )
    if is_north_american or ("+" in number and 9 <= len(digits) <= 15):
        return "phone number", True
    if _LAST_DIGITS.search(before):
        return "card number", True
    # A British sort code looks like a date.
    if cue and len(digits) >= 6 and (not is_harmless or "sort" in before.lower()):
        return cue, True
    if len(digits) < 8 or is_harmless:
        return None, False
    if re.match(r"\d{4}([ \n-]?\d{4}){3}", number):
        return "card number", False
    if len(digits) <= 15 and (number[0] in "0(+" or not number.isdigit()):
        return "phone number", False
    return "account number", False


def found(text: str, label: str = "") -> Iterator[tuple[int, int, str, bool]]:
    """The bounds and kind of each personal item, and whether it is certainly one."""
    for match in _candidates(text):
        start, stop = match.span()
        kind: str | None
        if match["mail"]:
            kind, certain = "mail address", True
        elif match["starred"]:
            kind, certain = "card number", True
        elif match["iban"]:
            certain = iban.is_valid(match[0], check_country=False)
            kind = "account number" if sum(map(str.isdigit, match[0])) >= 10 else None
        else:
            # A date next to a number is not a part of it.
            number = _DATE_BEFORE_OR_AFTER.sub("", match[0])
            start += match[0].index(number)
            stop = start + len(number)
            before = text[max(0, start - 60) : start] if start else f"{label} "
            kind, certain = _kind_of_number(number, before)
        if kind:
            yield start, stop, kind, certain


def mask(text: str, counts: Counter[str], column: str | None = None) -> str:
    """In a metadata `column`, a long number is usually an id or a time. It is masked only if its
    form or the column's name shows it to be personal."""
    parts, done = [], 0
    for start, stop, kind, certain in found(text, column or ""):
        if certain or column is None:
            parts += [text[done:start], PLACEHOLDERS[kind]]
            counts[kind] += 1
            done = stop
    return "".join(parts) + text[done:]


def has_personal_cells(cells: Iterable[str], column: str) -> bool:
    """Whether any of a column's cells has something to mask."""
    return any(mask(cell, Counter(), column) != cell for cell in cells)
