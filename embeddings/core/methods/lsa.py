"""Latent semantic analysis (Deerwester et al. 1990)."""

from typing import Any, Literal

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.methods.counting import term_document
from embeddings.core.methods.counting.params import Factorized
from embeddings.core.methods.method import Method
from embeddings.core.methods.params import Estimate
from embeddings.core.params import param
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

_ENOUGH_DOCUMENTS = 1000


class LsaParams(Factorized):
    weighting: Literal["log-entropy", "tf-idf", "raw"] = param(
        "log-entropy",
        "Weighting",
        "The first two play down words that are in every document.",
        choices={"log-entropy": "Log-entropy", "tf-idf": "TF-IDF", "raw": "Raw counts"},
    )
    passage: int = param(
        0,
        "Longest document",
        "In tokens. Longer ones are cut into passages that count as documents. 0 is no limit.",
        ge=0,
        le=10**9,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        # A few long books would give the matrix only a few columns.
        few = corpus.documents < _ENOUGH_DOCUMENTS
        passage = (
            min(500, max(5, corpus.tokens // 10), max(100, corpus.tokens // 1000)) if few else 0
        )
        defaults = super().defaults_for(corpus)
        columns = len(term_document.column_starts(corpus, passage))
        return defaults | {"passage": passage, "dim": min(defaults["dim"], columns)}

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        columns = len(term_document.column_starts(corpus, self.passage))
        if columns < max(self.dim, 2):
            raise InputError(
                f"With {wording.counted(columns, 'document')} the matrix cannot give "
                f"{wording.counted(self.dim, 'dimension')}; cut them into shorter passages.",
                "passage",
            )

    def estimate(self, corpus: Corpus) -> Estimate:
        words = corpus.vocabulary_size(self.min_count)
        columns = len(term_document.column_starts(corpus, self.passage))
        cells = min(0.7 * corpus.tokens, words * columns)
        counting = Estimate(1.2e-7 * corpus.tokens, 48 * cells)
        return super().estimate(corpus) + counting + self.factorization(cells, words, columns)


def train(corpus: Corpus, params: LsaParams, run: Run) -> Vectors:
    from embeddings.core.methods.counting import svd

    words = corpus.vocabulary_size(params.min_count)
    counts = term_document.count(corpus, words, params.passage, run)
    matrix = term_document.weigh(counts, params.weighting)
    if not matrix.data.any():
        raise InputError(
            "Every word is in every document, so all weigh nothing; cut the documents into "
            "shorter passages, or use raw counts."
        )
    left, values, _ = svd.truncated_svd(matrix, params.dim, params.seed, run)
    return Vectors(corpus.words[:words], left * values**params.exponent, singular_values=values)


METHOD = Method(
    name="lsa",
    title="LSA",
    summary="Compares words by the documents that they occur in. Finds topics more than synonyms.",
    params=LsaParams,
    trainer=f"{__name__}:train",
    citation="Deerwester et al. 1990",
    presets={"textbook": {"min_count": 5, "dim": 100}},
)
