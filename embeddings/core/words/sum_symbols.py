"""Splits a typed sum into words, numbers and operators."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from embeddings.core.errors import InputError
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup

_OPERATORS = {
    **{mark: mark for mark in "+-*/()="},
    **dict.fromkeys("−–—", "-"),
    **dict.fromkeys("×·", "*"),
    "[": "(",
    "]": ")",
    "≈": "=",
}
_OPERATOR = re.compile(f"([{re.escape(''.join(_OPERATORS))}])")
_QUOTED_OR_UNSPACED = re.compile(r"[\"“]([^\"“”]+)[\"”]|[^\s\"“”]+|\S")
_NUMBER = re.compile(r"\d+([.,]\d*)?|\.\d+")
# A star beside a number multiplies. Any other star that touches letters makes a pattern of them.
_QUOTED_WEIGHT_OR_LETTERS = re.compile(r"[\"“][^\"“”]+[\"”]|\d\s*\*|((?:[^\W\d]|\*(?!\s*[\d.]))+)")
# The tokenizer would silently drop these, and they look as if they meant something in a sum.
_OTHER_SIGNS = re.compile(r"[!\"“”$%&:<>\\^{|}~÷²³½¼¾]")
# People often hyphenate these, and seldom subtract them.
_PARTS_OF_COMPOUNDS = {
    "a", "anti", "by", "co", "e", "ex", "half", "ill", "in", "mid", "multi", "non", "of", "off",
    "on", "out", "post", "pre", "pro", "re", "self", "semi", "sub", "to", "un", "up", "well", "x",
}  # fmt: skip


class Symbol(NamedTuple):
    # One of + - * / ( ) =, or "word", or "number". A number is a word too unless it is a weight.
    kind: str
    text: str


def _is_known(vectors: Vectors, text: str) -> bool:
    """Whether the vocabulary has all of `text` as one word, with none of its signs dropped."""
    if text in vectors.index:
        return True
    if (normalizer := vectors.normalizer) is None:
        return lookup.spelling(vectors, text) in vectors.index
    spelt = normalizer.respell(normalizer.normalize(text))[0]
    # Most tokenizers split at a hyphen, and the two halves may then be joined as a phrase.
    return spelt in vectors.index or spelt.replace("-", "_") in vectors.index


def _could_be_a_word(text: str) -> bool:
    """Text that is only split at spaces has words such as "(the" and "-a". Those must not swallow
    the operators of a sum, while "c++" and "-lrb-" should stay whole."""
    if not any(map(str.isalnum, text)):
        return not set(text) <= _OPERATORS.keys()
    if text[0] in _OPERATORS:
        return text[0] == text[-1] == "-"
    return text.count("(") == text.count(")") and text.count("[") == text.count("]")


def _split(vectors: Vectors, piece: str) -> list[str]:
    """Split at the operators, but for those inside the longest known word at each place."""
    atoms, parts, at = list(filter(None, _OPERATOR.split(piece))), [], 0
    while at < len(atoms):
        longer = ((end, "".join(atoms[at:end])) for end in range(len(atoms), at + 1, -1))
        at, part = next(
            (
                (end, text)
                for end, text in longer
                if _could_be_a_word(text)
                and _is_known(vectors, text)
                # A known "king-" must not swallow the sign in "king-man".
                and (end == len(atoms) or atoms[end] in _OPERATORS)
            ),
            (at + 1, atoms[at]),
        )
        parts.append(part)
    return parts


def is_compound(vectors: Vectors, before: str, after: str) -> bool:
    """Whether `before-after` is more likely one word with a hyphen than two separate words."""
    halves = {before.lower(), after.lower()}
    return bool(halves & _PARTS_OF_COMPOUNDS) or _is_known(vectors, before + after)


def _with_patterns_quoted(vectors: Vectors, text: str) -> str:
    """Quotes keep the star of a pattern from being read as a multiplication."""

    def quoted(piece: re.Match[str]) -> str:
        letters = piece[1] or ""
        if not (letters.strip("*") and lookup.is_pattern(vectors, letters)):
            return piece[0]
        is_meant = letters.endswith("*") or lookup.matching(vectors, letters)
        return f' "{letters}" ' if is_meant else letters

    return _QUOTED_WEIGHT_OR_LETTERS.sub(quoted, text)


def _unjoined(vectors: Vectors, text: str, field: str) -> Iterator[Symbol]:
    for piece in _QUOTED_OR_UNSPACED.finditer(_with_patterns_quoted(vectors, text)):
        if piece[1]:
            yield Symbol("word", piece[1])
            continue
        parts = _split(vectors, piece[0])
        for before, sign, after in zip(parts, parts[1:], parts[2:], strict=False):
            between_words = sign == "-" and before[-1].isalpha() and after[0].isalpha()
            if between_words and is_compound(vectors, before, after):
                raise InputError(
                    f"“{before}-{after}” is not one word in this vocabulary. Choose another word, "
                    f"or if you meant to subtract, write {before} - {after}.",
                    field,
                )
        for part in parts:
            if part in _OPERATORS:
                yield Symbol(_OPERATORS[part], part)
            elif (other := _OTHER_SIGNS.search(part)) and not _is_known(vectors, part):
                raise InputError(
                    f"A sum cannot use “{other[0]}”. It takes words, + and -, brackets and "
                    "weights, as in 2*king - (man - woman).",
                    field,
                )
            else:
                yield Symbol("number" if _NUMBER.fullmatch(part) else "word", part)


def symbols_of(vectors: Vectors, text: str, field: str) -> list[Symbol]:
    """Two words in a row become one if the vocabulary has them as a phrase."""
    symbols: list[Symbol] = []
    for symbol in _unjoined(vectors, text, field):
        if symbols and symbols[-1].text.isalnum() and symbol.text.isalnum():
            phrase = lookup.spelling(vectors, f"{symbols[-1].text} {symbol.text}")
            if "_" in phrase and phrase in vectors.index:
                symbols[-1] = Symbol("word", phrase)
                continue
        symbols.append(symbol)
    return symbols
