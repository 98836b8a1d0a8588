"""Holds labelled documents out from a classifier, and says how sure its accuracy on them is."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from embeddings.core.statistics import clustered, means
from embeddings.core.text.corpus import Corpus

FOLDS = 5


def originals(corpus: Corpus, documents: Iterable[int]) -> list[int]:
    """For each document, the first of them that has the same tokens. A classifier could memorize a
    text that is on both sides of a split."""
    firsts, ids, ends = dict[bytes, int](), corpus.ids, corpus.boundaries
    return [firsts.setdefault(ids[ends[n] : ends[n + 1]].tobytes(), n) for n in documents]


def dealt(labels: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each document's fold, with a like share of every label in each.

    Documents that got their label together are in one fold. Otherwise a classifier would learn to
    recognize their file, and so seem to predict any label at all.
    """
    by_label = defaultdict(list)
    for unit, label in dict(zip(units.tolist(), labels.tolist(), strict=True)).items():
        by_label[label].append(unit)
    count = int(np.clip(max(map(len, by_label.values()), default=0), 2, FOLDS))
    in_turn = (unit for own in by_label.values() for unit in own)
    fold_of = {unit: number % count for number, unit in enumerate(in_turn)}
    return np.array([fold_of[unit] for unit in units.tolist()], int)


def accuracy(is_right: np.ndarray, units: np.ndarray) -> tuple[float, float, float]:
    """The share that is right, and the ends of its 95% interval. Each unit is one observation, and
    units of unequal sizes count as fewer, because the large ones decide the accuracy."""
    share, sizes = float(is_right.mean()), np.unique(units, return_counts=True)[1]
    return share, *means.wilson(share, clustered.effective_count(sizes))
