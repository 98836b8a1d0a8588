"""PPMI with a truncated SVD (Levy, Goldberg and Dagan 2015)."""

from embeddings.core.methods.counting.params import TEXTBOOK_COUNTS, Factorized, Weighted
from embeddings.core.methods.method import Method
from embeddings.core.methods.mixins import AddsContext
from embeddings.core.methods.params import Estimate
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors


class PpmiSvdParams(AddsContext, Factorized, Weighted):
    def estimate(self, corpus: Corpus) -> Estimate:
        words = corpus.vocabulary_size(self.min_count)
        return super().estimate(corpus) + self.factorization(self.cells(corpus), words, words)


def train(corpus: Corpus, params: PpmiSvdParams, run: Run) -> Vectors:
    from embeddings.core.methods.counting import cooccurrence, pmi, svd

    matrix, transpose = pmi.ppmi_and_transpose(
        cooccurrence.count(corpus, params, run), params.alpha, params.shift, run
    )
    left, values, right = svd.truncated_svd(matrix, params.dim, params.seed, run, transpose)
    del matrix, transpose
    words, contexts = left * values**params.exponent, right * values**params.exponent
    return Vectors(
        corpus.words[: len(words)],
        words + contexts if params.add_context else words,
        context=contexts,
        singular_values=values,
    )


METHOD = Method(
    name="ppmi-svd",
    title="PPMI + SVD",
    summary="Counts neighbors, keeps the surprising ones and compresses them. Good on little text.",
    params=PpmiSvdParams,
    trainer=f"{__name__}:train",
    citation="Levy, Goldberg and Dagan 2015",
    presets={"textbook": {**TEXTBOOK_COUNTS, "dim": 100}},
)
