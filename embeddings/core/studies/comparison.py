"""What a study compares, and what it holds constant while it does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embeddings.core import caching
from embeddings.core.statistics.cells import Cells
from embeddings.core.studies.design import Grouping, StudyParams, Units
from embeddings.core.studies.records import Compared
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata import periods
from embeddings.core.text.metadata.columns import Column

# Dates and numbers are held constant in up to so many ranges, of about so many units or more.
_MOST_RANGES, _UNITS_IN_A_RANGE = 30, 8
# Holding the date constant needlessly costs little, so weak evidence is enough to do it.
_UNEVEN_P = 0.1
# A column of numbers that follows the dates this closely is another way to tell the time.
_SAME_ORDER = 0.98


def as_numbers(column: Column) -> np.ndarray:
    """A column of dates in days, or one of numbers. Blanks are NaN."""
    if column.kind == "date":
        return np.asarray((column.days - np.datetime64("1970")) / np.timedelta64(1, "D"))
    return column.numbers


@dataclass(frozen=True)
class Held:
    """A column that is held constant. Texts are compared within each of its values or ranges, and
    the trend within the ranges is taken out too."""

    name: str
    # Each document's value or range. Those without a value are compared with each other.
    codes: np.ndarray
    numbers: np.ndarray | None = None
    period: str = ""

    @classmethod
    def of(cls, column: Column, kept: np.ndarray, units: Units) -> "Held":
        if column.kind == "category":
            return cls(column.name, column.codes)
        known = kept & ~column.missing
        count = len(np.unique(units.of_uses(np.flatnonzero(known))))
        most = int(np.clip(count // _UNITS_IN_A_RANGE, 2, _MOST_RANGES))
        period, numbers = periods.usual(column, known, most), as_numbers(column)
        codes = periods.by_period(column, known, period, 0)[0]
        return cls(column.name, codes, np.nan_to_num(numbers - numbers[known].mean()), period)

    def columns(self, documents: np.ndarray) -> np.ndarray:
        codes = self.codes[documents]
        ranges = (codes[:, None] == np.unique(codes)).astype(float)
        if self.numbers is None:
            return ranges
        return np.column_stack([ranges, self.numbers[documents]])

    def is_mixed(self, groups: np.ndarray) -> bool:
        """Whether two groups meet in any one range, so that anything can be compared."""
        codes = self.codes[groups >= 0].astype(np.int64)
        meetings = np.unique(codes * (groups.max() + 1) + groups[groups >= 0])
        return len(meetings) > len(np.unique(codes))


def _held_date(corpus: Corpus, grouping: Grouping, kept: np.ndarray, units: Units) -> Held | None:
    """The dates, if the groups are not spread alike over them."""
    from scipy import stats

    date = corpus.metadata_to_count_by.date
    if not date or grouping.is_by_date:
        return None
    documents = np.flatnonzero(kept & ~date.missing)
    # Each unit counts once in each of its groups.
    keys = units.of_uses(documents).astype(np.int64) * len(grouping.labels)
    documents = documents[np.unique(keys + grouping.of_document[documents], return_index=True)[1]]
    groups, days = grouping.of_document[documents], as_numbers(date)[documents]
    if len(codes := np.unique(groups)) < 2 or days.min() == days.max():
        return None
    if grouping.column and grouping.is_ordered:
        agreement = stats.spearmanr(as_numbers(grouping.column)[documents], days).statistic
        if abs(agreement) > _SAME_ORDER:
            return None
    held = Held.of(date, kept, units)
    by_range = stats.chi2_contingency(
        stats.contingency.crosstab(groups, held.codes[documents]).count
    )
    by_rank = stats.kruskal(*(days[groups == code] for code in codes))
    return held if min(by_range.pvalue, by_rank.pvalue) < _UNEVEN_P else None


@dataclass(frozen=True)
class Comparison:
    # Each document's group, or -1 if it is left out.
    groups: np.ndarray
    is_ordered: bool
    units: Units
    # The dates, if Firth found that they must be held constant, and the columns that were asked.
    date: Held | None = None
    others: tuple[Held, ...] = ()

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        grouping: Grouping,
        units: Units,
        params: StudyParams,
        others: Sequence[Column] = (),
        within: np.ndarray | bool = True,
    ) -> "Comparison":
        kept = (grouping.of_document >= 0) & units.has_one & within
        is_free = params.ignore_dates or any(column.kind == "date" for column in others)
        return cls(
            np.where(kept, grouping.of_document, -1),
            grouping.is_ordered,
            units,
            None if is_free else _held_date(corpus, grouping, kept, units),
            tuple(Held.of(column, kept, units) for column in others),
        )

    @classmethod
    def of_one_group(cls, kept: np.ndarray, units: Units) -> "Comparison":
        return cls(np.where(kept & units.has_one, 0, -1), False, units)

    @cached_property
    def kept(self) -> np.ndarray:
        return self.groups >= 0

    @property
    def held(self) -> tuple[Held, ...]:
        return (self.date, *self.others) if self.date else self.others

    @property
    def tied_to(self) -> str:
        """The name of a held column within whose values no two groups ever meet, or ""."""
        return next((each.name for each in self.held if not each.is_mixed(self.groups)), "")

    def described(self, grouping: Grouping) -> Compared:
        return Compared(
            by=grouping.by,
            period=grouping.period,
            is_by_date=grouping.is_by_date,
            has_public_labels=grouping.has_public_labels,
            smaller_groups=grouping.smaller_groups,
            held_within=self.date.period if self.date else "",
            tied_to_date=self.date is not None and not self.date.is_mixed(self.groups),
        )

    def between(self, first: int, second: int) -> "Comparison":
        is_either = (self.groups == first) | (self.groups == second)
        return replace(self, groups=np.where(is_either, self.groups == second, -1))

    def held_columns(self, documents: np.ndarray) -> np.ndarray:
        constant = np.ones((len(documents), 1))
        return np.hstack([constant, *(each.columns(documents) for each in self.held)])

    @cached_property
    def _kinds(self) -> np.ndarray:
        """The same number for documents that share their group and all that is held constant."""
        kinds = np.zeros(len(self.groups), np.int64)
        for codes in (self.groups, *(each.codes for each in self.held)):
            kinds = np.unique(kinds * (int(codes.max()) + 2) + codes, return_inverse=True)[1]
        return kinds

    @cached_property
    def digest(self) -> str:
        held = (part for each in self.held for part in (each.codes, each.numbers))
        return caching.digest(self.groups, self.is_ordered, self.units.of_document, *held)

    def cells(self, documents: np.ndarray, rows: np.ndarray) -> Cells:
        """`rows` are the vectors of uses in these documents. Uses that share their unit, their
        group and all that is held constant make a cell."""
        units = self.units.of_uses(documents)
        keys = self._kinds[documents] + units.astype(np.int64) * len(self.groups)
        _, firsts, cells = np.unique(keys, return_index=True, return_inverse=True)
        typical = documents[firsts]
        groups, held = self.groups[typical], self.held_columns(typical)
        return Cells(rows, cells, units[firsts], groups, held)
