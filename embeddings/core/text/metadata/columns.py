"""One column of metadata: its value for each document, and its type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from embeddings.core.text.metadata import categories, date_styles, dates, numbers, types

Kind = Literal["date", "number", "category"]

_DATE_NAME = re.compile(
    r"(?i)date|datum|fecha|year|jahr|ann[ée]e|año|дата|год|日期|timestamp|created|published|posted"
    r"|(?<![a-z])(time|day|month|when|sent|updated|modified|decade|data|anno|ano)(?![a-z])|_at$"
    r"|(?<![a-z])(ts|utc|epoch|unix|season|jaar)(?![a-z])|(?-i:[a-z]Time|^unix[A-Z])|ปี|วันที่|พ\.ศ"
)
_NOT_DATE_NAME = re.compile(
    r"(?i)(?<![a-z])(id|no|nr|zip|age|years|days|per)(?![a-z])|(?-i:[a-z]I[Dd]$)|count|number|code"
    r"|words|tokens|length|price|amount|score|candidate|duration|response|resolution"
    r"|population|revenue|bytes|views"
)
# These hold codes such as 1471-2032, whatever they look like.
_CODE_NAME = re.compile(r"(?i)is[sb]n|phone|(?<![a-z])(pages?|pp|sn)(?![a-z])")
_IDENTIFIER_NAME = re.compile(r"(?i)(?<![a-z])(id|key|time|ticket|index)$|(?-i:[a-z]I[Dd]$)")
_DIGIT = re.compile(r"\d")
# What people and spreadsheets write where there is no value.
_NO_VALUE = re.compile(r"(?i)n/?a|na[nt]|null|none|n\.?d\.?|unknown|undated|-?inf|#\D\S*|\W+")
_UNKNOWN = re.compile(rf"[0\-/.]+|9999\D.*|0001-01-01|{dates.STAND_IN.pattern}")
# A column has a type if this share of its cells can be read as that type. If its name says that
# it is a date, half is enough.
_USUAL_SHARE = 0.8
_SAMPLED_CELLS = 1000
_LIKELY_YEARS = range(1400, 2101)
# From 2001 to 2033, in seconds.
_LIKELY_UNIX_TIMES = 1e9, 2e9


@dataclass(frozen=True, eq=False)
class Column:
    """Every array has one entry for each document."""

    name: str
    # The distinct cells, as they were written.
    labels: Sequence[str]
    # Each document's place in `labels`, or -1 if its cell is blank.
    codes: np.ndarray
    # What the values were given for: "file", "row", or the name of the column by which a sheet was
    # joined. Documents with the same number in `units` belong to the same one, so they are not
    # independent observations.
    given_for: str
    units: np.ndarray
    # One of `types.TYPES`, or "" to guess.
    chosen_type: str = ""
    # The labels and codes before `with_type` merged their spellings and took out missing values.
    untidied: tuple[Sequence[str], np.ndarray] | None = None

    def with_type(self, chosen: str = "") -> "Column":
        """The column as it is offered: with this type, if one is chosen, and with tidy labels."""
        kind = types.combined(self.chosen_type, chosen) if chosen else self.chosen_type
        if self.untidied and kind == self.chosen_type:
            return self
        labels, codes = untidied = self.untidied or (self.labels, self.codes)
        if kind != "exact":
            keeps_na = kind == "codes" or categories.has_namibia(labels)
            is_id = self.given_for == "row" and 2 * len(labels) > self.units.max(initial=0) + 1
            keeps_case = is_id and bool(_IDENTIFIER_NAME.search(self.name))
            labels, codes = categories.merged(labels, codes, self.units, keeps_na, keeps_case)
        return replace(self, labels=labels, codes=codes, chosen_type=kind, untidied=untidied)

    @cached_property
    def kind(self) -> Kind:
        if self.chosen_type in types.CATEGORIES:
            return "category"
        if self.chosen_type:
            return "date" if types.is_date(self.chosen_type) else "number"
        given = self.codes[self.codes >= 0][np.diff(self.units[self.codes >= 0], prepend=-1) != 0]
        sample = (self.labels[code] for code in given[:: 1 + len(given) // _SAMPLED_CELLS].tolist())
        kind = _guess_kind(self.name, [cell for cell in sample if not _NO_VALUE.fullmatch(cell)])
        return (
            "category" if kind == "number" and any(map(numbers.is_too_long, self.labels)) else kind
        )

    @cached_property
    def _bare_dates(self) -> list[str]:
        return list(map(dates.bare, self.labels))

    @cached_property
    def survey(self) -> date_styles.Survey:
        examples = dict(zip(self._bare_dates[::-1], self.labels[::-1], strict=True))
        cells = {text: dates.day_part(examples[text]) for text in self._bare_dates}
        return date_styles.survey(self.name, cells, self.chosen_type.split("+"))

    @property
    def style(self) -> dates.Style:
        """How its dates are read. Those in a column of another kind must be plain to see."""
        return self.survey.style if self.kind == "date" else self.survey.style.strict

    @property
    def doubtful_date(self) -> str:
        """A date of which only the year is known until the user says how to read it, or ""."""
        return self.survey.either_order or self.survey.month_or_span if self.kind == "date" else ""

    @cached_property
    def doubtful_number(self) -> str:
        """A number such as 1.234, if nothing shows which the decimal mark is, or ""."""
        is_open = self.kind == "number" and self.chosen_type not in types.NUMBERS
        return numbers.either_mark(self.labels) if is_open else ""

    @cached_property
    def decimal_comma(self) -> bool:
        if self.chosen_type in types.NUMBERS:
            return self.chosen_type == "decimal-comma"
        return numbers.use_decimal_comma(self.labels)

    @property
    def settled_type(self) -> str:
        """The type under which any part of this column is read as the whole column is."""
        if self.kind == "date":
            return "+".join(self.survey.settled)
        if self.kind == "category":
            return self.chosen_type or (
                "codes" if categories.has_namibia(self.labels) else "category"
            )
        if self.doubtful_number:
            return types.ANY_NUMBER
        return "decimal-comma" if self.decimal_comma else "number"

    def period(self, cell: str) -> dates.Period | None:
        return dates.read(cell, self.style)

    @cached_property
    def _ends(self) -> np.ndarray:
        """The first and the last day of each label's opening, and then two NaT for a blank."""
        style, places, ends = self.style, dict[str, int](), list[tuple[int, ...]]()
        for text in dict.fromkeys(self._bare_dates):
            if period := dates.read_bare(text, style):
                places[text] = len(ends)
                first, last = period.opening
                ends.append((*first, *last))
        year, month, day = np.array(ends, int).reshape(-1, 2, 3).transpose(2, 0, 1)
        days = (12 * (year - 1970) + month - 1).astype("datetime64[M]") + (day - 1).astype("m8[D]")
        days = np.append(days, np.full((1, 2), "NaT", "datetime64[D]"), axis=0)
        return days[[*(places.get(text, -1) for text in self._bare_dates), -1]]

    @cached_property
    def days(self) -> np.ndarray:
        """The cells as dates, and NaT where they are not. A month or a year is its first day."""
        return np.asarray(self._ends[self.codes, 0])

    @cached_property
    def last_days(self) -> np.ndarray:
        """The same, but a month or a year is its last day."""
        return np.asarray(self._ends[self.codes, 1])

    def lacks(self, unit: str) -> np.ndarray:
        """Whether each document has no date that is exact to the "day" or to the "month"."""
        kind = "datetime64[D]" if unit == "day" else "datetime64[M]"
        return np.asarray(self.days.astype(kind) != self.last_days.astype(kind))

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cells as numbers, and NaN where they are not."""
        read = [numbers.read(label, self.decimal_comma) for label in self.labels]
        return np.array([*read, None], float)[self.codes]

    @property
    def values(self) -> np.ndarray:
        """`days`, `numbers` or `codes`, according to the column's kind."""
        if self.kind == "category":
            return self.codes
        return self.days if self.kind == "date" else self.numbers

    @property
    def missing(self) -> np.ndarray:
        """Whether each document's cell is blank, or cannot be read as the column's kind."""
        return self.codes < 0 if self.kind == "category" else np.isnan(self.values)

    @property
    def is_identifier(self) -> bool:
        """Whether it numbers the rows, as a ticket's id or a subtitle's time does."""
        if self.given_for != "row" or not _IDENTIFIER_NAME.search(self.name):
            return False
        return self.kind != "date" and 2 * len(self.labels) > self.units[-1] + 1

    def count_units(self, documents: np.ndarray) -> int:
        """How many files or rows hold the documents that this mask picks."""
        return len(np.unique(self.units[documents]))

    def written(self, document: int) -> str:
        code = int(self.codes[document])
        return self.labels[code] if code >= 0 else ""


def _guess_kind(name: str, cells: list[str]) -> Kind:
    if 2 * sum(bool(_DIGIT.search(cell)) for cell in cells) < max(1, len(cells)):
        return "category"
    is_code = bool(_CODE_NAME.search(name))
    named_otherwise = is_code or bool(_NOT_DATE_NAME.search(name))
    named_as_date = not named_otherwise and bool(_DATE_NAME.search(name))
    comma = numbers.use_decimal_comma(cells)
    amounts = [number for cell in cells if (number := numbers.read(cell, comma)) is not None]
    bare = list(map(dates.bare, cells))
    style = date_styles.survey(name, dict(zip(bare, cells, strict=True))).style
    if not named_as_date:
        style = style.strict._replace(buddhist=style.buddhist and not amounts)
    read = [dates.read_bare(text, style) for text in bare]
    years = [period.first.year for period in read if period]
    if len(amounts) < _USUAL_SHARE * len(cells):
        if is_code or (not named_as_date and _are_issns(cells)):
            return "category"
        # Zeros and nines stand for unknown dates, and so count neither way.
        unknown = sum(
            not period and bool(_UNKNOWN.fullmatch(text))
            for period, text in zip(read, bare, strict=True)
        )
        enough = (0.5 if named_as_date else _USUAL_SHARE) * (len(cells) - unknown)
        return "date" if years and len(years) >= enough else "category"
    # Bare numbers are dates only if all of them can be, since 1861 may also be a price or an id.
    known = [number for number in amounts if not _UNKNOWN.fullmatch(numbers.written(number))]
    if named_otherwise or not known:
        return "number"
    if named_as_date:
        is_date = len(years) >= 0.9 * len(known) and max(years) > min(_LIKELY_YEARS)
        is_date |= bool(re.search("(?i)year|date", name)) and len(years) >= len(known)
    else:
        likely = sum(year in _LIKELY_YEARS for year in years)
        is_date = likely >= max(len(known), len(amounts) / 2) or _are_unix_times(known)
    return "date" if is_date else "number"


def _are_issns(cells: list[str]) -> bool:
    from stdnum import issn

    return len(set(cells)) > 1 and all("-" in cell and issn.is_valid(cell) for cell in cells)


def _are_unix_times(amounts: list[float]) -> bool:
    """Whether they are recent times, in seconds or milliseconds, that span more than a day."""
    seconds = np.array(amounts) / (1000 if amounts[0] > 1e11 else 1)
    first, last = _LIKELY_UNIX_TIMES
    are_recent = first <= seconds.min() and seconds.max() < last
    return bool(len(set(amounts)) >= 5 and are_recent and np.ptp(seconds) > 86_400)
