"""Which documents a study reads, which group each is in, and which belong together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import field_validator

from embeddings.core import limits, wording
from embeddings.core.errors import InputError, NotShared
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.text import copies
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata import conditions, cuts, periods
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.table import Metadata

OCCURRENCE = "occurrence"
_USUAL_GROUPS = 12
HOW_TO_ADD = (
    "open the corpus, press Metadata and add a sheet with a row for each file, or upload a table "
    "with further columns"
)


class GroupingParams(Params):
    corpus: str = id_param("Corpus")
    by: str = param("", "By", "", widget="column", example="Automatic", max_length=1000)
    period: str = param("", "Period", "A length in years, or a year to cut at.", max_length=40)
    where: str = param(
        "", "Only where", "As in: date > 1900; party = Whig", advanced=True, max_length=1000
    )
    unit: str = param(
        "",
        "Resample by",
        "What counts as one observation.",
        advanced=True,
        widget="unit",
        example="What the metadata is for",
        max_length=1000,
    )

    @field_validator("period", mode="before")
    @classmethod
    def _check_period(cls, period: object) -> str:
        return periods.tidied(period)


class StudyParams(GroupingParams):
    window: int = param(6, "Window", "Words to each side of a use.", advanced=True, ge=1, le=50)
    ignore_dates: bool = param(
        False,
        "Ignore the dates",
        "Compare groups even where they come from different times.",
        advanced=True,
    )


class OfWord(Params):
    word: str = word_param(
        "Word", "Or a phrase, a pattern such as immigr*, or several with commas."
    )


def _public_columns(corpus: Corpus) -> list[Column]:
    """Every caller sees these. A stored result is shared, so a default must be one of them."""
    metadata = corpus.metadata_to_count_by
    public = {*corpus.facets, *metadata.from_names}.intersection(metadata)
    return [metadata[name] for name in cuts.offered(metadata) if name in public]


def default_date(corpus: Corpus) -> str:
    if not (date := corpus.metadata_to_count_by.date):
        raise InputError(f"This corpus has no dates. To add them, {HOW_TO_ADD}.", "by")
    return date.name


def default_group(corpus: Corpus, period: str = "") -> str:
    if period and corpus.metadata_to_count_by.date:
        return default_date(corpus)
    categories = [each for each in _public_columns(corpus) if each.kind == "category"]
    few = [each.name for each in categories if len(each.labels) <= _USUAL_GROUPS]
    date = corpus.metadata_to_count_by.date
    others = [date.name] if date and len(date.labels) > 1 else []
    others += [each.name for each in categories]
    if not (names := few + others):
        raise InputError(
            f"This corpus has no metadata to group by. To add some, {HOW_TO_ADD}.", "by"
        )
    return names[0]


def _lack(subject: Subject, default: Callable[[Corpus], str]) -> str:
    try:
        if subject.corpus and subject.corpus.has_small_metadata:
            default(subject.corpus)
    except InputError as error:
        return str(error)
    return ""


def lack_of_dates(subject: Subject) -> str:
    """How to add dates, if the corpus has none."""
    return _lack(subject, default_date)


def lack_of_groups(subject: Subject) -> str:
    return _lack(subject, default_group)


def only_column(corpus: Corpus) -> str:
    """The column of a corpus that offers no choice, or else ""."""
    name = default_group(corpus)
    return name if len(_public_columns(corpus)) < 2 else ""


def selected(corpus: Corpus, where: str) -> np.ndarray:
    if not where:
        return np.ones(corpus.documents, bool)
    if not corpus.has_text:
        raise NotShared("A condition names values of the metadata, which its owner has not shared.")
    if not (kept := conditions.select(where, corpus.metadata)).any():
        raise InputError(f"No document has {where}; leave a condition out.", "where")
    return kept


@dataclass(frozen=True)
class Units:
    # Each document's unit, or -1 if it has none. None if every use counts by itself.
    of_document: np.ndarray | None
    # What one is called, such as "file".
    name: str

    @classmethod
    def of(cls, metadata: Metadata, asked: str, by: list[str]) -> "Units":
        if asked.lower() == OCCURRENCE:
            return cls(None, OCCURRENCE)
        if not asked:
            # The coarsest of the things that the columns were given for.
            given = [cls._given_for(metadata, name) for name in by]
            return min(given, key=lambda each: len(np.unique(np.asarray(each.of_document))))
        if asked not in metadata and asked.lower() in ("file", "row"):
            return cls(metadata.files if asked.lower() == "file" else metadata.rows, asked.lower())
        column = metadata.column(asked, "unit")
        return cls(column.codes, column.name)

    @classmethod
    def _given_for(cls, metadata: Metadata, name: str) -> "Units":
        if name == "file" and metadata.rows[-1] != metadata.files[-1]:
            return cls(metadata.rows, "row")
        if name in conditions.PLACES:
            return cls(metadata.files, "file")
        column = metadata.column(name, "by")
        return cls(column.units, column.given_for)

    def of_uses(self, documents: np.ndarray) -> np.ndarray:
        return (
            np.arange(len(documents)) if self.of_document is None else self.of_document[documents]
        )

    @property
    def has_one(self) -> np.ndarray | bool:
        return True if self.of_document is None else self.of_document >= 0


def _outermost(folders: list[cuts.Part], documents: int) -> list[cuts.Part]:
    """A cut by folder also has the folders inside the others, and a document needs one group."""
    is_taken, kept = np.zeros(documents, bool), []
    for part in sorted(folders, key=lambda part: (part.label.count("/"), part.label)):
        if len(part.documents) < documents and not is_taken[part.documents].any():
            is_taken[part.documents] = True
            kept.append(part)
    return kept


@dataclass(frozen=True)
class Grouping:
    by: str
    period: str
    # Each document's group, or -1 if it is left out.
    of_document: np.ndarray
    labels: list[str]
    # The condition that selects each group. These are blank for a caller who may not read the text.
    conditions: list[str]
    tokens: np.ndarray
    # Whether each document was left out for having no value.
    is_blank: np.ndarray
    # The column, unless the groups are files or folders.
    column: Column | None
    # How many groups were left out to keep only the largest.
    smaller_groups: int
    has_public_labels: bool

    @property
    def is_ordered(self) -> bool:
        return self.column is not None and self.column.kind != "category"

    @property
    def is_by_date(self) -> bool:
        return self.column is not None and self.column.kind == "date"

    @classmethod
    def of(
        cls, corpus: Corpus, by: str, period: str, where: str, most: int, field: str = "by"
    ) -> "Grouping":
        """Of more than `most` values, the largest are kept."""
        metadata = corpus.metadata_to_count_by
        selected(corpus, where)
        column = None if by in conditions.PLACES else metadata.column(by, field)
        is_ordered = column is not None and column.kind != "category"
        asked = cuts.CutParams(by=by, period=period, where=where)
        try:
            cut = cuts.cut(metadata, corpus.sizes, asked)
        except InputError as error:
            if corpus.has_text:
                raise
            # The reason may quote a cell.
            raise InputError(
                "That column cannot be divided in this way; choose another column or period.",
                error.field,
            ) from None
        parts = [part for part in cut.parts if part.label]
        parts = _outermost(parts, corpus.documents) if by == "folder" else parts
        if is_ordered and len(parts) > limits.STUDIED_PERIODS:
            raise InputError(
                f"“{cut.by}” gives {len(parts):,} periods, and {limits.STUDIED_PERIODS} is the "
                "most; choose a longer period.",
                "period",
            )
        smaller_groups = 0 if is_ordered else max(0, len(parts) - most)
        by_size = np.argsort([part.tokens for part in parts], kind="stable")
        parts = [parts[number] for number in np.sort(by_size[smaller_groups:])]
        of_document, is_blank = np.full(corpus.documents, -1), np.zeros(corpus.documents, bool)
        for part in cut.parts:
            is_blank[part.documents] = not part.label
        for number, part in enumerate(parts):
            of_document[part.documents] = number
        is_public = column is not None and metadata.only([column.name]).date is column
        labels = [cut.name_of(part) for part in parts]
        if not (corpus.has_text or is_public):
            labels = [f"group {number}" for number in range(1, len(parts) + 1)]
        wheres = [cut.where(part) if corpus.has_text else "" for part in parts]
        tokens = np.array([part.tokens for part in parts], np.int64)
        return cls(
            cut.by,
            cut.period,
            of_document,
            labels,
            wheres,
            tokens,
            is_blank,
            column,
            smaller_groups,
            is_public,
        )

    def check_several(self) -> None:
        if (filled := int(np.count_nonzero(self.tokens))) < 2:
            raise InputError(
                f"“{self.by}” gives {wording.counted(filled, 'group')} here, and a comparison "
                "needs two; choose another column or a shorter period.",
                "by",
            )


def grouping_for(corpus: Corpus, params: GroupingParams, by: str = "") -> Grouping:
    by = by or params.by or default_group(corpus, params.period)
    grouping = Grouping.of(corpus, by, params.period, params.where, limits.STUDIED_GROUPS)
    grouping.check_several()
    return grouping


def units_for(corpus: Corpus, params: GroupingParams, *groupings: Grouping) -> Units:
    return units_of(corpus, params.unit, [each.by for each in groupings])


def units_of(corpus: Corpus, asked: str, columns: list[str]) -> Units:
    """A text and its reprints are one unit, since they are not independent evidence."""
    units = Units.of(corpus.metadata_to_count_by, asked, columns)
    if units.of_document is None:
        return units
    return Units(copies.joined(corpus, units.of_document), units.name)
