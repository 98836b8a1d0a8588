"""Scores vectors without labels, by how well they fill gaps in text that they never saw."""

from dataclasses import dataclass

import numpy as np

from embeddings.core.linear_algebra.scaling import SIF_A, unit
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors, dense

_WINDOW, _RIVALS = 5, 20
_MOST_WORDS, _GAPS_OF_A_WORD = 3000, 4
# A rival is drawn from this many words on either side in the order of frequency.
_LIKE_WORDS = 50


@dataclass(frozen=True)
class Gaps:
    """Each gap has the id of its word, the ids around it, and rival words of similar frequency.
    Only the first `size` ids are used, and `size` itself stands for no word."""

    size: int
    words: np.ndarray
    contexts: np.ndarray
    rivals: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, spans: np.ndarray, size: int) -> "Gaps":
        rng = np.random.default_rng(0)
        places = np.concatenate([np.arange(0), *(np.arange(*span) for span in spans[:5000])])
        span_of = np.repeat(np.arange(len(spans[:5000])), np.diff(spans[:5000]).ravel())
        order = rng.permutation(len(places))[:1_000_000]
        ids = corpus.ids[places[order]]
        # Each word gets only a few gaps, or the score would be that of "the" and "of".
        by_word = np.argsort(ids, kind="stable")
        nth = np.arange(len(ids)) - np.searchsorted(ids[by_word], ids[by_word])
        is_used = np.isin(ids[by_word], np.unique(ids[ids < size])[:_MOST_WORDS])
        chosen = order[by_word[is_used & (nth < _GAPS_OF_A_WORD)]]
        steps = np.delete(np.arange(-_WINDOW, _WINDOW + 1), _WINDOW)
        around, (starts, ends) = places[chosen, None] + steps, spans[span_of[chosen]].T
        is_inside = (around >= starts[:, None]) & (around < ends[:, None])
        contexts = np.where(is_inside, corpus.ids[around.clip(0, corpus.tokens - 1)], size)
        words = np.asarray(corpus.ids[places[chosen]], np.int64)
        first = (words - _LIKE_WORDS).clip(0, max(0, size - 2 * _LIKE_WORDS - 1))
        rivals = first[:, None] + rng.integers(
            min(size - 1, 2 * _LIKE_WORDS), size=(len(words), _RIVALS)
        )
        rivals += rivals >= words[:, None]
        # A word that is repeated in its own context would give itself away.
        contexts = np.where(contexts == words[:, None], size, contexts.clip(max=size))
        return cls(size, words, contexts, rivals)

    def scores(self, vectors: Vectors, corpus: Corpus) -> np.ndarray:
        """For each distinct word, the share of rivals that fit its gaps worse. Chance is 0.5."""
        used, places = np.unique(np.c_[self.words, self.rivals, self.contexts], return_inverse=True)
        used = used[used < self.size]
        units = vectors.units([vectors.index[corpus.words[id]] for id in used])
        weights = np.append(SIF_A / (SIF_A + corpus.counts[used] / corpus.tokens), 0)
        places = places.reshape(len(self.words), -1)
        wins = np.empty(len(places))
        mean = np.asarray(units.mean(axis=0)).ravel()
        for n, gap in enumerate(places):
            rows = unit(dense(units[gap.clip(max=len(used) - 1)]) - mean)
            fits = rows[: 1 + _RIVALS] @ (weights[gap[1 + _RIVALS :]] @ rows[1 + _RIVALS :])
            # A rival that stands in the context would win by its likeness to itself.
            is_fair = ~np.isin(gap[1 : 1 + _RIVALS], gap[1 + _RIVALS :])
            wins[n] = 0.5 + np.sign(fits[0] - fits[1:])[is_fair].sum() / max(1, 2 * is_fair.sum())
        word_of = np.unique(self.words, return_inverse=True)[1]
        return np.asarray(np.bincount(word_of, wins) / np.bincount(word_of))
