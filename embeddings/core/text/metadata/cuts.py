"""Cuts a corpus into parts by one column: by value, by period, or into equal numbers of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import field_validator

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.text import catalog
from embeddings.core.text.metadata import conditions, periods
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.conditions import PLACES, quoted
from embeddings.core.text.metadata.table import Metadata


class CutParams(Params):
    by: str = param(
        "", "Column", "Or file, or folder. The default is the column of dates.", max_length=1000
    )
    period: str = param(
        "",
        "Period",
        "A number of years, or day, week, month, quarter, year, decade or century. For a column of "
        "numbers, the width of each range. Or a year or a date to cut at, as in: before 1900.",
        max_length=40,
    )
    start: int = param(
        0, "Starting at", "A year or number at which one period begins.", ge=-(10**9), le=10**9
    )
    parts: int = param(
        0,
        "Equal parts",
        "In place of periods, this many parts with about the same number of tokens.",
        ge=0,
        le=limits.SUBCORPORA_AT_ONCE,
    )
    where: str = param("", "Only where", "As in: party = Whig; date < 1900", max_length=1000)

    @field_validator("period", mode="before")
    @classmethod
    def _check_period(cls, period: object) -> str:
        return periods.tidied(period)


@dataclass(frozen=True)
class Part:
    # It is blank for the documents that have no value.
    label: str
    # The right side of the condition that selects it, such as 1860..1869.
    value: str
    documents: np.ndarray
    tokens: int


@dataclass(frozen=True)
class Cut:
    by: str
    # The period that was used, or "" if the parts are single values or have equal tokens.
    period: str
    # In order. Periods without any text are among them, so that gaps can be shown.
    parts: list[Part]
    # The conditions that all the parts share, and those of them that were given for this cut.
    within: str
    narrowed_to: str
    # How many documents are in no part. Only a cut by folder has any.
    outside: int = 0

    @property
    def filled(self) -> list[Part]:
        return [part for part in self.parts if part.tokens]

    def name_of(self, part: Part) -> str:
        if not part.label:
            return part.value if part.value.startswith("no ") else f"no {self.by}"
        return part.label.rpartition("/")[2] if self.by in PLACES else part.label

    def condition(self, *parts: Part) -> str:
        """What sets these parts apart from the others."""
        return f"{quoted(self.by)} = {', '.join(part.value for part in parts)}"

    def where(self, *parts: Part) -> str:
        """The `where` option for one sub-corpus of these parts."""
        own = self.condition(*parts)
        return f"{self.within}; {own}" if self.within else own

    def described(self) -> dict[str, Any]:
        parts = [
            {
                "label": p.label,
                "where": self.where(p),
                "tokens": p.tokens,
                "documents": len(p.documents),
            }
            for p in self.filled
        ]
        return {"by": self.by, "period": self.period, "parts": parts}


def default_column(metadata: Metadata) -> str:
    """The dates, or else the column with the fewest values."""
    if metadata.date and len(metadata.date.labels) > 1:
        return metadata.date.name
    sizes = {name: len(column.labels) for name, column in metadata.items()}
    varied = [name for name in offered(metadata) if sizes.get(name, 0) > 1]
    return min(varied, key=sizes.__getitem__, default=next(iter(offered(metadata)), ""))


def offered(metadata: Metadata) -> list[str]:
    """The columns by which a cut gives several parts, but not too many."""
    names = [
        name
        for name, column in metadata.items()
        if len(column.labels) + bool(np.any(column.codes < 0)) > 1
        and (len(column.labels) <= limits.FACET_VALUES or column.kind != "category")
        and not column.is_identifier
    ]
    several_files = metadata.files[0] != metadata.files[-1]
    return names + ["folder"] * bool(_folders(metadata)) + ["file"] * bool(several_files)


def cut(metadata: Metadata, tokens: np.ndarray, params: CutParams, within: str = "") -> Cut:
    """`tokens` are each document's. If the corpus is a sub-corpus, `within` is its `where`."""
    if params.period and params.parts:
        raise InputError("Give a period or a number of equal parts, but not both.", "parts")
    kept = conditions.select(params.where, metadata) if params.where else np.ones(len(tokens), bool)
    if not kept.any():
        raise InputError(f"No document has {params.where}; leave a condition out.", "where")
    shared = "; ".join(conditions.as_conditions(w, metadata) for w in (within, params.where) if w)
    by, period = params.by or default_column(metadata) or "file", ""
    column = None if by in PLACES else metadata.column(by, "by")
    if column and column.kind != "category":
        known = kept & ~column.missing
        if not known.any():
            codes, names = np.full(len(tokens), -1), list[tuple[str, str]]()
        elif params.parts:
            codes, names = periods.equal_parts(column, known, tokens, params.parts)
        else:
            period = params.period or periods.usual(column, known)
            codes, names = periods.by_period(column, known, period, params.start)
    elif params.period or params.parts:
        raise InputError(
            f"“{by}” holds neither dates nor numbers, so it is cut by value; choose another "
            "column, or set its type.",
            "parts" if params.parts else "period",
        )
    elif by == "folder":
        parts = _by_folder(metadata, tokens, kept)
        for part in parts:
            kept[part.documents] = False
        return Cut(by, "", parts, shared, params.where, int(kept.sum()))
    else:
        labels = column.labels if column else metadata.file_names
        codes, names = _by_value(labels, column.codes if column else metadata.files, kept)
    members = _members(np.where(codes < 0, len(names), codes), kept, len(names) + 1)
    rest = _without_part(column, members[-1], period)
    parts = [
        Part(label, value, documents, int(tokens[documents].sum()))
        for (label, value), documents in zip([*names, ("", rest)], members, strict=True)
        if label or len(documents)
    ]
    return Cut(column.name if column else by, period, parts, shared, params.where)


def _without_part(column: Column | None, documents: np.ndarray, period: str) -> str:
    """The value that selects these documents, which fit in no part. They have no value, or a date
    that is too vague, as 1861 is in a cut by month."""
    if column is None or not len(vague := documents[~column.missing[documents]]):
        return '""'
    if unit := periods.needed_unit(period):
        return f"no {unit}"
    labels = ["", *(column.labels[code] for code in np.unique(column.codes[vague]).tolist())]
    return ", ".join('"{}"'.format(label.replace('"', '""')) for label in labels)


def _members(codes: np.ndarray, kept: np.ndarray, count: int) -> list[np.ndarray]:
    documents = np.flatnonzero(kept)
    documents = documents[np.argsort(codes[documents], kind="stable")]
    return np.split(documents, np.searchsorted(codes[documents], np.arange(1, count)))


def _by_value(labels: Sequence[str], codes: np.ndarray, kept: np.ndarray) -> periods.Parts:
    used = np.unique(codes[kept & (codes >= 0)]).tolist()
    periods.check_count(len(used), "choose another column", "by")
    values = sorted({labels[code] for code in used})
    places = {value: place for place, value in enumerate(values)}
    recoded = np.array([*(places.get(label, -1) for label in labels), -1])
    return recoded[codes], [(value, quoted(value)) for value in values]


def _folders(metadata: Metadata) -> dict[str, list[int]]:
    """The files under each folder that holds some of them but not all."""
    used = np.unique(metadata.files).tolist()
    under: dict[str, list[int]] = {}
    for number in used:
        for folder in catalog.folders_of(metadata.file_names[number]):
            under.setdefault(folder, []).append(number)
    catalog.drop_mere_parents(under)
    return {folder: files for folder, files in sorted(under.items()) if len(files) < len(used)}


def _by_folder(metadata: Metadata, tokens: np.ndarray, kept: np.ndarray) -> list[Part]:
    """These parts can overlap, since a folder includes those inside it."""
    of_file = _members(metadata.files, kept, len(metadata.file_names))
    members = {
        folder: np.concatenate([of_file[number] for number in files])
        for folder, files in _folders(metadata).items()
    }
    return [
        Part(folder, quoted(folder), documents, int(tokens[documents].sum()))
        for folder, documents in members.items()
        if len(documents)
    ]
