"""Continuous bag of words (Mikolov et al. 2013)."""

from typing import Any, ClassVar

from embeddings.core.methods import word2vec
from embeddings.core.methods.method import Method
from embeddings.core.methods.word2vec.params import Word2VecParams
from embeddings.core.text.corpus import Corpus


class CbowParams(Word2VecParams):
    cbow: ClassVar[bool] = True
    brief_rate: ClassVar[float] = 0.1
    moderate_length: ClassVar[float] = 12.0
    moderate_weight: ClassVar[float] = 50

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        defaults = super().defaults_for(corpus)
        # 0.05 is word2vec's default rate for CBOW. CBOW makes one example from a window where
        # skip-gram makes several, so it needs smaller batches to take as many steps.
        return defaults | {"rate": 0.05, "batch_size": max(16, defaults["batch_size"] // 8)}


METHOD = Method(
    name="cbow",
    title="CBOW",
    summary="word2vec: predicts a word from the mean of its window. Quick, but wants more text.",
    params=CbowParams,
    trainer=word2vec.TRAINER,
    citation="Mikolov et al. 2013a, 2013b",
    loss="window",
    presets={"textbook": word2vec.TEXTBOOK_SETTINGS},
)
