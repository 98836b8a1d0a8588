"""Rows of positive pointwise mutual information as vectors (Church and Hanks 1990)."""

from embeddings.core.methods.counting.params import TEXTBOOK_COUNTS, Weighted
from embeddings.core.methods.method import Method
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors


def train(corpus: Corpus, params: Weighted, run: Run) -> Vectors:
    from embeddings.core.methods.counting import cooccurrence, pmi

    matrix = pmi.ppmi(cooccurrence.count(corpus, params, run), params.alpha, params.shift, run)
    return Vectors(corpus.words[: matrix.shape[0]], matrix, keep=params.keep(corpus))


METHOD = Method(
    name="ppmi",
    title="PPMI",
    summary="Counts weighed by how surprising they are, uncompressed: a column for every word.",
    params=Weighted,
    trainer=f"{__name__}:train",
    citation="Church and Hanks 1990",
    sparse=True,
    presets={"textbook": TEXTBOOK_COUNTS},
)
