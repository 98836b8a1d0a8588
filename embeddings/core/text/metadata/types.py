"""The `column_types` option, by which the user overrides the guess at a column's type."""

import re

from embeddings.core import wording

TYPES = {
    "category": "Category",
    "codes": "Category, where NA is a value",
    "exact": "Category, exactly as written",
    "number": "Number",
    "decimal-comma": "Number, as in 1.234,5",
    "date": "Date",
    "day-first": "Date, day first",
    "month-first": "Date, month first",
    "spans": "Date, 2004/05 is two years",
    "months": "Date, 2004/05 is May",
    "from-1800": "Date, 63 is 1863",
    "from-1900": "Date, 63 is 1963",
    "ancient": "Date, 79 and -44 are years",
    "buddhist": "Date, Buddhist era",
    "gregorian": "Date, not Buddhist era",
    "day-numbers": "Date, 44927 is a day",
}
CATEGORIES, NUMBERS = ("category", "codes", "exact"), ("number", "decimal-comma")
# Firth gives this type to a part of a column whose decimal mark is in doubt.
ANY_NUMBER = "numeric"
FIRST_SHORT_YEAR = re.compile(r"from-(\d{3,4})")
_ALTERNATIVES = (("day-first", "month-first"), ("spans", "months"), ("buddhist", "gregorian"))


def is_date(kind: str) -> bool:
    """Several types of date can be joined, as in day-first+from-1800."""
    return all(
        FIRST_SHORT_YEAR.fullmatch(word) or (word in TYPES and word not in CATEGORIES + NUMBERS)
        for word in kind.split("+")
    )


def combined(earlier: str, later: str) -> str:
    """The `later` type. For dates, it keeps what the `earlier` one says about other matters."""
    if not (is_date(earlier) and is_date(later)):
        return later
    words = later.split("+")
    replaced = {"date", *words}.union(*(pair for pair in _ALTERNATIVES if set(pair) & set(words)))
    if FIRST_SHORT_YEAR.search(later):
        replaced.update(filter(FIRST_SHORT_YEAR.fullmatch, earlier.split("+")))
    return "+".join([*(word for word in earlier.split("+") if word not in replaced), *words])


def types_in(text: str) -> dict[str, str]:
    """Reads `column = type`, one pair a line or with semicolons between."""
    chosen = {}
    # A column's name may itself hold a semicolon or an equals sign.
    held = ""
    for entry in text.replace("\n", ";").split(";"):
        name, equals, written = (held + entry).rpartition("=")
        kind = "+".join("-".join(word.split()) for word in written.lower().split("+"))
        if equals and name.strip() and (kind in TYPES or is_date(kind)):
            chosen[name.strip()], held = kind, ""
        elif entry.strip():
            held += f"{entry};"
    if held:
        raise ValueError(
            f"“{held.strip('; ')[:60]}” does not give a column's type; write column = type. The "
            f"types are {wording.listed(list(TYPES), len(TYPES))}."
        )
    return chosen


def as_option(chosen: dict[str, str]) -> str:
    return "\n".join(f"{name} = {kind}" for name, kind in chosen.items())
