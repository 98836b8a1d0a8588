"""Tells a word2vec or GloVe file from a table, and gives each to its reader."""

import re
import shutil
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import IO

from embeddings.core import limits
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.formats import cells, tables, word2vec
from embeddings.core.formats.collector import Collector
from embeddings.core.text.encoding import guess_encoding, sample_of

JSON_START = re.compile(
    r'\s*(\{\s*"(\\.|[^"\n])*"\s*:|\[\s*(\[\s*[-\d]|\{\s*"|"(\\.|[^"\n])*"\s*[,\]]))'
)
_GLOVE_LINE = re.compile(r"\S++( -?\d[-+\d.e]*+)++\s*")
_SAMPLE_LINES = 400
_SAMPLE_CHARACTERS = 2**20
# No program writes a number and its separator in more than 30 characters.
_LONGEST_ROW = 30 * limits.IMPORTED_DIMENSIONS


def open_text(source: Source, notes: list[str]) -> IO[str]:
    """Bytes that the encoding lacks are kept, so that the collector can write them out."""
    encoding = guess_encoding(sample_of(source.path)).encoding
    if not encoding.startswith("utf"):
        notes.append(
            f"Read {source.name} as {encoding}; if its words look wrong, save it as UTF-8."
        )
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    return source.path.open(
        encoding="utf-8-sig" if encoding == "utf-8" else encoding, errors=errors
    )


def read(source: Source, out: Collector, report: Callable[[float], None]) -> str:
    """Returns the name of the format that it turned out to be."""
    path = _as_utf8(source, out.path.with_name("utf-8.txt"))
    size = path.stat().st_size
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        lines = _first_lines(text)
    if JSON_START.match("".join(lines[:5])) and not _GLOVE_LINE.fullmatch(lines[0]):
        raise InputError(
            f"{source.name} is JSON, from which Firth takes only the words of a matrix; give it "
            "together with the matrix, or save the vectors as CSV."
        )
    may_be_table = lines and "\0" not in lines[0] and max(map(len, lines)) <= _LONGEST_ROW
    if may_be_table and not tables.is_word2vec(lines):
        separator = tables.separator_of(lines)
        sample = tables.sample_of(cells.rows_of(iter(lines), separator))
        layout = tables.layout_of(sample, out.has_word_file)
        if layout and not tables.is_glove(lines, separator, layout, out.has_word_file):
            with open_text(Source(source.name, path), out.notes) as text:
                rows = cells.rows_of(cells.lines_of(text), separator)
                tables.read(rows, out, lambda: report(text.buffer.tell() / size))  # type: ignore[attr-defined]
            if separator == "\t":
                return "Embedding Projector" if out.is_wordless else "TSV"
            return "table" if separator == " " else "CSV"
    with path.open("rb") as file:
        return word2vec.read(file, out, lambda: report(file.tell() / size))


def _first_lines(text: IO[str]) -> list[str]:
    lines, size = [], 0
    for line in islice(cells.lines_of(text), _SAMPLE_LINES):
        lines += [line] if line.strip() else []
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    return lines


def _as_utf8(source: Source, copy: Path) -> Path:
    """Copy the file as UTF-8 with LF line ends, if it is UTF-16 (as Windows tools save text) or
    ends its lines with a lone CR (as old Mac tools do). A binary file must be left as it is."""
    head = source.head()
    # chardet gives these two names only to a file that starts with a byte-order mark.
    guess = guess_encoding(head).encoding
    encoding = guess if guess in ("utf-16", "utf-32") else "utf-8"
    if encoding == "utf-8" and (b"\n" in head or b"\r" not in head):
        return source.path
    with (
        source.path.open(encoding=encoding, errors="replace") as text,
        copy.open("w", encoding="utf-8") as out,
    ):
        shutil.copyfileobj(text, out)
    return copy
