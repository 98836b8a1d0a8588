"""Repairs the text that readers give, before it is stored and tokenized, and counts each repair."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from embeddings.core import wording
from embeddings.core.text.catalog import Row
from embeddings.core.text.cleaning import markup, masking, mojibake
from embeddings.core.text.cleaning.hyphens import LINE_ENDS, Hyphens
from embeddings.core.text.pieces import PIECE_CHARACTERS, lines_of
from embeddings.core.text.readers.file import File

# No tag, entity or personal number goes on past two lower-case words.
_LAST_SAFE_END = re.compile(r"(?s).*(?<![<=\"'])\b[a-z]{2,} (?=[a-z]{2,} )(?![^<]{0,500}>)")
_NOTES = {
    "tags": ("Removed {}.", "HTML tag", None),
    "entities": ("Decoded {}.", "HTML entity", "HTML entities"),
    "escapes": ("Decoded {}, such as \\n.", "backslash escape", None),
    "office escapes": ("Decoded {}, such as _x000D_.", "Office escape", None),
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
        """Clean prose. A file gets only the repairs that its `sample` shows a need for, so that
        clean text is read at full speed."""
        options = self.options
        garbled = options.fix_mojibake and mojibake.has_mojibake(sample)
        # The readers of other formats have already removed their markup.
        plain = self.file.report.format == "text" and options.format == "auto"
        marked_up = options.strip_markup and plain and markup.has_markup(sample)
        if garbled or marked_up or options.mask:
            lines = lines_of(self._clean(block, marked_up, False) for block in _blocks(lines))
        if options.join_hyphens:
            lines = Hyphens(sample, options.language, self.counts).rejoin(lines)
        return lines

    def rows(self, rows: Iterator[Row], columns: Sequence[str], sample: list[Row]) -> Iterator[Row]:
        """Clean a table whose text is in `columns`."""
        sample_text = "\n".join(row.get(name, "")[:2000] for row in sample for name in columns)
        hyphens = Hyphens(sample_text, self.options.language, self.counts)
        for row in rows:
            yield {
                name: self._text_cell(cell, hyphens) if name in columns else self._value(cell, name)
                for name, cell in row.items()
            }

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
