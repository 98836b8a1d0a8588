"""Fits rows so that each passage's sum of them is near the teacher's vector for that passage."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.run import Run

_NEIGHBORS, _MOST_CANDIDATES = 10, 12_000
_ROWS_AT_ONCE = 512
# A column that has converged would otherwise divide zero by zero.
_TINY = 1e-20


def smoothed(targets: np.ndarray, run: Run) -> np.ndarray:
    """Move each unit vector towards its nearest others. The weights fall fast with the cosine, so
    paraphrases draw together, and a passage that has none stays where it is."""
    candidates, moved = targets[:_MOST_CANDIDATES], targets.copy()
    if len(candidates) <= 5 * _NEIGHBORS:
        return moved
    for at in range(0, len(targets), _ROWS_AT_ONCE):
        cosines = targets[at : at + _ROWS_AT_ONCE] @ candidates.T
        np.fill_diagonal(cosines[:, at:], 0)
        nearest = np.argpartition(cosines, -_NEIGHBORS, axis=1)[:, -_NEIGHBORS:]
        weights = 0.5 * np.take_along_axis(cosines, nearest, axis=1).clip(0) ** 4
        moved[at : at + _ROWS_AT_ONCE] += np.einsum("nk,nkd->nd", weights, candidates[nearest])
        run.report(at / len(targets))
    return unit(moved)


def main_directions(targets: np.ndarray, words: np.ndarray, dim: int) -> np.ndarray:
    """The `dim` directions that hold most of the passages' vectors, and of the single words'."""
    spread = targets.T @ targets / (len(targets) + 100) + 0.3 * words.T @ words / len(words)
    return np.linalg.eigh(spread.astype(np.float64))[1][:, ::-1][:, :dim].astype(np.float32)


def adapted(rows: np.ndarray, bags: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Scale all rows, and then map them linearly, so that their sums are nearer the targets. This
    is how a word that is in no passage still learns from them."""
    sums = bags @ rows
    scale = max(0.1, float(np.sum(sums * targets) / (np.sum(sums**2) + 1e-9)))
    sums = scale * sums.astype(np.float64)
    gram, identity = sums.T @ sums, np.eye(rows.shape[1])
    # A few passages would bend the whole space to themselves, so they may change it less.
    penalty = np.trace(gram) / len(gram) * (0.6 + 1000 / len(sums)) + 1e-9
    change = np.linalg.solve(gram + penalty * identity, sums.T @ (targets - sums))
    return np.asarray(rows @ (scale * (identity + change)).astype(np.float32))


def ridge_steps(
    bags: sparse.csr_array, errors: np.ndarray, penalties: np.ndarray, changes: np.ndarray
) -> Iterator[float]:
    """Minimize |errors - bags @ changes|² + Σ penalties × changes², by preconditioned conjugate
    gradients in each column. This yields the mean squared error, and then again after each step
    that it makes in `changes`."""
    transposed, penalties = bags.T.tocsr(), penalties[:, None]
    inverse_diagonal = 1 / (transposed.power(2).sum(axis=1)[:, None] + penalties)
    left = errors - bags @ changes
    gradient = transposed @ left - penalties * changes
    direction, size = np.zeros_like(changes), np.ones(changes.shape[1], np.float32)

    def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ij,ij->j", a, b))

    while True:
        yield float(dots(left, left).sum() / len(left))
        scaled = inverse_diagonal * gradient
        size, earlier_size = dots(gradient, scaled), size
        direction = scaled + size / (earlier_size + _TINY) * direction
        effect = bags @ direction
        curvature = transposed @ effect + penalties * direction
        step = size / (dots(direction, curvature) + _TINY)
        changes += step * direction
        left -= step * effect
        gradient -= step * curvature
