"""Sparse coding: writes each vector as a sum of a few atoms, and learns the atoms.

Each step is vectorized over all rows. scikit-learn's matching pursuit handles one row at a time,
and would take minutes.
"""

import numpy as np
from scipy import sparse

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.run import Run

_CLUSTERING_ROUNDS, _ROUNDS = 3, 5
# An atom moves this many times as far as is best for the present codes, since those will follow.
_OVERSHOOT = 1.5
_BLOCK = 512


def pursue(rows: np.ndarray, atoms: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Orthogonal matching pursuit: `count` atoms for each row, and their weights."""
    chosen, rest = np.empty((len(rows), 0), np.int64), rows
    for step in range(1, count + 1):
        fits = rest @ atoms.T
        np.abs(fits, out=fits)
        np.put_along_axis(fits, chosen, -1, axis=1)
        chosen = np.column_stack([chosen, fits.argmax(axis=1)])
        bases = atoms[chosen]
        gram = bases @ bases.transpose(0, 2, 1) + 1e-5 * np.eye(step, dtype=np.float32)
        weights = np.linalg.solve(gram, bases @ rows[:, :, None])[:, :, 0]
        rest = rows - (weights[:, None] @ bases)[:, 0]
    return chosen, weights


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[at : at + _BLOCK] for at in range(0, len(rows), _BLOCK)]


def _centroids(rows: np.ndarray, size: int) -> np.ndarray:
    """Find centroids by spherical k-means. A centroid with no rows stays where it is."""
    centroids = rows[np.random.default_rng(0).choice(len(rows), size, replace=False)]
    for _ in range(_CLUSTERING_ROUNDS):
        nearest = np.concatenate([(block @ centroids.T).argmax(axis=1) for block in _blocks(rows)])
        centroids *= 1e-3
        np.add.at(centroids, nearest, rows)
        centroids /= np.linalg.norm(centroids, axis=1, keepdims=True).clip(1e-9)
    return centroids


def learn(rows: np.ndarray, size: int, count: int, run: Run) -> np.ndarray:
    """Learn atoms by turns: code the rows, then move each atom toward what its users still lack.

    The atoms start as k-means centroids. Atoms that start as single words never move away from
    those words, and random ones end in a worse fit.
    """
    atoms = _centroids(rows, size)
    for done in range(_ROUNDS):
        run.report(done / _ROUNDS)
        blocks = [pursue(block, atoms, count) for block in _blocks(rows)]
        chosen, weights = map(np.concatenate, zip(*blocks, strict=True))
        starts = np.arange(0, chosen.size + 1, count)
        codes = sparse.csr_array((weights.ravel(), chosen.ravel(), starts), (len(rows), size))
        uses = codes.power(2).sum(axis=0).clip(1e-9)[:, None]
        atoms = unit(atoms + _OVERSHOOT * (codes.T @ (rows - codes @ atoms)) / uses)
    return atoms
