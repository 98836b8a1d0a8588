"""Picks words that make a telling example, for a reader who has named none."""

from collections.abc import Sequence

import numpy as np

from embeddings.core.lessons.pairs import Pairs, pmi
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.methods.counting import chances

_CANDIDATES, _SAMPLED_TOKENS = 300, 500_000


def striking_pair(pairs: Pairs) -> tuple[int, int]:
    """Two common words that follow each other far more often than chance would have it."""
    size = min(pairs.size, _CANDIDATES)
    ids = np.asarray(pairs.corpus.ids[:_SAMPLED_TOKENS]).clip(max=size).astype(np.int64)
    counts = np.bincount(ids[:-1] * (size + 1) + ids[1:], minlength=(size + 1) ** 2)
    counts = counts.reshape(size + 1, size + 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    scores = (counts * pmi(counts, expected).clip(0) ** 2)[:size, :size]
    np.fill_diagonal(scores, -1)
    first, second = np.unravel_index(scores.argmax(), scores.shape)
    return int(first), int(second)


def associates(pairs: Pairs, words: Sequence[int], given: Sequence[int], count: int) -> list[int]:
    """`given`, and then the strongest contexts of each of the words in turn, up to `count`."""
    rows = pairs.rows(words)
    # Frequent pairs weigh most, so that the words are common enough to share contexts.
    scores = rows**0.75 * (pmi(rows, pairs.expected(words, 1)).clip(0) + 0.01)
    best = np.argsort(-scores, axis=1, kind="stable")[:, : count + len(given)]
    return list(dict.fromkeys([*given, *best.T.ravel().tolist()]))[:count]


def stranger(pairs: Pairs, words: Sequence[int], contexts: Sequence[int]) -> list[int]:
    """One more row for the table, if there is a fit one: a common word that shares no context with
    one of the others, and yet comes nearest to it at rank 2."""
    expected = np.outer(pairs.totals, chances.smoothed(pairs.totals, 0.75)[list(contexts)])
    ppmi = pmi(pairs.rows(contexts).T, expected).clip(0)
    closeness = {}
    for candidate in np.flatnonzero(ppmi.any(axis=1))[:_CANDIDATES].tolist():
        table = ppmi[[*words, candidate]]
        left, values, _ = np.linalg.svd(table, full_matrices=False)
        flat = unit((left * values)[:, :2])
        if (apart := table.any(axis=1) & (table @ table[-1] == 0)).any():
            closeness[candidate] = (flat[apart] @ flat[-1]).max()
    return sorted(closeness, key=closeness.__getitem__)[-1:]
