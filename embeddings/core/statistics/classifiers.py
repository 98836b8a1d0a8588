"""Logistic regression on dense or sparse rows, and the calibration of its scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

# Features have length 1, for which this much regularization suits a wide range of tasks.
_C = 20
_MOST_STEPS, _TOLERANCE = 100, 1e-3
# Biases are fitted as the weights of a constant feature of this size.
_CONSTANT = 0.3


@dataclass(frozen=True)
class Linear:
    # A row for each class.
    weights: np.ndarray
    biases: np.ndarray

    def scores(self, rows: Any) -> np.ndarray:
        return np.asarray(rows @ self.weights.T + self.biases)


def one_hot(labels: np.ndarray, classes: int) -> np.ndarray:
    return np.eye(classes, dtype=np.float32)[labels]


def _minimum(loss: Any, start: np.ndarray, tolerance: float, bounds: Any = None) -> np.ndarray:
    from scipy import optimize

    options = {"maxiter": _MOST_STEPS, "ftol": tolerance, "maxcor": 4}
    found = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return np.asarray(found.x, np.float32)


def _cross_entropy(scores: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Its sum over the rows, and its gradient by the scores."""
    scores = scores - scores.max(axis=1, keepdims=True)
    chances, weights = np.exp(scores), targets.sum(axis=1)
    totals = chances.sum(axis=1)
    chances *= (weights / totals)[:, None]
    return float(weights @ np.log(totals) - np.vdot(targets, scores)), chances - targets


def fit(rows: Any, targets: np.ndarray) -> Linear:
    """`targets` has a column for each class. A row of it may be shared between classes, and its sum
    is that example's weight."""
    classes = targets.shape[1]

    def model(flat: np.ndarray) -> Linear:
        table = flat.astype(np.float32).reshape(-1, classes)
        return Linear(table[:-1].T, _CONSTANT * table[-1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, errors = _cross_entropy(model(flat).scores(rows), targets)
        gradient = np.append(rows.T @ errors, _CONSTANT * errors.sum(axis=0))
        return value + flat @ flat / (2 * _C), gradient + flat / _C

    return model(_minimum(loss, np.zeros((rows.shape[1] + 1) * classes), _TOLERANCE))


def blend(kinds: np.ndarray, targets: np.ndarray, usual: list[float]) -> np.ndarray:
    """A weight for each kind of scores, so that the softmax of their sum best predicts `targets`.
    With one kind this is temperature scaling. With few targets, the weights stay near `usual`."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, errors = _cross_entropy(np.tensordot(weights.astype(np.float32), kinds, 1), targets)
        apart = weights - usual
        return value + 2 * apart @ apart, np.tensordot(kinds, errors) + 4 * apart

    return _minimum(loss, np.array(usual), 1e-6, [(0, None)] * len(usual))


def chances(scores: np.ndarray) -> np.ndarray:
    return np.asarray(special.softmax(scores, axis=1))
