"""Leaves rare words out of a ranking. Their vectors are mostly noise, and there are so many of them
that some come close to any word by chance."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.params import param
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup
from embeddings.core.words.records import LeftOut, Neighbor

_USUAL_COUNT = 10
# With fewer words than this to choose from, a list would lose more good answers than bad ones.
_FEWEST_LEFT = 1000
# The value of `min_count` that leaves the choice to `usual_min_count`.
AUTOMATIC = 0


def min_count_param() -> Any:
    return param(AUTOMATIC, "Minimum count", "", widget="min-count", ge=AUTOMATIC, le=10**12)


def usual_min_count(vectors: Vectors) -> int:
    """This is 1 if there is nothing to leave out, or too little to keep."""
    # The letters tokenizer is the textbook's, whose lists of neighbors include rare words.
    if vectors.counts is None or (vectors.normalizer and vectors.normalizer.tokenizer == "letters"):
        return 1
    left = np.count_nonzero(vectors.counts >= _USUAL_COUNT)
    return _USUAL_COUNT if _FEWEST_LEFT <= left < len(vectors.words) else 1


def settled(vectors: Vectors, min_count: int) -> int:
    """The minimum that is in effect when a question gives this `min_count`."""
    if min_count > 1 and vectors.counts is None:
        raise InputError(
            "These vectors came without word counts, so rare words cannot be told from common "
            "ones; leave the minimum count out.",
            "min_count",
        )
    return usual_min_count(vectors) if min_count == AUTOMATIC else min_count


def common(vectors: Vectors, min_count: int = AUTOMATIC) -> np.ndarray | None:
    """Whether each word occurs at least `min_count` times, or None if that leaves none out."""
    min_count = settled(vectors, min_count)
    return None if min_count <= 1 or vectors.counts is None else vectors.counts >= min_count


def nearest(vectors: Vectors, found: lookup.Found, top: int) -> list[Neighbor]:
    """The list that Neighbors gives by default, for the other analyses that show neighbors."""
    return lookup.Neighborhood(vectors, found.vector).nearest(top, [found], common(vectors))


def left_out(
    vectors: Vectors,
    scores: np.ndarray,
    min_count: int = AUTOMATIC,
    spared: Iterable[lookup.Found] = (),
) -> np.ndarray:
    """The scores, with minus infinity for each word that occurs fewer than `min_count` times."""
    if (is_kept := common(vectors, min_count)) is None:
        return scores
    is_kept[lookup.rows_of(spared)] = True
    return np.where(is_kept, scores, -np.inf)


def report(whole_list: list[Neighbor], vectors: Vectors, min_count: int) -> LeftOut | None:
    """`whole_list` is the list that the question has when no word is left out."""
    if min_count <= 1 or vectors.counts is None:
        return None
    return LeftOut(
        min_count=min_count,
        words=int(np.count_nonzero(vectors.counts < min_count)),
        passed_over=[row.word for row in whole_list if (row.count or 0) < min_count],
    )
