"""From a file's bytes to text: decompression, the check that it is text, and its encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from embeddings.core import limits
from embeddings.core.errors import InputError

_HEAD_BYTES = 64 * 1024
_DECOMPRESSORS: list[tuple[re.Pattern[bytes], Any]] = [
    (re.compile(rb"\x1f\x8b"), gzip),
    (re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2),
    (re.compile(rb"\xfd7zXZ\x00"), lzma),
]
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office or EPUB document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"{\\rtf": "a rich-text document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1a\x1b"))


@dataclass(frozen=True)
class Source:
    """A file to read, and the name that its owner knows it by."""

    name: str
    path: Path

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The decompressed bytes, and the file beneath them, whose position tells progress."""
        try:
            raw = self.path.open("rb")
        except OSError as error:
            raise InputError(
                f"{self.name} cannot be opened ({error.strerror}); check its path."
            ) from None
        with raw:
            head = raw.peek(10)
            module = next((m for magic, m in _DECOMPRESSORS if magic.match(head)), None)
            try:
                yield (module.open(raw) if module else raw), raw
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                # An errno means that the system failed (a full disk), not the file.
                if module is None or getattr(error, "errno", None):
                    raise
                raise InputError(
                    f"{self.name} is compressed, but damaged or cut short; "
                    "compress it again or use the plain text."
                ) from None

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[tuple[IO[str], IO[bytes]]]:
        with self.open() as (stream, raw):
            yield io.TextIOWrapper(stream, encoding, errors="replace"), raw


def check_is_text(source: Source, encoding: str = "auto") -> str | None:
    """Refuse an empty or binary file from its first bytes. Returns its encoding if they tell."""
    with source.open() as (stream, _):
        head = stream.read(_HEAD_BYTES)
    marked = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)
    if len(head) < _HEAD_BYTES and not head.decode(marked or "utf-8", "replace").strip():
        raise InputError(f"{source.name} is empty; choose a file with some text in it.")
    kind = next((kind for magic, kind in _SIGNATURES.items() if head.startswith(magic)), None)
    if kind is None:
        if encoding.startswith(("utf-16", "utf-32")):
            return encoding
        if marked:
            return marked
        if len(head) - len(head.translate(None, _CONTROL_BYTES)) <= len(head) // 50:
            return None
        guess = charset_normalizer.from_bytes(head, cp_isolation=["utf_16_le", "utf_16_be"]).best()
        if guess and " " in str(guess):
            return codecs.lookup(guess.encoding).name
    raise InputError(
        f"{source.name} is {kind or 'a binary file'}, not plain text; "
        "save or export its text as a .txt file and use that."
    )


def find_encoding(source: Source, encoding: str) -> str:
    """The encoding to read `source` in: the one asked for, or else the one that fits."""
    told = check_is_text(source, encoding)
    if encoding != "auto":
        return encoding
    if told:
        return told
    sample = _lines_beyond_ascii(source)
    text = sample.decode("utf-8", "replace")
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    # Other encodings seldom form valid UTF-8 by chance, so a few stray bytes are damage.
    if 2 * broken <= sum(character > "\x7f" for character in text):
        return "utf-8"
    matches = charset_normalizer.from_bytes(sample)
    best = matches.best()
    # Western text fits several Latin code pages equally well; the commonest wins the tie.
    if best is None or any(
        "cp1252" in match.could_be_from_charset and match.chaos <= best.chaos for match in matches
    ):
        return "cp1252"
    return codecs.lookup(best.encoding).name


def _lines_beyond_ascii(source: Source) -> bytes:
    """Only these lines tell encodings apart, and the first may come late in a file."""
    found = bytearray()
    with source.open() as (stream, _):
        for _ in range(limits.CORPUS_BYTES // _HEAD_BYTES):
            block = stream.read(_HEAD_BYTES) + stream.readline(_HEAD_BYTES)
            if not block or len(found) > _HEAD_BYTES:
                break
            if not block.isascii():
                found += b"".join(line for line in block.splitlines(True) if not line.isascii())
    return bytes(found)
