"""The text that a browser would show, without scripts, styles and navigation."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from embeddings.core.text.pieces import lines_of
from embeddings.core.text.readers.file import File, Prose
from embeddings.core.text.readers.html_furniture import FurnitureParser
from embeddings.core.text.readers.html_text import HIDDEN, TextParser
from embeddings.core.text.report import FileReport

BLOCK_CHARACTERS = 2**16


def visible_text(
    markup: Iterable[str], report: FileReport, parser: TextParser | None = None
) -> Iterator[str]:
    parser = parser or TextParser()
    for block in markup:
        parser.feed(block)
        yield "".join(parser.found)
        parser.found.clear()
    parser.close()
    if parser.hidden_by:
        report.warnings.append(
            f"A <{parser.hidden_by[0]}> never closes, so all after it is left out."
        )
    yield "".join(parser.found) + "\n\n"


def text_of_pages(pages: Iterable[Iterable[str]], file: File) -> Iterator[str]:
    """The text of a file's HTML pages, each of which is given in blocks."""
    marks = hidden = 0
    for markup in pages:
        if not file.options.drop_furniture:
            yield from visible_text(markup, file.report)
            continue
        parser = FurnitureParser()
        yield from visible_text(markup, file.report, parser)
        marks, hidden = marks + parser.marks, hidden + parser.hidden_elements
        file.removed_characters += parser.hidden_characters
    file.report.left_out(marks, "mark", "for footnotes or page numbers")
    file.report.left_out(hidden, "hidden element")


def text_of_fragment(markup: str) -> str:
    """The text of some HTML from a cell or from plain text, whose own line breaks are kept."""

    def text_by(parser: TextParser) -> str:
        parser.feed(markup)
        parser.close()
        return "".join(parser.found)

    text = text_by(parser := FurnitureParser(keep_line_breaks=True))
    # A stray hidden element that never closes has taken all the text after it along.
    return text_by(TextParser(keep_line_breaks=True)) if parser.is_skipping else text


def escape_mentions(markup: str) -> str:
    """Escape tags that never close, as in "use the <title> tag". They are mentions of a tag, and
    would otherwise hide all the text after them."""
    lower = markup.lower()
    if "<!--" in markup:
        closed, end, rest = markup.rpartition("-->")
        markup = closed + end + rest.replace("<!--", "&lt;!--")
    for tag in HIDDEN:
        if f"<{tag}" in lower and f"</{tag}" not in lower:
            markup = re.sub(rf"(?i)<(?={tag}\b)", "&lt;", markup)
    return markup


def read(file: File) -> Iterator[Prose]:
    file.report.notes.append("Markup, scripts and navigation are left out.")
    blocks = iter(partial(file.open_text().read, BLOCK_CHARACTERS), "")
    yield Prose(lines_of(text_of_pages([blocks], file)), "paragraph")
