"""The mean of a value that each document has, by date or by group."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.blocks import charts
from embeddings.core.errors import InputError
from embeddings.core.questions.records import GroupName, Quoted, Record
from embeddings.core.statistics import means
from embeddings.core.studies import design
from embeddings.core.text.corpus import Corpus


class GroupMean(Record):
    value: GroupName
    where: Quoted
    documents: int
    units: int
    # None for a period without any text.
    mean: float | None = None
    # The ends of its 95% interval, unless it has too few units.
    low: float | None = None
    high: float | None = None


class Grouped(Record):
    by: str
    is_ordered: bool
    has_public_labels: bool
    unit: str
    # How many groups were left out to keep only the largest.
    smaller_groups: int

    @property
    def on_intervals(self) -> str:
        return (
            f"With 95% intervals over whole texts (by {self.unit}), where there are four or more."
        )

    @property
    def on_left_out(self) -> str:
        left_out = f" Only the largest groups are shown; {self.smaller_groups:,} are left out."
        return left_out if self.smaller_groups else ""


def grouping_for(corpus: Corpus, params: design.GroupingParams) -> design.Grouping | None:
    """Unasked, it is by date, or else by the likeliest groups, if there are any."""
    if params.by or params.period:
        return design.grouping_for(corpus, params)
    with suppress(InputError):
        return design.grouping_for(corpus, params, design.default_date(corpus))
    with suppress(InputError):
        return design.grouping_for(corpus, params)
    return None


def check(corpus: Corpus, params: design.GroupingParams) -> None:
    """A job sees every column, so this must refuse a reader one, however large the table."""
    design.selected(corpus, params.where)
    if (params.by or params.period or params.unit) and (grouping := grouping_for(corpus, params)):
        design.Units.of(corpus.metadata_to_count_by, params.unit, [grouping.by])


class Groups:
    """The documents of each group that have a value."""

    def __init__(self, grouping: design.Grouping, units: design.Units, has_value: np.ndarray):
        self.grouping = grouping
        self.kept = np.flatnonzero((grouping.of_document >= 0) & has_value & units.has_one)
        self.codes, self.units = grouping.of_document[self.kept], units.of_uses(self.kept)
        self.members = [np.flatnonzero(self.codes == n) for n in range(len(grouping.labels))]
        self.described = Grouped(
            by=grouping.by,
            is_ordered=grouping.is_ordered,
            has_public_labels=grouping.has_public_labels,
            unit=units.name,
            smaller_groups=grouping.smaller_groups,
        )

    def means(
        self, values: np.ndarray, are_shares: bool = False
    ) -> tuple[list[GroupMean], float | None]:
        """Also returns the p-value of the test that all groups have one mean."""
        values, groups, found = values[self.kept], [], []
        named = zip(self.grouping.labels, self.grouping.conditions, self.members, strict=True)
        for label, where, own in named:
            groups.append(group := GroupMean(value=label, where=where, documents=len(own), units=0))
            if len(own):
                found.append(mean := means.Mean.of(values[own], self.units[own]))
                group.mean, group.units = mean.value, mean.units
                group.low, group.high = mean.interval
        if are_shares:
            per_unit = means.observations_per_unit(found)
            for group, mean in zip((g for g in groups if g.documents), found, strict=True):
                group.low, group.high = mean.interval_of_share(per_unit)
            whole = means.Mean.of(values, self.units)
            found = [mean.at_least_as_noisy_as(whole) for mean in found]
        return groups, means.p_value(found)


def shown(
    found: Grouped, groups: Sequence[GroupMean], name: str, title: str, model: str, view: View
) -> list[blocks.Block]:
    """A figure and its numbers. `name` says what the means are, as in "Mean score"."""
    hover = [f"{group.value}: {blocks.number(group.mean)}" for group in groups]
    if found.is_ordered:
        line = charts.dots(range(len(groups)), [group.mean for group in groups], hover, opacity=1)
        line |= {"mode": "lines+markers", "line": {"color": charts.ACCENT, "width": 2}}
        traces = [*showing.band([(group.low, group.high) for group in groups], charts.ACCENT), line]
        layout = {
            "xaxis": showing.period_names([group.value for group in groups]),
            "yaxis": charts.axis(name),
        }
    else:
        ranges = [(group.low, group.mean, group.high) for group in groups]
        traces = [showing.ranges_across(ranges, charts.ACCENT, 8, hover)]
        layout = {
            "xaxis": charts.axis(name),
            "yaxis": showing.row_names([group.value for group in groups]),
        }
    traces[-1]["customdata"] = [
        view.changed_url(where=g.where, by=None, period=None) if g.where else "" for g in groups
    ]
    height = 300 if found.is_ordered else 110 + 26 * len(groups)
    meta = {"opens": True, "caption": found.on_intervals, "height": height}
    plot = {"data": traces, "layout": layout | {"showlegend": False, "meta": meta}}
    columns: list[blocks.Column[GroupMean]] = [
        blocks.Column(found.by, lambda group: group.value),
        blocks.Column(name, lambda group: blocks.number(group.mean), True),
        blocks.Column("95% interval", lambda group: blocks.interval(group.low, group.high), True),
        blocks.Column("Texts", lambda group: blocks.number(group.units), True),
    ]
    return [
        blocks.Figure("means", title, charts.titled(plot, title, model)),
        blocks.Folded("The numbers", [blocks.Table(title, groups, columns)]),
    ]
