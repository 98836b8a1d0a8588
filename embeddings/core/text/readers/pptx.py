"""PowerPoint presentations. Each slide is one paragraph, and its speaker's notes are another."""

import zipfile
from collections.abc import Iterator

from embeddings.core.archives import packages
from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.footnotes import Marks
from embeddings.core.text.readers.xml import Walker, blocks_of

# The placeholders that repeat on every slide: its number, the date, the footer and the header.
_FURNITURE = {"sldNum", "dt", "ftr", "hdr"}


class _Slide(Walker):
    is_hidden = in_furniture = raised = line_is_open = False

    def __init__(self, marks: Marks) -> None:
        super().__init__()
        self.marks = marks

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "sld":
            self.is_hidden = attributes.get("show") in ("0", "false")
        elif tag == "ph":
            self.in_furniture = attributes.get("type") in _FURNITURE
        elif tag == "rPr":
            self.raised = attributes.get("baseline", "0")[:1] not in "-0"

    def end(self, tag: str) -> None:
        if tag == "sp":
            self.in_furniture = False
        elif tag == "r":
            self.raised = False
        elif tag in ("p", "br") and self.line_is_open:
            self.found.append(self.marks.strip("\n", False))
            self.line_is_open = False

    def text(self, text: str) -> None:
        # A field (`fld`) is a number or a date, and a `Fallback` repeats what stands before it.
        if self.path[-2:] == ["r", "t"] and not (
            self.is_hidden or self.in_furniture or "Fallback" in self.path
        ):
            self.found.append(self.marks.strip(text, self.raised))
            self.line_is_open |= not text.isspace()


def _slides(package: zipfile.ZipFile) -> list[str]:
    """The slides in the order that they are shown, which need not be that of their names."""
    main = packages.main_part(package) or "ppt/presentation.xml"
    parts = {each.id: each.part for each in packages.related(package, main)}
    listed = packages.entries(package, main, "sldId")
    ids = (value for entry in listed for name, value in entry.items() if name.endswith("}id"))
    return list(dict.fromkeys(parts[each] for each in ids))


def _text(file: File) -> Iterator[str]:
    package, marks = file.enter_context(zipfile.ZipFile(file.source.path)), Marks(file)
    slides, seen, hidden = _slides(package), set(), 0
    for number, name in enumerate(slides):
        file.fraction = number / len(slides)
        slide = _Slide(marks)
        with package.open(name) as part:
            yield from slide.walk(blocks_of(part))
        hidden += slide.is_hidden
        for each in [] if slide.is_hidden else packages.related(package, name):
            if each.kind in ("diagramData", "notesSlide") and each.part not in seen:
                seen.add(each.part)
                with package.open(each.part) as part:
                    yield from _Slide(marks).walk(blocks_of(part))
    file.report.left_out(hidden, "hidden slide")
    marks.report()


def read(file: File) -> Iterator[Prose]:
    file.report.notes.append("Slide numbers, footers and comments are left out.")
    yield Prose(lines_of(_text(file)), "paragraph")
