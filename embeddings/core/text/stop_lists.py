"""The stop words of each language, and the words that a reading drops."""

import runpy
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from itertools import product

from embeddings.core.text import folding
from embeddings.core.text.tokenizers import Normalizer

# Stopwords ISO has one list for Bokmål and Nynorsk, and other codes for these languages.
_LISTED_UNDER = {"nb": "no", "nn": "no", "fil": "tl"}
_SCIKIT_LEARN_FILE = "sklearn/feature_extraction/_stop_words.py"


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        # Stopwords ISO's English list has 1,300 words, among them "world", "help" and "problem",
        # so we use scikit-learn's shorter one.
        endings = ("", "n't", "'s", "'m", "'re", "'ve", "'ll", "'d")
        words = [*_of_scikit_learn(), "does", "did"]
        return frozenset(word + ending for word in words for ending in endings) | {"can't", "won't"}
    import stopwordsiso

    listed = stopwordsiso.stopwords(_LISTED_UNDER.get(language, language))
    return frozenset(form for word in listed for form in _spellings(word, language))


def _of_scikit_learn() -> frozenset[str]:
    """Only the file with the list is run, since importing the package takes over a second."""
    file = metadata.distribution("scikit-learn").locate_file(_SCIKIT_LEARN_FILE)
    return frozenset(runpy.run_path(str(file))["ENGLISH_STOP_WORDS"])


def _spellings(word: str, language: str) -> Iterable[str]:
    """The Romanian list has only ş and ţ with cedillas, and the Chinese one is Simplified."""
    if language == "zh":
        return map("".join, product(*([char, *_traditional().get(char, ())] for char in word)))
    return [word, folding.folded(word, language)] if language == "ro" else [word]


@cache
def _traditional() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for code, simplified in folding.simplified_characters().items():
        forms.setdefault(simplified, []).append(chr(code))
    return forms


def dropped_words(normalizer: Normalizer, by_language: bool, more: str) -> frozenset[str]:
    """The tokens that the options `drop_stop_words` and `stop_words` take out."""
    listed = stop_words(normalizer.language) if by_language else ()
    spelt = (form(word) for word in listed for form in (normalizer.normalize, str.capitalize))
    return frozenset([*spelt, *normalizer.counted_as(more.replace(",", " "))])
