"""Skip-gram (Mikolov et al. 2013)."""

from embeddings.core.methods.method import Method
from embeddings.core.methods.word2vec.params import Word2VecParams

METHOD = Method(
    name="skipgram",
    title="Skip-gram",
    summary="word2vec: learns to tell real neighbors from random words. A sound first choice.",
    params=Word2VecParams,
    trainer="embeddings.core.methods.word2vec.compiled:train",
    loss="pair",
    presets={
        "textbook": {
            "window": 2,
            "window_shape": "fixed",
            "min_count": 5,
            "dim": 100,
            "subsample": 0.0,
            "epochs": 8,
        }
    },
)
