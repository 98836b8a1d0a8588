"""Skip-gram with negative sampling on two words, in two dimensions, one update at a time."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit

from embeddings.core.lessons.pairs import pmi
from embeddings.core.methods.counting import chances

UPDATES = 2000
_FIRST_RATE = 0.1


def gradients(word: np.ndarray, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of one pair's loss, for its word and for each context. The first context is the true one,
    and the others are its negatives."""
    errors = expit(contexts @ word)
    errors[0] -= 1
    return errors @ contexts, errors[:, None] * word


def losses(dots: np.ndarray) -> np.ndarray:
    """Each context's part of the loss: −log σ(dot) for the first, and −log σ(−dot) for the rest."""
    return np.asarray(np.logaddexp(0, np.append(-dots[0], dots[1:])))


@dataclass(frozen=True)
class Training:
    # For each update: its word, its true context followed by its negatives, and its rate.
    centres: np.ndarray
    targets: np.ndarray
    rates: np.ndarray
    # Both tables before each update, and after the last.
    words: np.ndarray
    contexts: np.ndarray
    # PMI − log k for each cell, where the dot products should settle.
    optimum: np.ndarray


@lru_cache(16)
def train(table: tuple[tuple[int, ...], ...], negatives: int, alpha: float) -> Training:
    """`table` has the counts of two words. Two dimensions can then fit every cell exactly. The
    rate falls to zero, so that the dot products come to rest."""
    counts, rng = np.array(table), np.random.default_rng(0)
    noise = chances.smoothed(counts.sum(axis=0), alpha)
    cells = rng.choice(counts.size, UPDATES, p=counts.ravel() / counts.sum())
    # The first update is for the first cell, which is the pair that the reader is following.
    cells[0] = np.flatnonzero(counts)[0]
    centres, true = np.divmod(cells, counts.shape[1])
    targets = np.column_stack([true, rng.choice(len(noise), (UPDATES, negatives), p=noise)])
    rates = _FIRST_RATE * (1 - np.arange(UPDATES) / UPDATES) ** 2
    words, contexts = np.empty((UPDATES + 1, 2, 2)), np.empty((UPDATES + 1, len(noise), 2))
    words[0], contexts[0] = [[1, 0.3], [-0.3, 1]], rng.uniform(-0.8, 0.8, contexts[0].shape)
    for n, (centre, own, rate) in enumerate(zip(centres, targets, rates, strict=True)):
        to_word, to_contexts = gradients(words[n, centre], contexts[n, own])
        words[n + 1], contexts[n + 1] = words[n], contexts[n]
        words[n + 1, centre] -= rate * to_word
        np.subtract.at(contexts[n + 1], own, rate * to_contexts)
    optimum = pmi(counts, negatives * np.outer(counts.sum(axis=1), noise))
    return Training(centres, targets, rates, words, contexts, optimum)
