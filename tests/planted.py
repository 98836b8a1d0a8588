"""Made-up vectors and texts whose topics are known. Every four topics form a family."""

import numpy as np

from embeddings.core.vectors import Vectors

_LETTERS = "bcdfghjklmnpqrstvwxz"


class Planted:
    def __init__(self, topics, length=8, stray=0.0):
        """`stray` is the share of a text's words that come from any topic."""
        rng, self.length, self.stray = np.random.default_rng(0), length, stray
        self.words = np.array([[f"q{t}a{w}o" for w in _LETTERS] for t in _LETTERS[:topics]])
        centres = rng.normal(size=(topics, 48)) + rng.normal(size=(5, 48))[np.arange(topics) // 4]
        rows = np.repeat(centres, 20, axis=0) + rng.normal(size=(20 * topics, 48))
        self.vectors = Vectors(self.words.ravel().tolist(), rows.astype(np.float32))

    def texts(self, topics, seed=0):
        rng, shape = np.random.default_rng(seed), (len(topics), self.length)
        strays = rng.integers(len(self.words), size=shape)
        own = np.where(rng.random(shape) < self.stray, strays, np.array(topics)[:, None])
        return [" ".join(text) for text in self.words[own, rng.integers(20, size=shape)]]
