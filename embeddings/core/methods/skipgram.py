"""Skip-gram (Mikolov et al. 2013)."""

from embeddings.core.methods import word2vec
from embeddings.core.methods.method import Method
from embeddings.core.methods.word2vec.params import Word2VecParams

METHOD = Method(
    name="skipgram",
    title="Skip-gram",
    summary="word2vec: learns to tell real neighbors from random words. A sound first choice.",
    params=Word2VecParams,
    trainer=word2vec.TRAINER,
    citation="Mikolov et al. 2013a, 2013b",
    loss="pair",
    presets={"textbook": word2vec.TEXTBOOK_SETTINGS},
)
