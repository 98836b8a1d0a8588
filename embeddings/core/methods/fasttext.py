"""fastText: skip-gram over character n-grams (Bojanowski et al. 2017)."""

from typing import Any, ClassVar

from embeddings.core.errors import InputError
from embeddings.core.methods import word2vec
from embeddings.core.methods.method import Method
from embeddings.core.methods.params import Estimate
from embeddings.core.methods.word2vec.params import MOST_NGRAM_ROWS, Word2VecParams
from embeddings.core.params import param
from embeddings.core.text.corpus import Corpus


class FastTextParams(Word2VecParams):
    epochs_by_size: ClassVar[list[tuple[float, int]]] = [(1.5e6, 15), (3e6, 10)]
    moderate_length: ClassVar[float] = 4.5
    moderate_weight: ClassVar[float] = 60

    min_n: int = param(
        3, "Shortest n-gram", "In characters. Try 1 for Chinese.", advanced=True, ge=1, le=10
    )
    max_n: int = param(
        6, "Longest n-gram", "The marks < and > at a word's ends count.", advanced=True, ge=1, le=10
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        # The paper's rate, twice word2vec's.
        return super().defaults_for(corpus) | {"rate": 0.05}

    @classmethod
    def defaults_after_start(cls, corpus: Corpus) -> dict[str, Any]:
        # A word also moves with every other word that shares its n-grams.
        return super().defaults_after_start(corpus) | {"rate": 0.025}

    @property
    def ngram_lengths(self) -> tuple[int, int]:
        return self.min_n, self.max_n

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        if self.min_n > self.max_n:
            raise InputError(
                f"The longest n-gram is shorter than the shortest; raise it to {self.min_n}.",
                "max_n",
            )

    def estimate(self, corpus: Corpus) -> Estimate:
        words, lengths = corpus.vocabulary_size(self.min_count), self.max_n - self.min_n + 1
        table = 4 * (self.dim + 16) * min(MOST_NGRAM_ROWS, 2.5 * lengths * words)
        plain = super().estimate(corpus)
        copies = 4 if self.required_engine == "torch" else 1
        return Estimate(
            plain.seconds * (1 + lengths / 4), plain.bytes + copies * table + 400 * lengths * words
        )


METHOD = Method(
    name="fasttext",
    title="fastText",
    summary="Skip-gram on pieces of words, so rare, unseen and misspelt words get vectors too.",
    params=FastTextParams,
    trainer=word2vec.TRAINER,
    citation="Bojanowski et al. 2017",
    loss="pair",
    presets={"textbook": word2vec.TEXTBOOK_SETTINGS},
)
