"""The text layer of a PDF. There is no OCR."""

import re
from collections.abc import Iterator

import pypdfium2

from embeddings.core.errors import InputError
from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose

# PDFium's marks for a hyphen that only broke a word across lines.
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe](\r\n)?")
_PAGE_NUMBER = re.compile(r"\A\s*\d{1,4}\s*\n|\n\s*\d{1,4}\s*\Z")


def _pages(file: File) -> Iterator[str]:
    try:
        document = pypdfium2.PdfDocument(file.source.path)
    except pypdfium2.PdfiumError as error:
        if "password" not in str(error).lower():
            raise
        raise InputError(
            f"{file.name} is locked with a password; save a copy without one."
        ) from None
    file.callback(document.close)
    blank = numbers = 0
    for number, page in enumerate(document):
        file.fraction = number / len(document)
        text = _LINE_END_HYPHEN.sub("", page.get_textpage().get_text_range()).replace("\r\n", "\n")
        page.close()
        text, found = _PAGE_NUMBER.subn("", text)
        blank += not text.strip()
        numbers += found
        yield text + "\n"
    if blank == len(document):
        raise InputError(
            f"{file.name} has no text, only pictures, as a scan has; run it through OCR first."
        )
    file.report.left_out(numbers, "page number")
    file.report.left_out(
        blank, "page", "with no text (blank or scanned)", warn=blank > len(document) / 10
    )


def read(file: File) -> Iterator[Prose]:
    # A PDF does not say where its paragraphs end.
    yield Prose(lines_of(_pages(file)), "file")
