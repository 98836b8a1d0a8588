"""A vector for each word, from a sentence model that is given the word alone."""

from collections.abc import Sequence

import numpy as np

from embeddings.core.pretrained import whole_texts
from embeddings.core.run import Run


def encode(source: str, words: Sequence[str], run: Run) -> np.ndarray:
    """Unit vectors. A phrase such as new_york is given to the model with a space."""
    texts = [word.replace("_", " ").strip() or word for word in words]
    return whole_texts.encode(source, texts, run, "document", "Encoding the words").rows
