"""Matches words as people type them to the folded spellings of wordfreq's lists.

wordfreq keeps one spelling of each word: Simplified Chinese, Romanian ș and ț with commas, Arabic
and Hebrew without vowel points, and German ss for ß.
"""

import gzip
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any

# A word with more places for an ß than this is not German.
_MOST_SHARP_S = 4


@cache
def simplified_characters() -> dict[int, str]:
    """A table for `str.translate`. wordfreq's own function for this needs jieba installed."""
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        return dict(msgpack.load(file, strict_map_key=False))


def folded(word: str, language: str) -> str:
    if word.isascii():
        return word
    from langcodes import Language
    from wordfreq.preprocess import preprocess_text

    word = preprocess_text(word, Language.get(language))
    return word.translate(simplified_characters()) if language == "zh" else word


def unfolded(listed: str, language: str) -> list[str]:
    """The spellings that case folding turns into a listed word: with ß, or with a final sigma."""
    if language == "el":
        return [listed.upper().lower()]
    first, *rest = listed.split("ss")
    if language != "de" or len(rest) > _MOST_SHARP_S:
        return [listed]
    choices = product(*([f"ß{part}", f"ss{part}"] for part in rest))
    return [first + "".join(parts) for parts in choices]


class FoldedIndex(dict[str, int]):
    """The rows of a set that was made from such a list. A word that it lacks as typed is found
    under the spelling that the list gave it."""

    def __init__(self, rows: Iterable[tuple[str, int]], language: str) -> None:
        super().__init__(rows)
        self.language = language

    def _rows_for(self, word: str) -> Iterator[int]:
        listed = folded(word, self.language)
        # A word that only differs in case must not be taken for another, as Maße for masse.
        for spelling in (word.lower(), listed, *unfolded(listed, self.language)):
            if (row := super().get(spelling)) is not None:
                yield row

    def get(self, word: str, default: Any = None) -> Any:
        row = super().get(word)
        return next(self._rows_for(word), default) if row is None else row

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.get(word) is not None

    def __missing__(self, word: str) -> int:
        for row in self._rows_for(word):
            return row
        raise KeyError(word)
