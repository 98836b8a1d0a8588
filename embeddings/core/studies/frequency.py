"""Whether a word's use rose, fell or peaked.

A word comes in clumps, and one speech can hold most of its uses. So the evidence is not the count
of uses but where the texts lie that are rich in the word, and each text counts once.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.core.studies import sampling
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.records import Burst, Trend
from embeddings.core.studies.uses import Uses
from embeddings.core.text.corpus import Corpus

# A smaller change of rate is not reported, however certain it is.
_LEAST_CHANGE, _LEAST_BURST = 1.5, 3
# A burst covers no more than this share of the periods.
_LONGEST_BURST = 1 / 6
_FEWEST_PERIODS = 4


def _at_least(found: np.ndarray, tried: np.ndarray | int, chance: np.ndarray) -> np.ndarray:
    from scipy.stats import binom

    return np.asarray(binom.sf(found - 1, tried, chance))


@dataclass(frozen=True)
class Texts:
    """The part of one unit that lies in one period is a text here."""

    corpus: Corpus
    # Each document's text, or -1 if it is left out.
    of_document: np.ndarray
    periods: np.ndarray
    tokens: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, comparison: Comparison) -> "Texts":
        units, documents = comparison.units.of_document, np.flatnonzero(comparison.kept)
        units = corpus.metadata_to_count_by.rows if units is None else units
        size = int(comparison.groups.max()) + 1
        keys = units[documents].astype(np.int64) * size + comparison.groups[documents]
        distinct, numbers = np.unique(keys, return_inverse=True)
        of_document = np.full(corpus.documents, -1)
        of_document[documents] = numbers
        return cls(
            corpus, of_document, distinct % size, np.bincount(numbers, corpus.sizes[documents])
        )

    def counts_of_uses(self, uses: Uses) -> sparse.csr_array:
        texts = self.of_document[uses.documents]
        return sparse.csr_array(np.bincount(texts[texts >= 0], minlength=len(self.tokens))[None])

    def counts_of_words(self, ids: list[int]) -> sparse.csr_array:
        """A row for each word, with its count in each text."""
        corpus, shape = self.corpus, (len(ids), len(self.tokens))
        row_of, counts = np.full(len(corpus.counts), -1), sparse.csr_array(shape, dtype=np.int32)
        row_of[ids] = np.arange(len(ids))
        for positions in sampling.positions_in(corpus, self.of_document >= 0):
            uses = Uses.at(corpus, positions[row_of[corpus.ids[positions]] >= 0])
            cells = row_of[corpus.ids[uses.positions]], self.of_document[uses.documents]
            counts += sparse.csr_array((np.ones(len(uses), np.int32), cells), shape)
        return counts

    def _rich(self, counts: sparse.csr_array, times: float) -> sparse.csr_array:
        """Marks the texts that have each word at more than so many times its overall rate."""
        rates = np.repeat(counts.sum(axis=1) / self.tokens.sum(), np.diff(counts.indptr))
        is_rich = counts.data > times * rates * self.tokens[counts.indices]
        return sparse.csr_array(
            (is_rich.astype(np.int32), counts.indices, counts.indptr), counts.shape
        )

    def _chance(self, is_inside: np.ndarray) -> float:
        """How likely a rich text is to be among these, if the word's rate is the same everywhere.
        For a rare word that goes by their length, and for a common one by their number."""
        return float(max(is_inside.mean(), self.tokens[is_inside].sum() / self.tokens.sum()))

    @property
    def has_halves(self) -> bool:
        return bool(self.periods.min() < self.periods.max())

    @property
    def middle(self) -> int:
        """The first period of the later half of the text."""
        filled = np.unique(self.periods)
        before = np.cumsum(np.bincount(self.periods, self.tokens)[filled])[:-1]
        return int(filled[1 + np.abs(before - self.tokens.sum() / 2).argmin()])

    def first_periods(self, counts: sparse.csr_array) -> list[int]:
        return list(np.minimum.reduceat(self.periods[counts.indices], counts.indptr[:-1]).tolist())

    def trends(self, counts: sparse.csr_array) -> list[Trend]:
        """For each word, its uses per million tokens in the earlier and the later half, and a test.
        `trend` says what the change is if the test confirms it."""
        is_late, rich = self.periods >= self.middle, self._rich(counts, 1)
        halves = np.column_stack([~is_late, is_late]).astype(np.int64)
        uses, texts, tokens = counts @ halves, rich @ halves, self.tokens @ halves
        chances = np.array([self._chance(~is_late), self._chance(is_late)])
        tails = _at_least(texts, texts.sum(axis=1, keepdims=True), chances)
        rows = []
        for (earlier, later), (fall, rise) in zip(1e6 * uses / tokens, tails, strict=True):
            trend = ""
            if later > _LEAST_CHANGE * earlier:
                trend = "rose" if earlier else "new"
            elif earlier > _LEAST_CHANGE * later:
                trend = "fell"
            p_value = min(1.0, 2 * (rise if later > earlier else fall))
            rows.append(Trend(earlier=earlier, later=later, trend=trend, p_value=p_value))
        return rows

    def burst(self, counts: sparse.csr_array) -> Burst | None:
        """The run of periods in which one word's use most clearly peaks, if there is one. Its
        p-value allows for having tried every run."""
        filled, places = np.unique(self.periods, return_inverse=True)
        if len(filled) < _FEWEST_PERIODS:
            return None
        per_text = counts.toarray()[0], self.tokens, self._rich(counts, 2).toarray()[0], None
        by_period = np.column_stack([np.bincount(places, each) for each in per_text])
        sums = np.vstack([np.zeros(4), by_period.cumsum(axis=0)])
        starts, ends = np.triu_indices(len(filled) + 1, 1)
        is_short = ends - starts <= max(1, _LONGEST_BURST * len(filled))
        starts, ends = starts[is_short], ends[is_short]
        uses, tokens, rich, texts = (sums[ends] - sums[starts]).T
        all_uses, all_tokens, all_rich, all_texts = sums[-1]
        inside, outside = uses / tokens, (all_uses - uses) / (all_tokens - tokens)
        rates = np.pad(by_period[:, 0] / by_period[:, 1], 1)
        # A rise that lasts is no burst, so the periods to either side must be well under it.
        is_burst = (inside > _LEAST_BURST * outside) & (
            inside > 2 * np.maximum(rates[starts], rates[ends + 1])
        )
        if not is_burst.any():
            return None
        chances = np.maximum(tokens / all_tokens, texts / all_texts)
        tails = np.where(is_burst, _at_least(rich, int(all_rich), chances), np.inf)
        best = int(tails.argmin())
        return Burst(
            first=int(filled[starts[best]]),
            last=int(filled[ends[best] - 1]),
            inside=1e6 * inside[best],
            outside=1e6 * outside[best],
            p_value=min(1.0, tails[best] * len(starts)),
        )
