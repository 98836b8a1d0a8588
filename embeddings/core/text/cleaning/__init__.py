"""Repairs the text that readers give, before it is stored and tokenized, and counts each repair."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from embeddings.core import wording
from embeddings.core.text.catalog import Row
from embeddings.core.text.cleaning import markup, masking, mojibake
from embeddings.core.text.cleaning.hyphens import LINE_ENDS, Hyphens
from embeddings.core.text.pieces import PIECE_CHARACTERS, lines_of
from embeddings.core.text.readers.file import File

# No tag, entity or personal number goes on past two lower-case words.
_LAST_SAFE_END = re.compile(r"(?s).*(?<![<=\"'])\b[a-z]{2,} (?=[a-z]{2,} )(?![^<]{0,500}>)")
_STRETCH_LINES = 50
# What Reddit and Scopus put in a cell in place of a text or a name that is missing.
_PLACEHOLDER = re.compile(
    r"(?i)\s*\\?\[ ?(deleted( by user)?|removed( by (reddit|moderator))?|no abstract available"
    r"|no author name available) ?\\?\]\s*"
)
_NOTES = {
    "tags": ("Removed {}.", "HTML tag", None),
    "entities": ("Decoded {}.", "HTML entity", "HTML entities"),
    "escapes": ("Decoded {}, such as \\n.", "backslash escape", None),
    "office escapes": ("Decoded {}, such as _x000D_.", "Office escape", None),
    "placeholders": ("Left out {}, such as [deleted].", "placeholder", None),
    "mojibake": ("Repaired garbled characters in {}.", "line", None),
    "hyphens": ("Rejoined {} hyphenated at a line's end.", "word", None),
    "mail address": ("Masked {}.", "mail address", "mail addresses"),
    "phone number": ("Masked {}.", "phone number", None),
    "card number": ("Masked {}.", "card number", None),
    "account number": ("Masked {}.", "account number", None),
}


class Cleaner:
    """Cleans one file."""

    def __init__(self, file: File) -> None:
        self.file, self.options = file, file.options
        self.counts: Counter[str] = Counter()

    def lines(self, lines: Iterator[str], sample: str) -> Iterator[str]:
        """Clean prose, of which `sample` is the start."""
        options = self.options
        # The readers of other formats have already removed their markup.
        plain = self.file.report.format == "text" and options.format == "auto"
        strips = options.strip_markup and plain
        if options.mask or (strips and markup.has_markup(sample)):
            lines = self._cleaned(lines, strips, sample)
        elif strips or options.fix_mojibake:
            lines = chain.from_iterable(self._cleaned_where_needed(lines, strips))
        if options.join_hyphens:
            lines = Hyphens(sample, options.language, self.counts).rejoin(lines)
        return lines

    def _cleaned(self, lines: Iterable[str], strips: bool, sample: str) -> Iterator[str]:
        """With `strips`, markup is removed if `sample` has some, and otherwise where it shows."""
        throughout = strips and markup.has_markup(sample)
        return lines_of(
            self._clean(block, throughout or (strips and markup.has_markup(block)), False)
            for block in _blocks(lines)
        )

    def _cleaned_where_needed(self, lines: Iterator[str], strips: bool) -> Iterator[Iterable[str]]:
        """Stretches of lines. A clean one is passed on as it is, and so read at full speed."""
        while stretch := list(islice(lines, _STRETCH_LINES)):
            text = "".join(stretch)
            is_garbled = self.options.fix_mojibake and mojibake.has_mojibake(text)
            is_marked_up = strips and markup.has_markup(text)
            yield (
                self._cleaned(stretch, is_marked_up, "") if is_garbled or is_marked_up else stretch
            )

    def rows(self, rows: Iterator[Row], columns: Sequence[str], sample: list[Row]) -> Iterator[Row]:
        """Clean a table whose text is in `columns`."""
        sample_text = "\n".join(row.get(name, "")[:2000] for row in sample for name in columns)
        hyphens = Hyphens(sample_text, self.options.language, self.counts)
        for row in rows:
            yield {
                name: self._text_cell(cell, hyphens) if name in columns else self._value(cell, name)
                for name, cell in self._without_placeholders(row)
            }

    def _without_placeholders(self, row: Row) -> Iterator[tuple[str, str]]:
        for name, cell in row.items():
            if "[" in cell and self.options.drop_furniture and _PLACEHOLDER.fullmatch(cell):
                self.counts["placeholders"] += 1
                cell = ""
            yield name, cell

    def _text_cell(self, cell: str, hyphens: Hyphens) -> str:
        cell = self._clean(cell.replace("\r\n", "\n"), self.options.strip_markup, True)
        if self.options.join_hyphens and "\n" in cell and any(end in cell for end in LINE_ENDS):
            return "".join(hyphens.rejoin(lines_of([cell])))
        return cell

    def _value(self, cell: str, column: str) -> str:
        # A value can become the name of a sub-corpus, and PostgreSQL cannot store a NUL.
        cell = cell.replace("\0", " ")
        if self.options.fix_mojibake and not cell.isascii():
            cell = mojibake.fix_mojibake(cell, self.counts)
        return masking.mask(cell, self.counts, column) if self.options.mask else cell

    def _clean(self, text: str, has_markup: bool, is_cell: bool) -> str:
        if has_markup:
            plain = markup.strip_markup(text, self.counts, is_cell)
            self.file.removed_characters += max(0, len(text) - len(plain))
            text = plain
        if self.options.fix_mojibake:
            text = mojibake.fix_mojibake(text, self.counts)
        return masking.mask(text, self.counts) if self.options.mask else text

    def write_notes(self) -> None:
        for name, (sentence, noun, plural) in _NOTES.items():
            if count := self.counts[name]:
                self.file.report.notes.append(sentence.format(wording.counted(count, noun, plural)))


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    """Join lines into blocks that end between words, so that no tag or number is cut in two."""
    held = ""
    for line in lines:
        held += line
        if len(held) < PIECE_CHARACTERS:
            continue
        safe = _LAST_SAFE_END.match(held, len(held) - PIECE_CHARACTERS)
        cut = safe.end() if safe else held.rfind("\n") + 1 or held.rfind(" ") + 1 or len(held)
        yield held[:cut]
        held = held[cut:]
    yield held
