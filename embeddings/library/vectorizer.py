"""A scikit-learn transformer from texts to vectors."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from embeddings.core.documents import averaging, embedding
from embeddings.core.errors import InputError
from embeddings.library.reading import read
from embeddings.library.sources import texts_of
from embeddings.library.training import train
from embeddings.library.vectors import Vectors, as_vectors

# With fewer texts than this, their common direction would be mostly the texts' own topic.
_FEWEST_FOR_DIRECTION = 40


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each text a unit vector: the average of its words' vectors, or their SIF average.

    Without `vectors`, `fit` trains some on the texts, with `method` and its `params`. A text that
    has no known word gets zeros. Distilled vectors have their weights built in, so they give what
    their `embed` gives, whatever the `weighting`.
    """

    def __init__(
        self,
        vectors: Vectors | str | os.PathLike[str] | None = None,
        weighting: str = "sif",
        method: str = "skipgram",
        params: Mapping[str, Any] | None = None,
    ) -> None:
        self.vectors, self.weighting, self.method, self.params = vectors, weighting, method, params

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        if self.weighting not in ("sif", "mean"):
            raise InputError("The weighting should be “sif” or “mean”.", "weighting")
        texts, vectors = texts_of(X), self.vectors
        if vectors is None:
            corpus = read([{"text": text} for text in texts], text_column="text")
            vectors = train(corpus, self.method, **self.params or {})
        vectors = as_vectors(vectors)
        vectors._core.require(["dense"])
        self.vectors_, self.direction_ = vectors, np.zeros(vectors.dim, np.float32)
        if self.weighting == "sif" and not vectors._core.distilled:
            averaging.check_room_for_sif(vectors._core)
            self.direction_ = (
                averaging.common_direction(self._means(texts))
                if len(texts) >= _FEWEST_FOR_DIRECTION
                else averaging.expected_direction(vectors._core)
            )
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        if self.vectors_._core.distilled:
            return embedding.of_texts(self.vectors_._core, texts_of(X)).rows
        return averaging.without(self.direction_, self._means(texts_of(X)))

    def fit_transform(self, X: Iterable[str], y: object = None) -> np.ndarray:
        # `X` may be a generator, which can be read only once.
        texts = texts_of(X)
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"firth{number}" for number in range(self.vectors_.dim)], object)

    def _means(self, texts: list[str]) -> np.ndarray:
        table, counts = averaging.bags_of(self.vectors_._core, texts)
        return table.means(counts, weighted=self.weighting == "sif")
