"""The one batched training loop, on CUDA when there is a GPU and on the CPU otherwise."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import torch

from embeddings.core.methods import checkpoints
from embeddings.core.methods.losses import LossTally

Batch = Sequence[torch.Tensor]


class Problem(Protocol):
    """What a method must provide to be trained by `fit`."""

    optimizer: torch.optim.Optimizer
    # The source of every random choice, directly or as the seed of one of torch's generators.
    rng: np.random.Generator
    # Every tensor that training changes.
    tables: list[torch.Tensor]

    def batches(self) -> Iterator[tuple[Batch, float]]:
        """One epoch's batches, each with the share of the epoch that is done after it."""

    def losses(self, batch: Batch) -> torch.Tensor:
        """The loss of each example."""

    def descend(self, losses: torch.Tensor, done: float) -> None:
        """Take one optimizer step. `done` is the fraction of the whole run that is finished."""


def new_table(values: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device, requires_grad=True)


def to_numpy(table: torch.Tensor) -> np.ndarray:
    return table.detach().cpu().numpy()


def shuffled_batches(
    columns: Batch, size: int, rng: np.random.Generator
) -> Iterator[tuple[Batch, float]]:
    total = len(columns[0])
    order = torch.from_numpy(rng.permutation(total)).to(columns[0].device)
    for start in range(0, total, size):
        yield (
            [column[order[start : start + size]] for column in columns],
            min(1, (start + size) / total),
        )


class _State:
    def __init__(self, problem: Problem) -> None:
        self.tables, self.optimizer = problem.tables, problem.optimizer

    def arrays(self) -> checkpoints.Arrays:
        arrays = {f"table.{n}": to_numpy(table) for n, table in enumerate(self.tables)}
        for number, moments in self.optimizer.state_dict()["state"].items():
            arrays |= {
                f"moment.{number}.{name}": to_numpy(torch.as_tensor(value))
                for name, value in moments.items()
            }
        return arrays

    def restore(self, saved: checkpoints.Arrays) -> None:
        moments: dict[int, dict[str, Any]] = {}
        for name, array in saved.items():
            kind, number, *moment = name.split(".")
            if kind == "table":
                self.tables[int(number)].detach().copy_(torch.tensor(array))
            else:
                # SparseAdam counts its steps in a plain number.
                value = array.item() if array.dtype.kind == "i" else torch.tensor(array)
                moments.setdefault(int(number), {})[moment[0]] = value
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})


def fit(problem: Problem, tally: LossTally) -> None:
    for epoch in checkpoints.epochs(tally, problem.rng, _State(problem)):
        for batch, fraction in problem.batches():
            losses = problem.losses(batch)
            problem.optimizer.zero_grad()
            problem.descend(losses, (epoch + fraction) / tally.epochs)
            tally.add(losses.detach().sum(dtype=torch.float64).item(), len(losses), fraction)
