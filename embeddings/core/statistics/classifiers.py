"""A linear classifier, trained on fixed features or together with the word vectors."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from embeddings.core.linear_algebra.devices import device_for
from embeddings.core.methods.torch_engine import new_table
from embeddings.core.run import Run

# Features have length 1, for which this much regularization suits a wide range of tasks.
_C = 20
_EPOCHS, _BATCH, _PATIENCE = 30, 64, 4
_RATE, _VECTOR_RATE = 3e-3, 1e-2
_VALIDATION_SHARE = 0.1


def fit(features: Any, labels: np.ndarray) -> LogisticRegression:
    with warnings.catch_warnings(action="ignore"):
        return LogisticRegression(C=_C, max_iter=200, tol=1e-3 / len(labels) ** 0.5).fit(
            features, labels
        )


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
    rng = np.random.default_rng(0)
    checking, training = np.split(
        rng.permutation(len(labels)), [max(1, int(_VALIDATION_SHARE * len(labels)))]
    )
    with device_for(run, run.threads) as device:
        scale = np.sqrt(np.mean((shares @ rows) ** 2)).clip(1e-9)
        table = new_table(rows / scale, device)
        weights = new_table(np.zeros((labels.max() + 1, rows.shape[1])), device)
        biases = new_table(np.zeros(labels.max() + 1), device)
        optimizers: Sequence[torch.optim.Optimizer] = (
            torch.optim.SparseAdam([table], _VECTOR_RATE),
            torch.optim.Adam([weights, biases], _RATE),
        )

        def scores(texts: sparse.csr_array) -> torch.Tensor:
            words, starts, amounts = (
                torch.tensor(part, device=device)
                for part in (texts.indices, texts.indptr[:-1], texts.data)
            )
            means = functional.embedding_bag(
                words.long(),
                table,
                starts.long(),
                mode="sum",
                sparse=True,
                per_sample_weights=amounts.float(),
            )
            return functional.linear(means, weights, biases)

        def predict(texts: sparse.csr_array) -> np.ndarray:
            return scores(texts).detach().argmax(1).cpu().numpy()

        targets = torch.tensor(labels, device=device)
        # With few training texts, an epoch makes several passes so that it has at least 50 steps.
        passes = -(-50 * _BATCH // len(training))
        best, best_epoch, predictions = -1.0, 0, predict(held_out)
        for epoch in range(_EPOCHS):
            order = np.concatenate([rng.permutation(training) for _ in range(passes)])
            for batch in np.array_split(order, -(-len(order) // _BATCH)):
                torch.autograd.backward(
                    functional.cross_entropy(scores(shares[batch]), targets[batch])
                )
                for optimizer in optimizers:
                    optimizer.step()
                    optimizer.zero_grad()
            run.report((epoch + 1) / _EPOCHS)
            if (accuracy := float(np.mean(predict(shares[checking]) == labels[checking]))) > best:
                best, best_epoch, predictions = accuracy, epoch, predict(held_out)
            elif epoch - best_epoch >= _PATIENCE:
                break
    return predictions
