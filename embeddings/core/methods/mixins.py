"""Parameters that several methods share, so that each has one name and one meaning."""

from typing import Any, Literal

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.methods.params import MethodParams
from embeddings.core.params import param
from embeddings.core.text.corpus import Corpus

NO_PAIRS = (
    "No two words of the vocabulary stand near each other in one document; "
    "read the corpus with larger documents, lower the minimum count, or turn subsampling off."
)


class Seeded(MethodParams):
    seed: int = param(0, "Seed", "Decides every random choice.", advanced=True, ge=0, le=2**31 - 1)


class Dense(Seeded):
    dim: int = param(
        100,
        "Dimension",
        "Numbers in each vector. More can hold more, but need more text.",
        ge=1,
        le=limits.DIMENSIONS,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        dim = 100 if corpus.tokens >= 150_000 else 50 if corpus.tokens >= 10_000 else 16
        return super().defaults_for(corpus) | {"dim": dim}


class AddsContext(MethodParams):
    add_context: bool = param(
        False,
        "Add context vectors",
        "Use word + context vectors, which brings words that occur together closer.",
        advanced=True,
    )


class Windowed(Seeded):
    window: int = param(
        5,
        "Window",
        "Words to each side. Narrow finds words that stand in for each other; wide finds topics.",
        ge=1,
        le=50,
    )
    window_shape: Literal["fixed", "shrinking", "harmonic"] = param(
        "fixed",
        "Window shape",
        "Whether distant words count for less.",
        advanced=True,
        choices={
            "fixed": "Fixed: all count alike",
            "shrinking": "Shrinking: falls evenly with distance",
            "harmonic": "Harmonic: 1 / distance",
        },
    )
    rare_words: Literal["gap", "delete"] = param(
        "delete",
        "Rare words",
        "What a word under the minimum count leaves behind.",
        advanced=True,
        choices={"gap": "A gap in the window", "delete": "Nothing: the gap closes"},
    )
    subsample: float = param(
        0.0,
        "Subsampling threshold t",
        "Thins out words whose share f of the text is above t. 0 keeps them all.",
        advanced=True,
        ge=0,
        le=1,
    )
    subsample_rule: Literal["gensim", "textbook"] = param(
        "gensim",
        "Subsampling rule",
        "How much of a frequent word is kept.",
        advanced=True,
        choices={"gensim": "√(t/f) + t/f, as gensim", "textbook": "√(t/f), as the textbook"},
    )

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if corpus.tokens == corpus.documents:
            raise InputError(
                "Every document is a single word, so no word has neighbors; "
                "read the corpus with the whole file as one document."
            )
        if self.kept_tokens(corpus) < 2:
            raise InputError(
                "Subsampling at this threshold would leave no text; raise it, or set it to 0.",
                "subsample",
            )

    def keep(self, corpus: Corpus) -> np.ndarray:
        """For each word of the vocabulary, the chance that subsampling keeps it."""
        counts = corpus.counts[: corpus.vocabulary_size(self.min_count)]
        if not self.subsample:
            return np.ones(len(counts))
        ratio = self.subsample * counts.sum() / counts
        return np.minimum(1, np.sqrt(ratio) + (ratio if self.subsample_rule == "gensim" else 0))

    def kept_tokens(self, corpus: Corpus) -> float:
        keep = self.keep(corpus)
        return float(np.sum(keep * corpus.counts[: len(keep)]))

    def distance_weights(self) -> np.ndarray:
        """What a word counts for at each distance from 1 to the window."""
        distances = np.arange(1.0, self.window + 1)
        return {
            "fixed": np.ones(self.window),
            "shrinking": distances[::-1] / self.window,
            "harmonic": 1 / distances,
        }[self.window_shape]
