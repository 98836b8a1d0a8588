"""A linear classifier that is trained together with the word vectors."""

import numpy as np
from scipy import sparse

from embeddings.core.run import Run
from embeddings.core.statistics import classifiers

_EPOCHS, _PATIENCE = 30, 3
# An epoch has at least this many steps, so with few texts it makes several passes.
_STEPS, _SMALLEST_BATCH, _LARGEST_BATCH = 30, 64, 512
_RATE, _VECTOR_RATE = 1e-2, 3e-2
_VALIDATION_SHARE = 0.1


class _Adam:
    """Moves only the rows that a step has a gradient for."""

    def __init__(self, values: np.ndarray, rate: float) -> None:
        self.values, self.rate, self.steps = values.astype(np.float32), rate, 0
        self.means, self.squares = np.zeros((2, *values.shape), np.float32)

    def step(self, gradient: np.ndarray, rows: np.ndarray | slice = slice(None)) -> None:
        self.steps += 1
        self.means[rows] = means = 0.9 * self.means[rows] + 0.1 * gradient
        self.squares[rows] = squares = 0.999 * self.squares[rows] + 0.001 * gradient**2
        rate = self.rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.values[rows] -= rate * means / (np.sqrt(squares) + 1e-8)


def fine_tune(
    rows: np.ndarray,
    shares: sparse.csr_array,
    labels: np.ndarray,
    held_out: sparse.csr_array,
    run: Run,
) -> np.ndarray:
    """Train the classifier and the word vectors together, and return predictions for `held_out`.

    A text's vector is the mean of `rows`, weighted by its row of `shares`. Early stopping uses a
    part of the training texts, so the held-out texts have no influence on the model.
    """
    rng, classes = np.random.default_rng(0), labels.max() + 1
    checking, training = np.split(
        rng.permutation(len(labels)), [max(1, int(_VALIDATION_SHARE * len(labels)))]
    )
    table = _Adam(rows / np.sqrt(np.mean((shares @ rows) ** 2)).clip(1e-9), _VECTOR_RATE)
    weights = _Adam(np.zeros((classes, rows.shape[1])), _RATE)
    biases = _Adam(np.zeros(classes), _RATE)
    model = classifiers.Linear(weights.values, biases.values)

    def predict(texts: sparse.csr_array) -> np.ndarray:
        return np.asarray(model.scores(texts @ table.values).argmax(axis=1))

    def learn(batch: np.ndarray) -> None:
        words = np.unique((texts := shares[batch]).indices)
        means = texts @ table.values
        errors = classifiers.chances(model.scores(means))
        errors = (errors - classifiers.one_hot(labels[batch], classes)) / len(batch)
        table.step(texts[:, words].T @ (errors @ weights.values), words)
        weights.step(errors.T @ means)
        biases.step(errors.sum(axis=0))

    size = int(np.clip(len(training) // _STEPS, _SMALLEST_BATCH, _LARGEST_BATCH))
    passes = -(-_STEPS * size // len(training))
    best, best_epoch, predictions = -1.0, 0, predict(held_out)
    for epoch in range(_EPOCHS):
        order = np.concatenate([rng.permutation(training) for _ in range(passes)])
        for batch in np.array_split(order, -(-len(order) // size)):
            learn(batch)
        run.report((epoch + 1) / _EPOCHS)
        if (accuracy := float(np.mean(predict(shares[checking]) == labels[checking]))) > best:
            best, best_epoch, predictions = accuracy, epoch, predict(held_out)
        elif epoch - best_epoch >= _PATIENCE:
            break
    return predictions
