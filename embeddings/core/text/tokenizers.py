"""Tokenizers. Whitespace ends a token in all of them, which the encoder relies on."""

import re
import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import regex
from icu4py.breakers import WordBreaker

from embeddings.core.text.options import TextOptions

_LETTERS = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)?")
# Joiners stay inside a word: Persian and the Indic scripts spell with them.
_WORD = regex.compile(
    r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:(?:['\u200c\u200d]|(?<=\d)[.,](?=\d))[\p{L}\p{N}\p{M}]+)*"
)
_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
_CONTROLS = dict.fromkeys(
    code for code in [*range(0x20), *range(0x7F, 0xA0)] if not chr(code).isspace()
)
_TYPOGRAPHY = {
    **_CONTROLS,
    **dict.fromkeys(map(ord, "\u00ad\u2060\ufeff")),
    **dict.fromkeys(map(ord, "\u2019\u02bc"), "'"),
}


def _words(text: str) -> list[str]:
    words: list[str] = _WORD.findall(text)
    if text.isascii() or not _UNSPACED_SCRIPT.search(text):
        return words
    return [
        part
        for word in words
        for part in (WordBreaker(word, "und") if _UNSPACED_SCRIPT.search(word) else [word])
        if _WORD.match(part)
    ]


_SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    "words": _words,
    "letters": _LETTERS.findall,
    "whitespace": str.split,
}


@dataclass(frozen=True)
class Normalizer:
    """Turns text into tokens. Queries pass through the one that made their corpus."""

    tokenizer: str
    lowercase: bool

    @classmethod
    def for_options(cls, options: TextOptions) -> "Normalizer":
        return cls(options.tokenizer, options.lowercase)

    @property
    def separators(self) -> str:
        """ASCII characters that end a token wherever they stand."""
        return "" if self.tokenizer == "whitespace" else re.sub("['.,]", "", string.punctuation)

    def normalize(self, text: str) -> str:
        if not (text.isascii() and text.isprintable()):
            if self.tokenizer == "words":
                text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))
            elif self.tokenizer == "whitespace":
                text = unicodedata.normalize("NFC", text.translate(_CONTROLS))
        return text.lower() if self.lowercase else text

    def tokens(self, text: str) -> list[str]:
        return _SPLITTERS[self.tokenizer](self.normalize(text))
