"""Reads dates as people write them. Text that is not wholly a date is not read at all.

Lenient parsers such as dateutil and dateparser judge each value alone: they take 2004/05 for May,
and know neither ranges nor years BCE. Here a whole column settles a `Style`, and Babel gives the
names of months and eras.
"""

import calendar
import re
import unicodedata
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from babel.dates import get_day_names, get_era_names, get_month_names

Order = Literal["day-first", "month-first"]

# Where two languages give a word different meanings, the earlier one wins.
_LANGUAGES = "en fr de es it pt nl ca sv da nb fi pl cs ru uk el tr hu ro id ar hi th"
_ERA_LANGUAGES = "en fr de es it pt nl ru"
_LINKING_WORDS = {
    *("of", "the", "de", "del", "d", "den", "le", "am", "on"),
    *("г", "года", "року", "р", "r"),
}
_LONGEST = 80
# 431 BCE is the year -431, as historians number it, so there is no year 0.
YEARS = range(-9998, 3000)
BUDDHIST_YEARS, _BUDDHIST_OFFSET = range(2300, 2650), 543
SPREADSHEET_DAYS = range(3000, 80_000)
# Excel's rule: 29 is 2029, and 30 is 1930.
USUAL_FIRST_SHORT_YEAR = 1930
_SPREADSHEET_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
# The sizes of Unix times in seconds, milliseconds, microseconds and nanoseconds.
_UNIX_SIZES = {1: (1e8, 5e9), 1e3: (1e10, 1e13), 1e6: (1e14, 5e15), 1e9: (1e17, 5e18)}

# What catalogues and surveys write for an unknown year.
STAND_IN = re.compile(r"-\d|-7+|-8+|-?9+|-?999[78]|8888")
YEAR_AND_TWO_DIGITS = re.compile(r"(\d{4}) ?[-–/] ?(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)([-/._]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_TIME = re.compile(
    r"(?:t|\s|,\s?|\sat\s|\s-\s)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?)?"
    r"(?:\s?(?:z|utc|gmt|[a-z]{1,3}[sde]t)\b)?(?:\s?[+-]\d\d(?::?\d\d)?)?(?:\s\([a-z ]+\))?"
    r"|(?<=\d{8})t\d{4,6}z?"
)
_TIMESTAMP = re.compile(r"(\d+[-/.]\d+[-/.]\d+),?[ T]\d\d?:\d\d[\d:.+\- APMZ]*")
# Where a season falls depends on the hemisphere, so it tells only the year.
_SEASONS = (
    "spring|summer|autumn|fall|winter|fruhjahr|fruhling|sommer|herbst|printemps|ete|automne|hiver"
    "|primavera|verano|otono|invierno|lente|voorjaar|zomer|herfst|najaar"
)
_ASIDES = re.compile(
    # Brackets and question marks, "circa", a remark, a season, and the mark of the Buddhist era.
    r"^[\[(]?(?:(?:circa|about|approx\.?|ca?\.?|um|vers|[~©]|[พค]ศ)\s?(?=\d))?"
    r"|(?<=[\d?\]])(?:\s?[(\[].*|[,;]\s\D*|\sb\.?e\.?)$|[?~\])]+\.?$|(?<!\.)\.$|\s[พค]ศ"
    rf"|\b(?:{_SEASONS})\b(?:[-/](?:{_SEASONS})\b)?,?"
)
_UNKNOWN_DIGITS = re.compile(r"(?<=[-/.])(?:xx|uu|\?\?)|^(?:xx|\?\?)(?=[-/.])")
# 99 is no month or day, but 1898-99 is a span of years.
_NINES = re.compile(r"(?<=^\d{4}-)99(?=-)|(?<=^\d{4}-\d\d-)99$")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e\+?\d\d?)?")
_COMPACT = re.compile(r"((?:1[4-9]|2[0345])\d\d)(\d\d)(\d\d)(?:[0-2]\d[0-5]\d[0-5]\d)?(?:\.0+)?")
_YEAR_FIRST = re.compile(
    r"(\d{4}|-\d{3,4})(?:[-/._年년] ?(\d\d?)(?:[-/._月월] ?(\d\d?)[日일]?|[月월])?|[年년])"
)
_RIS = re.compile(r"(\d{4})/(\d\d?)?/(\d\d?)?(?:/\D*)?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/](\d{4})")
_DECADE = re.compile(r"(\d{3})(?:0['’]?s|[-ux])")
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])|q([1-4])[- /]?(\d{4})")
_DASH = re.compile(r" ?[-–—/] ?| (?:to|or|and|&) ")
_AROUND_DIGITS = re.compile(r"(\D*)(\d(?:.*\d)?)(\D*)")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|o|e)\b")
_NUMBER_OR_WORD = re.compile(r"\d+|[^\d\s.,،/'’-]+")
# The dots of Thai abbreviations, and the word that joins a weekday to its date.
_THAI_DOT = re.compile(r"(?<=[ก-๎])\.|ที่")
# A year beside one of these words is only a limit, or belongs to another calendar.
_NOT_THAT_YEAR = re.compile(r"\b(?:before|after|not|pre|post|bp|a\.?h|a\.?m)\b|هـ")


class Day(NamedTuple):
    """Python's own dates begin with the year 1."""

    year: int
    month: int
    day: int

    @classmethod
    def at(cls, moment: np.datetime64) -> "Day":
        return cls(*map(int, str(moment.astype("datetime64[D]")).rsplit("-", 2)))

    def __str__(self) -> str:
        return f"{self.year:0{4 + (self.year < 0)}}-{self.month:02}-{self.day:02}"


class Period(NamedTuple):
    """The days that a written date covers. For "1861" they are the whole year."""

    first: Day
    last: Day

    @classmethod
    def of(cls, year: int, month: int = 0, day: int = 0) -> "Period":
        """A month or day of 0 is unknown."""
        if not month:
            return cls(Day(year, 1, 1), Day(year, 12, 31))
        if day > (days := calendar.monthrange(year, month)[1]):
            raise ValueError("The month has no such day.")
        return cls(Day(year, month, day or 1), Day(year, month, day or days))

    @property
    def opening(self) -> "Period":
        """The day, month or year that dates it: 1860 for the 1860s, and May for May–June."""
        first, last = self
        if first == last or first.day != 1 or last != Period.of(last.year, last.month).last:
            return Period(first, first)
        return Period.of(first.year, 0 if (first.month, last.month) == (1, 12) else first.month)


class Style(NamedTuple):
    """What a date alone does not say about how to read it."""

    # Without one, 03/05/1861 gives only its year.
    order: Order | None = None
    # Whether 2004/05 is two years, and not May. If that is not known, it gives only its year.
    spans: bool | None = False
    # Years of two digits lie in the hundred years from this one.
    first_short_year: int = USUAL_FIRST_SHORT_YEAR
    buddhist: bool = False
    # Whether 79 and -44 are years.
    ancient: bool = False
    # Whether 44927 is a spreadsheet's number for a day.
    day_numbers: bool = False
    # Whether the text is expected to be a date. Then 800 is a year, and a long number a Unix time.
    expected: bool = False
    # Whether words may stand around the date, as in "printed in 1859".
    among_words: bool = False

    @property
    def strict(self) -> "Style":
        """For a part of a cell, in which a year has four digits or an era."""
        return self._replace(ancient=False, day_numbers=False, expected=False, among_words=False)

    def year(self, digits: str) -> int:
        year = int(digits)
        if len(digits) == 2:
            year = self.first_short_year + (year - self.first_short_year) % 100
        return year - _BUDDHIST_OFFSET if self.buddhist and year in BUDDHIST_YEARS else year


_ALONE = Style()


@cache
def _calendar_words(languages: str) -> dict[str, int]:
    """The number of each month by its names. Weekdays are 0."""
    words: dict[str, int] = {"sept": 9, "mrz": 3, "tues": 0, "thur": 0, "thurs": 0}
    for names_in, is_month in ((get_month_names, True), (get_day_names, False)):
        for language in languages.split():
            for width in ("wide", "abbreviated"):
                for context in ("format", "stand-alone"):
                    for number, name in names_in(width, context, language).items():
                        for word in _NUMBER_OR_WORD.findall(_folded(name)):
                            if word not in _LINKING_WORDS:
                                words.setdefault(word, number if is_month else 0)
    return words


@cache
def _eras() -> dict[str, int]:
    """The sign of each era's years, by the letters of its names."""
    signs = {"bce": -1, "ce": 1}
    for language in _ERA_LANGUAGES.split():
        for width in ("wide", "abbreviated"):
            for era, name in get_era_names(width, language).items():
                signs[_letters(_folded(name))] = 1 if era else -1
    return signs


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("−", "-"))
    plain = "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    return _THAI_DOT.sub("", unicodedata.normalize("NFC", plain))


def day_part(text: str) -> str:
    """Quickly drop the time from the usual timestamps, so that each day needs reading only once."""
    match = _TIMESTAMP.fullmatch(text)
    return match[1] if match else text


def bare(text: str) -> str:
    """The date in lower case, without its time and remarks. The time's zone is ignored, so a date
    is the day that was written."""
    if len(text) > _LONGEST:
        return ""
    if (text := day_part(text)).isdecimal():
        return text
    text = " ".join(_folded(text).split())
    return _without_asides(_TIME.sub("", text) if ":" in text or "t" in text else text)


@lru_cache(maxsize=2**14)
def _without_asides(text: str) -> str:
    return _ASIDES.sub("", _UNKNOWN_DIGITS.sub("00", _NINES.sub("00", text.strip()))).strip()


def _numbers_and_month(text: str) -> tuple[list[str], int] | None:
    """The month is 0 if none is named. None if there is a word that dates do not have."""
    parts = _NUMBER_OR_WORD.findall(_ORDINAL_ENDING.sub("", text))
    numbers = [part for part in parts if part.isdecimal()]
    words = [p for p in parts if not p.isdecimal() and p not in _LINKING_WORDS]
    # The other languages take a moment to load, so English is tried alone first.
    for languages in ("en", _LANGUAGES) if len(words) <= 3 else ():
        known = _calendar_words(languages)
        months = [known[word] for word in words if known.get(word)]
        # The weekday "mar" of Spanish, French and Italian comes first, and is not a month.
        if len(months) == len(numbers) == 2 and words[0] == "mar":
            del months[0]
        if known.keys() >= set(words) and len(months) <= 1:
            return numbers, sum(months)
    return None


def _with_month_name(text: str, style: Style) -> Period | None:
    numbers, month = _numbers_and_month(text) or ([], 0)
    if not (month and 1 <= len(numbers) <= 2):
        return None
    *day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    # "March 12" has no year, and 05-Mar-61 is how a spreadsheet abbreviates one.
    if len(year) not in ((2, 4) if day else (4,)):
        return None
    return Period.of(style.year(year), month, *map(int, day))


def _with_year_last(first: int, second: int, year: int, order: Order | None) -> Period:
    if order is None and first != second and 0 < min(first, second) <= max(first, second) <= 12:
        return Period.of(year)
    day_first = order == "day-first" if order else first > 12 or not first
    return Period.of(year, second, first) if day_first else Period.of(year, first, second)


def _from_number(text: str, style: Style) -> Period | None:
    # Leading zeros mark a code, unless they pad an early year to four digits.
    if text[0] == "0" and len(text) != 4:
        return None
    number = float(text)
    if number.is_integer():
        year = int(number)
        if 1000 <= year < 3000:
            return Period.of(style.year(str(year)))
        is_early = style.expected and year >= 100 and not STAND_IN.fullmatch(str(year))
        if YEARS[0] <= year < 1000 and (style.ancient or is_early):
            return Period.of(year)
    if style.day_numbers and int(number) in SPREADSHEET_DAYS and not STAND_IN.fullmatch(text):
        day = _SPREADSHEET_EPOCH + timedelta(days=int(number))
        return Period.of(day.year, day.month, day.day)
    for per_second, (least, most) in _UNIX_SIZES.items() if style.expected else ():
        if least <= abs(number) < most and not STAND_IN.fullmatch(text):
            day = _UNIX_EPOCH + timedelta(seconds=number / per_second)
            return Period.of(day.year, day.month, day.day)
    return None


def _years(first: int, last: int) -> Period:
    return Period(Day(first, 1, 1), Day(last, 12, 31))


def _year_and_two_digits(year: int, digits: int, style: Style) -> Period | None:
    """2004/05 or 1914–18 as a span of years, or 2004-05 as a month."""
    first, later = style.year(str(year)), (digits - year) % 100
    can_span = digits > year % 100 or 0 < later <= 10
    if 1 <= digits <= 12 and not (can_span and style.spans is not False):
        return Period.of(first, digits)
    if can_span and (style.spans or digits > 12 or later == 1):
        return _years(first, first + later)
    return Period.of(first) if digits <= 12 else None


def _in_digits(text: str, style: Style) -> Period | None:
    if match := _COMPACT.fullmatch(text):
        return Period.of(style.year(match[1]), int(match[2]), int(match[3]))
    if _NUMBER.fullmatch(text):
        return _from_number(text, style)
    if match := YEAR_AND_TWO_DIGITS.fullmatch(text):
        return _year_and_two_digits(int(match[1]), int(match[2]), style)
    if style.spans and re.fullmatch(r"\d{4}[-–/]\d", text):
        return _year_and_two_digits(int(text[:4]), int(text[2] + text[5]), style)
    if match := _YEAR_FIRST.fullmatch(text) or _RIS.fullmatch(text):
        # Programs write 0001-01-01 where there is no date.
        if 0 <= int(match[1]) < 100 and not style.ancient:
            return None
        return Period.of(style.year(match[1]), int(match[2] or 0), int(match[3] or 0))
    if match := YEAR_LAST.fullmatch(text):
        # 1.2.10 is more often a version than a date.
        if match[2] == "." and len(match[4]) == 2 and len(text) < 8 and not style.expected:
            return None
        if not any(map(int, match.group(1, 3, 4))) or match[4] == "0001":
            return None
        return _with_year_last(int(match[1]), int(match[3]), style.year(match[4]), style.order)
    if match := _MONTH_AND_YEAR.fullmatch(text):
        return Period.of(style.year(match[2]), int(match[1]))
    if match := _DECADE.fullmatch(text):
        return _years(first := style.year(f"{match[1]}0"), first + 9)
    if match := _QUARTER.fullmatch(text):
        year, month = style.year(match[1] or match[4]), 3 * int(match[2] or match[3])
        return Period(Day(year, month - 2, 1), Period.of(year, month).last)
    return None


def _with_era(text: str, style: Style) -> Period | None:
    """44 BCE, AD 79, 15 March 44 BC, the 430s BC or 431–404 BC."""
    if not (match := _AROUND_DIGITS.fullmatch(text)):
        return None
    before, digits, after = match.groups()
    is_decade = after.startswith("s ")
    era = _letters(after[is_decade:]) or _letters(before)
    # Unless a date is expected, "12 DC" is more likely a current than Spanish or Italian.
    if not (sign := _eras().get(era)) or (era in ("ac", "dc") and not style.expected):
        return None
    dated = before + digits if after else digits
    if years := re.fullmatch(r"(\d{1,4})(?: ?([-–/]) ?(\d{1,4}))?", dated):
        # 428/7 BC ends in 427.
        last = years[1][: -len(years[3])] + years[3] if years[2] == "/" else years[3] or years[1]
        return _years(*sorted([sign * int(years[1]), sign * (int(last) + 9 * is_decade)]))
    start = dated.rstrip("0123456789")
    if len(year := dated[len(start) :]) <= 4 and (leap := _with_month_name(f"{start}2000", style)):
        day = leap.first.day if leap.first == leap.last else 0
        return Period.of(sign * int(year), leap.first.month, day)
    return None


def _single(text: str, style: Style) -> Period | None:
    return _in_digits(text, style) or _with_month_name(text, style) or _with_era(text, style)


def _with_shared_parts(left: str, right: str, style: Style) -> Period | None:
    """A range that gives its year or its month only once: Jan.–Feb. 1902, or 2019 Mar 5-11."""
    ends = []
    for side in (left, right):
        numbers, month = _numbers_and_month(side) or ([], 0)
        years, days = ([n for n in numbers if len(n) in sizes] for sizes in ((4,), (1, 2)))
        if (
            not (month or days)
            or len(years) > 1
            or len(days) > 1
            or len(years + days) < len(numbers)
        ):
            return None
        ends.append((style.year(years[0]) if years else 0, month, int(days[0]) if days else 0))
    (year, month, day), (last_year, last_month, last_day) = ends
    month, last_month = month or last_month, last_month or month
    if not (month and (year or last_year)) or bool(day) != bool(last_day):
        return None
    new_year = last_month < month
    first = Period.of(year or last_year - new_year, month, day)
    return Period(first.first, Period.of(last_year or year + new_year, last_month, last_day).last)


def _range(text: str, style: Style) -> Period | None:
    strict = style.strict
    for dash in _DASH.finditer(text, 1):
        left, right = text[: dash.start()], text[dash.end() :]
        if (first := _single(left, strict)) and (last := _single(right, strict)):
            return Period(first.first, last.last)
        if period := _with_shared_parts(left, right, style):
            return period
    return None


def _among_words(text: str, style: Style) -> Period | None:
    if not (match := _AROUND_DIGITS.fullmatch(text)) or _NOT_THAT_YEAR.search(text):
        return None
    before, digits, _ = match.groups()
    last_word = " ".join(before.split()[-1:])
    for part in (f"{before}{digits}", f"{last_word} {digits}", digits):
        if re.search(r"\d{4}", part) and (period := read_bare(part, style.strict)):
            return period
    return None


def read_bare(text: str, style: Style) -> Period | None:
    """The same as `read`, for a text that `bare` gave."""
    try:
        period = _single(text, style) or _range(text, style)
    except (ValueError, OverflowError):
        return None
    if not period and style.among_words:
        period = _among_words(text, style)
    if not period or period.first > period.last:
        return None
    return period if all(day.year and day.year in YEARS for day in period) else None


def read(text: str, style: Style = _ALONE) -> Period | None:
    """The period that `text` names, or None."""
    return read_bare(bare(text), style)


def years_in_words(first: int, last: int | None = None) -> str:
    """1861, 1860–1869, 44 BCE or 431–404 BCE. `read` takes each of them back."""
    if last is None or first == last:
        return f"{-first} BCE" if first < 0 else f"{first} CE" if first < 1000 else str(first)
    if last < 0:
        return f"{-first}–{-last} BCE"
    if first < 0:
        return f"{-first} BCE–{last} CE"
    return f"{first}–{last} CE" if first < 1000 else f"{first}–{last}"


def in_words(period: Period) -> str:
    """As in a citation: 5 March 1861, March 1861, May–June 1861 or 1861."""
    first, last = period
    months, year = get_month_names(locale="en"), years_in_words(first.year)
    if first == last:
        return f"{first.day} {months[first.month]} {year}"
    if first.year != last.year or period == Period.of(first.year):
        return years_in_words(first.year, last.year)
    named = dict.fromkeys([months[first.month], months[last.month]])
    return f"{'–'.join(named)} {year}"


def as_typed(period: Period) -> str:
    """A day, a month or a year, as a condition takes it."""
    if period.first == period.last:
        return str(period.first)
    return in_words(period)
