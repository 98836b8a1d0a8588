"""The one test of every study: did a word move more than this corpus's words of like frequency?"""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import TypeVar, cast

import numpy as np
from threadpoolctl import threadpool_limits

from embeddings.core import caching, limits
from embeddings.core.run import Run
from embeddings.core.statistics.cells import Cells, common_drift
from embeddings.core.statistics.differences import Contrast, Estimate, standardised
from embeddings.core.statistics.usual import FEWEST_CONTROLS, SMALLEST_P, Usual
from embeddings.core.studies import sampling
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.records import Tested
from embeddings.core.studies.space import Space
from embeddings.core.studies.uses import Uses

LEVEL = 0.05
# The controls are up to so many words of at least so many uses, spread over all frequencies.
_PANEL_WORDS, _FEWEST_USES = 500, 10
# A word is judged against this many of them. Words of nearly the same frequency share theirs.
_LIKE_WORDS, _STEP = 100, 10
_DRIFT_WORDS = 125
# Raise this when a control's estimate would change, so that cached ones are not used.
_VERSION = 1

Function = TypeVar("Function", bound=Callable[..., object])


def on_one_thread(function: Function) -> Function:
    """Tests multiply thousands of small matrices, for which threads mostly wait for each other."""
    return cast(Function, threadpool_limits.wrap(limits=1)(function))


def as_share(size: float) -> float:
    """Of all that marks a word's contexts, the share that goes with the groups."""
    return max(0.0, size) / (1 + max(0.0, size))


@dataclass(frozen=True)
class Verdict:
    """Without an estimate, there was too little to test."""

    estimate: Estimate | None
    usual: Usual

    @property
    def p_value(self) -> float:
        return self.usual.p_value(self.estimate) if self.estimate else 1.0

    @property
    def smallest_p(self) -> float:
        return max(SMALLEST_P, self.estimate.floor) if self.estimate else 1.0

    def described(self) -> Tested:
        if not self.estimate:
            return Tested()
        return Tested(
            p_value=self.p_value,
            smallest_p=self.smallest_p,
            share=as_share(self.estimate.size),
            usual_share=as_share(self.usual.size),
            usual_limit=as_share(self.usual.limit(self.estimate, LEVEL)),
            controls=self.usual.controls,
        )


class Controls:
    """The control words of one comparison. They do not depend on the word that is asked about, so
    a word gets the same p-value in its own study as in the ranking."""

    def __init__(self, space: Space, comparison: Comparison, run: Run) -> None:
        self.space, self.comparison, self._run = space, comparison, run
        self._name = f"controls-{caching.digest(_VERSION, space.name, comparison.digest)}"
        self._usual: dict[range, Usual] = {}
        self._tables: dict[int, np.ndarray] = {}
        panel = caching.kept_arrays(run, self._name, self._draw_panel)
        self.counts, self._panel, self._drift = panel["counts"], panel["ids"], panel["drift"]
        self._positions = np.split(panel["positions"], panel["ends"][:-1])

    def _draw_panel(self) -> caching.Arrays:
        self.counts = sampling.word_counts(self.space.corpus, self.comparison.kept)
        ranked = self.commonest(_FEWEST_USES)[: limits.RANKED_WORDS]
        # Squaring the places picks more of the common words, among which frequency falls fastest.
        places = np.unique((np.linspace(0, 1, _PANEL_WORDS) ** 2 * (len(ranked) - 1)).round())
        ids = ranked if len(ranked) <= _PANEL_WORDS else ranked[places.astype(int)]
        uses = self.gathered(ids.tolist())
        voters = filter(None, map(self._cells, uses[:: 1 + len(uses) // _DRIFT_WORDS]))
        return {
            "counts": self.counts,
            "ids": ids,
            "drift": self.drift_of([each[0] for each in voters], self.space.tested_rows.shape[1]),
            "positions": np.concatenate([np.arange(0), *(each.positions for each in uses)]),
            "ends": np.cumsum([len(each) for each in uses], dtype=int),
        }

    def drift_of(self, words: list[Cells], dim: int) -> np.ndarray:
        """The shift that these control words share in each group."""
        enough = words if len(words) >= FEWEST_CONTROLS else []
        return common_drift(enough, int(self.comparison.groups.max()) + 1, dim)

    @property
    def most_used(self) -> int:
        """The most controls that any word has been judged against."""
        return max((usual.controls for usual in self._usual.values()), default=0)

    def commonest(self, least: int) -> np.ndarray:
        """The ids of the words with at least so many uses, from the commonest down."""
        ids = np.flatnonzero(self.counts >= least)
        return ids[np.argsort(-self.counts[ids], kind="stable")]

    def gathered(self, ids: list[int]) -> list[Uses]:
        return sampling.gathered(self.space.corpus, self.comparison.kept, ids, self.counts)

    def _cells(self, gathered: Uses) -> tuple[Cells, float] | None:
        uses, rows = self.space.for_tests(sampling.balanced(gathered, self.comparison.groups))
        if not len(uses):
            return None
        rows, square = standardised(rows)
        return self.comparison.cells(uses.documents, rows), square

    def contrast(self, gathered: Uses) -> Contrast | None:
        if not (found := self._cells(gathered)):
            return None
        return Contrast(found[0], self.comparison.is_ordered, self._drift, square=found[1])

    def _places_like(self, count: int) -> range:
        middle = int(np.count_nonzero(self.counts[self._panel] > count))
        first = (middle - _LIKE_WORDS // 2) // _STEP * _STEP
        first = max(0, min(first, len(self._panel) - _LIKE_WORDS))
        return range(first, min(first + _LIKE_WORDS, len(self._panel)))

    def like(self, count: int) -> list[Uses]:
        """An even sample of the uses of each control for a word with so many uses."""
        return list(map(self._uses_at, self._places_like(count)))

    def _uses_at(self, place: int) -> Uses:
        return Uses.at(self.space.corpus, self._positions[place])

    def _estimates(self, step: int) -> np.ndarray:
        """A row for each control of this step of the panel, with NaN if it cannot be tested."""

        def estimate() -> caching.Arrays:
            places = range(len(self._panel))[step * _STEP : (step + 1) * _STEP]
            contrasts = (self.contrast(self._uses_at(place)) for place in places)
            found = (contrast and contrast.estimate() for contrast in contrasts)
            return {"table": np.array([astuple(each) if each else [np.nan] * 4 for each in found])}

        return caching.kept_arrays(self._run, f"{self._name}-{step}", estimate)["table"]

    def _usual_among(self, places: range) -> Usual:
        for step in {place // _STEP for place in places} - self._tables.keys():
            self._tables[step] = self._estimates(step)
        rows = (self._tables[place // _STEP][place % _STEP] for place in places)
        return Usual.of([Estimate(*row.tolist()) for row in rows if not np.isnan(row[0])])

    def verdict(self, contrast: Contrast | None, count: int) -> Verdict:
        """For the contrast of a word that has `count` uses in the comparison."""
        if not (contrast and (estimate := contrast.estimate())):
            return Verdict(None, Usual())
        if (places := self._places_like(count)) not in self._usual:
            self._usual[places] = self._usual_among(places)
        return Verdict(estimate, self._usual[places])
