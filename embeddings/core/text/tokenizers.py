"""Tokenizers. Whitespace ends a token in all of them, which the encoder relies on."""

import re
import string
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from typing import Any

import regex
from icu4py.breakers import WordBreaker

from embeddings.core.text import lexicon, orthography, special_words
from embeddings.core.text.options import TextOptions, pairs_in

_LETTERS = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)?")
# Zero-width joiners and non-joiners stay inside a word, because Persian and the Indic scripts use
# them in spelling.
_WORD = regex.compile(
    r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:(?:['\u200c\u200d]|(?<=\d)[.,](?=\d))[\p{L}\p{N}\p{M}]+)*"
)
_TECHNICAL = regex.compile(
    r"_*[\p{L}\p{N}][\p{L}\p{N}\p{M}_]*"
    r"(?:(?:['.@\-\u200c\u200d]|(?<=\d),(?=\d))[\p{L}\p{N}][\p{L}\p{N}\p{M}_]*)*"
    r"(?:\+\+|(?<=\p{L})#(?![\p{L}\p{N}]))?"
)
# Under the language rules, Catalan's middle dot and Hebrew's gershayim also join letters.
_MORE_JOINERS = r"(?<=[lL])·(?=[lL])|\u05f4|"
# The scripts that put no space between words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_UNSPACED_SCRIPT = regex.compile(UNSPACED)
_UNSPACED_RUN = regex.compile(rf"((?:{UNSPACED}[\p{{M}}ー々]*)+)")
_CONTROLS = dict.fromkeys(
    code for code in [*range(0x20), *range(0x7F, 0xA0)] if not chr(code).isspace()
)
_TYPOGRAPHY = {
    **_CONTROLS,
    **dict.fromkeys(map(ord, "\u00ad\u2060\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e")),
    **dict.fromkeys(map(ord, "\u2018\u2019\u02bc\u00b4"), "'"),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
# NFKC would turn these signs into letters and digits, which would join the word before them.
_RAISED_SIGNS = dict.fromkeys(map(ord, "™℠⁰¹²³⁴⁵⁶⁷⁸⁹¼½¾"), " ")
_TYPOGRAPHY_AND_RAISED_SIGNS = _TYPOGRAPHY | _RAISED_SIGNS
_TRANSLATED = re.compile(f"[{re.escape(''.join(map(chr, _TYPOGRAPHY_AND_RAISED_SIGNS)))}]")


def _translate(text: str, table: dict[int, str | None]) -> str:
    """Searching is several times faster than translating, and most texts need no translation."""
    return text.translate(table) if _TRANSLATED.search(text) else text


def _words(pattern: "regex.Pattern[str]", text: str) -> list[str]:
    # Unless it is told not to, the regex module lets another thread run during every search, which
    # takes far longer than searching one word.
    words: list[str] = [text] if text.isalpha() else pattern.findall(text, concurrent=False)
    if text.isascii() or not _UNSPACED_SCRIPT.search(text, concurrent=False):
        return words
    return [
        part
        for word in words
        for number, run in enumerate(_UNSPACED_RUN.split(word, concurrent=False))
        if run
        for part in (WordBreaker(run, "und") if number % 2 else pattern.findall(run))
        if part.isalpha() or _WORD.search(part)
    ]


def word_pattern(tokenizer: str, language_rules: bool) -> str:
    """The regular expression that a token matches."""
    if tokenizer in ("letters", "whitespace"):
        return _LETTERS.pattern if tokenizer == "letters" else r"\S+"
    pattern: str = (_WORD if tokenizer == "words" else _TECHNICAL).pattern
    return pattern.replace("(?:(?:", f"(?:(?:{_MORE_JOINERS}", 1) if language_rules else pattern


@cache
def _splitter(tokenizer: str, language_rules: bool) -> Callable[[str], list[str]]:
    if tokenizer in ("letters", "whitespace"):
        return _LETTERS.findall if tokenizer == "letters" else str.split
    return partial(_words, regex.compile(word_pattern(tokenizer, language_rules)))


# The punctuation that can be part of a token.
_INNER = {"words": "'.,", "technical": "'.,_@-+#", "letters": "'", "whitespace": string.punctuation}


@dataclass(frozen=True)
class Normalizer:
    """Turns text into tokens. A query goes through the same normalizer as its corpus did."""

    tokenizer: str
    lowercase: bool
    language: str = ""
    replacements: str = ""
    # These are text options. The defaults are for vectors that were stored without them.
    language_rules: bool = False
    web_addresses: str = "text"
    social_words: bool = False
    lemmas: bool = False
    # Whether the language rules respell the Arabic yeh and kaf in Persian. In what was stored
    # before they did, each spelling is a word of its own.
    persian_letters: bool = False

    @classmethod
    def for_options(cls, options: TextOptions, language: str) -> "Normalizer":
        options = options.in_effect
        own: dict[str, Any] = {"language": language, "persian_letters": True}
        shared = (field.name for field in fields(cls) if field.name not in own)
        return cls(**{name: getattr(options, name) for name in shared} | own)

    @classmethod
    def from_stored(cls, values: Mapping[str, Any]) -> "Normalizer":
        """Some stored vectors also have `rules`, which has no effect on their tokens."""
        return cls(**{name: value for name, value in values.items() if name != "rules"})

    @property
    def separators(self) -> str:
        """ASCII characters that end a token wherever they stand, unless `needs_punctuation`."""
        inner = _INNER[self.tokenizer] + "#@_&" * self.social_words
        return "".join(mark for mark in string.punctuation if mark not in inner)

    def needs_punctuation(self, text: str) -> bool:
        """Whether the text may have a token that goes on across one of the `separators`."""
        if self.web_addresses != "text" and special_words.may_have_address(text):
            return True
        return self.language_rules and not text.isascii() and orthography.may_have_acronym(text)

    @property
    def language_that_matters(self) -> str | None:
        """The language, or None if it has no effect on the tokens."""
        elides = self.language_rules and orthography.elisions(self.language)
        matters = elides or self.lemmas or self.has_dotless_i or self.respells_persian
        return self.language if matters else None

    @property
    def respells_persian(self) -> bool:
        return self.language == "fa" and self.language_rules and self.persian_letters

    @property
    def has_dotless_i(self) -> bool:
        return self.language in ("tr", "az")

    def normalize(self, text: str) -> str:
        if not (text.isascii() and text.isprintable()):
            text = self._standard_characters(text)
        if not self.lowercase:
            return text
        return (text.replace("I", "ı") if self.has_dotless_i else text).replace("İ", "i").lower()

    @property
    def typography(self) -> dict[int, str | None]:
        """The characters that are respelt or dropped first, as a table for `str.translate`."""
        return _TYPOGRAPHY if self.tokenizer == "whitespace" else _TYPOGRAPHY_AND_RAISED_SIGNS

    def _standard_characters(self, text: str) -> str:
        text = _translate(text, self.typography)
        if self.tokenizer == "whitespace":
            # The text is already tokenized, and NFKC would merge tokens that its tokenizer kept
            # apart.
            text = unicodedata.normalize("NFC", text)
        else:
            text = unicodedata.normalize("NFKC", text)
            # NFKC splits a Thai and a Lao vowel that ICU's dictionaries know only whole.
            text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
        if self.respells_persian:
            text = text.translate(orthography.PERSIAN_LETTERS)
        return orthography.standard_signs(text) if self.language_rules else text

    @cached_property
    def _spellings(self) -> tuple[dict[str, str], "regex.Pattern[str]"]:
        pairs = pairs_in(self.replacements).items()
        table = {" ".join(self.normalize(old).split()): self.normalize(new) for old, new in pairs}
        olds = sorted(filter(None, table), key=len, reverse=True)
        # Whole words only, except in scripts that do not mark where words end.
        edge = r"\S" if self.tokenizer == "whitespace" else rf"[\w--{UNSPACED}]"
        choices = "|".join(r"\s+".join(map(regex.escape, old.split())) for old in olds) or "(?!)"
        return table, regex.compile(rf"(?V1)(?<!{edge})(?<!\w')(?:{choices})(?!'?{edge})")

    def respell(self, text: str) -> tuple[str, int]:
        """The text with its replacements made, and how many there were."""
        if not self.replacements:
            return text, 0
        table, pattern = self._spellings
        return pattern.subn(lambda old: table[" ".join(old[0].split())], self.normalize(text))

    @cached_property
    def kept_whole(self) -> "regex.Pattern[str] | None":
        """Matches the tokens that the tokenizer must not split, with addresses in group 1."""
        addresses = self.web_addresses != "text"
        social = self.social_words and self.tokenizer != "whitespace"
        patterns = [f"({special_words.ADDRESS.pattern})" if addresses else "((?!))"]
        patterns += [special_words.DOMAIN] * (addresses and self.tokenizer == "words")
        patterns += [special_words.SOCIAL.pattern] * social
        return regex.compile("|".join(patterns)) if addresses or social else None

    def _split_words(self, text: str) -> list[str]:
        if self.language_rules:
            text = orthography.split_elisions(text, self.language)
        return _splitter(self.tokenizer, self.language_rules)(text)

    def split(self, text: str) -> list[str]:
        """The words as they are written, before replacements and lemmas."""
        text, words, start = self.normalize(text), [], 0
        # Most strings have no dot, and then they hold no address.
        if self.kept_whole and (self.social_words or "." in text or ":" in text):
            for whole in self.kept_whole.finditer(text, concurrent=False):
                words += self._split_words(text[start : whole.start()])
                if not (whole[1] and self.web_addresses == "drop"):
                    # An emoji is the same word with or without its variation selector.
                    words.append(whole[0].replace("\ufe0f", ""))
                start = whole.end()
        return words + self._split_words(text[start:])

    def lemma(self, word: str) -> str:
        lemma = lexicon.lemma(word, self.language)
        return self.normalize(lemma) if lemma != word else word

    def counted_as(self, text: str) -> list[str]:
        """The tokens of a text whose replacements are already made."""
        words = self.split(text)
        return [self.lemma(word) for word in words] if self.lemmas else words

    def tokens(self, text: str) -> list[str]:
        return self.counted_as(self.respell(text)[0])
