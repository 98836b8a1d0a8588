"""The `where` option: `date = 1860..1869; party = Whig, Republican`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.text import catalog
from embeddings.core.text.metadata import categories, date_styles, dates, numbers, questions
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.table import Metadata

PLACES = ("file", "folder")
_QUOTED = r'"(?:[^"]|"")*+"'
_OPERATOR = r"[<>!=]=|[=<>≤≥≠]"
_SPELLINGS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
_CONDITION = re.compile(rf"(?s)\s*({_QUOTED}|[^=<>≤≥≠]+?)\s*({_OPERATOR})\s*(.*?)\s*")
# The word "and" separates conditions only if a column and an operator come next.
_AND = rf"(?i:\s(?:and|&&?)\s)(?=(?:(?!(?i:\sand\s))[^=<>;])+(?:{_OPERATOR}))"
_THOUSANDS = r"(?<=\d),(?=\d{3}\b)"


@dataclass(frozen=True)
class Condition:
    field: str
    operator: str
    # What follows the operator, as it was typed.
    text: str

    def __str__(self) -> str:
        return f"{self.field} {self.operator} {self.text}".strip()


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that are not inside quotes."""
    parts, start = [], 0
    for match in re.finditer(rf"(?<![^\s=<>,;]){_QUOTED}|({separator})", text):
        if match[1]:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, text) else text


def quoted(text: str) -> str:
    """A column's name or a value, written so that a condition takes it literally."""
    plain = text and not re.search(r'(?i)[,;"=<>!≤≥≠&\n]|\.\.|\sand\s', text)
    return text if plain else '"{}"'.format(text.replace('"', '""'))


def parse(where: str) -> list[Condition]:
    conditions = []
    for part in _split(where, f";|{_AND}"):
        if not (match := _CONDITION.fullmatch(part)):
            raise InputError(
                f"“{part[:60]}” is not a condition; write one such as party = Whig, date < 1900 "
                "or date = 1860..1869, and put a value that has a semicolon in double quotes.",
                "where",
            )
        operator = _SPELLINGS.get(match[2], match[2])
        conditions.append(Condition(_unquoted(match[1]), operator, match[3]))
    return conditions


def fields_in(where: str) -> list[str]:
    """The columns that `where` asks about, as they were typed."""
    try:
        return [condition.field for condition in parse(where)]
    except InputError:
        return [where.partition("=")[0].strip()]


def keys_in(names: Iterable[str], wheres: Iterable[str]) -> set[str]:
    """The keys of the columns that are named outright, or in any of these conditions."""
    fields = (field for where in wheres for field in fields_in(where))
    return {catalog.key(name.strip()) for name in (*names, *fields)}


def without_last_value(where: str) -> str:
    """What the sub-corpora of one cut have in common."""
    try:
        *shared, last = parse(where)
    except (InputError, ValueError):
        return where.partition("=")[0].strip()
    return "; ".join([*map(str, shared), last.field])


def _as_one_value(where: str, metadata: Metadata) -> Condition | None:
    """A single value needs no quotes: if the corpus has exactly that value, `where` is read as
    `field = value`, whatever punctuation is in it."""
    field, equals, value = (part.strip() for part in where.partition("="))
    if field in PLACES:
        known = not _files_at(field, [value], metadata)[1]
    else:
        known = (column := metadata.find(field)) is not None and value in column.labels
    return Condition(field, "=", value) if equals and known else None


def _files_at(field: str, values: list[str], metadata: Metadata) -> tuple[np.ndarray, list[str]]:
    """Which files have any of these names or lie in any of these folders, and the values that
    match none."""
    wanted = {catalog.key(value).strip("/" * (field == "folder")): value for value in values}
    found, unused = np.zeros(len(metadata.file_names), bool), dict(wanted)
    for number, name in enumerate(metadata.file_names):
        for alias in catalog.names_for(name) if field == "file" else catalog.folder_names(name):
            found[number] |= alias in wanted
            unused.pop(alias, None)
    return found, list(unused.values())


def evaluate(where: str, metadata: Metadata) -> list[tuple[Condition, np.ndarray]]:
    """Each condition, and whether each document meets it."""
    single = _as_one_value(where, metadata)
    return [(each, _meets(each, metadata)) for each in ([single] if single else parse(where))]


def select(where: str, metadata: Metadata) -> np.ndarray:
    """Whether each document meets all the conditions."""
    selected = np.ones(len(metadata.files), bool)
    for _, meets in evaluate(where, metadata):
        selected &= meets
    return selected


def as_conditions(where: str, metadata: Metadata) -> str:
    """Write `where` so that it means the same when further conditions follow it."""
    if single := _as_one_value(where, metadata):
        return f"{quoted(single.field)} = {quoted(single.text)}"
    return where.strip().rstrip(";")


def _meets(condition: Condition, metadata: Metadata) -> np.ndarray:
    if condition.operator not in ("=", "!="):
        if condition.field in PLACES:
            raise InputError(f"A {condition.field} has no order; write = or != after it.", "where")
        column = metadata.column(condition.field, "where")
        return compared(column, condition.operator, _unquoted(condition.text))
    if condition.field in PLACES:
        found = _among_files(condition, metadata)[metadata.files]
    else:
        column = metadata.column(condition.field, "where")
        values = _values(condition.text, column)
        found = np.logical_or.reduce([_equal(column, value) for value in values])
    return found if condition.operator == "=" else ~found


def _among_files(condition: Condition, metadata: Metadata) -> np.ndarray:
    field, text = condition.field, condition.text
    found, unknown = _files_at(field, [text], metadata)
    if unknown:
        found, unknown = _files_at(field, list(map(_unquoted, _split(text, ","))), metadata)
    if unknown:
        raise InputError(f"No document has {field} = {unknown[0]}; check its spelling.", "where")
    return found


def _values(text: str, column: Column) -> list[str]:
    """A comma separates values, unless it is part of one, as in March 5, 1861."""
    if not text or text in column.labels:
        return [text]
    if column.kind == "number" and column.decimal_comma:
        return _split(text, r",\s")
    if column.kind == "number" and ".." in text:
        text = re.sub(_THOUSANDS, "", text)
    values: list[str] = []
    for part in _split(text, ","):
        # The last end of a range may be a date that lacks only its year.
        end = values[-1].rpartition("..")[2] if values and column.kind == "date" else ""
        if end and not dates.read(end) and dates.read(f"{end} {part.partition('..')[0]}"):
            values[-1] += f" {part}"
        else:
            values.append(part)
    return values or [""]


def _spelt(column: Column, value: str) -> np.ndarray:
    """Letter case and spacing count only where the column keeps them apart, as one of ids does."""
    same = [label == value for label in column.labels]
    if not any(same):
        wanted = categories.key(value)
        same = [categories.key(label) == wanted for label in column.labels]
    return np.array([*same, False])[column.codes]


def _equal(column: Column, typed: str) -> np.ndarray:
    value = _unquoted(typed)
    if not value or (value in categories.MISSING and value not in column.labels):
        return column.missing
    if column.kind == "date" and value in ("no day", "no month"):
        return column.lacks(value.removeprefix("no "))
    # The season 2004/05 does not take in the next one, although that begins in 2005.
    is_season = column.kind == "date" and column.style.spans and "/" in value
    if column.kind != "category" and (value != typed or is_season) and value in column.labels:
        return _spelt(column, value)
    if column.kind != "category" and (ends := _ends(column, value, column.kind, strict=False)):
        return _between(column, column.kind, *ends)
    if (found := _spelt(column, value)).any():
        return found
    if (
        value == typed
        and len(sides := re.split(r"\s*(?:\.{2,3}|–|\sto\s)\s*", value)) == 2
        and any(sides)
    ):
        kind = _ordered_kind(column, sides[0] or sides[1])
        low = _ends(column, sides[0], kind)[0] if sides[0] else -np.inf
        high = _ends(column, sides[1], kind)[1] if sides[1] else np.inf
        if low > high:
            raise InputError(f"The range {value} runs backwards; put its start first.", "where")
        return _between(column, kind, low, high)
    way_out = {
        "category": f"choose from {wording.listed(sorted(column.labels))}",
        "date": "write a date such as 1861 or 1861-03-05, or a range such as 1860..1869",
        "number": "write a number, or a range such as 1..5",
    }
    raise InputError(f"No document has {column.name} = {value}; {way_out[column.kind]}.", "where")


def compared(column: Column, operator: str, value: str) -> np.ndarray:
    kind = _ordered_kind(column, value)
    (low, high), (first, last) = _ends(column, value, kind), _scales(column, kind)
    # "Before 1900" ends where 1900 begins, and "after 1900" begins where it ends.
    return {"<": last < low, "<=": last <= high, ">": first > high, ">=": first >= low}[operator]


def _ordered_kind(column: Column, value: str) -> str:
    """A column of categories may still have some dates or numbers, which can be compared."""
    if column.kind != "category":
        return column.kind
    if dates.read(value) and not np.isnan(column.days).all():
        return "date"
    if not np.isnan(column.numbers).all():
        return "number"
    raise InputError(
        f"“{column.name}” holds neither dates nor numbers, so it has no order; list its values, "
        "with commas between them.",
        "where",
    )


def _scales(column: Column, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest that each cell may be. So 1861 is not taken for January 1861."""
    if kind == "number":
        return column.numbers, column.numbers
    return _day_number(column.days), _day_number(column.last_days)


def _day_number(days: Any) -> Any:
    return (days - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def _between(column: Column, kind: str, low: float, high: float) -> np.ndarray:
    first, last = _scales(column, kind)
    return (low <= first) & (last <= high)


def typed_period(column: Column, value: str) -> dates.Period | None:
    """The period that someone means who types `value` in a question about this column."""
    if ".." in value:
        return None
    style = column.style._replace(ancient=True, expected=True, among_words=False)
    # With a hyphen, 2004-05 is how a condition names a month.
    return dates.read(value, style if "/" in value else style._replace(spans=False))


def _ends(column: Column, value: str, kind: str, strict: bool = True) -> tuple[float, ...]:
    """The least and the greatest that a typed value covers, on the column's scale. If it cannot be
    read, that is an error if `strict`, and otherwise gives an empty tuple."""
    if kind == "number":
        # The user may type either decimal mark, and the column's own is tried first.
        for comma in (column.decimal_comma and "," in value, "," in value):
            if (number := numbers.read(value, comma)) is not None:
                return number, number
    elif period := typed_period(column, value):
        if (
            not column.style.order
            and date_styles.survey("", {dates.bare(value): value}).either_order
        ):
            raise InputError(
                f"{value} may have its day or its month first; write it as year-month-day.", "where"
            )
        if period.opening != dates.Period.of(period.first.year):
            require_order(column, "where")
        return tuple(float(_day_number(np.datetime64(str(day)))) for day in period)
    if not strict:
        return ()
    example = "1861 or 1861-03-05" if kind == "date" else "2.5"
    raise InputError(
        f"“{column.name}” holds {kind}s, and “{value[:60]}” is not one; write it like {example}.",
        "where",
    )


def require_order(column: Column, field: str) -> None:
    """Refuse a question about months or days while only the years are certain."""
    if column.doubtful_date:
        raise InputError(questions.about(column)[0].as_remark(), field)
