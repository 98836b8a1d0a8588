"""Trains GloVe with the torch engine."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from embeddings.core.linear_algebra.devices import device_for
from embeddings.core.methods import torch_engine
from embeddings.core.methods.counting import cooccurrence
from embeddings.core.methods.glove import GloveParams
from embeddings.core.methods.losses import LossTally
from embeddings.core.methods.torch_engine import Batch
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors


def train(corpus: Corpus, params: GloveParams, run: Run) -> Vectors:
    counts = cooccurrence.count(corpus, params, run)
    run.begin("Preparing")
    # We use one thread so that sums run in a fixed order. GloVe is then repeatable whatever the
    # `threads` parameter says.
    with device_for(run, threads=1) as device:
        problem = LeastSquares(counts, params, device, run)
        untrained = float(np.log(counts.data.max())) ** 2 + 1
        tally = LossTally(run, params.epochs, corpus.tokens, untrained, ("rate", params.rate))
        torch_engine.fit(problem, tally)
        words, contexts, *biases = map(torch_engine.to_numpy, problem.tables)
        return params.vectors(corpus, words, contexts, np.hstack(biases))


class LeastSquares:
    def __init__(
        self,
        counts: sparse.csr_array,
        params: GloveParams,
        device: torch.device,
        run: Run | None = None,
    ) -> None:
        self.params, self.rng = params, np.random.default_rng(params.seed)
        size, cells = counts.shape[0], counts.tocoo()
        self.cells = [torch.tensor(part, device=device) for part in (*cells.coords, cells.data)]
        sides = [params.starting_side(side, self.rng, size, run or Run()) for side in range(2)]
        starts = [table for table, _ in sides] + [biases[:, None] for _, biases in sides]
        self.tables = [torch_engine.new_table(start, device) for start in starts]
        self.optimizer: torch.optim.Optimizer = torch.optim.Adagrad(
            self.tables, lr=1, initial_accumulator_value=1
        )
        # As in the compiled kernel, a vector's first step is `rate` times the gradient.
        for table in self.tables[:2]:
            self.optimizer.state[table]["sum"].fill_(params.rate**-2)

    def batches(self) -> Iterator[tuple[Batch, float]]:
        return torch_engine.shuffled_batches(self.cells, self.params.batch_size, self.rng)

    def losses(self, batch: Batch) -> torch.Tensor:
        i, j, counts = batch
        word, context, word_bias, context_bias = (
            functional.embedding(index.long(), table, sparse=True)
            for index, table in zip((i, j, i, j), self.tables, strict=True)
        )
        fitted = (word * context).sum(1) + (word_bias + context_bias)[:, 0]
        weights = (counts / self.params.x_max).clamp(max=1) ** self.params.weight_exponent
        return weights * (fitted - counts.log()) ** 2

    def descend(self, losses: torch.Tensor, done: float) -> None:
        torch.autograd.backward(losses.sum() / 2)
        self.optimizer.step()
