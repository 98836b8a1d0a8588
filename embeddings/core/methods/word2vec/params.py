"""Parameters of the word2vec family."""

from typing import Any, ClassVar, Literal

import numpy as np

from embeddings.core.methods.method import Estimate
from embeddings.core.methods.mixins import AddsContext, Dense, Windowed
from embeddings.core.params import param
from embeddings.core.text.corpus import Corpus

# Below this many tokens in all epochs together, one thread takes a few seconds, and repeats.
_ONE_THREAD_TOKENS = 25_000_000


class Word2VecParams(AddsContext, Dense, Windowed):
    cbow: ClassVar[bool] = False

    window_shape: Literal["fixed", "shrinking"] = param(
        "shrinking",
        "Window shape",
        "A shrinking window draws its width anew for each word, so near words count for more.",
        advanced=True,
        choices={"fixed": "Fixed", "shrinking": "Shrinking"},
    )
    epochs: int = param(
        5, "Epochs", "Passes over the text. Small corpora need more.", ge=1, le=1000
    )
    negatives: int = param(
        5,
        "Negatives",
        "Random words that each real pair is told apart from.",
        advanced=True,
        ge=1,
        le=50,
    )
    noise_exponent: float = param(
        0.75,
        "Noise exponent",
        "Negatives are drawn in proportion to their count to this power.",
        advanced=True,
        ge=-1,
        le=1,
    )
    rate: float = param(
        0.025,
        "Learning rate",
        "The size of the first steps. It falls evenly to nearly zero.",
        advanced=True,
        gt=0,
        le=100,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        epochs = int(np.clip(8_000_000 // corpus.tokens, 5, 100))
        epochs -= epochs % 5
        defaults = super().defaults_for(corpus) | {"epochs": epochs}
        # In a few pages of text every word is frequent, and subsampling would take most of it.
        defaults["subsample"] = 1e-3 if corpus.tokens >= 2_000 else 0.0
        if epochs * corpus.tokens < _ONE_THREAD_TOKENS:
            defaults["threads"] = 1
        return defaults

    def noise(self, corpus: Corpus) -> np.ndarray:
        weights = corpus.counts[: corpus.vocabulary_size(self.min_count)] ** self.noise_exponent
        return np.asarray(weights / weights.sum())

    def estimate(self, corpus: Corpus) -> Estimate:
        contexts = 1 if self.cbow else 2 * self.distance_weights().sum()
        per_token = 1e-7 + (self.dim + 20) * (self.negatives + 1) * (contexts + 2) * 7e-11
        seconds = self.epochs * self.kept_tokens(corpus) * per_token / self.threads**0.7
        tables = 16 * (self.dim + 16) * corpus.vocabulary_size(self.min_count)
        return super().estimate(corpus) + Estimate(seconds, tables)
