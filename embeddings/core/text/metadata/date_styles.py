"""Settles how a column's dates are read, from all of them together and from its chosen type."""

import re
from collections.abc import Collection, Mapping
from statistics import median_low
from typing import NamedTuple

from embeddings.core.text.metadata import dates
from embeddings.core.text.metadata.dates import Order, Style
from embeddings.core.text.metadata.types import FIRST_SHORT_YEAR

_FULL_YEAR = re.compile(r"(?<!\d)([12]\d{3})(?:\d{4})?(?!\d)")
_WHOLE_NUMBER = re.compile(r"(-?\d{1,5})(?:\.\d+)?")
_NAMES_SPANS = re.compile(r"(?i)season|saison|temporada|session|academic|fiscal|school|year")
_NAMES_MONTHS = re.compile(r"(?i)month|monat|mois|(?<![a-z])mes(?![a-z])|maand")
_NAMES_YEARS = re.compile(r"(?i)year|jahr|ann[ée]e|año|jaar")
# Short years that all fall before this one, by Excel's rule, are as likely a century older.
_RECENT_YEAR = 1990


class Survey(NamedTuple):
    style: Style
    # An example of each doubt that nothing settles, or "": 03/05/1861, 2004/05 and 14.02.63.
    either_order: str
    month_or_span: str
    any_century: str
    # An example of a year of two digits, or "".
    short_year: str
    # The words of a type under which any part of the column is read as the whole is.
    settled: list[str]


def survey(name: str, cells: Mapping[str, str], chosen: Collection[str] = ()) -> Survey:
    """`cells` has an example of how each bare date was written. `chosen` are the words of the
    column's type."""
    order, either_order = _order(cells, chosen)
    spans, month_or_span = _spans(name, cells, chosen)
    years = [int(match[1]) for text in cells if (match := _FULL_YEAR.search(text))]
    numbers = [int(match[1]) for text in cells if (match := _WHOLE_NUMBER.fullmatch(text))]
    late = sum(year in dates.BUDDHIST_YEARS for year in years)
    is_buddhist = "buddhist" in chosen or ("gregorian" not in chosen and 5 * late > len(years))
    style = Style(
        order,
        spans,
        buddhist=is_buddhist,
        ancient="ancient" in chosen or _is_ancient(cells, numbers),
        day_numbers="day-numbers" in chosen or _has_day_numbers(name, numbers),
        expected=True,
        among_words=True,
    )
    short = _with_short_years(cells, style)
    first = [int(match[1]) for word in chosen if (match := FIRST_SHORT_YEAR.fullmatch(word))]
    if short and years and not first:
        # No date is taken to lie in the future, unless the others do too.
        middle = median_low(years)
        first = [middle - 50 if middle > 2100 else min(middle - 50, dates.USUAL_FIRST_SHORT_YEAR)]
    if first:
        style = style._replace(first_short_year=first[-1])
    example = cells[next(iter(short))] if short else ""
    is_old = bool(short) and not first and max(short.values()) < _RECENT_YEAR
    settled = {
        order or "date": True,
        "spans" if spans else "months": spans is not None,
        "buddhist" if is_buddhist else "gregorian": bool(late),
        "ancient": style.ancient,
        "day-numbers": style.day_numbers,
        f"from-{style.first_short_year}": bool(first) or (bool(short) and not is_old),
    }
    words = [word for word, applies in settled.items() if applies]
    return Survey(style, either_order, month_or_span, example if is_old else "", example, words)


def _order(cells: Mapping[str, str], chosen: Collection[str]) -> tuple[Order | None, str]:
    found: dict[str, str] = {}
    for text, written in cells.items():
        if (match := dates.YEAR_LAST.fullmatch(text)) and dates.read(text, Style(expected=True)):
            first, second = int(match[1]), int(match[3])
            if first != second and first and second:
                kind = "day-first" if first > 12 else "month-first" if second > 12 else "either"
                found.setdefault(kind, written)
    orders: list[Order] = ["day-first", "month-first"]
    for source in (chosen, found):
        if len(named := [order for order in orders if order in source]) == 1:
            return named[0], ""
    return None, found.get("either", "")


def _spans(name: str, cells: Mapping[str, str], chosen: Collection[str]) -> tuple[bool | None, str]:
    """Whether 2004/05 is a season, or 1904–06 three years, and not a month."""
    if "spans" in chosen or "months" in chosen:
        return "spans" in chosen, ""
    has_months = has_spans = False
    either: dict[str, int] = {}
    for text, written in cells.items():
        if match := dates.YEAR_AND_TWO_DIGITS.fullmatch(text):
            year, digits = int(match[1]) % 100, int(match[2])
            if 1 <= digits <= 12 and digits > year:
                either[written] = digits - year
            elif 1 <= digits <= 12:
                has_months = True
            elif digits > year or year == 99:
                has_spans = True
        elif re.fullmatch(r"\d{4} ?[-–/] ?\d{4}", text):
            has_spans = True
        elif re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            has_months = True
    if has_months != has_spans or not either:
        return has_spans and not has_months, ""
    are_seasons = set(either.values()) == {1}
    if _NAMES_MONTHS.search(name) or (not are_seasons and not has_spans):
        return False, ""
    if are_seasons and not has_months and (len(either) > 1 or _NAMES_SPANS.search(name)):
        return True, ""
    return None, next(iter(either))


def _is_ancient(cells: Collection[str], numbers: list[int]) -> bool:
    """Whether a number such as 79 or -44 is a year here, and not a slip or a code for "unknown"."""
    given = [number for number in numbers if number and not dates.STAND_IN.fullmatch(str(number))]
    early = sum(number < 0 or 100 <= number < 1000 for number in given)
    if 4 * early > len(given) or min(given, default=0) < -100:
        return True
    with_era = (text for text in cells if not re.search(r"\d{4}", text) or text[0] in "-0")
    periods = (dates.read_bare(text, Style()) for text in with_era)
    return any(period and period.first.year < 1000 for period in periods)


def _has_day_numbers(name: str, numbers: list[int]) -> bool:
    days = sum(
        n in dates.SPREADSHEET_DAYS and not dates.STAND_IN.fullmatch(str(n)) for n in numbers
    )
    years = sum(1000 <= number < dates.SPREADSHEET_DAYS[0] for number in numbers)
    return days > years and not _NAMES_YEARS.search(name)


def _with_short_years(cells: Collection[str], style: Style) -> dict[str, int]:
    """The dates whose year has two digits, each with its year by Excel's rule."""
    earlier = style._replace(first_short_year=style.first_short_year - 100)
    return {
        text: period.first.year
        for text in cells
        if not re.search(r"\d{3}", text)
        and (period := dates.read_bare(text, style))
        and period != dates.read_bare(text, earlier)
    }
