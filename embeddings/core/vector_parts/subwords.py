"""Vectors for character n-grams, from which any spelling gets a vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

_FNV_START, _FNV_PRIME = 2166136261, np.uint32(16777619)


def ngram_hashes(
    words: Sequence[str], min_n: int, max_n: int, buckets: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Returns two arrays with an entry for each n-gram of each `<word>`: the word's index, and
    fastText's hash of the n-gram. They are sorted by word."""
    text = np.frombuffer("".join(f"<{word}>" for word in words).encode(), np.int8)
    # UTF-8 continuation bytes are 10xxxxxx, which as signed numbers are those under -64.
    offsets = np.append(np.flatnonzero(text >= -64), len(text))
    lengths = np.array([len(word) + 2 for word in words])
    owners = np.repeat(np.arange(len(words), dtype=np.int32), lengths)
    starts, room = np.arange(len(owners)), np.cumsum(lengths)[owners] - np.arange(len(owners))
    hashes = np.full(len(owners), _FNV_START, np.uint32)
    found = []
    for n in range(1, max_n + 1):
        starts, hashes = starts[room[starts] >= n], hashes[room[starts] >= n]
        for byte in range(4):
            at = offsets[starts + n - 1] + byte
            inside = at < offsets[starts + n]
            # fastText sign-extends each byte before hashing it, so we do too.
            hashes[inside] = (hashes[inside] ^ text[at[inside]].astype(np.uint32)) * _FNV_PRIME
        if n >= min_n:
            lone_mark = (n == 1) & ((room[starts] == 1) | (room[starts] == lengths[owners[starts]]))
            found.append((owners[starts[~lone_mark]], hashes[~lone_mark]))
    owners, hashes = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(owners, kind="stable")
    return owners[order], hashes[order] % np.uint32(buckets) if buckets else hashes[order]


@dataclass(frozen=True, eq=False)
class Subwords:
    """`rows[i]` belongs to the n-grams whose hash is `keys[i]`. The keys are sorted."""

    keys: np.ndarray
    rows: np.ndarray
    min_n: int
    max_n: int
    # Hashes are taken modulo this, unless it is 0.
    buckets: int

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """The mean of each word's known n-grams, or zeros if training met none of them."""
        owners, hashes = ngram_hashes(words, self.min_n, self.max_n, self.buckets)
        places = np.searchsorted(self.keys, hashes)
        known = np.searchsorted(self.keys, hashes, "right") > places
        used, columns = np.unique(places[known], return_inverse=True)
        shares = 1 / np.bincount(owners[known])[owners[known]].astype(np.float32)
        means = sparse.csr_array((shares, (owners[known], columns)), (len(words), len(used)))
        return np.asarray(means @ self.rows[used])

    def only_of(self, words: Sequence[str]) -> "Subwords":
        """The table without the n-grams that none of these words has."""
        kept = np.zeros(len(self.keys), bool)
        if words:
            kept = np.isin(self.keys, ngram_hashes(words, self.min_n, self.max_n, self.buckets)[1])
        return replace(self, keys=self.keys[kept], rows=self.rows[kept])

    def vector(self, word: str) -> np.ndarray | None:
        (built,) = self.vectors([word])
        return built if built.any() else None
