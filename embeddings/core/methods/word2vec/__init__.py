"""What skip-gram, CBOW and fastText share."""

from embeddings.core.methods.engines import train_on_engine
from embeddings.core.methods.word2vec.params import Word2VecParams
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

TRAINER = f"{__name__}:train"
TEXTBOOK_SETTINGS = {
    "min_count": 5,
    "dim": 100,
    "window": 2,
    "window_shape": "fixed",
    "rare_words": "delete",
    "subsample": 0.0,
    "epochs": 8,
    "engine": "torch",
    "adam_rate": 3e-3,
    "adam_decay": False,
    "batch_size": 4096,
}


def train(corpus: Corpus, params: Word2VecParams, run: Run) -> Vectors:
    return train_on_engine(__name__, corpus, params, run)
