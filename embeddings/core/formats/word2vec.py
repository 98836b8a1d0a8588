"""The word2vec text and binary formats, and GloVe's text, which lacks the line with the shape."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import numpy as np

from embeddings.core.formats import respelling, word2vec_binary
from embeddings.core.formats.collector import Collector
from embeddings.core.vectors import Vectors

_BLOCK_ROWS = 500
_LINE_BYTES = 2**20
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]+(\d{1,9})[ \t\r]*\n")
_NUMBER = re.compile(rb"(?i)[-+]?(\d++[.,]?\d*+(e[-+]?\d+)?|[.,]\d+(e[-+]?\d+)?|nan|inf(inity)?)")
# A word that ends like this has swallowed a coordinate that is not written as a plain number.
_CELL = re.compile(rb"\s\S{0,4}\d[.,]\d++\S{0,4}\Z")


def _blocks(vectors: Vectors, encode_row: Callable[[np.ndarray], bytes]) -> Iterator[bytes]:
    words = respelling.respell(vectors.words, respelling.without_spaces)
    for start in range(0, len(words), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        yield b"".join(
            b"%b %b\n" % (word.encode(), encode_row(row))
            for word, row in zip(words[block], vectors.rows[block], strict=True)
        )


def row_formatter(dim: int, separator: bytes) -> Callable[[np.ndarray], bytes]:
    # Nine digits bring every float32 back exactly.
    template = separator.join([b"%.9g"] * dim)
    return lambda row: template % tuple(row.tolist())


def write_glove(vectors: Vectors) -> Iterator[bytes]:
    return _blocks(vectors, row_formatter(vectors.dim, b" "))


def write_text(vectors: Vectors) -> Iterator[bytes]:
    yield f"{len(vectors.words)} {vectors.dim}\n".encode()
    yield from write_glove(vectors)


def write_binary(vectors: Vectors) -> Iterator[bytes]:
    yield f"{len(vectors.words)} {vectors.dim}\n".encode()
    yield from _blocks(vectors, lambda row: row.astype("<f4").tobytes())


def _numbers_in(line: bytes) -> int:
    """How many numbers end the line, after at least one field of word."""
    fields = line.split()[1:]
    return next(
        (n for n, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field)), len(fields)
    )


def read(file: IO[bytes], out: Collector, report: Callable[[], None]) -> str:
    """Returns the name of the format that it turned out to be."""
    header = _HEADER.fullmatch(first := file.readline(_LINE_BYTES))
    lines = iter(partial(file.readline, _LINE_BYTES), b"")
    sample = [line for line in islice(lines, 50) if line.strip()]
    widths = Counter(map(_numbers_in, sample if header else [first, *sample]))
    width = max(widths, key=lambda width: (widths[width] * bool(width), -width), default=0)
    text = 2 * sum(b"\0" not in line and _numbers_in(line) >= width > 0 for line in sample) >= len(
        sample
    )
    if header and not text:
        file.seek(len(first))
        out.expect(int(header[2]))
        word2vec_binary.read_rows(file, out, report)
    else:
        if header and int(header[2]) != width == 1:
            # The first line is not a header after all, but a numeric word with a one-number vector.
            header = None
        if header and widths[int(header[2])] * 2 >= len(sample):
            width = int(header[2])
        elif header:
            out.notes.append(
                f"The header announces {int(header[2]):,} dimensions, and the rows have {width:,}."
            )
        out.expect(width or 1)
        _read_text(
            chain([] if header else [first.removeprefix(b"\xef\xbb\xbf")], sample, lines),
            out,
            report,
        )
    if header:
        out.check_count(int(header[1]))
    return "GloVe text" if not header else "word2vec text" if text else "word2vec binary"


def _read_text(lines: Iterator[bytes], out: Collector, report: Callable[[], None]) -> None:
    for line in filter(bytes.strip, lines):
        # We split from the right, because some published files have spaces inside words.
        word, *numbers = line.rsplit(None, out.dim)
        word, surplus = word.strip(), word.split()[1:]
        if b"\t" not in word and line.startswith(word + b"\t"):
            # A tab ends the word, so the number in "route 66" is not one too many.
            surplus = []
        holds_numbers = surplus and (all(map(_NUMBER.fullmatch, surplus)) or _CELL.search(word))
        try:
            if len(numbers) != out.dim or holds_numbers:
                raise ValueError
            if b"," in numbers[0] + numbers[-1]:
                numbers = [number.replace(b",", b".") for number in numbers]
            row = np.array(list(map(float, numbers)))
        except ValueError:
            out.reject(f"without {out.dim:,} readable numbers", word)
        else:
            out.add(word, row)
        if out.rows % _BLOCK_ROWS == 0:
            report()
