"""Trains the word2vec family with the torch engine."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from embeddings.core.linear_algebra.devices import device_for
from embeddings.core.methods import torch_engine
from embeddings.core.methods.kernels.stream import BREAK, GAP, buffer_for, gather
from embeddings.core.methods.losses import LossTally
from embeddings.core.methods.sampling import new_seed, open_stream
from embeddings.core.methods.torch_engine import Batch
from embeddings.core.methods.warm_start.starting import Start
from embeddings.core.methods.word2vec.bags import Bags
from embeddings.core.methods.word2vec.params import Word2VecParams
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

_CHUNK_TOKENS = 5_000
# The examples of this many chunks, from all over the corpus, are shuffled together.
_SHUFFLED_CHUNKS = 60
# Plain Adam updates every row at every step. For tables with more rows than this we use SparseAdam,
# which updates only the rows in the batch.
_DENSE_ROWS = 10_000


def train(corpus: Corpus, params: Word2VecParams, run: Run) -> Vectors:
    run.begin("Preparing")
    # Unlike the kernels, torch adds up its gradients in an order that depends on the threads.
    run.facts["repeatable"] = params.threads == 1
    with device_for(run, run.threads) as device:
        problem = Prediction(corpus, params, device, run.start)
        start = problem.bags.first_columns(torch_engine.to_numpy(problem.inputs))
        untrained = max(math.log(len(problem.bags.words)), (params.negatives + 1) * math.log(2))
        rate = ("adam_rate", params.adam_rate)
        torch_engine.fit(problem, LossTally(run, params.epochs, corpus.tokens, untrained, rate))
        inputs, outputs = map(torch_engine.to_numpy, (problem.inputs, problem.outputs))
        return problem.bags.vectors(corpus, params, inputs, outputs, start)


class Prediction:
    """Each example has input words and a target. In skip-gram these are a centre word and one of
    its context words. In CBOW they are a whole window and its centre word."""

    def __init__(
        self,
        corpus: Corpus,
        params: Word2VecParams,
        device: torch.device,
        start: Start | None = None,
    ) -> None:
        self.corpus, self.params, self.device = corpus, params, device
        self.stream, self.bags = open_stream(corpus, params), Bags.of(corpus, params)
        self.rng = np.random.default_rng(params.seed)
        self.generator = torch.Generator(device)
        inputs = (self.rng.random((self.bags.rows, params.dim), np.float32) - 0.5) / params.dim
        outputs = np.zeros((len(self.bags.words), params.dim))
        if start:
            self.bags.warm_start(start, params, inputs, outputs)
        self.inputs = torch_engine.new_table(inputs, device)
        self.outputs = torch_engine.new_table(outputs, device)
        self.starts = torch.from_numpy(self.bags.starts).to(device, torch.int64)
        self.members = torch.from_numpy(self.bags.members).to(device, torch.int64)
        self.noise_bounds = torch.from_numpy(np.cumsum(params.noise(corpus))[:-1]).to(device)
        self.sparse = self.bags.rows > _DENSE_ROWS and params.objective != "softmax"
        self.tables = tables = [self.inputs, self.outputs]
        self.optimizer: torch.optim.Optimizer = (
            torch.optim.SparseAdam(tables, params.adam_rate)
            if self.sparse
            else torch.optim.Adam(tables, params.adam_rate, fused=True)
        )

    def batches(self) -> Iterator[tuple[Batch, float]]:
        starts = self.rng.permutation(np.arange(0, self.corpus.tokens, _CHUNK_TOKENS))
        groups = np.array_split(starts, math.ceil(len(starts) / _SHUFFLED_CHUNKS))
        seed = new_seed(self.rng)
        self.generator.manual_seed(seed)
        for number, group in enumerate(groups):
            parts = zip(*(self._examples(seed, start) for start in group), strict=True)
            columns = [torch.from_numpy(np.concatenate(part)).to(self.device) for part in parts]
            folders.release_pages(self.corpus.ids)
            for batch, done in torch_engine.shuffled_batches(
                columns, self.params.batch_size, self.rng
            ):
                yield batch, (number + done) / len(groups)

    def _examples(self, seed: int, start: int) -> tuple[np.ndarray, np.ndarray]:
        window, tokens = self.params.window, buffer_for(self.stream, _CHUNK_TOKENS)
        stop = min(start + _CHUNK_TOKENS, self.corpus.tokens)
        first, last = gather(self.stream, seed, start, stop, tokens)
        places = first + np.flatnonzero(tokens[first:last] >= 0)
        distances = np.arange(1, window + 1)
        around = tokens[places[:, None, None] + np.stack([-distances, distances])]
        around[np.cumsum(around == BREAK, axis=2) > 0] = GAP
        if self.params.window_shape == "shrinking":
            reach = self.rng.integers(1, window + 1, (len(places), 1, 1))
            around = np.where(distances <= reach, around, GAP)
        centres, contexts = tokens[places], around.reshape(-1, 2 * window)
        present = contexts != GAP
        if self.params.cbow:
            return contexts[present.any(axis=1)], centres[present.any(axis=1)]
        return np.repeat(centres, present.sum(axis=1)), contexts[present]

    def _rows(self, table: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
        return functional.embedding(indices, table, sparse=self.sparse)

    def _word_vectors(self, words: torch.Tensor) -> torch.Tensor:
        if not len(self.members):
            return self._rows(self.inputs, words)
        distinct, place = torch.unique(words, return_inverse=True)
        sizes = self.starts[distinct + 1] - self.starts[distinct]
        offsets = sizes.cumsum(0) - sizes
        shifts = torch.repeat_interleave(self.starts[distinct] - offsets, sizes)
        members = self.members[shifts + torch.arange(len(shifts), device=self.device)]
        means = functional.embedding_bag(members, self.inputs, offsets, sparse=self.sparse)
        return functional.embedding(place, means)

    def losses(self, batch: Batch) -> torch.Tensor:
        words, targets = (column.long() for column in batch)
        if self.params.cbow:
            present = words != GAP
            sizes = present.sum(1)
            hidden = functional.embedding_bag(
                words[present], self.inputs, sizes.cumsum(0) - sizes, sparse=self.sparse
            )
        else:
            hidden = self._word_vectors(words)
        if self.params.objective == "softmax":
            return functional.cross_entropy(hidden @ self.outputs.T, targets, reduction="none")
        shape = (len(targets), self.params.negatives)
        chance = torch.rand(
            shape, generator=self.generator, device=self.device, dtype=torch.float64
        )
        rows = torch.cat([targets[:, None], torch.searchsorted(self.noise_bounds, chance)], dim=1)
        scores = (self._rows(self.outputs, rows) * hidden[:, None]).sum(2)
        return functional.softplus(-scores[:, 0]) + functional.softplus(scores[:, 1:]).sum(1)

    def descend(self, losses: torch.Tensor, done: float) -> None:
        if self.params.adam_decay:
            self.optimizer.param_groups[0]["lr"] = self.params.adam_rate * self.params.rate_share(
                done
            )
        torch.autograd.backward(losses.mean())
        self.optimizer.step()
