"""What a distilled set holds beside its words' rows: rows for common pairs, and for word pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from embeddings.core import limits

# This marks a piece that goes on from another, as in BERT.
CONTINUES = "##"


def pieces_of(word: str, words: Mapping[str, int], pieces: Mapping[str, int]) -> list[int]:
    """Split a word as WordPiece does: the longest start that is a known word or piece, and then
    the longest piece each time. Pieces are numbered on from the last word. The list is empty if
    some part of the word is in no piece."""
    found, at = list[int](), 0
    while at < len(word) <= limits.TOKEN_CHARACTERS:
        for end in range(len(word), at, -1):
            part = CONTINUES + word[at:end] if at else word[:end]
            if not at and part in words:
                found.append(words[part])
                break
            if part in pieces:
                found.append(len(words) + pieces[part])
                break
        else:
            return []
        at = end
    return found


def splits_of(
    spellings: Sequence[str], words: Mapping[str, int], pieces: Mapping[str, int]
) -> sparse.csr_array:
    """A row for each spelling, with a column for each word and then for each piece."""
    splits = [pieces_of(spelling, words, pieces) for spelling in spellings]
    columns = np.array([column for split in splits for column in split], np.int64)
    cells = np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, splits)])
    return sparse.csr_array(cells, (len(splits), len(words) + len(pieces)))


def pair_keys(rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A key for each token with the next one, or -1 if they are in two texts or if either has no
    row. `rows` has each token's row or -1, and text `n` is `rows[bounds[n] : bounds[n + 1]]`."""
    keys = np.full(len(rows), -1, np.int64)
    # The bits of -1 are all set, so it makes the whole key negative from either side.
    keys[:-1] = rows[:-1].astype(np.int64) << 32 | rows[1:]
    keys[bounds[1:][np.diff(bounds) > 0] - 1] = -1
    return keys.clip(-1)


def pair_counts(pairs: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> sparse.csr_array:
    """A row for each text and a column for each of the sorted keys `pairs`. Of two pairs that
    overlap, the left one counts, so that a tokenizer can treat each pair as one token."""
    keys = pair_keys(rows, bounds)
    places = np.searchsorted(pairs, keys)
    hits = np.flatnonzero(np.append(pairs, -2)[places] == keys)
    run_starts = np.maximum.accumulate(np.where(np.diff(hits, prepend=-2) > 1, hits, 0))
    hits = hits[(hits - run_starts) % 2 == 0]
    cells = np.ones(len(hits), np.float32), places[hits], np.searchsorted(hits, bounds)
    return sparse.csr_array(cells, (len(bounds) - 1, len(pairs)))


@dataclass(frozen=True, eq=False)
class Distilled:
    """A text's vector is the sum of its words' rows and of its pairs' rows. A word without a row
    counts as the sum of its pieces."""

    # Sorted keys, as `pair_keys` makes them, and what each pair adds to its two words.
    pairs: np.ndarray
    pair_rows: np.ndarray
    # The pieces in UTF-8, with a space between each two.
    spellings: np.ndarray
    piece_rows: np.ndarray

    @classmethod
    def of(
        cls, pairs: np.ndarray, pair_rows: np.ndarray, pieces: list[str], piece_rows: np.ndarray
    ) -> Self:
        spellings = np.frombuffer(" ".join(pieces).encode(), np.uint8)
        # The pieces would otherwise be most of a small set's size.
        return cls(pairs, pair_rows, spellings, piece_rows.astype(np.float16))

    @cached_property
    def pieces(self) -> dict[str, int]:
        return {piece: n for n, piece in enumerate(self.spellings.tobytes().decode().split())}

    @property
    def pair_words(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the first words, and of the second."""
        return np.divmod(self.pairs, 2**32)

    def vectors(
        self, spellings: Sequence[str], words: Mapping[str, int], rows: np.ndarray
    ) -> np.ndarray:
        """The sum of each spelling's pieces. `words` and `rows` are the set's own."""
        splits = splits_of(spellings, words, self.pieces)
        used = np.unique(splits.indices)
        own, others = used[used < len(words)], used[used >= len(words)] - len(words)
        return np.asarray(splits[:, used] @ np.vstack([rows[own], self.piece_rows[others]]))
