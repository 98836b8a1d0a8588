"""XML and TEI. No entity is ever expanded or fetched."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from html.entities import html5
from itertools import chain
from typing import IO
from xml.parsers import expat

from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.footnotes import Marks
from embeddings.core.text.readers.html import BLOCK_CHARACTERS

_PARAGRAPHS = {
    "p",
    "para",
    "ab",
    "lg",
    "sp",
    "head",
    "div",
    "item",
    "row",
    "title",
    "note",
    "abstract",
}
_LINES = {"l", "lb", "br", "speaker", "s"}
# These may stand inside a word.
_INLINE = {
    "abbr", "add", "am", "b", "bold", "c", "choice", "corr", "del", "em", "emph", "ex", "expan",
    "g", "hi", "i", "italic", "orig", "reg", "seg", "sic", "span", "strong", "sub", "subst",
    "sup", "supplied", "u", "unclear",
}  # fmt: skip
_HIDDEN = {"teiHeader", "fw", "del", "rdg"}
# TEI's <choice> gives a word in both its original and its edited form. We read the edited one.
_HIDDEN_IN_CHOICE = {"sic", "orig", "abbr"}
# The attributes by which TEI and JATS say that an element is raised, or points to a note.
_MARK_ATTRIBUTES = ("rend", "rendition", "style", "place", "type", "ref-type")
_MARK_VALUE = re.compile(r"(?i)\b(sup|super|superscript|fn|(foot|end)?note(Anchor|ref)?)\b")


def blocks_of(part: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(part.read, 2**16), b"")


def text_blocks(file: File) -> Iterator[str]:
    text = file.open_text()
    # expat refuses a blank line before the declaration.
    first = text.read(BLOCK_CHARACTERS).lstrip()
    return chain([first], iter(partial(text.read, BLOCK_CHARACTERS), ""))


def without_prefixes(attributes: dict[str, str]) -> dict[str, str]:
    return {name.rpartition(":")[2]: value for name, value in attributes.items()}


def _may_be_mark(tag: str, attributes: dict[str, str]) -> bool:
    values = (attributes.get(name, "") for name in _MARK_ATTRIBUTES)
    return tag == "sup" or (
        tag in ("hi", "seg", "ref", "xref") and any(map(_MARK_VALUE.search, values))
    )


class Walker:
    """Streams XML through the `start`, `end` and `text` of a subclass, which fill `found`."""

    def __init__(self) -> None:
        self.path: list[str] = []
        self.found: list[str] = []
        self.entities = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None: ...
    def end(self, tag: str) -> None: ...
    def text(self, text: str) -> None: ...

    def walk(self, blocks: Iterable[str | bytes]) -> Iterator[str]:
        parser = expat.ParserCreate()
        # With a default handler, expat reports an entity and does not expand it. With a foreign
        # DTD assumed, an undeclared one such as &nbsp; is no error.
        parser.DefaultHandler = lambda _: None
        parser.UseForeignDTD(True)
        parser.SkippedEntityHandler = self._entity
        parser.ExternalEntityRefHandler = self._external
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.buffer_text = self.text, True
        for block in blocks:
            parser.Parse(block)
            yield "".join(self.found)
            self.found.clear()
        parser.Parse(b"", True)
        yield "".join(self.found) + "\n\n"

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.path.append(name.rpartition(":")[2])
        if len(self.path) > 1000:
            raise ValueError("its elements are nested over 1,000 deep")
        self.start(self.path[-1], attributes)

    def _end(self, name: str) -> None:
        self.end(self.path[-1])
        self.path.pop()

    def _entity(self, name: str, is_parameter: bool) -> None:
        self.entities += f"{name};" not in html5
        self.text(html5.get(f"{name};", " "))

    def _external(self, *_: object) -> int:
        self._entity("", False)
        return 1


class Document(Walker):
    is_tei = joining = False
    hidden_from = raised_from = 0

    def __init__(self, marks: Marks) -> None:
        super().__init__()
        self.marks = marks

    def hides(self, tag: str) -> bool:
        return tag in _HIDDEN or (tag in _HIDDEN_IN_CHOICE and self.path[-2:-1] == ["choice"])

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.raised_from and _may_be_mark(tag, attributes):
            self.raised_from = len(self.path)
        self.is_tei |= len(self.path) == 1 and tag.lower().startswith("tei")
        if not self.hidden_from and self.hides(tag):
            self.hidden_from = len(self.path)
        if attributes.get("break") == "no":
            self.joining = True
            while self.found and not self.found[-1].strip():
                self.found.pop()
            self.found[-1:] = [text.rstrip(" -") for text in self.found[-1:]]
        self._gap(tag)

    def end(self, tag: str) -> None:
        self._gap(tag)
        if self.hidden_from == len(self.path):
            self.hidden_from = 0
        if self.raised_from == len(self.path):
            self.raised_from = 0

    def text(self, text: str) -> None:
        text = re.sub(r"[ \t\r\n]+", " ", text.lstrip() if self.joining else text)
        if text and not self.hidden_from:
            self.found.append(self.marks.strip(text, bool(self.raised_from)))
            self.joining = False

    def _gap(self, tag: str) -> None:
        if self.hidden_from or self.joining or tag in _INLINE:
            return
        if tag in _PARAGRAPHS or len(self.path) == 2:
            self.found.append("\n\n")
        elif tag in _LINES and not "".join(self.found[-3:]).rstrip(" ").endswith("\n"):
            self.found.append("\n")
        else:
            self.found.append(" ")

    def write_notes(self, file: File) -> None:
        self.marks.report()
        why = "(entities are never expanded)"
        file.report.left_out(self.entities, "entity reference", why, warn=True)


def read(file: File) -> Iterator[Prose]:
    document = Document(Marks(file))
    yield Prose(lines_of(document.walk(text_blocks(file))), "paragraph")
    document.write_notes(file)
    if document.is_tei:
        file.report.format = "TEI"
        file.report.notes.append(
            "The header, page furniture and deleted or variant readings are left out."
        )
