"""Learns labels from a few examples and many unlabelled texts, and tests what it has learned.

A logistic regression gives every text chances, which are then passed along the graph of neighbors.
The two are blended by weights that are fitted on held-out labels. That calibrates the confidence,
and ignores the neighbors where a label does not follow the topic.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.core.documents.clusters import means_by
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.predictor import Predictor
from embeddings.core.statistics import classifiers
from embeddings.core.statistics.cells import sums_by

# At each step a text takes this share of its chances from its neighbors.
_FROM_NEIGHBORS, _STEPS = 0.85, 12
# A regularized regression is unsure of everything, so its scores are sharpened before they spread.
_SHARPENING = 2
# The weights of the regression, the neighbors and the labels' frequencies, before any is tested.
_USUAL_BLEND = [0.3, 1.0, 0.0]
# Confidence and accuracy are given once this many labels could be tested.
FEWEST_TESTED = 10
# This share of held-out labelled texts would be said to fit no label.
FALSE_MISFITS = 0.02
_COMPARED_EXAMPLES = 3000
_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2)
_STUDENT_CHECKS = 10
# Each text to label next is picked from this many doubtful ones.
_DOUBTFUL = 20


@dataclass(frozen=True)
class Seeds:
    """Vectors that stand for labels, such as those of descriptions. They are never tested."""

    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


class Learner:
    """`labels` and `folds` have -1 for a text without a label. In `labelled`, and so in every
    held-out score, the texts are in the order of `rows`."""

    def __init__(
        self,
        rows: np.ndarray,
        graph: sparse.csr_array,
        labels: np.ndarray,
        folds: np.ndarray,
        seeds: Seeds,
        classes: int,
        report: Callable[[float], None] = lambda fraction: None,
    ) -> None:
        self.rows, self.labels, self.seeds, self.classes = rows, labels, seeds, classes
        self.labelled = np.flatnonzero(labels >= 0)
        self.folds, self.given = folds[self.labelled], labels[self.labelled]
        self.to_neighbors = sparse.diags_array(_FROM_NEIGHBORS / graph.sum(axis=1)) @ graph
        kinds = np.zeros((len(_USUAL_BLEND), len(self.labelled), classes), np.float32)
        cosines = np.zeros(len(self.labelled))
        # Whether its label could be learned without it.
        self.is_testable = np.zeros(len(self.labelled), bool)
        for fold in (numbers := np.unique(self.folds)):
            is_held = self.folds == fold
            held, rest = self.labelled[is_held], self.labelled[~is_held]
            kinds[:, is_held] = self._kinds(rest)[:, held]
            cosines[is_held] = (rows[held] @ self._centres(rest).T).max(axis=1)
            self.is_testable[is_held] = np.isin(labels[held], np.r_[labels[rest], seeds.labels])
            report((fold + 1) / (len(numbers) + 2))
        targets = classifiers.one_hot(self.given[self.is_testable], classes)
        self.blend = classifiers.blend(kinds[:, self.is_testable], targets, _USUAL_BLEND)
        self.is_calibrated = bool(self.is_testable.sum() >= FEWEST_TESTED)
        # The labelled texts' chances, each from a classifier that had not seen it.
        self.held_out = self._blended(kinds)
        self.chances = self._blended(self._kinds(self.labelled))
        self.centres, self.cutoff = self._centres(self.labelled), None
        if self.is_calibrated:
            self.cutoff = float(np.quantile(cosines[self.is_testable], FALSE_MISFITS))

    def _examples(self, taught: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, labels and weights of these texts and the seeds."""
        return (
            np.vstack([self.rows[taught], self.seeds.rows]),
            np.r_[self.labels[taught], self.seeds.labels],
            np.r_[np.ones(len(taught), np.float32), self.seeds.weights],
        )

    def _centres(self, taught: np.ndarray) -> np.ndarray:
        rows, labels, weights = self._examples(taught)
        return unit(sums_by(labels, rows * weights[:, None], self.classes))

    def _kinds(self, taught: np.ndarray) -> np.ndarray:
        """Every text's scores by the regression, by its neighbors, and by the labels' frequencies,
        if only the labels of these texts are known."""
        rows, labels, weights = self._examples(taught)
        targets = classifiers.one_hot(labels, self.classes) * weights[:, None]
        scores = classifiers.fit(rows, targets).scores(self.rows)
        spread = classifiers.chances(_SHARPENING * scores)
        own = (1 - _FROM_NEIGHBORS) * spread
        for _ in range(_STEPS):
            spread[taught] = targets[: len(taught)]
            spread = self.to_neighbors @ spread + own
        frequencies = np.broadcast_to(np.log1p(targets.sum(axis=0)), scores.shape)
        return np.stack([scores, np.log(spread + 1e-4), frequencies], dtype=np.float32)

    def _blended(self, kinds: np.ndarray) -> np.ndarray:
        return classifiers.chances(np.tensordot(self.blend, kinds, 1))

    def fits(self) -> np.ndarray:
        """How well each text fits some label, where under 0 is not at all. This is its cosine with
        the nearest example, averaged with its neighbors', since a missing label leaves out a whole
        neighborhood. The zero is set by the labelled texts, each without its own fold."""
        compared = np.random.default_rng(0).permutation(len(self.labelled))[:_COMPARED_EXAMPLES]
        folds = np.unique(self.folds)
        examples = [self.rows[self.labelled[compared[self.folds[compared] == f]]] for f in folds]
        nearest = np.array(
            [(self.rows @ each.T).max(axis=1, initial=-1) for each in [*examples, self.seeds.rows]]
        )
        without = [np.delete(nearest, place, axis=0).max(axis=0) for place in range(len(folds))]
        spread = own = np.column_stack([*without, nearest.max(axis=0)])
        for _ in range(_STEPS):
            spread = self.to_neighbors @ spread + (1 - _FROM_NEIGHBORS) * own
        held_out = spread[self.labelled, np.searchsorted(folds, self.folds)][self.is_testable]
        return np.asarray(spread[:, -1] - np.quantile(held_out, FALSE_MISFITS))

    def with_fewer(self, is_tested: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """Had fewer labels been given: how many were learned from, and whether each of the labelled
        texts that `is_tested` would be predicted rightly."""
        order, found = np.random.default_rng(0).permutation(len(self.labelled)), []
        folds = np.unique(self.folds[is_tested])
        for share in _CURVE_SHARES:
            is_right, counts = np.zeros(len(order), bool), []
            for fold in folds:
                is_held = self.folds == fold
                rest = order[~is_held[order]]
                taught = self.labelled[rest[: round(share * len(rest))]]
                chances = self._blended(self._kinds(taught)[:, self.labelled[is_held]])
                is_right[is_held] = chances.argmax(axis=1) == self.given[is_held]
                counts.append(len(taught))
            found.append((round(np.mean(counts)), is_right[is_tested]))
        return found

    def predictor(self, names: list[str]) -> Predictor:
        """A new text has no place in the graph. So a regression learns what the graph gave all the
        texts here, and is calibrated on a tenth of them that it did not see."""
        targets = self.chances.copy()
        targets[self.labelled] = classifiers.one_hot(self.given, self.classes)
        is_check = np.arange(len(targets)) % _STUDENT_CHECKS == _STUDENT_CHECKS - 1
        # A label's few examples are all needed.
        is_check[self.labelled[np.bincount(self.given)[self.given] < _STUDENT_CHECKS]] = False
        student = classifiers.fit(self.rows[~is_check], targets[~is_check])
        scores = student.scores(self.rows[is_check])
        (scale,) = classifiers.blend(scores[None], targets[is_check], [1.0])
        return Predictor(
            names=names,
            weights=max(scale, 1e-3) * student.weights,
            biases=max(scale, 1e-3) * student.biases,
            is_calibrated=self.is_calibrated,
            centres=self.centres,
            cutoff=self.cutoff,
        )

    def most_useful(self, is_reserved: np.ndarray, count: int) -> np.ndarray:
        """The texts to label next. None is reserved, and the reserved labels play no part in the
        choice. If they did, no text near one would be chosen, and it would be too hard a test.

        The doubtful texts are cut into `count` clusters, and the most central of each is chosen. So
        each stands for many others, and no two teach the same. The start varies with the number of
        labels, so that a text that was passed over does not always come back.
        """
        chances = self._blended(self._kinds(self.labelled[~is_reserved[self.labelled]]))
        second, first = np.partition(chances, -2, axis=1)[:, -2:].T
        open_ = np.flatnonzero(~is_reserved & (self.labels < 0))
        doubtful = open_[np.argsort((first - second)[open_], kind="stable")][: _DOUBTFUL * count]
        if len(doubtful) <= count:
            return doubtful
        rows = self.rows[doubtful]
        centres = rows[np.random.default_rng(len(self.labelled)).permutation(len(rows))[:count]]
        for _ in range(5):
            centres = unit(means_by((rows @ centres.T).argmax(axis=1), rows))
        return doubtful[list(dict.fromkeys((centres @ rows.T).argmax(axis=1).tolist()))]
