"""The receipt for one file."""

import re
from dataclasses import dataclass, field

from embeddings.core import wording

# How a methods section puts each repair, and the note by which a receipt reports it.
_REPAIRS = {
    "stray markup was removed": r"(Removed|Decoded) \S+ (HTML|backslash) ",
    "garbled characters were repaired": r"Repaired garbled ",
    "words hyphenated at line ends were rejoined": r"Rejoined ",
    "quoted and forwarded mail was removed": r"Left out the quoted or forwarded ",
    "the notices of chat programs were removed": r"Left out \S+ notices? from the chat ",
    "footnote marks, page numbers or running heads were removed": (
        r"Left out \S+ (marks? for footnotes|footnote mark|page number|running head)"
    ),
    "elided words were split off": r"Split \S+ elision",
    "web addresses were removed": r"Left out \S+ web address",
}


@dataclass
class FileReport:
    name: str
    format: str = ""
    encoding: str = ""
    language: str = ""
    # What counts as one document, such as "paragraph" or "row".
    unit: str = ""
    documents: int = 0
    tokens: int = 0
    # The first words that were read, so that the member can spot a wrong encoding or column.
    preview: str = ""
    # How it was read, and what was dropped and why.
    notes: list[str] = field(default_factory=list)
    # Signs that it may have been misread.
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    # The file's row in a metadata sheet, if the upload has one.
    metadata: dict[str, str] = field(default_factory=dict)
    # If the choice of a table's text column was close: the column that was read, and its rivals.
    possible_text_columns: list[str] = field(default_factory=list)

    def left_out(self, number: int, noun: str, why: str = "", warn: bool = False) -> None:
        if number:
            sentence = f"Left out {wording.counted(number, noun)} {why}".strip() + "."
            (self.warnings if warn else self.notes).append(sentence)

    @property
    def lost_boilerplate(self) -> bool:
        """This reads the notes, because corpora that are already stored have no other record."""
        return any(note.endswith("of Project Gutenberg's boilerplate.") for note in self.notes)

    @property
    def repairs(self) -> list[str]:
        notes = "\n".join(self.notes)
        return [name for name, note in _REPAIRS.items() if re.search(f"(?m)^{note}", notes)]

    def __str__(self) -> str:
        if self.error:
            return f"Skipped: {self.error}"
        facts = ", ".join(filter(None, [self.format, self.encoding, self.language]))
        read = (
            f"{facts}, {wording.counted(self.tokens, 'token')} in "
            f"{wording.counted(self.documents, 'document')} (one per {self.unit})."
        )
        return " ".join(
            [f"{self.name}:", *([read] if self.tokens else []), *self.warnings, *self.notes]
        )
