"""The reader for plain text."""

import statistics
from collections.abc import Iterator
from typing import IO

import regex

PIECE_CHARACTERS = 4096
_GUESS_CHARACTERS = 256 * 1024
_WRAP_COLUMNS = range(50, 101)
_LAST_SPACE = regex.compile(r"(?r)\s")
_LAST_PUNCTUATION = regex.compile(r"(?r)[^\p{L}\p{N}\p{M}\p{Cc}\p{Cf}'’]")


def guess_documents(text: IO[str]) -> str:
    """Whether a line, a paragraph or the whole file is the natural document."""
    lines = text.read(_GUESS_CHARACTERS).strip().split("\n")
    lengths = [len(line.rstrip()) for line in lines if line.strip()]
    if len(lengths) < 2:
        return "line"
    lower, _, upper = statistics.quantiles(lengths, n=4)
    if upper >= _WRAP_COLUMNS.stop:
        return "line"
    if len(lines) - len(lengths) > len(lines) // 100:
        return "paragraph"
    hard_wrapped = round(upper) in _WRAP_COLUMNS and lower > 0.8 * upper
    return "file" if hard_wrapped else "line"


def read_pieces(text: IO[str], documents: str) -> Iterator[tuple[str, bool]]:
    """All of the text in short pieces, each with whether a document ends after it.

    A piece ends between tokens, so a line of any length is read whole in bounded memory.
    """
    held = ""
    line_is_blank = True
    while part := text.readline(PIECE_CHARACTERS):
        held += part
        line_is_blank = line_is_blank and part.isspace()
        if part[-1] == "\n":
            if documents == "line" or (documents == "paragraph" and line_is_blank):
                yield held, True
                held = ""
            line_is_blank = True
        if len(held) >= PIECE_CHARACTERS and (cut := _cut(held)):
            yield held[:cut], False
            held = held[cut:]
    yield held, True


def _cut(text: str) -> int:
    """Where `text` can end without splitting a token, or 0 to wait for more."""
    boundary = _LAST_SPACE.search(text)
    if boundary is None and len(text) > 16 * PIECE_CHARACTERS:
        boundary = _LAST_PUNCTUATION.search(text)
        if boundary is None:
            return len(text)
    return boundary.end() if boundary else 0
