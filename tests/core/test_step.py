"""The vectorized step, against autograd and plain numpy."""

import numba
import numpy as np
import pytest
import torch

from embeddings.core.methods.kernels import logistic, rows
from embeddings.core.methods.kernels.logistic import HALF
from embeddings.core.methods.word2vec.objectives import NegativeSampling


@numba.njit
def run_step(hidden, slots, steps, outputs, targets, used, high, rate):
    """One step on all but the last of `slots`, which only fills the last pair."""
    group, pattern = logistic.group_at(targets, 0), logistic.pattern(used, high)
    count, loss = len(slots) - 1, 0.0
    for at in range(0, count, 2):
        own, signs = steps[at * HALF :], steps[(count + 1) * HALF :]
        rows.store(own, 0, logistic.score_pair(hidden, slots[at], slots[at + 1], outputs, group))
        rows.store(signs, 0, logistic.signs_of(pattern, pattern * (at + 1 < count)))
        loss += logistic.scores_to_steps(own, signs, 1, rate)
    logistic.descend(hidden, slots, 0, count, outputs, group, steps)
    return loss


@pytest.mark.parametrize("dim", [7, 100])
@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("scale", [0.3, 3])
@pytest.mark.parametrize(
    ("targets", "signs"),
    [
        ([0, 1, 2, 3, 4, 5], [1, -1, -1, -1, -1, -1]),
        ([3, 1, 1, 3, 1, 5], [1, -1, -1, -1, -1, -1]),
        ([4, 2, 0], [-1, 1, 1]),
    ],
    ids=["distinct", "drawn twice", "short path"],
)
def test_a_step_is_gradient_descent_on_the_logistic_loss(dim, count, scale, targets, signs):
    rng = np.random.default_rng(0)
    hidden, outputs = rows.new_table(8, dim), rows.new_table(6, dim)
    hidden[:, :dim], outputs[:, :dim] = (
        rng.normal(0, scale, (8, dim)),
        rng.normal(0, scale, (6, dim)),
    )
    slots = rng.permutation(8)[:count]

    tables = [
        torch.tensor(table, dtype=torch.float64, requires_grad=True) for table in (hidden, outputs)
    ]
    margins = tables[0][slots] @ tables[1][targets].T * torch.tensor(signs)
    expected = -torch.nn.functional.logsigmoid(margins).sum()
    expected.backward()

    strips = np.append(slots, slots[0]) * len(rows.width_of(dim))
    steps = np.zeros((count + 4) * HALF, np.float32)
    padded = np.resize(targets, logistic.GROUP)
    high = sum(1 << t for t, sign in enumerate(signs) if sign > 0)
    loss = run_step(hidden, strips, steps, outputs, padded, len(signs), high, 0.1)

    assert loss == pytest.approx(expected.item(), rel=1e-5, abs=1e-5)
    for table, before in zip((hidden, outputs), tables, strict=True):
        np.testing.assert_allclose(table, (before - 0.1 * before.grad).detach(), atol=2e-5)


def test_a_pool_of_negatives_follows_the_noise_distribution():
    chances = 1 / np.arange(1.0, 51) ** 0.75
    chances /= chances.sum()
    drawn = np.bincount(NegativeSampling(chances, 5, 3).pool(10**4, seed=123456789))
    np.testing.assert_allclose(drawn, 10**4 * chances, atol=1)
