"""Says in words what a column holds, and where a document is from."""

import re
from typing import Any

import numpy as np

from embeddings.core import wording
from embeddings.core.text.metadata import categories, dates, questions
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.metadata.table import Metadata
from embeddings.core.text.metadata.types import types_in

_EXAMPLES = 3
_CITED_COLUMNS = 2
_CITED_CHARACTERS = 60
# A column with one of these words in its name says who spoke or wrote, or in which work.
_SOURCES = (
    *("speaker", "author", "president", "sender", "from", "writer", "creator", "user", "name"),
    *("title", "newspaper", "journal", "source", "publication", "subject"),
)


def summary(column: Column) -> dict[str, Any]:
    missing, blank = column.missing, column.codes < 0
    known = column.values[~missing]
    ends = []
    if column.kind != "category" and len(known):
        places = np.flatnonzero(~missing)[[known.argmin(), known.argmax()]].tolist()
        ends = [shown(column, place) for place in places]
    unreadable = np.unique(column.codes[missing & ~blank])[:_EXAMPLES].tolist()
    return {
        "name": column.name,
        "type": column.kind,
        "given_for": column.given_for,
        "values": len(np.unique(known)),
        "range": ends,
        "examples": list(column.labels[:_EXAMPLES]),
        # What the next two count.
        "unit": column.given_for if column.given_for in ("file", "row") else "value",
        "units": column.count_units(np.ones(len(missing), bool)),
        "missing": column.count_units(missing),
        "unreadable": [column.labels[code] for code in unreadable],
        "order": column.style.order if column.kind == "date" else None,
        "doubtful": column.doubtful_date,
        "short_year": column.survey.short_year if column.kind == "date" else "",
        "doubts": [question.as_remark() for question in questions.about(column)],
    }


def summary_names() -> list[str]:
    nothing = np.zeros(0, int)
    return list(summary(Column("", [], nothing, "row", nothing)))


def reading_notes(column: Column) -> list[str]:
    """What was settled about the column as a whole, in sentences."""
    notes = []
    if column.untidied and column.kind == "category":
        spelt = [label for label in column.untidied[0] if label not in categories.MISSING]
        if merged := sorted(set(spelt) - set(column.labels))[:1]:
            notes.append(f"Spellings such as “{merged[0][:40]}” count with the commonest one.")
    if column.kind != "date":
        return notes
    style, first = column.style, column.style.first_short_year
    if style.order:
        notes.append(f"Dates are read {style.order}.")
    if example := column.survey.short_year:
        year = style.year(str(first))
        notes.append(f"A short year, as in {example}, is taken to be from {year} to {year + 99}.")
    if style.spans:
        notes.append("A span of years is dated by the first of them.")
    if style.buddhist:
        notes.append("Years of the Buddhist era are converted.")
    return notes


def everything(metadata: Metadata, sheet: Sheet | None) -> dict[str, Any]:
    """Every column's summary, and what the added sheet matched."""
    facts = None
    if sheet and (match := metadata.match):
        facts = {name: value for name, value in vars(match).items() if name != "cells"}
        facts |= {"name": sheet.name, "matched": len(match.cells)}
    return {"columns": list(map(summary, metadata.values())), "sheet": facts}


def warnings(metadata: Metadata, column_types: str) -> list[str]:
    """What someone who reads a corpus outside the portal should be told about its metadata."""
    unknown = [name for name in types_in(column_types) if not metadata.find(name)]
    return [
        *(f"A type was given for “{name}”, but there is no such column." for name in unknown),
        *(metadata.match.warnings() if metadata.match else ()),
        *(remark for column in metadata.values() for remark in remarks(column)),
    ]


def remarks(column: Column) -> list[str]:
    said = []
    facts = summary(column) if column.kind != "category" else {}
    if facts.get("missing" if column.kind == "date" else "unreadable"):
        such = f", such as {wording.listed(facts['unreadable'])}" if facts["unreadable"] else ""
        of = wording.counted(facts["units"], facts["unit"])
        said.append(f"“{column.name}” has no {column.kind} for {facts['missing']:,} of {of}{such}.")
    return said + [question.as_remark() for question in questions.about(column)]


def file_rows(metadata: Metadata) -> list[dict[str, str]]:
    """Each file's name, with its cells in the columns that were given for whole files."""
    columns = [column for column in metadata.values() if column.given_for == "file"]
    firsts = np.searchsorted(metadata.files, range(len(metadata.file_names))).tolist()
    return [
        {"file": name} | {column.name: column.written(first) for column in columns}
        for name, first in zip(metadata.file_names, firsts, strict=True)
    ]


def shown(column: Column, document: int) -> str:
    """A document's value for people to read."""
    cell = column.written(document)
    period = column.period(cell) if column.kind == "date" and not column.doubtful_date else None
    return dates.in_words(period) if period else cell


def _rank(column: Column) -> int:
    words = re.split(r"[\s_.]+", column.name.lower())
    return next((n for n, word in enumerate(_SOURCES) if word in words), len(_SOURCES))


def cited_columns(metadata: Metadata) -> list[Column]:
    """Those that best tell a reader where a document is from, followed by its date."""
    given = [column for name, column in metadata.items() if name not in metadata.from_names]
    named = [column for column in given if _rank(column) < len(_SOURCES)]
    # Any other column with a new value in most rows is more text, unless it is an id.
    groups = [
        column
        for column in given
        if column not in named
        and (column.given_for != "row" or 2 * len(column.labels) <= metadata.rows[-1] + 1)
    ]
    ranked = sorted(named, key=_rank) + sorted(groups, key=lambda column: -len(column.labels))
    cited = [column for column in ranked if column.kind == "category"]
    if not set(cited) & set(named):
        cited[:0] = [column for column in given if column.is_identifier][:1]
    return cited[:_CITED_COLUMNS] + ([metadata.date] if metadata.date else [])


def _cited(column: Column, document: int) -> str:
    value = " ".join(shown(column, document).split())[:_CITED_CHARACTERS]
    # A value such as "R" or "17" says nothing without its column's name.
    is_cryptic = column.is_identifier or (column.kind == "category" and len(value) < 3)
    return f"{column.name[:_CITED_CHARACTERS]} {value}" if value and is_cryptic else value


def short_name(metadata: Metadata | None, path: str) -> str:
    """A file's name, with its folder only if that tells the corpus's files apart."""
    has_folders = metadata is not None and "folder 1" in metadata.from_names
    return "/".join(path.split("/")[-1 - has_folders :])


def citation(metadata: Metadata, columns: list[Column], document: int) -> str:
    """For example "Abraham Lincoln, Republican, 3 December 1861". Blank if nothing is known."""
    parts = {column: value for column in columns if (value := _cited(column, document))}
    several_files = metadata.files[0] != metadata.files[-1]
    if parts and several_files and all(_rank(column) == len(_SOURCES) for column in parts):
        file = short_name(metadata, metadata.file_names[metadata.files[document]])
        return ", ".join([file, *parts.values()])
    return ", ".join(parts.values())
