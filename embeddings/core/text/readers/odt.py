"""OpenDocument texts and presentations, with their tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator

from embeddings.core.archives import packages
from embeddings.core.errors import InputError
from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.footnotes import Marks
from embeddings.core.text.readers.xml import Walker, blocks_of, text_blocks, without_prefixes

# Comments, deleted text, a note's mark, a pronunciation guide, a picture's description, a list
# item's number, and the fields that make page furniture.
# A flat file also holds the page headers.
HIDDEN = {
    "annotation", "tracked-changes", "note-citation", "ruby-text", "title", "desc", "number",
    "binary-data", "page-number", "page-count", "note-ref", "header-decl", "footer-decl",
    "master-styles",
}  # fmt: skip
SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_RAISED = re.compile(r"super|0*[1-9]")


class _Text(Walker):
    hidden_from = paragraphs = 0

    def __init__(self, marks: Marks) -> None:
        super().__init__()
        self.marks = marks
        self.style, self.raised_styles, self.hidden_styles = "", set[str](), set[str]()
        # For each open span, whether it is raised.
        self.spans: list[bool] = []
        # A note or a text box lies in the middle of a paragraph, and is read after it.
        self.asides: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.hidden_from:
            return
        attributes = without_prefixes(attributes)
        if tag in HIDDEN or (tag == "span" and attributes.get("style-name") in self.hidden_styles):
            self.hidden_from = len(self.path)
        elif tag == "style":
            self.style = attributes.get("name", "")
        elif tag == "text-properties":
            if _RAISED.match(attributes.get("text-position", "")):
                self.raised_styles.add(self.style)
            if attributes.get("display") == "none":
                self.hidden_styles.add(self.style)
        elif tag == "notes":
            self.found.append("\n")
        elif tag == "span":
            self.spans.append(attributes.get("style-name") in self.raised_styles)
        elif tag in ("p", "h"):
            self.paragraphs += 1
        elif tag in SPACES or tag == "note":
            self._write(SPACES.get(tag, " "))

    def end(self, tag: str) -> None:
        if self.hidden_from:
            self.hidden_from *= self.hidden_from != len(self.path)
        elif tag == "span":
            self.spans.pop()
        elif tag in ("p", "h"):
            # The lines of one slide belong together.
            self._write("\n" if "page" in self.path else "\n\n")
            self.paragraphs -= 1
            if not self.paragraphs:
                self.found += self.asides
                self.asides.clear()
        elif tag == "page":
            self.found.append("\n")

    def text(self, text: str) -> None:
        if self.paragraphs and not self.hidden_from:
            raised = bool(self.spans) and self.spans[-1]
            self._write(re.sub(r"[ \t\r\n]+", " ", text), raised)

    def _write(self, text: str, raised: bool = False) -> None:
        (self.asides if self.paragraphs > 1 else self.found).append(self.marks.strip(text, raised))


def content_of(file: File) -> Iterator[bytes | str]:
    if not file.head.startswith(b"PK"):
        yield from text_blocks(file)
        return
    package = file.enter_context(zipfile.ZipFile(file.source.path))
    if packages.entries(package, "META-INF/manifest.xml", "encryption-data"):
        raise InputError(f"{file.name} is locked with a password; save it again without one.")
    size = max(1, package.getinfo("content.xml").file_size)
    with package.open("content.xml") as part:
        for block in blocks_of(part):
            file.fraction = part.tell() / size
            yield block


def read(file: File) -> Iterator[Prose]:
    file.report.notes.append("Page headers, comments and deleted text are left out.")
    marks = Marks(file)
    yield Prose(lines_of(_Text(marks).walk(content_of(file))), "paragraph")
    marks.report()
