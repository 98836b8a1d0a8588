"""Parameters of the word2vec family."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.methods.engines import TORCH_BYTES, Iterative
from embeddings.core.methods.mixins import AddsContext, Dense, Windowed
from embeddings.core.methods.params import Estimate
from embeddings.core.methods.warm_start import WarmStarted
from embeddings.core.params import param
from embeddings.core.system import machine
from embeddings.core.text.corpus import Corpus

# Below this many tokens, the torch engine's default is one thread, which makes the run repeatable.
_ONE_THREAD_TOKENS = 5_000_000
# The shards for a run over up to so many tokens, in all its epochs. More shards can use more
# threads, but learn less from the same text, unless the run is long.
_SHARDS = [(500_000, 1), (20_000_000, 2), (150_000_000, 4), (300_000_000, 8), (600_000_000, 16)]
_MOST_SHARDS = 32
# A text of a few pages is not worth dividing, however many epochs it gets.
_FEWEST_SHARD_TOKENS = 8000
MOST_NGRAM_ROWS = 2_000_000
_FINAL_RATE_SHARE = 0.004
_SAMPLED = {"objective": ["negative"]}


def _fewest_epochs(corpus: Corpus) -> int:
    epochs = int(np.clip(10_000_000 // corpus.tokens, 5, 100))
    return epochs - epochs % 5


class Word2VecParams(WarmStarted, AddsContext, Iterative, Dense, Windowed):
    cbow: ClassVar[bool] = False
    # The default rate for a run of one or two epochs.
    brief_rate: ClassVar[float] = 0.05
    # The default epochs for a corpus of up to so many tokens.
    epochs_by_size: ClassVar[list[tuple[float, int]]] = [(1.5e6, 20), (3e6, 15), (8e6, 10)]

    window_shape: Literal["fixed", "shrinking"] = param(
        "shrinking",
        "Window shape",
        "A shrinking window draws its width anew for each word, so near words count for more.",
        advanced=True,
        choices={"fixed": "Fixed", "shrinking": "Shrinking"},
    )
    objective: Literal["negative", "hierarchical", "softmax"] = param(
        "negative",
        "Objective",
        f"The full softmax is exact but slow, and takes {limits.SOFTMAX_WORDS:,} words at most.",
        advanced=True,
        choices={
            "negative": "Negative sampling",
            "hierarchical": "Hierarchical softmax",
            "softmax": "Full softmax",
        },
    )
    negatives: int = param(
        5,
        "Negatives",
        "Random words that each real pair is told apart from.",
        advanced=True,
        only_when=_SAMPLED,
        ge=1,
        le=50,
    )
    noise_exponent: float = param(
        0.75,
        "Noise exponent",
        "Negatives are drawn in proportion to their count to this power.",
        advanced=True,
        only_when=_SAMPLED,
        ge=-1,
        le=1,
    )
    rate: float = param(
        0.025,
        "Learning rate",
        "The size of the first steps. It falls evenly to nearly zero.",
        advanced=True,
        only_when={"engine": ["auto", "compiled"], "objective": ["negative", "hierarchical"]},
        gt=0,
        le=100,
    )
    adam_rate: float = param(
        0.01,
        "Adam's learning rate",
        "The size of torch's steps.",
        advanced=True,
        only_when={"engine": ["torch"]},
        gt=0,
        le=100,
    )
    adam_decay: bool = param(
        True,
        "Let Adam's rate fall",
        "Evenly, to nearly zero at the end.",
        advanced=True,
        only_when={"engine": ["torch"]},
    )

    @property
    def required_engine(self) -> str | None:
        only = {"hierarchical": "compiled", "softmax": "torch"}
        return super().required_engine or only.get(self.objective)

    @property
    def ngram_lengths(self) -> tuple[int, int] | None:
        return None

    @property
    def repeatable(self) -> bool:
        return self.threads == 1 or self.required_engine != "torch"

    def shards(self, corpus: Corpus) -> int:
        """Into how many shards the compiled engine divides its work, which is also the most threads
        that it can use. This must not depend on the threads or the machine."""
        tokens = corpus.tokens * self.epochs
        wanted = next((n for most, n in _SHARDS if tokens < most), _MOST_SHARDS)
        return max(1, min(wanted, corpus.tokens // _FEWEST_SHARD_TOKENS))

    def rate_share(self, done: Any) -> Any:
        """The share of the learning rate that remains when the fraction `done` of the run is
        over."""
        return 1 - (1 - _FINAL_RATE_SHARE) * done

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.objective == "hierarchical" and self.engine == "torch":
            raise InputError(
                "Hierarchical softmax runs on the compiled engine; choose that.", "engine"
            )
        if self.objective == "hierarchical" and self.add_context:
            raise InputError(
                "Hierarchical softmax learns no context vectors to add; turn this off.",
                "add_context",
            )
        if self.objective == "softmax" and self.engine == "compiled":
            raise InputError("The full softmax runs on the torch engine; choose that.", "engine")
        words = corpus.vocabulary_size(self.min_count)
        if self.objective == "softmax" and words > limits.SOFTMAX_WORDS:
            raise InputError(
                f"The full softmax takes {limits.SOFTMAX_WORDS:,} words at most, and this corpus "
                f"has {words:,}; raise the minimum count to "
                f"{corpus.counts[limits.SOFTMAX_WORDS] + 1:,}, or choose another objective.",
                "objective",
            )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        # Past these, more epochs fit the text's accidents and the scores stop rising.
        enough = next((n for most, n in cls.epochs_by_size if corpus.tokens < most), 0)
        defaults = super().defaults_for(corpus) | {"epochs": max(enough, _fewest_epochs(corpus))}
        # In a few pages of text every word is frequent, and subsampling would take most of it.
        defaults["subsample"] = 1e-3 if corpus.tokens >= 2_000 else 0.0
        return defaults

    @classmethod
    def defaults_beside(cls, corpus: Corpus, given: Mapping[str, Any]) -> dict[str, Any]:
        on_torch = given.get("engine") == "torch" or given.get("objective") == "softmax"
        if on_torch:
            return {"threads": 1} if corpus.tokens < _ONE_THREAD_TOKENS else {}
        # In so few epochs, the usual steps stop far short of where the vectors are going.
        is_brief = str(given.get("epochs")) in ("1", "2") and not given.get("start_from")
        return {"rate": cls.brief_rate} if is_brief else {}

    @classmethod
    def defaults_after_start(cls, corpus: Corpus) -> dict[str, Any]:
        return {"epochs": min(20, _fewest_epochs(corpus))}

    def noise(self, corpus: Corpus) -> np.ndarray:
        weights = corpus.counts[: corpus.vocabulary_size(self.min_count)] ** self.noise_exponent
        return np.asarray(weights / weights.sum())

    @property
    def stored_tables(self) -> int:
        return 1 if self.objective == "hierarchical" else 2

    def estimate(self, corpus: Corpus) -> Estimate:
        words = corpus.vocabulary_size(self.min_count)
        tokens = self.epochs * self.kept_tokens(corpus)
        pairs = 1 if self.cbow else 2 * self.distance_weights().sum()
        targets = {"negative": self.negatives + 1, "hierarchical": 14, "softmax": 6}[self.objective]
        tables = 16 * (self.dim + 16) * words
        if self.required_engine == "torch":
            each = 1e-6 + 5e-9 * self.dim * (targets + 2 * self.window * self.cbow)
            scores = words if self.objective == "softmax" else 0
            seconds = 3 + tokens * pairs * (each + scores * (4e-9 + 6e-11 * self.dim))
            batch = 16 * self.batch_size * (scores + self.dim * (targets + 2 * self.window))
            own = Estimate(seconds, 2 * tables + batch + 3e7 * self.window + TORCH_BYTES)
        else:
            steps = -(-targets // 6)
            each = 1e-7 + (self.dim + 20) * steps * (pairs + 4) * 2.5e-10
            threads = min(self.threads, machine.cores(), self.shards(corpus))
            copies = 4 * (self.dim + 16) * self.shards(corpus) * min(2 * words, 16_000 * steps)
            own = Estimate(tokens * each / threads**0.9, tables + copies)
        return super().estimate(corpus) + own
