"""Records and blocks for the analyses that make one vector of a whole text."""

from embeddings.blocks import Custom, Folded, Note, Word, percent
from embeddings.core import wording
from embeddings.core.questions.records import Excerpt, Record
from embeddings.core.questions.subject import Subject

# A model that cannot read this share of the word pieces is probably for another language.
_MUCH_UNKNOWN = 0.02


class Stretch(Excerpt):
    """A document, or a part of a long one. Its `text` is only the start."""

    # In tokens.
    length: int


class ModelReading(Record):
    """How a transformer read some texts."""

    # How many word pieces it reads at a time, and how many texts had more.
    limit: int
    prompt: str
    in_parts: int
    unknown_share: float


def on_reading(
    reading: ModelReading | None, model: str, what: str, is_one: bool = False
) -> list[Note]:
    found = []
    if reading and reading.unknown_share >= _MUCH_UNKNOWN:
        unread = (
            f"{model} cannot read {percent(reading.unknown_share)} of the pieces in {what}: they "
            "are not in its vocabulary. A model for this language would do better."
        )
        found.append(Note(unread, "caution"))
    if reading and reading.in_parts:
        which = what if is_one else f"{reading.in_parts:,} of {what}"
        verb = "was" if reading.in_parts == 1 else "were"
        cut = (
            f"{model} reads {reading.limit:,} word pieces at a time, so {which} {verb} read in "
            "parts, whose vectors are averaged."
        )
        found.append(Note(cut))
    return found


def on_absent(absent: list[str], count: int, where: str = "in the vocabulary") -> Folded | None:
    """`absent` are the first of `count` words that have no vector."""
    if not absent:
        return None
    summary = f"{wording.counted(count, 'word here is', 'words here are')} not {where}"
    others = ", and others" if count > len(absent) else ""
    return Folded(summary, [Note([Word(", ".join(absent), ""), others])])


def on_cells(cells: list[str], citation: str) -> list[str]:
    """The cells of a passage's metadata that its citation does not already give."""
    new = (cell for cell in cells if cell and cell not in citation)
    return [cell if len(cell) <= 50 else f"{cell[:49]}…" for cell in new]


# Offers the documents' vectors as a file, and the address that embeds new texts.
DOCUMENT_VECTORS = Custom("analyses/document_vectors.html")


def without_passages(subject: Subject) -> str:
    """For `Analysis.unavailable`. A set without a corpus can still be asked about another."""
    if subject.corpus and not subject.corpus.has_text:
        return "This shows passages of the text. Ask its owner for a link that shares them."
    return ""
