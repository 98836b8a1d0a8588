"""Finds where a word occurs, and shows an occurrence in the text as it was written."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import regex

from embeddings.core.text.corpus import Corpus
from embeddings.core.text.tokenizers import Normalizer

_BLOCK_TOKENS = 2**22
# Between two tokens there may be this many words that the corpus dropped.
_MOST_DROPPED = 60
# A full stop after an initial or a title such as "Mr." ends no sentence.
_SENTENCE_START = regex.compile(
    r"(?<=[.!?…؟।][\"'’”»)]*\s)(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St|No|Gen|Prof)\.\s)(?=[^\s\p{Ll}])"
    r"|(?<=[。！？][」』”]*)(?=[^」』”])"
)

Span = tuple[str, int, int]


def occurrences(corpus: Corpus, word: int) -> np.ndarray:
    blocks = range(0, corpus.tokens, _BLOCK_TOKENS)
    return np.concatenate(
        [at + np.flatnonzero(corpus.ids[at : at + _BLOCK_TOKENS] == word) for at in blocks]
    )


def spread(positions: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the positions, evenly spaced so that they do not all come from the first
    file."""
    if len(positions) <= most:
        return positions
    return positions[((np.arange(most) + 0.5) * len(positions) / most).astype(int)]


@lru_cache(maxsize=2**15)
def _spans_in(normalizer: Normalizer, chunk: str) -> list[Span]:
    plain, spans, cursor = normalizer.normalize(chunk), [], 0
    if len(plain) != len(chunk):
        plain = "".join(normalizer.normalize(c)[:1] or " " for c in chunk)
    tokens, written = normalizer.tokens(chunk), normalizer.split(chunk)
    for number, token in enumerate(tokens):
        # A token that was changed by a replacement gets the span of the original word. If that
        # cannot be found, it gets the rest of the chunk.
        original = written[number] if len(written) == len(tokens) else token
        at = plain.find(original, cursor)
        spans.append(
            (token, at, cursor := at + len(original)) if at >= 0 else (token, cursor, len(chunk))
        )
    return spans


def _spans(normalizer: Normalizer, text: str) -> Iterator[Span]:
    for chunk in re.finditer(r"\S+", text):
        for token, start, stop in _spans_in(normalizer, chunk[0]):
            yield token, chunk.start() + start, chunk.start() + stop


def locate(normalizer: Normalizer, text: str, tokens: list[str]) -> tuple[int, int]:
    """The span in `text` of the last of `tokens`, which are the corpus's tokens from the start of
    that text. The text may have words that the corpus dropped, and a token may be a phrase of two
    words."""
    spans, at, start, stop = list(_spans(normalizer, text)), 0, 0, 0
    for token in tokens:
        start = stop
        for first, (spelt, begins, ends) in enumerate(spans[at : at + _MOST_DROPPED], at):
            if spelt == token:
                at, start, stop = first + 1, begins, ends
                break
            if token.startswith(f"{spelt}_"):
                following = islice(enumerate(spans), first + 1, first + _MOST_DROPPED)
                last = next((n for n, span in following if f"{spelt}_{span[0]}" == token), None)
                if last is not None:
                    at, start, stop = last + 1, begins, spans[last][2]
                    break
    return start, stop


def find_in(normalizer: Normalizer, text: str, typed: str) -> list[tuple[int, int]]:
    """The bounds of every occurrence of a word, or of several in a row."""
    wanted = normalizer.tokens(typed.replace("_", " ")) or [typed]
    spans = list(_spans(normalizer, text))
    tokens = [token for token, _, _ in spans]
    return [
        (spans[at][1], spans[at + size - 1][2])
        for at in range(len(spans))
        if tokens[at : at + (size := len(wanted))] == wanted
        or tokens[at : at + (size := 1)] == normalizer.tokens(typed)
    ]


@lru_cache(maxsize=64)
def _in_language(normalizer: Normalizer, language: str) -> Normalizer:
    return replace(normalizer, language=language)


def _normalizer_at(corpus: Corpus, position: int) -> Normalizer:
    """Each file was tokenized by the rules of its own language."""
    file = corpus.files[int(corpus.files_at(np.array(position)))]
    return _in_language(corpus.normalizer, file.language)


def _split_at(corpus: Corpus, position: int) -> tuple[int, str, str, str]:
    """The index of the piece that holds a token, and the piece's text split into what comes before
    the token, the token itself, and what comes after."""
    piece = corpus.piece_at(position)
    text = corpus.text_of(piece, piece + 1)
    ids = corpus.ids[corpus.anchors[piece, 0] : position + 1]
    tokens = [corpus.words[id] for id in ids.tolist()]
    start, stop = locate(_normalizer_at(corpus, position), text, tokens)
    return piece, text[:start], text[start:stop], text[stop:]


def quote(corpus: Corpus, position: int, width: int = 110) -> dict[str, Any]:
    """The token at `position` with about `width` characters to each side, and its source."""
    document = corpus.document_at(position)
    piece, before, match, after = _split_at(corpus, position)
    if len(before) < width and corpus.anchors[piece, 0] > corpus.boundaries[document]:
        before = corpus.text_of(piece - 1, piece) + before
    if len(after) < width and corpus.anchors[piece + 1, 0] < corpus.boundaries[document + 1]:
        after += corpus.text_of(piece + 1, piece + 2)
    passage = {
        "before": _one_line(before).lstrip(),
        "match": _one_line(match),
        "after": _one_line(after).rstrip(),
    }
    return narrowed(passage, width) | {
        "document": corpus.document_name(document),
        "position": int(position),
    }


def bounds_from(corpus: Corpus, first_piece: int, position: int) -> tuple[int, int]:
    """Where a token begins and ends in the text that starts at `first_piece`."""
    piece, before, match, _ = _split_at(corpus, position)
    start = len(corpus.text_of(first_piece, piece)) + len(before)
    return start, start + len(match)


def narrowed(passage: dict[str, Any], width: int) -> dict[str, Any]:
    before, after = shorten(passage["before"][::-1], width)[::-1], shorten(passage["after"], width)
    return passage | {"before": before, "after": after}


def between(corpus: Corpus, start: int, stop: int) -> str:
    """The text of the tokens from `start` up to `stop`."""
    first, last = corpus.piece_at(start), corpus.piece_at(stop - 1)
    text = corpus.text_of(first, last + 1)
    begins = len(_split_at(corpus, start)[1]) if start > corpus.anchors[first, 0] else 0
    unwanted = "".join(_split_at(corpus, stop)[2:]) if stop < corpus.anchors[last + 1, 0] else ""
    return _one_line(text[begins : len(text) - len(unwanted)]).strip()


def opening_of(corpus: Corpus, document: int, tokens: int) -> str:
    """The text of a document, up to so many tokens."""
    start, stop = corpus.boundaries[document : document + 2].tolist()
    text = between(corpus, start, min(stop, start + tokens))
    return text if stop <= start + tokens else f"{text} …"


def sentences_of(text: str) -> list[str]:
    """Joined again, they give the text."""
    return _SENTENCE_START.split(text)


def _one_line(text: str) -> str:
    return re.sub(r"[\s\0-\x1f]+", " ", text)


def shorten(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    space = text.rfind(" ", width // 2, width)
    return text[: space if space > 0 else width] + "…"
