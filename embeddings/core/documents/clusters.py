"""Groups documents by k-means, and describes each group by its words and its central documents."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from embeddings.core.geometry import layouts
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.stop_lists import dropped_words
from embeddings.core.words import lookup

_WORDS, _TYPICAL = 8, 3


class Cluster(NamedTuple):
    # The rows of its documents, and of the most central ones.
    members: list[int]
    typical: list[int]
    # Those that set it apart.
    words: list[str]


def _distinctive(inside: np.ndarray, size: int, overall: np.ndarray, total: int) -> list[int]:
    """The words that most set a cluster apart. `inside` and `overall` say how many documents have
    each word, out of `size` and `total`.

    The score is p log(p / q), for the word's share p of the cluster's documents and q of all. It is
    low for a word that is rare in the cluster, and for one that is as common elsewhere.
    """
    p, q = inside / size, overall / total
    scores = p * np.log(p.clip(1e-12) / q.clip(1e-12))
    # A word of one document says nothing about the others.
    scores[inside < min(2, size)] = 0
    return [n for n in lookup.largest(scores, _WORDS) if scores[n] > 0]


def find(units: np.ndarray, counts: sparse.csr_array, corpus: Corpus, number: int) -> list[Cluster]:
    """The clusters, from the largest down."""
    labels, central = layouts.clusters(units, number)
    words, has_word = corpus.words, counts.sign()
    stop_words = dropped_words(corpus.normalizer, True, "")
    is_stop_word = np.array([word in stop_words for word in words[: counts.shape[1]]])
    overall, described = has_word.sum(axis=0), []
    for label in np.unique(labels).tolist():
        members = np.flatnonzero(labels == label)
        inside = has_word[members].sum(axis=0)
        # In short texts a stop word such as "why" can mark a cluster, but it makes a poor name.
        inside[is_stop_word] = 0
        marks = [words[n] for n in _distinctive(inside, len(members), overall, len(labels))]
        typical = members[lookup.largest(central[members], _TYPICAL)]
        described.append(Cluster(members.tolist(), typical.tolist(), marks))
    return described
