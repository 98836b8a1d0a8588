"""Raw co-occurrence counts as vectors."""

from embeddings.core.methods.counting.params import TEXTBOOK_COUNTS, Counted
from embeddings.core.methods.method import Method
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors


def train(corpus: Corpus, params: Counted, run: Run) -> Vectors:
    from embeddings.core.methods.counting import cooccurrence

    matrix = cooccurrence.count(corpus, params, run)
    return Vectors(corpus.words[: matrix.shape[0]], matrix, keep=params.keep(corpus))


METHOD = Method(
    name="counts",
    title="Raw counts",
    summary="How often each word stands near each other. Poor on purpose: “the” drowns the rest.",
    params=Counted,
    trainer=f"{__name__}:train",
    sparse=True,
    presets={"textbook": TEXTBOOK_COUNTS},
)
