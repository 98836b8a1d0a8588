"""The text layer of a PDF. There is no OCR."""

import atexit
import json
import re
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

import regex

from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers import pdf_process
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.pdf_order import Glyph, reading_order
from embeddings.core.text.readers.running_heads import RunningHeads
from embeddings.core.text.tokenizers import UNSPACED

# PDFium's marks for a hyphen at the end of a line.
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe](\r\n)?")
_PAGE_NUMBER = re.compile(r"\A\s*\d{1,4}\s*\n|\n\s*\d{1,4}\s*\Z")
# A page's last word, if it may go on overleaf, and the space after it.
_PAGE_END = regex.compile(rf"(?r)(?:(?:\S+[-\u2010¬⸗\u00ad]\s*)+|(?:{UNSPACED}\n?)+)?\s*\Z")


# Starting a process takes longer than reading a short PDF, so we keep one for the next file.
_idle: "list[subprocess.Popen[str]]" = []


def _stop(process: "subprocess.Popen[str]") -> None:
    process.kill()
    process.communicate()


@contextmanager
def _extractor() -> Iterator["subprocess.Popen[str]"]:
    process = _idle.pop() if _idle else None
    # After a fork, `poll` reports the parent's process as ended.
    if process is None or process.poll() is not None:
        # With -P, our html.py and xml.py in the program's folder do not hide Python's own.
        command = [sys.executable, "-P", pdf_process.__file__]
        pipe, silent = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=silent, text=True)
    try:
        yield process
    except BaseException:
        _stop(process)
        raise
    _idle.append(process)


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


def _receive(process: "subprocess.Popen[str]", file: File, page: int) -> dict[str, Any]:
    assert process.stdout
    if not (line := process.stdout.readline()).endswith("\n"):
        if process.wait() != pdf_process.TOO_DENSE:
            raise ValueError(f"the PDF library failed on page {page:,}")
        raise InputError(
            f"Page {page:,} of {file.name} holds too much: a page may take "
            f"{wording.size(limits.PDF_PAGE_BYTES)} of memory and {limits.PDF_PAGE_SECONDS} "
            "seconds to read. Remove that page, or save the text as a .txt file."
        )
    message: dict[str, Any] = json.loads(line)
    if "password" in message.get("error", "").lower():
        raise InputError(f"{file.name} is locked with a password; save a copy without one.")
    if "error" in message:
        raise ValueError(message["error"])
    return message


def _raw_pages(file: File) -> Generator[dict[str, Any], None, None]:
    request = {
        "path": str(file.source.path.resolve()),
        "page_bytes": limits.PDF_PAGE_BYTES,
        "page_seconds": limits.PDF_PAGE_SECONDS,
    }
    with _extractor() as process:
        print(json.dumps(request), file=process.stdin, flush=True)
        pages = _receive(process, file, 1)["pages"]
        for number in range(pages):
            file.fraction = number / pages
            yield _receive(process, file, number + 1)


def _without(text: str, spans: list[list[int]]) -> str:
    bounds = [0, *(bound for span in spans for bound in span), len(text)]
    return "".join(text[start:stop] for start, stop in zip(bounds[::2], bounds[1::2], strict=True))


def _pages(file: File) -> Iterator[str]:
    options = file.options
    # With the hyphen put back, the cleaner can tell a broken word from a compound. The tokenizers
    # that take text as it is get no cleaner, so for them every such word is joined.
    hyphen = "" if options.takes_text_as_it_is else "-\n"
    pages = blank = numbers = marks = 0
    for page in file.enter_context(closing(_raw_pages(file))):
        text = page["text"]
        if page["glyphs"]:
            text = reading_order([Glyph(*glyph) for glyph in page["glyphs"]])
        elif options.drop_furniture:
            text, marks = _without(text, page["raised"]), marks + len(page["raised"])
        text, found = _PAGE_NUMBER.subn(
            "", _LINE_END_HYPHEN.sub(hyphen, text).replace("\r\n", "\n")
        )
        pages += 1
        blank += not text.strip()
        numbers += found
        yield text
    if blank == pages:
        raise InputError(
            f"{file.name} has no text, only pictures, as a scan has; run it through OCR first."
        )
    file.report.left_out(numbers, "page number")
    file.report.left_out(marks, "footnote mark")
    file.report.left_out(blank, "page", "with no text (blank or scanned)", warn=blank > pages / 10)


def _with_breaks(file: File, pages: Iterator[str]) -> Iterator[str]:
    """A form feed must not cut a word in two, so a word that runs over counts for the next page."""
    held = ""
    for number, page in enumerate(pages, 1):
        if page.strip():
            end = found.start() if (found := _PAGE_END.search(held)) else len(held)
            breaks, file.last_page = number - max(1, file.last_page), number
            yield held[:end] + breaks * "\f" + held[end:]
            held = ""
        held += page.replace("\f", " ") + "\n"
    yield held


def _text(file: File) -> Iterator[str]:
    heads, pages = RunningHeads(), _pages(file)
    yield from _with_breaks(file, heads.strip(pages) if file.options.drop_furniture else pages)
    file.report.left_out(heads.lines, "running head")
    file.removed_characters += heads.characters


def read(file: File) -> Iterator[Prose]:
    # A PDF does not say where its paragraphs end.
    yield Prose(lines_of(_text(file)), "file")
