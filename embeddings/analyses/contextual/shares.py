"""Each sense's share of a word's uses, by period or by group."""

from dataclasses import replace

import numpy as np

from embeddings.analyses.studies.group_means import Grouped, GroupMean, Groups
from embeddings.core.questions.records import GroupName, Record
from embeddings.core.senses import history
from embeddings.core.studies import design


class SenseTurn(Record):
    """The clearest change in a sense's share between earlier and later periods."""

    kind: history.Kind
    last_before: GroupName
    first_after: GroupName
    earlier: float
    later: float


class SenseShares(Record):
    # In each, `documents` counts the uses that were read, and `mean` is the sense's share of them.
    groups: list[GroupMean] = []
    turn: SenseTurn | None = None
    # Of the turn, or for groups without an order, of the test that all have one share. It allows
    # for the number of senses. None if there was too little to test.
    p_value: float | None = None

    @property
    def ends(self) -> tuple[GroupMean, GroupMean]:
        """The groups with the smallest and the largest share, of those that could be tested."""
        tested = sorted((g for g in self.groups if g.low is not None), key=lambda g: g.mean or 0)
        return tested[0], tested[-1]

    @property
    def shift(self) -> float:
        """How far its share moves."""
        if self.turn:
            return abs(self.turn.later - self.turn.earlier)
        return 0.0 if self.p_value is None else (self.ends[1].mean or 0) - (self.ends[0].mean or 0)


def shares_of(
    senses: np.ndarray,
    count: int,
    documents: np.ndarray,
    grouping: design.Grouping,
    units: design.Units,
) -> tuple[Grouped | None, list[SenseShares]]:
    """`senses` and `documents` have an entry for each use, and there are `count` senses."""
    # Each use takes the place of a document, and keeps its document's group and unit.
    of_uses = replace(grouping, of_document=grouping.of_document[documents])
    own_units = design.Units(units.of_uses(documents), units.name)
    groups = Groups(of_uses, own_units, np.ones(len(senses), bool))
    if not len(groups.kept):
        return None, [SenseShares() for _ in range(count)]
    found = []
    for sense in range(count):
        means, p_value = groups.means((senses == sense).astype(float), are_shares=True)
        found.append(shares := SenseShares(groups=means))
        if grouping.is_ordered:
            p_value = None
            if turn := history.turn_of(senses[groups.kept] == sense, groups.codes, groups.units):
                p_value = turn.p_value
                shares.turn = SenseTurn(
                    kind=turn.kind,
                    last_before=grouping.labels[turn.last_before],
                    first_after=grouping.labels[turn.first_after],
                    earlier=turn.earlier,
                    later=turn.later,
                )
        if p_value is not None:
            # Two senses mirror each other, so they make one test.
            shares.p_value = min(1.0, p_value * (count if count > 2 else 1))
    return groups.described, found
