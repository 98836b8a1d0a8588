"""Writes a report as a Word document."""

import io
import re
from collections.abc import Iterable
from itertools import count
from typing import Any, cast

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from markdown_it.tree import SyntaxTreeNode

from embeddings.library.figures import COLOURS
from embeddings.reports import drawing, markdown, snapshots, word_directions
from embeddings.reports.document import Document, Entry

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_EMPHASES = {"strong": "bold", "em": "italic", "s": "strike"}
_LISTS = {"bullet_list": "List Bullet", "ordered_list": "List Number"}
_CODE_FONT = "Consolas"


def _add(paragraph: Any, text: str, **font: Any) -> Any:
    run = paragraph.add_run(_NOT_IN_XML.sub(" ", text))
    for name, value in font.items():
        setattr(run.font, name, value)
    return run


def _colour(name: str) -> RGBColor:
    return RGBColor.from_string(COLOURS[name].removeprefix("#").upper())


def _inline(paragraph: Any, node: SyntaxTreeNode, **font: Any) -> None:
    if node.type in ("text", "code_inline"):
        _add(paragraph, node.content, **font, **{"name": _CODE_FONT} if node.type != "text" else {})
    elif node.type in ("softbreak", "hardbreak"):
        _add(paragraph, " " if node.type == "softbreak" else "\n")
    elif node.type == "link":
        link, before = OxmlElement("w:hyperlink"), len(paragraph.runs)
        address = paragraph.part.relate_to(node.attrs["href"], RELATIONSHIP_TYPE.HYPERLINK, True)
        link.set(qn("r:id"), address)
        for child in node.children:
            _inline(paragraph, child, **font | {"underline": True})
        link.extend(run._r for run in paragraph.runs[before:])
        paragraph._p.append(link)
    else:
        emphasis = {_EMPHASES[node.type]: True} if node.type in _EMPHASES else {}
        for child in node.children:
            _inline(paragraph, child, **font | emphasis)


def _widths(rows: list[list[str]]) -> list[Inches]:
    """Each column has room for its longest word, and those with long cells share what is left."""

    def inches(texts: Iterable[str]) -> float:
        return 0.2 + 0.075 * max(map(len, texts), default=0)

    columns = list(zip(*rows, strict=True))
    least = np.array([inches(" ".join(cells).split()) for cells in columns]).clip(0, 1.6)
    more = (np.array([inches(cells) for cells in columns]) - least).clip(0, 3)
    spare = max(0, drawing.WIDTH_INCHES - least.sum())
    widths = least + more * min(1, spare / (more.sum() or 1))
    return [Inches(each) for each in widths * min(1, drawing.WIDTH_INCHES / widths.sum())]


class _Writer:
    def __init__(self) -> None:
        self.file = cast(Any, docx.Document())
        self.numbers = {"Figure": count(1), "Table": count(1)}
        section, styles = self.file.sections[0], self.file.styles
        margin = (section.page_width - Inches(drawing.WIDTH_INCHES)) // 2
        section.left_margin = section.right_margin = margin
        for name, size in (("Note", 9), ("Table Text", 9)):
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.base_style, style.font.size = styles["Normal"], Pt(size)
        styles["Note"].font.color.rgb = _colour("muted")
        spacing = styles["Table Text"].paragraph_format
        spacing.space_before = spacing.space_after = Pt(2)
        styles["Caption"].paragraph_format.space_before = Pt(8)
        styles["Caption"].paragraph_format.space_after = Pt(4)
        for name in ("Caption", "Heading 1", "Heading 2", "Heading 3"):
            styles[name].font.color.rgb = _colour("accent")

    def paragraph(self, text: str, style: str | None = None) -> Any:
        paragraph = self.file.add_paragraph(style=style)
        _add(paragraph, text)
        return paragraph

    def caption(self, kind: str, title: str) -> None:
        """The number is a field, so Word renumbers it when the author adds figures of their own."""
        paragraph, field = self.paragraph(f"{kind} ", "Caption"), OxmlElement("w:fldSimple")
        field.set(qn("w:instr"), rf"SEQ {kind} \* ARABIC")
        field.append(_add(paragraph, str(next(self.numbers[kind])))._r)
        paragraph._p.append(field)
        _add(paragraph, f". {title}")
        paragraph.paragraph_format.keep_with_next = True

    def grid(self, rows: int, columns: int) -> list[list[Any]]:
        """The paragraph in each cell of a new table, whose first row repeats on every page."""
        table = self.file.add_table(rows, columns, "Light Shading")
        table.autofit = False
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        # Only the first row is set off: no shaded bands, and no bold first column.
        look = table._tbl.tblPr.find(qn("w:tblLook"))
        for name, value in {"firstColumn": "0", "noHBand": "1", "val": "0620"}.items():
            look.set(qn(f"w:{name}"), value)
        paragraphs = [[cell.paragraphs[0] for cell in row.cells] for row in table.rows]
        style = self.file.styles["Table Text"].style_id
        for row in paragraphs:
            for paragraph in row:
                paragraph._p.style = style
        return paragraphs

    def text(self, node: SyntaxTreeNode, style: str | None = None, depth: int = 0) -> None:
        if node.type == "heading":
            _inline(self.paragraph("", f"Heading {int(node.tag[1]) - 1}"), node)
        elif node.type == "paragraph":
            _inline(self.paragraph("", style), node)
        elif node.type in ("fence", "code_block"):
            _add(self.paragraph(""), node.content.rstrip(), name=_CODE_FONT, size=Pt(9))
        elif node.type == "table":
            rows = [row.children for part in node.children for row in part.children]
            for paragraphs, cells in zip(self.grid(len(rows), len(rows[0])), rows, strict=True):
                for paragraph, cell in zip(paragraphs, cells, strict=True):
                    _inline(paragraph, cell)
            self.paragraph("", "Table Text")
        elif node.type in _LISTS:
            self.items(node, depth)
        else:
            for child in node.children:
                self.text(child, "Quote" if node.type == "blockquote" else style, depth)

    def items(self, node: SyntaxTreeNode, depth: int) -> None:
        level = f" {min(depth + 1, 3)}" if depth else ""
        style = self.file.styles[_LISTS[node.type] + level]
        # Without a numbering of its own, a list would count on from the one before it.
        numbering = self.file.part.numbering_part.element
        shared = numbering.num_having_numId(style.element.pPr.numPr.numId.val)
        own = numbering.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(int(node.attrs.get("start", 1)))
        for item in node.children:
            first = self.paragraph("", style.name)
            first._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = own.numId
            for number, child in enumerate(item.children):
                if not number and child.type == "paragraph":
                    _inline(first, child)
                else:
                    self.text(child, f"List Continue{level}", depth + 1)

    def figure(self, figure: snapshots.Figure) -> None:
        self.caption("Figure", figure.title)
        image = io.BytesIO(drawing.draw(figure, "png"))
        picture = self.file.add_picture(image, Inches(drawing.WIDTH_INCHES))
        picture._inline.docPr.set("descr", _NOT_IN_XML.sub(" ", figure.title))
        if figure.caption:
            self.paragraph(figure.caption, "Note")

    def table(self, table: snapshots.Table) -> None:
        self.caption("Table", table.title)
        rows = [[column.heading for column in table.columns], *table.rows]
        widths = _widths(rows)
        for paragraphs, cells in zip(self.grid(len(rows), len(rows[0])), rows, strict=True):
            for paragraph, text, column, width in zip(
                paragraphs, cells, table.columns, widths, strict=True
            ):
                _add(paragraph, text)
                paragraph._parent.width = width
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if column.is_numeric else None
        for column, width in zip(self.file.tables[-1].columns, widths, strict=True):
            column.width = width
        self.paragraph(table.shortened, "Note")

    def finding(self, entry: Entry) -> None:
        self.paragraph(entry.heading, "Heading 1")
        if found := entry.finding:
            self.paragraph(entry.basis, "Note").paragraph_format.keep_with_next = True
            if found.sentence:
                self.paragraph(found.sentence)
            for figure in found.figures:
                self.figure(figure)
            for table in found.tables:
                self.table(table)
            for quoted in found.quotes:
                self.paragraph(quoted.title, "Heading 2")
                for passage in quoted.passages:
                    paragraph = self.paragraph(passage.before, "Quote")
                    _add(paragraph, passage.match, bold=True)
                    _add(paragraph, passage.after)
                    if passage.citation:
                        _add(paragraph, f" ({passage.citation})", italic=False, size=Pt(9))
        for note in (*(found.further_notes if found else ()), *entry.losses):
            self.paragraph(note, "Note")


def write(document: Document) -> bytes:
    writer = _Writer()
    facts = writer.file.core_properties
    facts.title, facts.author = _NOT_IN_XML.sub(" ", document.title), document.author
    facts.comments, facts.created, facts.modified = "", document.date, document.date
    writer.paragraph(document.title, "Title")
    writer.paragraph(document.byline, "Note")
    for entry in document.entries:
        if entry.number:
            writer.finding(entry)
        writer.text(markdown.to_tree(entry.text))
    for heading, paragraphs in {
        "Methods": document.methods,
        "References": list(map(str, document.references)),
    }.items():
        if paragraphs:
            writer.paragraph(heading, "Heading 1")
        for text in paragraphs:
            writer.paragraph(text)
    word_directions.mark(writer.file)
    file = io.BytesIO()
    writer.file.save(file)
    return file.getvalue()
