"""Parameters of the counting methods."""

from typing import Any

import numpy as np

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.methods.mixins import Dense, Windowed
from embeddings.core.methods.params import Estimate
from embeddings.core.params import param
from embeddings.core.text.corpus import Corpus

TEXTBOOK_COUNTS = {"window": 2, "min_count": 5, "window_shape": "fixed", "rare_words": "gap"}


class Counted(Windowed):
    def cells(self, corpus: Corpus) -> float:
        """Estimate the number of non-zero counts. This assumes that words occur independently, so
        it is a little too high."""
        keep = self.keep(corpus)
        counts = np.sort(keep * corpus.counts[: len(keep)])
        bands = np.unique(np.geomspace(1, len(counts) + 1, 60).round().astype(int)) - 1
        sizes = np.diff(bands)
        means = np.add.reduceat(counts[::-1], bands[:-1]) / sizes
        expected = np.outer(means, means) * 2 * self.window / counts.sum()
        return float(np.sum(np.outer(sizes, sizes) * -np.expm1(-expected)))

    def estimate(self, corpus: Corpus) -> Estimate:
        seconds = corpus.tokens * (3e-8 + 5e-9 * self.window)
        indexing = 4 * corpus.tokens + 8 * min(corpus.tokens, 2**25)
        return super().estimate(corpus) + Estimate(seconds, indexing + 8 * self.cells(corpus))


class Weighted(Counted):
    alpha: float = param(
        0.75,
        "Context smoothing α",
        "A value under 1 stops rare contexts from getting a high PMI on little evidence.",
        advanced=True,
        ge=0,
        le=1,
    )
    shift: float = param(
        1.0,
        "Shift k",
        "Subtracts log k from every PMI, as k negatives do in skip-gram.",
        advanced=True,
        ge=1,
        le=1000,
    )

    def estimate(self, corpus: Corpus) -> Estimate:
        cells = self.cells(corpus)
        return super().estimate(corpus) + Estimate(2e-8 * cells, 8 * cells)


class Factorized(Dense):
    exponent: float = param(
        0.5,
        "Singular-value exponent p",
        "Vectors are the rows of UΣᵖ. At 0 all dimensions weigh the same.",
        advanced=True,
        ge=0,
        le=1,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        defaults = super().defaults_for(corpus)
        words = corpus.vocabulary_size(defaults["min_count"])
        return defaults | {"dim": min(defaults["dim"], words)}

    def check(self, corpus: Corpus) -> None:
        super().check(corpus)
        words = corpus.vocabulary_size(self.min_count)
        if self.dim > words:
            raise InputError(
                f"A vocabulary of {wording.counted(words, 'word')} has no more than {words} "
                f"dimensions; lower the dimension to {words} or less, or lower the minimum count.",
                "dim",
            )

    def factorization(self, cells: float, rows: int, columns: int) -> Estimate:
        seconds = (self.dim + 100) * (6e-10 * cells + 1.5e-9 * self.dim * min(rows, columns))
        return Estimate(seconds, 8 * cells + (24 * self.dim + 800) * (rows + columns) / 1.5)
