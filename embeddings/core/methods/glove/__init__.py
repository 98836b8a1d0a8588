"""GloVe: a weighted least-squares fit of the log counts (Pennington, Socher and Manning 2014)."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.methods.counting.params import Counted
from embeddings.core.methods.engines import TORCH_BYTES, Iterative, train_on_engine
from embeddings.core.methods.method import Method
from embeddings.core.methods.mixins import AddsContext, Dense
from embeddings.core.methods.params import Estimate
from embeddings.core.methods.warm_start import WarmStarted
from embeddings.core.params import param
from embeddings.core.run import Run
from embeddings.core.system import machine
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors


class GloveParams(WarmStarted, AddsContext, Iterative, Dense, Counted):
    moderate_length: ClassVar[float] = 3.5
    moderate_weight: ClassVar[float] = 100

    x_max: float = param(
        100, "Weight cap x_max", "Counts above this weigh no more.", advanced=True, gt=0, le=1e9
    )
    weight_exponent: float = param(
        0.75,
        "Weight exponent",
        "A count x under the cap weighs (x / x_max) to this power.",
        advanced=True,
        ge=0,
        le=2,
    )
    rate: float = param(
        0.05,
        "Learning rate",
        "The size of the first steps. AdaGrad then shrinks it separately for each weight.",
        advanced=True,
        ge=1e-6,
        le=100,
    )

    first_vectors: Literal["random", "counts"] = param(
        "random",
        "First vectors",
        "Little text leaves most words close to where they began, so a good guess helps.",
        advanced=True,
        choices={"random": "Random, as in the paper", "counts": "PPMI + SVD of the same text"},
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        paper = {"window": 10, "window_shape": "harmonic", "add_context": True}
        return super().defaults_for(corpus) | paper | {"epochs": 15, "first_vectors": "counts"}

    @classmethod
    def defaults_after_start(cls, corpus: Corpus) -> dict[str, Any]:
        return {"epochs": 15, "first_vectors": "random"}

    @classmethod
    def defaults_beside(cls, corpus: Corpus, given: Mapping[str, Any]) -> dict[str, Any]:
        """A random start needs more epochs."""
        if given.get("first_vectors") != "random":
            return {}
        epochs = int(np.clip(50_000_000 // corpus.tokens, 25, 50))
        return {"epochs": epochs - epochs % 5}

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.start_from and self.first_vectors == "counts":
            raise InputError(
                "The run can start from other vectors or from its own counts, but not from both; "
                "set this to random.",
                "first_vectors",
            )

    @property
    def stored_tables(self) -> int:
        return 2

    def estimate(self, corpus: Corpus) -> Estimate:
        cells = self.cells(corpus)
        tables = 32 * (self.dim + 16) * corpus.vocabulary_size(self.min_count)
        if self.required_engine == "torch":
            each, memory = 1e-6 + 1.5e-8 * self.dim, 28 * cells + TORCH_BYTES
        else:
            each = 5e-10 * (self.dim + 20) / min(self.threads, machine.cores()) ** 0.9
            memory = 12 * cells
        first = Estimate(0, 0)
        if self.first_vectors == "counts":
            first = Estimate(6e-10 * (self.dim + 100) * cells, 8 * cells)
        return (
            super().estimate(corpus)
            + first
            + Estimate(cells * (2e-8 + self.epochs * each), tables + memory)
        )

    def starting_table(self, rng: np.random.Generator, words: int) -> np.ndarray:
        return (rng.random((words, self.dim), np.float32) - 0.5) / self.dim

    def starting_side(
        self, side: int, rng: np.random.Generator, words: int, run: Run
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first vectors and biases of the words (side 0) or of the contexts (side 1)."""
        table, biases = self.starting_table(rng, words), np.zeros(words, np.float32)
        if (start := run.start) is None:
            return table, biases
        context = 0 if start.context is None else start.context
        table += context if side else start.rows - self.add_context * context
        return table, biases if start.biases is None else start.biases[:, side]

    def vectors(
        self, corpus: Corpus, words: np.ndarray, contexts: np.ndarray, biases: np.ndarray
    ) -> Vectors:
        rows = words + contexts if self.add_context else words
        # A word with no co-occurrences was never updated, which shows in its biases still being
        # zero. Its vector is only the random initial one, so we set it to zero.
        rows = np.where(biases.any(axis=1, keepdims=True), rows, np.float32(0))
        names = corpus.words[: len(rows)]
        return Vectors(names, rows, context=contexts, biases=biases, keep=self.keep(corpus))


def train(corpus: Corpus, params: GloveParams, run: Run) -> Vectors:
    from embeddings.core.methods.glove.first_vectors import from_counts

    if params.first_vectors == "counts":
        run.start = from_counts(corpus, params, run)
    try:
        return train_on_engine(__name__, corpus, params, run)
    finally:
        run.start = None


METHOD = Method(
    name="glove",
    title="GloVe",
    summary="Fits vectors to the logarithms of the counts. At its best on many millions of words.",
    params=GloveParams,
    trainer=f"{__name__}:train",
    citation="Pennington, Socher and Manning 2014",
    loss="cell",
    presets={"textbook": {"min_count": 5, "dim": 100, "first_vectors": "random"}},
)
