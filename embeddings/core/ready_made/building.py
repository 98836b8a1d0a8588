"""Builds a ready-made set by giving a sentence model each of a language's commonest words."""

from pathlib import Path

import numpy as np
import wordfreq

from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.reduction import centred_and_reduced
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.pretrained import single_words
from embeddings.core.ready_made import Entry
from embeddings.core.run import Run
from embeddings.core.text import folding, lexicon
from embeddings.core.text.options import TextOptions
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.vectors import Vectors

_DIMENSIONS = 300
# A word's count is how often it occurs in this many words of general text.
_COUNTED_IN = 1e9


def _spellings(word: str, language: str) -> list[str]:
    """How a word of the list is written. Where there is a choice, a dictionary makes it."""
    forms = folding.unfolded(word, language)
    if len(forms) == 1:
        return forms
    return [form for form in forms if lexicon.knows(form, language)] or [word]


def commonest_words(language: str, most: int, normalizer: Normalizer) -> dict[str, float]:
    """Words that a query can reach, with their frequencies. Numbers and emoji are left out."""
    if language not in wordfreq.available_languages():
        raise InputError(f"wordfreq has no list for the language code “{language}”; correct it.")
    words: dict[str, float] = {}
    for listed, frequency in wordfreq.get_frequency_dict(language).items():
        for word in _spellings(listed, language):
            is_word = word[0].isalpha() and not any(map(str.isdigit, word))
            if is_word and normalizer.tokens(word) == [word]:
                words.setdefault(word, frequency)
            if len(words) == most:
                return words
    return words


def make(entry: Entry, folder: Path, run: Run) -> Vectors:
    run.begin("Listing the words")
    normalizer = Normalizer.for_options(TextOptions(), entry.language_code)
    words = commonest_words(entry.language_code, entry.words, normalizer)
    rows = single_words.encode(entry.model, list(words), run)
    if entry.second_model:
        # One model's vectors may all lie in a narrow cone, so each is given the same spread.
        both = rows, single_words.encode(entry.second_model, list(words), run)
        rows = np.hstack([unit(each - each.mean(axis=0)) for each in both])
    counts = np.ceil(_COUNTED_IN * np.array(list(words.values()))).astype(np.int64)
    return Vectors(list(words), centred_and_reduced(rows, _DIMENSIONS), counts, normalizer)
