"""Joins pairs of words that mostly occur together, by normalized PMI (Bouma 2009)."""

from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np

from embeddings.core.system import folders

FEWEST_OCCURRENCES = 5
BLOCK_TOKENS = 2**21


def _pairs(ids: np.ndarray, boundaries: np.ndarray, size: int, start: int) -> np.ndarray:
    """A key for each token of a block with the token after it, or -1 where a document ends."""
    block = ids[start : start + BLOCK_TOKENS + 1].astype(np.int64)
    keys = np.append(block[:-1] * size + block[1:], -1)[:BLOCK_TOKENS]
    low, high = np.searchsorted(boundaries, [start, start + len(keys)], side="right")
    keys[boundaries[low:high] - start - 1] = -1
    return keys


def _blocks(ids: np.ndarray) -> Iterator[int]:
    for start in range(0, len(ids), BLOCK_TOKENS):
        yield start
        folders.release_pages(ids)


def _find(ids: np.ndarray, boundaries: np.ndarray, size: int, threshold: float) -> np.ndarray:
    counts = np.zeros(size, np.int64)
    for start in _blocks(ids):
        counts += np.bincount(ids[start : start + BLOCK_TOKENS], minlength=size)

    def npmi(keys: np.ndarray, together: np.ndarray) -> np.ndarray:
        chance = counts[keys // size] / len(ids) * counts[keys % size] / len(ids)
        return np.log(together / len(ids) / chance) / -np.log(together / len(ids))

    keys = np.empty(0, np.int64)
    together: np.ndarray = np.empty(0)
    for start in _blocks(ids):
        new, times = np.unique(_pairs(ids, boundaries, size, start), return_counts=True)
        # A pair cannot occur more often than its rarer word. Most pairs would miss the threshold
        # even at that count, so we need not keep counts for them.
        most = np.minimum(counts[new // size], counts[new % size]).clip(1, len(ids) - 1)
        hopeful = (new >= 0) & (new // size != new % size) & (most >= FEWEST_OCCURRENCES)
        hopeful[hopeful] = npmi(new[hopeful], most[hopeful]) >= threshold
        keys, place = np.unique(np.concatenate([keys, new[hopeful]]), return_inverse=True)
        together = np.bincount(place, np.concatenate([together, times[hopeful]]))
    return keys[(together >= FEWEST_OCCURRENCES) & (npmi(keys, together) >= threshold)]


def join_phrases(
    path: Path, words: list[str], boundaries: np.ndarray, threshold: float
) -> np.ndarray:
    """Rewrite the ids and add the phrases to `words`. Returns the old position of the second token
    of each joined pair."""
    ids, size = folders.map_raw(path, "<i4"), len(words)
    phrases = _find(ids, boundaries, size, threshold)
    # The text may already have new_york as one token.
    index = {word: number for number, word in enumerate(words)}
    names = (f"{words[key // size]}_{words[key % size]}" for key in phrases)
    phrase_ids = np.array([index.setdefault(name, len(index)) for name in names], "<i4")
    words[:] = index

    joined, start = [np.empty(0, np.int64)], 0
    with path.with_suffix(".joined").open("wb") as out:
        while start < len(ids):
            keys = _pairs(ids, boundaries, size, start)
            hits = np.flatnonzero(np.isin(keys, phrases))
            # Where pairs overlap the left one is joined, so we keep every other hit of a run.
            run_starts = np.maximum.accumulate(np.where(np.diff(hits, prepend=-2) > 1, hits, 0))
            hits = hits[(hits - run_starts) % 2 == 0]
            length = max(len(keys), hits.max(initial=-2) + 2)
            block = ids[start : start + length].copy()
            block[hits] = phrase_ids[np.searchsorted(phrases, keys[hits])]
            out.write(np.delete(block, hits + 1).data)
            joined.append(start + hits + 1)
            start += length
            folders.release_pages(ids)
    # Windows replaces no file that is still mapped.
    del ids
    path.with_suffix(".joined").replace(path)
    return np.concatenate(joined)


def with_phrases(tokens: list[str], vocabulary: Container[str]) -> list[str]:
    """Joins neighbors that the vocabulary has as one phrase."""
    joined: list[str] = []
    for token in tokens:
        if joined and f"{joined[-1]}_{token}" in vocabulary:
            joined[-1] += f"_{token}"
        else:
            joined.append(token)
    return joined
