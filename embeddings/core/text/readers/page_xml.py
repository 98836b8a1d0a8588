"""PAGE XML, in which Transkribus and OCR-D keep the text of one scanned page."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.xml import Walker, text_blocks

# The same text may be given at each of these levels. For each, what stands between its parts.
_LEVELS = {
    "Page": "\n\n",
    "TableRegion": "\n",
    "TextRegion": "\n",
    "TableCell": "\n",
    "TextLine": " ",
    "Word": "",
    "Glyph": "",
}
_LINE_AND_BELOW = ("TextLine", "Word", "Glyph")
_FURNITURE = ("header", "footer", "page-number", "catch-word", "signature-mark")
# Transkribus gives an element's place among its siblings in the attribute `custom`.
_CUSTOM_INDEX = re.compile(r"readingOrder\s*\{\s*index:\s*(\d+)")

Place = tuple[float, ...]
# Whatever is given no place comes last, in the file's order.
_LAST: Place = (math.inf,)


@dataclass
class _Element:
    place: Place
    is_furniture: bool
    # Its own readings, each with its index. The one with the lowest index is the best.
    readings: list[tuple[float, list[str]]] = field(default_factory=list)
    parts: list[tuple[Place, str]] = field(default_factory=list)
    # The first place that the reading order gives to a region inside it.
    first_listed: Place = _LAST


def _numbers(attributes: dict[str, str], *names: str) -> Place:
    """The values of these attributes, or nothing unless all of them are numbers."""
    values = [attributes.get(name, "").strip() for name in names]
    return tuple(map(float, values)) if all(map(str.isdecimal, values)) else ()


class _Page(Walker):
    def __init__(self, file: File) -> None:
        super().__init__()
        self.file = file
        self.open: list[_Element] = []
        # Each region's place in the reading order, and that of each open group in the order.
        self.order: dict[str, Place] = {}
        self.groups: list[int] = []
        self.size = self.furniture = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _LEVELS:
            kind, custom = attributes.get("type"), attributes.get("custom", "")
            is_furniture = any(kind == name or f"type:{name};" in custom for name in _FURNITURE)
            listed = self.order.get(attributes.get("id", ""), _LAST)
            for outer in self.open:
                outer.first_listed = min(outer.first_listed, listed)
            self.open.append(_Element(self._place(tag, attributes), is_furniture))
        elif tag == "TableCellRole" and self.open:
            self.open[-1].place = _numbers(attributes, "rowIndex", "columnIndex") or _LAST
        elif tag == "TextEquiv" and self.path[-2] in _LEVELS:
            self.open[-1].readings.append(((_numbers(attributes, "index") or _LAST)[0], []))
        elif "ReadingOrder" in self.path:
            self.groups.append(int(attributes.get("index", len(self.order))))
            if region := attributes.get("regionRef"):
                self.order[region] = tuple(self.groups)

    def _place(self, tag: str, attributes: dict[str, str]) -> Place:
        if self.order and tag.endswith("Region"):
            return self.order.get(attributes.get("id", ""), _LAST)
        custom = _CUSTOM_INDEX.search(attributes.get("custom", ""))
        given = _numbers(attributes, "row", "col") or _numbers(attributes, "index")
        return given or ((float(custom[1]),) if custom else _LAST)

    def end(self, tag: str) -> None:
        if tag in _LEVELS:
            self._close(tag, self.open.pop())
        elif "ReadingOrder" in self.path and self.groups:
            self.groups.pop()

    def text(self, text: str) -> None:
        if self.path[-2:] == ["TextEquiv", "Unicode"] and self.path[-3] in _LEVELS:
            self.open[-1].readings[-1][1].append(text)
            self.size += len(text)
            self.file.check_record(self.size)

    def _close(self, tag: str, element: _Element) -> None:
        readings = sorted(element.readings, key=lambda reading: reading[0])
        own = next(filter(None, ("".join(texts).strip() for _, texts in readings)), "")
        parts = sorted(element.parts, key=lambda part: part[0])
        joined = _LEVELS[tag].join(text for _, text in parts)
        # People correct the text line by line, so a line's own text is the most reliable.
        text = (own or joined) if tag in _LINE_AND_BELOW else (joined or own)
        if text and element.is_furniture and self.file.options.drop_furniture:
            self.furniture += 1
        elif text and self.open:
            # The reading order may list a table's cells or a region's parts, and not the whole.
            is_unlisted = self.order and element.place == _LAST and tag.endswith("Region")
            place = element.first_listed if is_unlisted else element.place
            self.open[-1].parts.append((place, text))
        elif text:
            self.found.append(f"{text}\n\n")


def read(file: File) -> Iterator[Prose]:
    page = _Page(file)
    yield Prose(lines_of(page.walk(text_blocks(file))), "paragraph")
    file.report.left_out(page.furniture, "region", "of page furniture")
