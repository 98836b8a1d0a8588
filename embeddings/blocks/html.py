"""Renders an answer's blocks as HTML. Jupyter shows this, and the portal's pages add to it."""

from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup, escape

from embeddings.blocks import kinds
from embeddings.blocks.inline import Action, Line, Link, Quiet, Strong, Text, Word, percent
from embeddings.blocks.tables import Column, Table
from embeddings.core.questions.records import Passage

_TONES = {"help": "help", "notice": "notice", "caution": "notice caution"}
# A table with more columns than this scrolls sideways on a narrow screen.
_MOST_NARROW_COLUMNS = 4
# A marked word is bold, but a whole sentence in bold is hard to read.
_LONGEST_BOLD = 30


def tag(name: str, content: str | Iterable[str] = "", classes: str = "", **more: str) -> Markup:
    """An element whose content and attributes are escaped, unless they are `Markup`."""
    attributes = {"class": classes} | {key.replace("_", "-"): each for key, each in more.items()}
    written = Markup().join(
        Markup(' {}="{}"').format(key, value) for key, value in attributes.items() if value
    )
    inside = escape(content) if isinstance(content, str) else Markup().join(content)
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, inside)


class Html:
    """Without a portal there are no links, and figures are shown apart from the text."""

    # Longer tables are cut to this many rows.
    most_rows: int | None = 20

    def link(self, text: str, url: str, classes: str = "", label: str = "") -> Markup:
        return tag("a" if url else "span", text, classes, dir="auto", href=url, aria_label=label)

    def word(self, word: Word) -> Markup:
        return self.link(word.text, word.url or "", "word")

    def citation(self, passage: Passage) -> Markup:
        return escape(passage.citation or passage.document)

    def figure(self, figure: kinds.Figure) -> Markup:
        return Markup()

    def custom(self, block: kinds.Custom, level: int) -> Markup:
        return self.blocks(block.instead, level)

    def empty(self, block: kinds.Empty) -> Markup:
        return tag("p", self.text(block.text), "empty")

    def text(self, text: Text) -> Markup:
        match text:
            case str():
                return escape(text)
            case Word():
                return self.word(text)
            case Link():
                return self.link(text.text, text.url, label=text.label if text.url else "")
            case Action():
                return self.link(text.text, text.url, label=text.label) if text.url else Markup()
            case Quiet() | Strong() | Line() if not self.text(text.text):
                return Markup()
            case Quiet():
                return tag("span", self.text(text.text), "quiet")
            case Strong():
                return tag("strong", self.text(text.text))
            case Line():
                return Markup("<br>") + self.text(text.text)
        return Markup().join(map(self.text, text))

    def blocks(self, blocks: Sequence[kinds.Block], level: int = 2) -> Markup:
        """`level` is that of the next heading."""
        return Markup("\n").join(filter(None, (self.block(block, level) for block in blocks)))

    def block(self, block: kinds.Block, level: int) -> Markup:
        match block:
            case kinds.Verdict():
                return tag("p", self.text(block.text), "finding", dir="auto")
            case kinds.Empty():
                return self.empty(block)
            case kinds.Note() if text := self.text(block.text).strip():
                return tag("p", text, _TONES[block.tone])
            case kinds.Numbers():
                facts = (tag("div", [tag("dt", a), tag("dd", b)]) for a, b in block.facts)
                return tag("dl", facts, "figures")
            case Table() if block.rows:
                return self._table(block)
            case kinds.Figure() if not block.is_for_library_only:
                return self.figure(block)
            case kinds.Passages() if block.passages:
                classes = "passages columns" if block.in_columns else "passages"
                return tag("ul", map(self._passage, block.passages), classes)
            case kinds.Section() if inside := self.blocks(block.blocks, level + 1):
                heading = tag(f"h{level}", self.text(block.title), "wraps", dir="auto")
                guide = tag("p", self.text(block.guide), "guide") if block.guide else Markup()
                return tag("section", [heading, guide, inside])
            case kinds.Columns():
                parts = [tag("div", p) for each in block.blocks if (p := self.block(each, level))]
                return tag("div", parts, f"columns {block.style}".strip()) if parts else Markup()
            case kinds.Folded() if inside := self.blocks(block.blocks, level):
                return tag("details", [tag("summary", block.summary), inside], "aside")
            case kinds.Custom():
                return self.custom(block, level)
        return Markup()

    def _passage(self, passage: Passage) -> Markup:
        before, match, after = passage.parts
        style = "long" if len(match) > _LONGEST_BOLD else ""
        marked = [before, tag("mark", match, style) if match else "", after]
        source = Markup(" · ").join(filter(None, [self.citation(passage), passage.remark]))
        cited = tag("p", source, "quiet", dir="auto") if source else Markup()
        return tag("li", [tag("p", marked, "word", dir="auto"), cited])

    def _table(self, table: Table[Any]) -> Markup:
        rows = table.rows[: self.most_rows]
        filled = [
            (column, cells)
            for column in table.columns
            if any(cells := [self.text(column.cell(row)) for row in rows])
        ]
        body = []
        for number, row in enumerate(rows):
            cells = [_cell(column, row, own[number]) for column, own in filled]
            if table.is_list_of_facts:
                cells[0] = tag("th", filled[0][1][number], scope="row")
            body.append(tag("tr", cells, "quiet" if table.is_quiet(row) else ""))
        if more := len(table.rows) - len(rows):
            body.append(tag("tr", tag("td", f"and {more:,} more", colspan=str(len(filled)))))
        headings = tag("thead", tag("tr", (_heading(column) for column, _ in filled)))
        parts = [Markup() if table.is_list_of_facts else headings, tag("tbody", body)]
        is_ranking = any(column.bar for column, _ in filled)
        made = tag("table", parts, "ranking" if is_ranking else "", aria_label=table.title)
        if len(filled) <= _MOST_NARROW_COLUMNS:
            return made
        return tag("div", made, "wide-table", tabindex="0", role="group", aria_label=table.title)


def _heading(column: Column[Any]) -> Markup:
    if column.bar:
        return tag("th", column.heading, colspan="2")
    return tag("th", column.heading, "number" if column.is_numeric else "", dir="auto")


def _cell(column: Column[Any], row: object, content: Markup) -> Markup:
    if not column.bar:
        return tag("td", content, "number" if column.is_numeric else "wraps")
    bar = tag("span", style=f"width: {percent(min(1.0, column.bar(row)))}")
    return tag("td", content, "score") + tag("td", bar, "bar")
