"""A graph that joins each text to its nearest, along which themes are found and labels spread."""

import numpy as np
from scipy import sparse

from embeddings.core.geometry import layouts
from embeddings.core.linear_algebra.scaling import unit

NEIGHBORS = 10
_DIMENSIONS = 96
# Each axis is divided by this power of its variance. The first axes of averaged word vectors hold
# mostly style and length, and would drown the others.
_EVENING = 0.15


def reduced(rows: np.ndarray) -> np.ndarray:
    """Unit rows on the first principal axes."""
    centred = rows - rows.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scales = variances[-_DIMENSIONS:].clip(1e-6) ** -_EVENING
    return unit(centred @ (axes[:, -_DIMENSIONS:] * scales))


def graph(rows: np.ndarray, neighbors: int = NEIGHBORS) -> sparse.csr_array:
    """A symmetric matrix that links each row to itself and its nearest, `neighbors` in all."""
    size, others = len(rows), min(neighbors, len(rows)) - 1
    linked = np.arange(size)[:, None]
    if others:
        linked = np.c_[linked, layouts.nearest(rows, others)[0]]
    cells = np.ones(linked.size, np.float32), linked.ravel(), np.arange(size + 1) * (others + 1)
    links = sparse.csr_array(cells, (size, size))
    return links + links.T
