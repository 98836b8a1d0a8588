"""Sorts dates or numbers into ranges: periods, before and after, or parts of equal size."""

import math
import re
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.text.metadata import conditions, dates, numbers
from embeddings.core.text.metadata.columns import Column

# The length of each period, in years.
NAMED_PERIODS = {"year": 1, "decade": 10, "century": 100}
_SHORT_PERIODS = {"day": ("D", 1), "week": ("D", 7), "month": ("M", 1), "quarter": ("M", 3)}
# The default period is the shortest that gives no more parts than this.
_USUAL_PARTS = 30
# It is not so short that more than this share of the dates fit in no period.
_FEW_VAGUE_DATES = 0.1
# Nobody means periods of 1,900 years, so a larger number than this is a year to cut at.
_LONGEST_PERIOD = 1000
_BEFORE = "before "

# Each document's part or -1, and each part's label and value.
Parts = tuple[np.ndarray, list[tuple[str, str]]]


def tidied(period: object) -> str:
    """The one spelling of a period that someone typed."""
    text = str(period).strip().lower()
    if not text:
        return ""
    if (name := text.removesuffix("s")) in NAMED_PERIODS or name in _SHORT_PERIODS:
        return name
    point = re.sub(r"^before(\s+and\s+after)?\s*", "", text)
    width = numbers.read(re.sub(r"\s*years?$", "", point))
    if point == text and width and 1e-9 <= width <= 1e15:
        return numbers.written(width)
    if dates.read(point) or (point != text and width is not None):
        return _BEFORE + point
    raise ValueError(
        "The period should be a number such as 25, a word such as decade, or a date to compare "
        "before and after, such as 1914-07-28."
    )


def check_count(count: float, way_out: str, field: str) -> None:
    if count > limits.CUT_PARTS:
        raise InputError(f"That gives more than {limits.CUT_PARTS:,} parts; {way_out}.", field)


def usual(column: Column, known: np.ndarray, most: int = _USUAL_PARTS) -> str:
    """The shortest period that gives no more than about `most` parts."""
    values = column.values[known]
    if column.kind == "number":
        if len(np.unique(values)) <= most:
            return ""
        least = (values.max() - values.min()) / most
        widths = (Decimal(step).scaleb(math.floor(math.log10(least))) for step in (1, 2, 5, 10))
        return numbers.written(float(next(width for width in widths if width >= least)))
    days = int((values.max() - values.min()).astype(int))
    lengths = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3}
    if column.doubtful_date or _has_only_years(values) or _often_lacks(column, known, "month"):
        lengths = {}
    elif _often_lacks(column, known, "day"):
        del lengths["day"], lengths["week"]
    lengths |= {"year": 365.25, "5": 1826.25, "decade": 3652.5, "25": 9131.25}
    return next((name for name, n in lengths.items() if days < n * most), "century")


def _has_only_years(days: np.ndarray) -> bool:
    return bool(np.all(days == days.astype("datetime64[Y]")))


def _often_lacks(column: Column, known: np.ndarray, unit: str) -> bool:
    return bool(column.lacks(unit)[known].mean() > _FEW_VAGUE_DATES)


def needed_unit(period: str) -> str:
    """How exact a date must be to fall in one such period: "day", "month", or "" for any date."""
    return {"D": "day", "M": "month"}[_SHORT_PERIODS[period][0]] if period in _SHORT_PERIODS else ""


def _binned(
    values: np.ndarray, known: np.ndarray, width: int, start: int
) -> tuple[np.ndarray, range]:
    """Sort whole numbers into ranges. Returns each one's range, and where each range begins."""
    bins = (values[known] - start) // width
    first, last = int(bins.min()), int(bins.max())
    check_count(last - first + 1, "choose a longer period", "period")
    codes = np.full(len(values), -1)
    codes[known] = bins - first
    return codes, range(start + first * width, start + last * width + 1, width)


def is_before_and_after(column: Column, period: str) -> bool:
    is_year = column.kind == "date" and period.isdecimal() and int(period) > _LONGEST_PERIOD
    return is_year or period.startswith(_BEFORE)


def by_period(column: Column, known: np.ndarray, period: str, start: int) -> Parts:
    if is_before_and_after(column, period):
        return _before_and_after(column, known, period.removeprefix(_BEFORE))
    if column.kind == "number":
        return _by_width(column, known, period, start)
    if period in _SHORT_PERIODS:
        conditions.require_order(column, "period")
        unit, width = _SHORT_PERIODS[period]
        if not (known := known & ~column.lacks(needed_unit(period))).any():
            raise InputError(
                f"No date in “{column.name}” gives its {needed_unit(period)}; choose a longer "
                "period.",
                "period",
            )
        # Day 4 after the epoch is a Monday.
        steps = column.days.astype(f"datetime64[{unit}]").astype(np.int64)
        codes, starts = _binned(steps, known, width, 4 * (period == "week"))
        ends = [
            [str(np.array(at + n, f"datetime64[{unit}]")) for n in (0, width - 1)] for at in starts
        ]
        return codes, [(_short_label(period, a), _range(column, a, b)) for a, b in ends]
    if not (years := int(period) if period.isdecimal() else NAMED_PERIODS.get(period)):
        raise InputError("Give the period as a whole number of years, or as month.", "period")
    steps = column.days.astype("datetime64[Y]").astype(np.int64) + 1970
    codes, starts = _binned(steps, known, years, start)
    names, earliest, latest = [], int(steps[known].min()), int(steps[known].max())
    for first in starts:
        last = first + years - 1
        label = _years_label(max(first, earliest), min(last, latest))
        if years == 10 and first % 10 == 0 and first >= 100:
            label = f"{first}s"
        span = _years(max(first, dates.YEARS[0]), min(last, dates.YEARS[-1]))
        names.append((label, _range(column, *map(dates.years_in_words, span))))
    if years == 1 and 0 in starts:
        del names[starts.index(0)]
        codes[codes > starts.index(0)] -= 1
    return codes, names


def _before_and_after(column: Column, known: np.ndarray, point: str) -> Parts:
    """The point itself, and all of a year or a month, belongs to the later part."""
    try:
        is_earlier, is_later = (known & conditions.compared(column, s, point) for s in ("<", ">="))
    except InputError as error:
        raise InputError(str(error), "period") from None
    earlier, later = column.values[is_earlier], column.values[is_later]
    if not (len(earlier) and len(later)):
        first, last = map(_written, (column.values[known].min(), column.values[known].max()))
        raise InputError(
            f"“{column.name}” runs from {first} to {last}, so {point} leaves nothing on one side; "
            "choose a point between those.",
            "period",
        )
    codes = np.select([is_earlier, is_later], [0, 1], -1)
    if not (period := conditions.typed_period(column, point) if column.kind == "date" else None):
        end, start = numbers.written(earlier.max()), numbers.written(later.min())
        return codes, [(f"under {point}", f"..{end}"), (f"from {point}", f"{start}..")]
    day = period.first
    if (day.month, day.day) != (1, 1):
        eve = _written(np.datetime64(str(day)) - 1)
        return codes, [(f"before {day}", f"..{eve}"), (f"from {day}", f"{day}..")]
    first_year, eve_year = _years(dates.Day.at(earlier.min()).year, day.year - 1)
    return codes, [
        (_years_label(first_year, eve_year), f"..{dates.years_in_words(eve_year)}"),
        (
            _years_label(day.year, dates.Day.at(later.max()).year),
            f"{dates.years_in_words(day.year)}..",
        ),
    ]


def _written(value: Any) -> str:
    return str(dates.Day.at(value)) if isinstance(value, np.datetime64) else numbers.written(value)


def _years(first: int, last: int) -> tuple[int, int]:
    """The same range, without the year 0 that the calendar lacks."""
    return first or 1, last or -1


def _years_label(first: int, last: int) -> str:
    return dates.years_in_words(*_years(first, last))


def _short_label(period: str, first: str) -> str:
    if period == "quarter":
        year, _, month = first.rpartition("-")
        return f"{year} Q{int(month) // 3 + 1}"
    return f"week of {first}" if period == "week" else first


def _range(column: Column, first: str, last: str) -> str:
    # Under the first text rules, "1860" alone would select only the cells that are spelt so.
    return first if first == last and first not in column.labels else f"{first}..{last}"


def _by_width(column: Column, known: np.ndarray, period: str, start: int) -> Parts:
    distinct, places = np.unique(column.numbers[known], return_inverse=True)
    codes = np.full(len(known), -1)
    if not period:
        codes[known] = places
        return codes, [
            (text, _range(column, text, text)) for text in map(numbers.written, distinct)
        ]
    if period in NAMED_PERIODS or period in _SHORT_PERIODS:
        raise InputError(f"“{column.name}” holds numbers; give the width as a number.", "period")
    width = Decimal(period)
    # The quotient is rounded, because 0.3 / 0.1 is slightly less than 3 in floating point.
    bins = np.floor(((distinct - start) / float(width)).round(9))
    check_count(bins[-1] - bins[0] + 1, "choose a larger width", "period")
    codes[known] = (bins - bins[0])[places]
    whole = width % 1 == 0 and bool(np.all(distinct % 1 == 0))
    names = []
    for number in range(int(bins[0]), int(bins[-1]) + 1):
        low, high = (
            numbers.written(float(start + (number + n) * width - n * whole)) for n in (0, 1)
        )
        inside = distinct[np.searchsorted(bins, number) : np.searchsorted(bins, number, "right")]
        # A range includes both of its ends, so it must stop short of the next one's start.
        ends = (low, high) if whole or not len(inside) else map(numbers.written, inside[[0, -1]])
        label = low if low == high else f"{low} to {'' if whole else 'under '}{high}"
        names.append((label, _range(column, *ends)))
    return codes, names


def equal_parts(column: Column, known: np.ndarray, tokens: np.ndarray, count: int) -> Parts:
    """Documents with the same value stay together, so the parts are only roughly equal."""
    values = column.values[known]
    by_years = column.kind == "date" and bool(column.doubtful_date or _has_only_years(values))
    if by_years:
        values = values.astype("datetime64[Y]")
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) < count:
        raise InputError(
            f"“{column.name}” has too few different values for {count} parts; ask for "
            f"{len(distinct)} at most.",
            "parts",
        )
    before = np.append(0, np.cumsum(np.bincount(places, tokens[known])))
    bounds = [0]
    for number in range(1, count):
        nearest = int(np.abs(before - before[-1] * number / count).argmin())
        bounds.append(min(max(nearest, bounds[-1] + 1), len(distinct) - count + number))
    codes = np.full(len(known), -1)
    codes[known] = np.searchsorted(bounds, places, "right") - 1
    ends = [distinct[[first, stop - 1]] for first, stop in pairwise([*bounds, len(distinct)])]
    if by_years:
        years = [[dates.Day.at(end).year for end in pair] for pair in ends]
        written = [list(map(dates.years_in_words, pair)) for pair in years]
    else:
        if column.kind == "date":
            _fit_vague_dates(column, codes, ends)
        written = [list(map(_written, pair)) for pair in ends]
    labels = [first if first == last else f"{first} to {last}" for first, last in written]
    if column.kind == "date":
        spans = [_years_label(*(dates.Day.at(end).year for end in pair)) for pair in ends]
        # Years are easier to read than days, if they tell the parts apart.
        labels = spans if all("–" in each for each in spans) else labels
    return codes, [
        (label, _range(column, *each)) for label, each in zip(labels, written, strict=True)
    ]


def _fit_vague_dates(column: Column, codes: np.ndarray, ends: list[np.ndarray]) -> None:
    """Stretch each part over its months and years. One that reaches into the next part is in
    neither."""
    for number, own in enumerate(ends):
        if number + 1 < len(ends):
            codes[(codes == number) & (column.last_days >= ends[number + 1][0])] = -1
        own[1] = column.last_days[codes == number].max(initial=own[1])
