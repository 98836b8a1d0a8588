"""Word documents: the body with its tracked changes accepted, then the notes."""

import zipfile
from collections.abc import Iterator

from embeddings.core.archives import packages
from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.footnotes import Marks
from embeddings.core.text.readers.xml import Walker, blocks_of, without_prefixes

_USUAL_PARTS = {
    "officeDocument": "word/document.xml",
    "footnotes": "word/footnotes.xml",
    "endnotes": "word/endnotes.xml",
}
_BREAKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
# These would duplicate text. Word stores a text box twice, moved text in both its old and its new
# place, and a pronunciation guide (`rt`) beside its word.
_HIDDEN = {"Fallback", "moveFrom", "rt"}
_NOTE_REFERENCES = {"footnoteReference", "endnoteReference"}
_NOTE_STYLES = {"FootnoteReference", "EndnoteReference"}


class _Part(Walker):
    # Whether the current run is raised, a mark that the author chose for a note, or hidden.
    raised = is_own_mark = is_hidden = False

    def __init__(self, marks: Marks) -> None:
        super().__init__()
        self.marks = marks

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "txbxContent":
            self.found.append("\n\n")
        elif tag == "r":
            self.raised = self.is_own_mark = self.is_hidden = False
        elif tag == "vanish" and self.path[-3:-1] == ["r", "rPr"]:
            self.is_hidden = without_prefixes(attributes).get("val") not in ("0", "false", "off")
        elif tag in ("vertAlign", "rStyle") and self.path[-3:-1] == ["r", "rPr"]:
            value = without_prefixes(attributes).get("val")
            self.raised |= value == "superscript" or value in _NOTE_STYLES
        elif tag in _NOTE_REFERENCES:
            self.is_own_mark = "customMarkFollows" in without_prefixes(attributes)
            self.found.append(" ")

    def end(self, tag: str) -> None:
        if tag in _BREAKS:
            self.found.append(self.marks.strip(_BREAKS[tag], False))

    def text(self, text: str) -> None:
        if self.path[-1:] != ["t"] or self.is_hidden or not _HIDDEN.isdisjoint(self.path):
            return
        if self.is_own_mark:
            self.marks.count += 1
            self.is_own_mark = False
        else:
            self.found.append(self.marks.strip(text, self.raised))


def _parts(package: zipfile.ZipFile) -> list[str]:
    """Word's web version and other programs use other names, which the relationships give."""
    parts = dict(_USUAL_PARTS)
    if main := packages.main_part(package):
        parts |= {each.kind: each.part for each in packages.related(package, main)}
        parts["officeDocument"] = main
    return [parts[kind] for kind in _USUAL_PARTS if packages.holds(package, parts[kind])]


def _text(file: File) -> Iterator[str]:
    package, marks = file.enter_context(zipfile.ZipFile(file.source.path)), Marks(file)
    for name in _parts(package):
        with package.open(name) as part:
            yield from _Part(marks).walk(blocks_of(part))
    marks.report()


def read(file: File) -> Iterator[Prose]:
    file.report.notes.append("Page headers, comments and deleted text are left out.")
    yield Prose(lines_of(_text(file)), "paragraph")
