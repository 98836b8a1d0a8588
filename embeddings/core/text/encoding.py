"""Finds the encoding of some bytes, with chardet."""

import codecs
from pathlib import Path
from typing import NamedTuple

import chardet

# chardet needs its input in memory, so a larger file is judged by a part of it.
SAMPLE_BYTES = 16 * 2**20
# chardet scores a book in a legacy code page above this. A line or two of such text scores lower.
_SURE = 0.6
# Read as UTF-8, text in a code page has more broken characters than sound ones beyond ASCII.
_SOUND_FOR_EACH_BROKEN = 10


class Guess(NamedTuple):
    encoding: str
    is_sure: bool
    # chardet says this of text with control characters too, such as a log with colour codes.
    looks_binary: bool


def sample_of(path: Path) -> bytes:
    """The first part of the file that shows its encoding. ASCII could be in any."""
    with path.open("rb") as file:
        parts = iter(lambda: file.read(SAMPLE_BYTES) + file.readline(2**16), b"")
        first = next(parts, b"")
        # UTF-16 and the ISO 2022 encodings show themselves by control characters.
        if not first.isascii() or b"\0" in first or b"\x1b" in first:
            return first
        later = next((part for part in parts if not part.isascii()), None)
    return first if later is None else later


def _is_damaged_utf8(sample: bytes) -> bool:
    text = sample.decode(errors="replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return 0 < broken * _SOUND_FOR_EACH_BROKEN <= sound


def guess_encoding(sample: bytes) -> Guess:
    """ASCII is reported as UTF-8, and so is anything that chardet does not take for text."""
    # chardet rules UTF-8 out at the first broken byte, and then picks any code page.
    if _is_damaged_utf8(sample):
        sample = sample.decode(errors="ignore").encode()
    found = chardet.detect(
        sample,
        max_bytes=max(len(sample), 1),
        prefer_superset=True,
        compat_names=False,
        # These two spell other scripts in ASCII, and source code can look like them.
        exclude_encodings=("hz", "utf-7"),
    )
    name = found["encoding"]
    is_ascii = name == "cp1252" and sample.isascii()
    encoding = "utf-8" if name is None or is_ascii else codecs.lookup(name).name
    return Guess(encoding, found["confidence"] >= _SURE, name is None)


def known_encoding(name: str) -> str | None:
    """Python's name for a text encoding, or None if `name` is not one."""
    try:
        # Decoding also rejects codecs such as base64, which do not produce text.
        bytes(4).decode(name, "replace")
    except (LookupError, ValueError):
        return None
    return codecs.lookup(name).name
