"""Trains ELMo with the torch engine, and measures its perplexity on held-out text."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from embeddings.core.linear_algebra.devices import device_for
from embeddings.core.methods import torch_engine
from embeddings.core.methods.counting.term_document import column_starts
from embeddings.core.methods.elmo import RUN_TOKENS, ElmoParams
from embeddings.core.methods.elmo.network import Network, reverse, spell
from embeddings.core.methods.losses import LossTally
from embeddings.core.methods.torch_engine import Batch
from embeddings.core.run import Run
from embeddings.core.text import units
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

_HELD_OUT_SHARE, _MOST_HELD_OUT_RUNS = 0.05, 3000
_FEWEST_HELD_OUT_UNITS, _RUNS_IN_A_BLOCK = 3, 30
# The ranks at which the adaptive softmax starts a new cluster. Most steps barely touch the clusters
# of rare words.
_CUTOFFS = (600, 6000, 60_000)
_LARGEST_GRADIENT = 1.0


def train(corpus: Corpus, params: ElmoParams, run: Run) -> Vectors:
    run.begin("Preparing")
    with device_for(run, run.threads) as device:
        torch.manual_seed(params.seed)
        problem = LanguageModel(corpus, params, device)
        tally = LossTally(
            run, params.epochs, corpus.tokens, math.log(problem.size + 1), ("rate", params.rate)
        )
        torch_engine.fit(problem, tally)
        network = problem.network.eval()
        with torch.inference_mode():
            if len(problem.held_out):
                run.facts["perplexity"], run.facts["unigram_perplexity"] = problem.perplexities()
            blocks = torch.split(problem.spelt[: problem.size], 1024)
            rows = torch.cat([network.words(block.to(device)) for block in blocks])
        weights = {name: torch_engine.to_numpy(each) for name, each in network.state_dict().items()}
        # We subtract the mean, because an offset that all words share pushes every cosine towards
        # 1.
        centred = torch_engine.to_numpy(rows - rows.mean(0))
        return Vectors(corpus.words[: problem.size], centred, network=weights)


def _held_out(corpus: Corpus, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whether each run is held out. The rest of a text gives its names and topics away, so we take
    the largest kind of unit of which a few fit whole: files, rows, documents or blocks of runs."""
    runs = np.arange(len(starts))
    most = min(math.ceil(_HELD_OUT_SHARE * len(runs)), _MOST_HELD_OUT_RUNS, len(runs) - 1)
    documents = np.searchsorted(corpus.boundaries, starts, side="right") - 1
    kinds = [kind.numbers[documents] for kind in units.nested(corpus)]
    for unit_of in [*kinds, runs // _RUNS_IN_A_BLOCK, runs]:
        sizes = np.bincount(unit_of)
        small = np.flatnonzero((sizes > 0) & (sizes <= most))
        drawn = rng.permutation(small)
        held = drawn[np.cumsum(sizes[drawn]) <= most]
        # A few short texts beside long ones, such as prefaces, would not stand for the corpus.
        if len(held) >= _FEWEST_HELD_OUT_UNITS and 2 * sizes[small].sum() >= len(runs):
            break
    return np.isin(unit_of, held)


class LanguageModel:
    """Predicts each word from the words before it, and from the words after it. Every word is read
    by its spelling, but as targets all words under the minimum count share the class 0."""

    def __init__(self, corpus: Corpus, params: ElmoParams, device: torch.device) -> None:
        self.corpus, self.params, self.device = corpus, params, device
        self.rng, self.size = (
            np.random.default_rng(params.seed),
            corpus.vocabulary_size(params.min_count),
        )
        self.starts = column_starts(corpus, RUN_TOKENS)
        self.lengths = np.diff(self.starts, append=corpus.tokens)
        is_held = _held_out(corpus, self.starts, self.rng)
        self.held_out, self.training = np.flatnonzero(is_held), np.flatnonzero(~is_held)
        self.spelt = spell(corpus.words)
        self.network = Network(params.dim, params.layers, params.dropout).to(device)
        groups = [n for depth, n in enumerate(_CUTOFFS, 1) if n < self.size and params.dim >> depth]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(
            params.dim,
            self.size + 1,
            groups or [self.size],
            div_value=2 if groups else 1,
            head_bias=True,
        ).to(device)
        self.weights = [*self.network.parameters(), *self.softmax.parameters()]
        self.tables: list[torch.Tensor] = [*self.weights, *self.network.buffers()]
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(
            self.weights, params.rate, fused=True
        )

    def _batches_of(self, runs: np.ndarray) -> list[np.ndarray]:
        """Batch runs of similar length together, to keep padding to a minimum."""
        ordered = runs[np.argsort(self.lengths[runs], kind="stable")]
        return np.array_split(ordered, math.ceil(len(runs) / self.params.batch_size))

    def _tensors(self, runs: np.ndarray) -> Batch:
        lengths = self.lengths[runs]
        places = self.starts[runs, None] + np.minimum(
            np.arange(lengths.max()), lengths[:, None] - 1
        )
        return torch.from_numpy(self.corpus.ids[places]).long(), torch.from_numpy(lengths)

    def batches(self) -> Iterator[tuple[Batch, float]]:
        batches = self._batches_of(self.rng.permutation(self.training))
        # Dropout uses torch's global generator. We seed it from ours, which checkpoints save.
        torch.manual_seed(int(self.rng.integers(2**62)))
        for done, number in enumerate(self.rng.permutation(len(batches)), 1):
            yield self._tensors(batches[number]), done / len(batches)

    def losses(self, batch: Batch) -> torch.Tensor:
        distinct, place = torch.unique(batch[0], return_inverse=True)
        ids, lengths, place = (each.to(self.device) for each in (*batch, place))
        words = nn.functional.embedding(
            place, self.network.words(self.spelt[distinct].to(self.device))
        )
        classes = torch.where(ids < self.size, ids + 1, 0)
        real = torch.arange(ids.shape[1], device=self.device) < lengths[:, None]
        ways = [(words, classes), (reverse(words, lengths), reverse(classes, lengths))]
        states = [
            self.network.read(read, way)[-1][:, :-1][real] for way, (read, _) in enumerate(ways)
        ]
        targets = torch.cat([wanted[real] for _, wanted in ways])
        return -self.softmax(self.network.dropout(torch.cat(states)), targets).output

    def descend(self, losses: torch.Tensor, done: float) -> None:
        self.optimizer.param_groups[0]["lr"] = self.params.rate * (1 - 0.98 * done)
        torch.autograd.backward(losses.mean())
        nn.utils.clip_grad_norm_(self.weights, _LARGEST_GRADIENT)
        self.optimizer.step()

    def perplexities(self) -> tuple[float, float]:
        """The held-out perplexity of the model over both directions, and that of a unigram model of
        the training part with add-one smoothing."""
        losses = torch.cat(
            [self.losses(self._tensors(runs)) for runs in self._batches_of(self.held_out)]
        )
        ids = np.concatenate(
            [
                self.corpus.ids[at : at + n]
                for at, n in zip(
                    self.starts[self.held_out], self.lengths[self.held_out], strict=True
                )
            ]
        )
        held = np.bincount(np.minimum(ids, self.size), minlength=self.size + 1)
        counts = np.append(self.corpus.counts[: self.size], self.corpus.counts[self.size :].sum())
        seen = np.maximum(counts - held, 0) + 1
        unigram = -(held @ np.log(seen / seen.sum())) / len(ids)
        return math.exp(losses.double().mean().item()), math.exp(unigram)
