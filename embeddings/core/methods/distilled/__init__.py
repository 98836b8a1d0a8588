"""Word vectors whose sums match a sentence model, the teacher, on the corpus's own passages."""

from typing import Any

from embeddings.core import limits
from embeddings.core.methods.method import Method
from embeddings.core.methods.mixins import Seeded
from embeddings.core.methods.params import Estimate
from embeddings.core.params import param
from embeddings.core.system import machine
from embeddings.core.text.corpus import Corpus

# The teacher also reads this many of the commonest words, each alone.
MOST_WORDS_READ = 20_000
_TEACHER_TOKENS_A_SECOND = 4000
_TEACHER_BYTES = 1200 * 2**20


class DistilledParams(Seeded):
    min_count: int = param(5, "Minimum count", "Rarer words are built from pieces.", ge=1, le=10**9)
    dim: int = param(
        256,
        "Dimension",
        "Numbers in each vector, up to the teacher's 384.",
        ge=1,
        le=limits.DIMENSIONS,
    )
    sample: int = param(
        250_000,
        "Sample",
        "The most tokens that the teacher reads. More match it better, and take longer.",
        ge=100,
        le=5_000_000,
    )
    teacher: str = param(
        "auto",
        "Teacher",
        "A sentence model's name. With auto, the corpus's language decides.",
        advanced=True,
        min_length=1,
        max_length=300,
    )
    epochs: int = param(
        20, "Epochs", "Passes over the sample, to fit the vectors.", advanced=True, ge=1, le=1000
    )
    max_pairs: int = param(
        20_000,
        "Common pairs",
        "The most pairs of words, such as “top up”, that add a vector of their own.",
        advanced=True,
        ge=0,
        le=200_000,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        defaults = super().defaults_for(corpus)
        # The teacher knows rare words, so they need few uses.
        if corpus.vocabulary_size(2) <= 2 * MOST_WORDS_READ:
            defaults["min_count"] = min(2, defaults["min_count"])
        # Phrases that the reading joined are common pairs already.
        return defaults | ({"max_pairs": 0} if corpus.options.phrases else {})

    def estimate(self, corpus: Corpus) -> Estimate:
        words, tokens = corpus.vocabulary_size(self.min_count), min(self.sample, corpus.tokens)
        read = 1.2 * tokens + 2 * min(words, MOST_WORDS_READ)
        reading = read / _TEACHER_TOKENS_A_SECOND / min(self.threads, machine.cores())
        fitting = 4e-9 * self.epochs * tokens * self.dim + 1e-5 * words
        memory = _TEACHER_BYTES + 4000 * words + 1500 * tokens + 40 * corpus.documents
        return super().estimate(corpus) + Estimate(6 + reading + fitting, memory)


METHOD = Method(
    name="distilled",
    title="Distilled",
    summary="Learns from a sentence transformer as it reads your text. Best for search and labels.",
    params=DistilledParams,
    trainer=f"{__name__}.training:train",
    loss="passage",
)
