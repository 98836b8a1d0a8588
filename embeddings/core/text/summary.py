"""The few numbers that describe a corpus at a glance."""

import math
from typing import Any

import numpy as np

from embeddings.core.text.corpus import Corpus

_CANDIDATES, _OWN_WORDS, _LEAST_RATIO = 5000, 20, 5


def own_words(corpus: Corpus) -> list[str]:
    """The words that most set the text apart from everyday language, as wordfreq counts that."""
    import wordfreq

    language = {"no": "nb"}.get(corpus.normalizer.language, corpus.normalizer.language)
    if language not in wordfreq.available_languages("small"):
        return []
    everyday, scores = wordfreq.get_frequency_dict(language, "small"), {}
    # The list ends at this frequency.
    rarest = min(everyday.values())
    for word, count in zip(corpus.words, corpus.counts[:_CANDIDATES].tolist(), strict=False):
        ratio = count / corpus.tokens / everyday.get(word.casefold(), rarest)
        if word.isalpha() and count > 2 and ratio > _LEAST_RATIO:
            scores[word] = count**0.5 * math.log(ratio)
    return sorted(scores, key=scores.__getitem__, reverse=True)[:_OWN_WORDS]


def summarize(corpus: Corpus, top: int = 20, points: int = 150) -> dict[str, Any]:
    """The commonest words, the text's own, and counts at ranks spaced evenly on a log scale."""
    size = len(corpus.counts)
    ranks = np.unique(np.geomspace(1, size, points).round().astype(int)).tolist()

    def entry(rank: int) -> dict[str, Any]:
        return {"rank": rank, "word": corpus.words[rank - 1], "count": int(corpus.counts[rank - 1])}

    return {
        "seen_once": size - corpus.vocabulary_size(2),
        "top": [entry(rank) for rank in range(1, min(top, size) + 1)],
        "own_words": own_words(corpus),
        "zipf": [entry(rank) for rank in ranks],
    }
