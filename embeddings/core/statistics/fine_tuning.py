"""A linear classifier that is trained together with the word vectors."""

import numpy as np
from scipy import sparse

from embeddings.core.run import Run
from embeddings.core.statistics import classifiers

_EPOCHS, _PATIENCE = 30, 3
# An epoch has at least this many steps, so with few texts it makes several passes.
_STEPS, _SMALLEST_BATCH, _LARGEST_BATCH = 30, 64, 512
_RATE, _VECTOR_RATE = 1e-2, 5e-2
_VALIDATION_SHARE = 0.1


class _Adam:
    def __init__(self, *shape: int) -> None:
        self.values, self.means, self.squares = np.zeros((3, *shape), np.float32)
        self.steps = 0

    def step(self, gradient: np.ndarray) -> None:
        self.steps += 1
        self.means = 0.9 * self.means + 0.1 * gradient
        self.squares = 0.999 * self.squares + 0.001 * gradient**2
        rate = _RATE * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.values -= rate * self.means / (np.sqrt(self.squares) + 1e-8)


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

    The classifier learns by Adam. A word's step is only divided by the root mean square of its
    gradients so far, since Adam's two averages of every number would take most of the time.
    """
    rng, classes = np.random.default_rng(0), labels.max() + 1
    checking, training = np.split(
        rng.permutation(len(labels)), [max(1, int(_VALIDATION_SHARE * len(labels)))]
    )
    table = (rows / np.sqrt(np.mean((shares @ rows) ** 2)).clip(1e-9)).astype(np.float32)
    squares = np.zeros(len(table), np.float32)
    weights, biases = _Adam(classes, rows.shape[1]), _Adam(classes)

    def predict(texts: sparse.csr_array) -> np.ndarray:
        return np.asarray((texts @ (table @ weights.values.T) + biases.values).argmax(axis=1))

    def learn(batch: np.ndarray) -> None:
        texts = shares[batch]
        words = np.flatnonzero(np.bincount(texts.indices))
        texts, own, linear = texts[:, words], table.take(words, 0), weights.values
        errors = classifiers.chances(texts @ (own @ linear.T) + biases.values)
        errors = (errors - classifiers.one_hot(labels[batch], classes)) / len(batch)
        # A vector's gradient is its row of these times `linear`.
        by_word = texts.T @ errors
        squares[words] += np.einsum("ij,ij->i", by_word @ (linear @ linear.T), by_word)
        mean_squares = squares[words] / ((weights.steps + 1) * rows.shape[1])
        rates = _VECTOR_RATE / (np.sqrt(mean_squares) + 1e-10)
        moved = (-rates[:, None] * by_word) @ linear
        moved += own
        table[words] = moved
        weights.step(by_word.T @ own)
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
