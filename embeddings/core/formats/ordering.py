"""Puts the rows of a file that is sorted by spelling into the order of their frequency. Analyses
take the first rows for the commonest words, and would otherwise see only words that begin with
an “a”."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from embeddings.core.system import folders
from embeddings.core.text import language
from embeddings.core.vectors import Vectors

# Most analyses take a smaller set whole, so its order does not matter.
_FEWEST_WORDS = 1000
_SAMPLE_WORDS = 1000
_ROWS_AT_ONCE = 2**12
NOTE = (
    "The words were in alphabetical order, so they were put in the order of how common they are "
    "in their language, by the lists of wordfreq."
)


def _is_alphabetical(sample: Sequence[str]) -> bool:
    """Programs differ on where capitals, accents and signs belong, so a few may be out of place."""
    rising = sum(first.casefold() < second.casefold() for first, second in pairwise(sample))
    return rising > 0.9 * len(sample)


def commonest_first(vectors: Vectors, path: Path) -> Vectors | None:
    """None if the order is not alphabetical, or nothing better is known. The rows are mapped from a
    new file at `path`."""
    words = vectors.words
    sample = words[:: max(1, len(words) // _SAMPLE_WORDS)]
    if len(words) < _FEWEST_WORDS or not _is_alphabetical(sample):
        return None
    import wordfreq

    code = language.detect(" ".join(sample[::2]))
    code = "nb" if code == "no" else code
    if code not in wordfreq.available_languages():
        return None
    known = wordfreq.get_frequency_dict(code)
    frequencies = np.array([known.get(word.casefold(), 0) for word in words])
    # Names such as those of a graph's nodes or of products belong to no language.
    if 4 * np.count_nonzero(frequencies) < len(words):
        return None
    # Of “The” and “the”, the second is the common spelling.
    order = np.lexsort((np.array([not word.islower() for word in words]), -frequencies))
    with path.open("wb") as file:
        for first in range(0, len(order), _ROWS_AT_ONCE):
            file.write(np.asarray(vectors.rows[order[first : first + _ROWS_AT_ONCE]]).data)
    rows = folders.map_raw(path, "<f4").reshape(-1, vectors.dim)
    return Vectors([words[row] for row in order], rows)
