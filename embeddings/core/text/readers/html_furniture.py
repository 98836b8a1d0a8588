"""Leaves hidden elements, footnote marks and page numbers out of HTML."""

import re
from collections import Counter

from embeddings.core.text.readers.html_text import BLOCKS, TextParser

Attributes = list[tuple[str, str | None]]

_VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
}
# These may omit their end tag. The next one then ends them, unless it is in an inner list or table.
_ITEMS = {"li", "dd", "dt", "td", "th", "tr", "option"}
_CONTAINERS = ("ul", "ol", "dl", "table")
_INVISIBLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_CLASS_RULE = re.compile(r"(?:^|\})([^{}@]{1,500}+)\{([^{}]{0,2000}+)(?=\})")
_AT_RULE = re.compile(r"@[^{};]{1,300}+\{(?:[^{}]|\{[^{}]*+\})*+\}")
# What Project Gutenberg, Wikipedia, Pandoc, EPUB and ARIA call a footnote mark or a page number.
_MARK_NAMES = {
    "pagenum", "pageno", "pagebreak", "doc-pagebreak", "fnanchor", "noteref", "doc-noteref",
    "footnote-ref", "footnote-reference", "mw-ref",
}  # fmt: skip
_MARK = re.compile(r"\s*(?:[\[(]\w{1,4}[\])]|\d{1,3}(?:[,–-] ?\d{1,3})*|[*†‡§]+)\s*")
_LONGEST_MARK = 20
# After a number or a short symbol, as in 10² or km², a raised number is an exponent.
_TAKES_EXPONENT = re.compile(r"(?:\d|(?<![^\W\d_])(?:[^\W\d_]|[kcm]m|ft))\Z")


class FurnitureParser(TextParser):
    def __init__(self, keep_line_breaks: bool = False) -> None:
        super().__init__(keep_line_breaks)
        self.marks = self.hidden_elements = self.hidden_characters = 0
        self._hidden_classes = {"hidden", "d-none"}
        # The element that is being skipped, followed by the open elements inside it.
        self._skipped: list[str] = []
        self._open: Counter[str] = Counter()
        # A <sup> or a link is held back until its end shows whether it is a footnote mark.
        self._held_tag = self._held_text = self._before = ""
        self._held_link = False

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if self._skipped and self._ends_skipped(tag):
            self._stop_skipping()
        if self._skipped or (attrs and tag not in _VOID and self._starts_skipping(tag, attrs)):
            if tag not in _VOID:
                self._skipped.append(tag)
                self._open[tag] += 1
            return
        is_link = tag == "a" and "#" in (dict(attrs).get("href") or "")
        if self._held_tag and tag in BLOCKS:
            self._release()
        elif self._held_tag:
            self._held_link |= is_link
        elif is_link or tag == "sup":
            self._held_tag, self._held_link = tag, is_link
        super().handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if self._open[tag]:
            while (closed := self._skipped.pop()) != tag:
                self._open[closed] -= 1
            self._open[tag] -= 1
            return
        if self._skipped and tag in _VOID:
            return
        # This ends an element around the skipped one, whose own end tag was left out.
        self._stop_skipping()
        if tag == self._held_tag and self._holds_mark():
            self.marks += 1
            self._held_tag = self._held_text = ""
        elif tag == self._held_tag or tag in BLOCKS:
            self._release()
        super().handle_endtag(tag)

    def handle_data(self, data: str) -> None:
        if self.hidden_by[-1:] == ["style"]:
            self._read_stylesheet(data)
        elif self._skipped:
            self.hidden_characters += len(data.strip()) * (not self.cdata_elem)
        elif self._held_tag:
            self._held_text += data
            if len(self._held_text) > _LONGEST_MARK:
                self._release()
        else:
            self._before = data[-5:]
            super().handle_data(data)

    def close(self) -> None:
        super().close()
        self._release()

    @property
    def is_skipping(self) -> bool:
        return bool(self._skipped)

    def _starts_skipping(self, tag: str, attrs: Attributes) -> bool:
        values = {name: value or "" for name, value in attrs}
        classes = values.get("class", "").split()
        names = [*classes, *values.get("role", "").split(), *values.get("epub:type", "").split()]
        if tag not in BLOCKS - {"div"} and not _MARK_NAMES.isdisjoint(names):
            self.marks += 1
            return True
        # Some pages hide everything until their scripts have run.
        hidden = tag not in ("html", "body") and bool(
            values.get("hidden", "until-found") != "until-found"
            or _INVISIBLE.search(values.get("style", ""))
            # A page shows such an element again through a further class, such as d-md-block.
            or (len(classes) == 1 and classes[0] in self._hidden_classes)
        )
        self.hidden_elements += hidden
        return hidden

    def _ends_skipped(self, tag: str) -> bool:
        if (outer := self._skipped[0]) == "p":
            return tag in BLOCKS
        return tag == outer and tag in _ITEMS and not any(map(self._open.get, _CONTAINERS))

    def _stop_skipping(self) -> None:
        self._skipped.clear()
        self._open.clear()

    def _holds_mark(self) -> bool:
        if not _MARK.fullmatch(self._held_text):
            return False
        if self._held_tag == "sup":
            return self._held_link or not _TAKES_EXPONENT.search(self._before)
        # A numbered link that stands apart, as in "see chapter 12", is part of the sentence.
        return bool(self._before[-1:].strip()) or not self._held_text.strip().isdigit()

    def _release(self) -> None:
        text, self._held_tag, self._held_text = self._held_text, "", ""
        if text:
            self.handle_data(text)

    def _read_stylesheet(self, css: str) -> None:
        """Note the classes that a rule hides. Rules for print or for small screens do not count."""
        for selectors, declarations in _CLASS_RULE.findall(_AT_RULE.sub("", css)):
            if _INVISIBLE.search(declarations):
                simple = (re.fullmatch(r"\s*\.([\w-]+)\s*", each) for each in selectors.split(","))
                self._hidden_classes.update(found[1] for found in simple if found)
