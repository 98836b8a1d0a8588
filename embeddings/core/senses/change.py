"""How far a word's uses differ between groups in a network, beside the corpus's drift."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.senses import sentences
from embeddings.core.senses.reading import Reader, Reading
from embeddings.core.statistics.cells import Cells, sums_by
from embeddings.core.statistics.differences import Contrast, standardised
from embeddings.core.statistics.usual import Usual
from embeddings.core.studies import sampling
from embeddings.core.studies.controls import Controls, Verdict
from embeddings.core.studies.uses import Uses
from embeddings.core.text import stop_lists

# So many uses are read of each word that is ranked, and of each of so many control words.
RANKED_USES, CONTROL_USES, CONTROL_WORDS = 200, 100, 24


def _control_uses(controls: Controls, ranked: list[Uses]) -> list[Uses]:
    """The uses of other words that are about as common as the ranked ones, and can be tested. Stop
    words are passed over."""
    corpus, ids = controls.space.corpus, controls.commonest(10)
    own = {id for uses in ranked for id in np.unique(corpus.ids[uses.positions]).tolist()}
    stop_words = stop_lists.dropped_words(corpus.normalizer, True, "")
    distances = np.abs(np.log(controls.counts[ids] / np.median(list(map(len, ranked)))))
    fit = (
        id
        for id in ids[np.argsort(distances, kind="stable")].tolist()
        if id not in own and corpus.words[id].isalpha() and corpus.words[id] not in stop_words
    )
    if not (nearest := list(islice(fit, 4 * CONTROL_WORDS))):
        return []
    testable = (
        uses
        for uses in controls.gathered(nearest)
        if (contrast := controls.contrast(uses)) and contrast.estimate()
    )
    return list(islice(testable, CONTROL_WORDS))


@dataclass(frozen=True)
class ReadWord:
    uses: Uses
    reading: Reading
    # The mean of its vectors at every layer, for each use.
    rows: np.ndarray
    cells: Cells
    square: float


@dataclass(frozen=True)
class Change:
    verdict: Verdict
    score: float


class Judge:
    """Reads the control words, and then judges other words against them."""

    def __init__(self, reader: Reader, controls: Controls, ranked: list[Uses]) -> None:
        self.reader, self.comparison = reader, controls.comparison
        gathered = _control_uses(controls, ranked)
        reader.planned += sum(min(len(uses), RANKED_USES) for uses in ranked)
        reader.planned += sum(min(len(uses), CONTROL_USES) for uses in gathered)
        words = [self.read(uses, CONTROL_USES) for uses in gathered]
        # Without controls the drift is zero, which one column stands for as well as many.
        dim = words[0].rows.shape[1] if words else 1
        self._drift = controls.drift_of([word.cells for word in words], dim)
        estimates = [self._contrast(word).estimate() for word in words]
        self.usual = Usual.of(list(filter(None, estimates)))

    def read(self, uses: Uses, most: int = RANKED_USES) -> ReadWord:
        spelling = sentences.usual_spelling(self.reader.subject.require_corpus(), uses)
        uses = sampling.balanced(uses, self.comparison.groups, most)
        reading = self.reader.of_corpus(uses, spelling)
        rows = unit(np.sum([reading.layer(number) for number in reading.telling_layers], axis=0))
        centred, square = standardised(rows)
        return ReadWord(uses, reading, rows, self.comparison.cells(uses.documents, centred), square)

    def _contrast(self, word: ReadWord) -> Contrast:
        return Contrast(word.cells, self.comparison.is_ordered, self._drift, word.square)

    def change(self, word: ReadWord) -> Change | None:
        """None if too few texts use the word. The score adds the two usual measures (Kutuzov and
        Giulianelli 2020): the mean cosine distance between uses in different groups, and half the
        distance between the groups' means. That one is without noise and drift."""
        contrast = self._contrast(word)
        if not (estimate := contrast.estimate()):
            return None
        groups = self.comparison.groups[word.uses.documents]
        if self.comparison.is_ordered:
            groups = (groups >= contrast.clearest_cut()).astype(int)
        sizes = np.bincount(groups)
        sums = sums_by(groups, word.rows, len(sizes)).astype(float)
        pairs = sizes.sum() ** 2 - sizes @ sizes
        between_uses = 1 - (np.sum(sums.sum(axis=0) ** 2) - np.sum(sums**2)) / pairs
        # The estimate is relative to the squared mean, and of rows that were scaled to vary by 1.
        variance = max(0.0, estimate.size) * word.square * float(word.rows.var(axis=0).sum())
        return Change(Verdict(estimate, self.usual), float(between_uses) + variance**0.5)
