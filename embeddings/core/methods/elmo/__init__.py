"""A small bidirectional LSTM language model over characters, after ELMo (Peters et al. 2018)."""

from typing import Any

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.methods.engines import TORCH_BYTES
from embeddings.core.methods.method import Method
from embeddings.core.methods.mixins import Dense
from embeddings.core.methods.params import Estimate
from embeddings.core.params import param
from embeddings.core.system import machine
from embeddings.core.text.corpus import Corpus

# Documents are cut into sequences ("runs") of at most this many tokens.
RUN_TOKENS = 32


class ElmoParams(Dense):
    epochs: int = param(8, "Epochs", "Passes over the text.", ge=1, le=1000)
    layers: int = param(2, "LSTM layers", "In each direction.", advanced=True, ge=1, le=4)
    dropout: float = param(
        0.1, "Dropout", "Raise it if the held-out perplexity worsens.", advanced=True, ge=0, le=0.9
    )
    rate: float = param(
        0.004,
        "Learning rate",
        "The size of Adam's first steps. It falls evenly.",
        advanced=True,
        gt=0,
        le=100,
    )
    batch_size: int = param(
        16,
        "Batch size",
        f"Runs of up to {RUN_TOKENS} tokens in each step.",
        advanced=True,
        ge=1,
        le=4096,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        epochs = int(np.clip(4_000_000 // corpus.tokens, 1, 8))
        batch_size = int(np.clip(corpus.tokens // 12_000, 4, 64))
        # Small batches gain little from a second thread, and one thread makes the run repeatable.
        threads = {"threads": 1} if batch_size < 32 else {}
        return super().defaults_for(corpus) | {"epochs": epochs, "batch_size": batch_size} | threads

    @property
    def required_engine(self) -> str:
        return "torch"

    @property
    def repeatable(self) -> bool:
        return self.threads == 1

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if corpus.tokens == corpus.documents:
            raise InputError(
                "Every document is a single word, so no word has a next one; "
                "read the corpus with the whole file as one document."
            )

    def estimate(self, corpus: Corpus) -> Estimate:
        words = corpus.vocabulary_size(self.min_count)
        each = 3e-5 + 1.2e-9 * self.layers * self.dim**2 + 2e-9 * self.dim * words**0.6
        speed = min(self.threads, machine.cores()) ** 0.6
        memory = (
            TORCH_BYTES
            + 16 * words * self.dim
            + 40 * self.batch_size * RUN_TOKENS * (words + 40 * self.dim)
        )
        return super().estimate(corpus) + Estimate(
            4 + self.epochs * corpus.tokens * each / speed, memory
        )


METHOD = Method(
    name="elmo",
    title="ELMo",
    summary="A small LSTM language model. Slow, but it also gives each occurrence its own vector.",
    params=ElmoParams,
    trainer=f"{__name__}.training:train",
    citation="a small model after Peters et al. 2018",
    loss="prediction",
)
