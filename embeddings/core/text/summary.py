"""The few numbers that describe a corpus at a glance."""

from typing import Any

import numpy as np

from embeddings.core.text.corpus import Corpus


def summarize(corpus: Corpus, top: int = 20, points: int = 150) -> dict[str, Any]:
    """The commonest words, and counts at ranks spaced evenly on a log scale."""
    size = len(corpus.counts)
    ranks = np.unique(np.geomspace(1, size, points).round().astype(int)).tolist()

    def entry(rank: int) -> dict[str, Any]:
        return {"rank": rank, "word": corpus.words[rank - 1], "count": int(corpus.counts[rank - 1])}

    return {
        "seen_once": size - corpus.vocabulary_size(2),
        "top": [entry(rank) for rank in range(1, min(top, size) + 1)],
        "zipf": [entry(rank) for rank in ranks],
    }
