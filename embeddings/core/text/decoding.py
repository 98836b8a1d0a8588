"""Whether some bytes are text, and in which encoding."""

import codecs
import re
from pathlib import Path

import charset_normalizer

from embeddings.core.text import code_pages

_BLOCK_BYTES = 2**16
_ENOUGH_EVIDENCE_BYTES = 300
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1a\x1b"))
_DECLARED = re.compile(rb"""<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I)
# What people's files come in. Offered more, the detector now and then prefers a curiosity.
_CANDIDATES = [
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874",
    "iso8859_2", "iso8859_5", "iso8859_7", "koi8_r", "cp866", "mac_roman", "cp932", "euc_jp",
    "gb18030", "big5", "cp949",
    "koi8_u", "iso8859_6",
]  # fmt: skip


def known_encoding(name: str) -> str | None:
    try:
        # Refuses codecs such as base64 too, which do not decode to text.
        b"\0\0\0\0".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    return codecs.lookup(name).name


def evident_encoding(head: bytes) -> str | None:
    """The encoding, if the first bytes tell it: by a mark, or as UTF-16 without one."""
    for mark, name in _MARKS.items():
        if head.startswith(mark):
            return name
    if b"\x1b$B" in head and head.isascii():
        return "iso2022_jp"
    if not _has_many_controls(head):
        return None
    for name in ("utf-16-le", "utf-16-be"):
        text = head[: len(head) // 4 * 4].decode(name, "replace")
        visible = "".join(text.split())
        odd = sum(not c.isprintable() or c == "\ufffd" for c in visible)
        # In the wrong byte order, spaces and line ends are other characters.
        if (" " in text or "\n" in text) and odd <= len(visible) // 100:
            return name
    return None


def _has_many_controls(head: bytes) -> bool:
    return len(head) - len(head.translate(None, _CONTROL_BYTES)) > max(2, len(head) // 50)


def is_binary(head: bytes) -> bool:
    # Some programs pad a text with zeros to a block's length.
    if not evident_encoding(head):
        head = head.rstrip(b"\0") or head
    if evident_encoding(head) or not _has_many_controls(head):
        return False
    # Text that is strewn with control characters is still mostly letters in valid UTF-8.
    text = head.decode("utf-8", "replace")
    return text.count("\ufffd") > 1 or sum(c.isalpha() or c == " " for c in text) < 0.7 * len(text)


def declared_encoding(head: bytes) -> str | None:
    """A legacy encoding that an XML or HTML file names for itself."""
    declared = (match := _DECLARED.search(head[:2048])) and known_encoding(match[1].decode())
    if not declared or declared.startswith(("utf", "ascii")):
        return None
    # As browsers do: files that say Latin-1 use Windows' quotes and dashes.
    return "cp1252" if declared == "iso8859-1" else declared


def find_encoding(path: Path, head: bytes) -> tuple[str, bool]:
    """The encoding, and whether the evidence for it is good."""
    if evident := evident_encoding(head):
        return evident, True
    sample = _lines_beyond_ascii(path)
    text = sample.decode("utf-8", "replace")
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    # Other encodings seldom form valid UTF-8 by chance, so a few stray bytes are damage.
    if 3 * broken <= sum(character > "\x7f" for character in text):
        return "utf-8", True
    if declared := declared_encoding(head):
        return declared, True
    runs = re.findall(rb"[\x80-\xff]+", sample)
    beyond_ascii = sum(map(len, runs))
    best = charset_normalizer.from_bytes(
        sample, cp_isolation=_CANDIDATES, preemptive_behaviour=False
    ).best()
    guess = codecs.lookup(best.encoding).name if best else "cp1252"
    # Accents come one or two at a time among plain letters, and other scripts in whole words.
    if guess in code_pages.LATIN or (
        beyond_ascii < 1.5 * len(runs) and beyond_ascii < len(sample) / 4
    ):
        page, strange = code_pages.latin_code_page(sample)
        return page, strange < 0.1
    return guess, beyond_ascii >= _ENOUGH_EVIDENCE_BYTES


def _lines_beyond_ascii(path: Path) -> bytes:
    """Only these lines tell encodings apart, and the first may come late in a file."""
    found = bytearray()
    with path.open("rb") as file:
        while len(found) < _BLOCK_BYTES and (block := file.read(_BLOCK_BYTES)):
            block += file.readline(_BLOCK_BYTES)
            if not block.isascii():
                found += b"".join(line for line in block.splitlines(True) if not line.isascii())
    return bytes(found)
