"""Searches a whole text for mail addresses and phone, card and account numbers, and tells which
words of a vocabulary give them away."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from embeddings.core.text.cleaning import masking
from embeddings.core.text.corpus import Corpus

_OTHER, _LETTER, _DIGIT = range(3)
_FEWEST_DIGITS, _WIDEST_GAP = 6, 4
# This much text on each side holds the rest of an address, or the words that announce a number.
_CONTEXT = 130
_PIECES_AT_ONCE = 2000
_SIGN = re.compile(r"[@\d]")
_UP_TO_A_SPACE = re.compile(r"[!-~]{0,30}")
_GROUP_OF_DIGITS = re.compile(r"(?!(?:1[5-9]|20)\d\d$)[\W\d]*\d{3}[\W\d]*")


@cache
def _character_kinds() -> np.ndarray:
    characters = np.arange(2**16, dtype="<u4").view("<U1")
    kinds = np.where(np.char.isalpha(characters), _LETTER, _OTHER).astype(np.uint8)
    kinds[np.char.isdecimal(characters) | np.isin(characters, list("*•xX"))] = _DIGIT
    return kinds


def _long_numbers(codes: np.ndarray) -> Iterator[tuple[int, int]]:
    """The bounds of each run of many digits with no word between them. Stars and crosses count as
    digits, since they stand for those of a card."""
    kinds = _character_kinds().take(codes, mode="clip")
    digits = np.flatnonzero(kinds == _DIGIT)
    goes_on = np.diff(digits) <= _WIDEST_GAP + 1
    goes_on &= (kinds[digits[:-1] + 1] != _LETTER) & (kinds[digits[1:] - 1] != _LETTER)
    edges = np.concatenate([[0], np.flatnonzero(~goes_on) + 1, [len(digits)]])
    long = np.flatnonzero(np.diff(edges) >= _FEWEST_DIGITS)
    starts, stops = digits[edges[long]], digits[edges[long + 1] - 1] + 1
    return zip(starts.tolist(), stops.tolist(), strict=True)


def _suspect_stretches(text: str) -> Iterator[str]:
    """The parts of the text around each @ and each long number. Masking's own search stops at every
    year, and would take several times as long as reading the text."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    spans = [span for span in _long_numbers(codes) if not masking.HARMLESS.fullmatch(text, *span)]
    spans += [(at, at) for at in np.flatnonzero(codes == ord("@")).tolist()]
    begins = ends = 0
    for start, stop in sorted(spans):
        if start - _CONTEXT > ends:
            yield text[begins:ends]
            begins = start - _CONTEXT
        ends = stop + _CONTEXT
    yield text[begins:ends]


def first_certain(text: str) -> str | None:
    """The kind of the first item that is certainly personal."""
    items = (item for stretch in _suspect_stretches(text) for item in masking.found(stretch))
    return next((kind for _, _, kind, certain in items if certain), None)


def _tokens_in_items(corpus: Corpus) -> Counter[str]:
    counts: Counter[str] = Counter()
    pieces, normalizer = len(corpus.anchors) - 1, corpus.normalizer
    blanks = dict.fromkeys(map(ord, normalizer.separators), " ")

    def tokens_of(text: str) -> Counter[str]:
        # Reading blanks the separators of most texts first, which makes a word of a mail domain.
        return Counter(normalizer.tokens(text)) | Counter(normalizer.tokens(text.translate(blanks)))

    for first in range(0, pieces, _PIECES_AT_ONCE):
        # The blocks overlap by a piece, since a piece may end inside a number.
        text = corpus.text_of(first, min(first + _PIECES_AT_ONCE + 1, pieces))
        for stretch in _suspect_stretches(text):
            for start, stop, _, _ in masking.found(stretch):
                # A token may go on beyond the item, as in “tel:202” or “0143,”.
                before = _UP_TO_A_SPACE.findall(stretch[max(0, start - 30) : start][::-1])[0][::-1]
                after = _UP_TO_A_SPACE.findall(stretch, stop, stop + 30)[0]
                item = stretch[start:stop]
                around = tokens_of(before + item + after)
                counts.update(tokens_of(item) | Counter(filter(_SIGN.search, around.elements())))
    return counts


def parts_in(corpus: Corpus) -> set[str]:
    """Tokenizing splits 202-555-0143 into three words, which their contexts would join again. These
    are the words that have at least half of their uses inside such a number or an address."""
    inside = _tokens_in_items(corpus)
    uses: Counter[str] = Counter()
    for word, count in zip(corpus.words, corpus.counts.tolist(), strict=True) if inside else ():
        for part in inside.keys() & {word, *word.split("_")}:
            uses[part] += count
    return {word for word, count in inside.items() if 2 * count >= uses[word]}


def possible_parts(words: Sequence[str]) -> set[str]:
    """Without the text, any group of three digits or more may be such a part, unless it is a
    year."""
    parts = (part for word in words if not word.isalpha() for part in word.split("_"))
    return set(filter(_GROUP_OF_DIGITS.fullmatch, parts))


def rows_among(words: Sequence[str], parts: set[str]) -> list[int]:
    """The rows of the words that are or hold one of the `parts`, a whole number or an address."""

    def is_personal(word: str) -> bool:
        if word in parts or word.isalpha():
            return word in parts
        if not parts.isdisjoint(word.split("_")):
            return True
        return bool(_SIGN.search(word)) and any(masking.found(word.replace("_", " ")))

    return [row for row, word in enumerate(words) if is_personal(word)]
