"""Tokenizes many texts at once, the way that a vector set's own text was tokenized."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from embeddings.core.text import orthography, special_words
from embeddings.core.text.blocks import Block
from embeddings.core.text.phrases import with_phrases
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.text.vocabulary import Vocabulary
from embeddings.core.vectors import Vectors

_CHARACTERS_AT_ONCE = 2**21
# Only a text with one of these can have a token that goes on across punctuation.
_SIGNS = (*map(str.encode, special_words.ADDRESS_SIGNS), orthography.HEBREW_QUOTE)
_has_phrases: WeakKeyDictionary[Vectors, bool] = WeakKeyDictionary()


@dataclass(frozen=True)
class Tokens:
    # The distinct tokens, in order of first appearance.
    words: list[str]
    # Text `n` is `ids[bounds[n] : bounds[n + 1]]`.
    ids: np.ndarray
    bounds: np.ndarray

    def counts(self) -> sparse.csr_array:
        return counts_of(self.ids, self.bounds, len(self.words))


def counts_of(ids: np.ndarray, bounds: np.ndarray, words: int) -> sparse.csr_array:
    """A row for each text, and a column for each id."""
    cells = np.ones(len(ids), np.float32), ids, bounds
    counts = sparse.csr_array(cells, (len(bounds) - 1, words), copy=True)
    counts.sum_duplicates()
    return counts


def _encoded(vocabulary: Vocabulary, normalizer: Normalizer, texts: Sequence[str]) -> Block:
    if normalizer.replacements:
        texts = [normalizer.respell(text)[0] for text in texts]
    utf8 = list(map(str.encode, texts, repeat("utf-8"), repeat("replace")))
    punctuated = (
        n for n in Block.of(utf8).holding(_SIGNS) if normalizer.needs_punctuation(texts[n])
    )
    return vocabulary.look_up(vocabulary.split(vocabulary.simplify(utf8, punctuated)))


def _joined(tokens: Tokens, vectors: Vectors) -> Tokens:
    """With the phrases that the vocabulary has."""
    spelt, ids = np.array(tokens.words, object)[tokens.ids].tolist(), dict[str, int]()
    texts = [with_phrases(spelt[a:b], vectors.index) for a, b in pairwise(tokens.bounds.tolist())]
    numbers = [ids.setdefault(token, len(ids)) for text in texts for token in text]
    return Tokens(list(ids), np.array(numbers, np.int32), np.cumsum([0, *map(len, texts)]))


def tokenize(vectors: Vectors, texts: Sequence[str]) -> Tokens:
    """The tokens that each text would have as a document of the set's own corpus."""
    normalizer = vectors.normalizer or Normalizer("words", lowercase=False)
    vocabulary = Vocabulary()
    vocabulary.start_file(normalizer, vectors.stop_words)
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
    blocks = [
        _encoded(vocabulary, normalizer, texts[a:b]) for a, b in pairwise([0, *cuts, len(texts)])
    ]
    tokens = Tokens(
        list(vocabulary.ids),
        np.concatenate([np.frombuffer(block.data, "<i4") for block in blocks]),
        np.concatenate([[0], *(np.diff(block.offsets) // 4 for block in blocks)]).cumsum(),
    )
    if vectors not in _has_phrases:
        _has_phrases[vectors] = any("_" in word for word in vectors.words)
    return _joined(tokens, vectors) if _has_phrases[vectors] else tokens
