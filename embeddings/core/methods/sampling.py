"""Opens a corpus as the stream of tokens that a method's windows slide over."""

import numpy as np

from embeddings.core.methods.kernels.stream import Stream
from embeddings.core.methods.mixins import Windowed
from embeddings.core.text.corpus import Corpus


def open_stream(corpus: Corpus, params: Windowed) -> Stream:
    chances = np.append(params.keep(corpus), params.rare_words == "gap")
    return Stream(corpus.ids, corpus.boundaries, (chances * 2**31).astype(np.uint32), params.window)


def new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
