"""A report as one reader sees it. The page and every download are made from this."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from embeddings.reports import references
from embeddings.reports.snapshots import Part, Snapshot

# These are given the corpus, but have no numbers that come from it.
_ONLY_DESCRIBE_THE_TEXT = ("training", "provenance")


@dataclass(frozen=True)
class Entry:
    """A block of text, or a finding with `text` as its caption."""

    id: str
    text: str
    revision: int = 1
    # Findings are counted from 1. A block of text has 0.
    number: int = 0
    title: str = ""
    # Without the parts that the owner has left out. None if the reader may see nothing of it.
    finding: Snapshot | None = None
    # For the owner: every part, with whether it is shown.
    parts: list[tuple[Part, bool]] = field(default_factory=list)
    # Sentences on what has been deleted or is kept from this reader.
    losses: list[str] = field(default_factory=list)
    live_url: str = ""

    @property
    def heading(self) -> str:
        return f"Finding {self.number}: {self.title}"

    @property
    def reads_the_text(self) -> bool:
        found = self.finding
        return bool(found and found.text and found.analysis not in _ONLY_DESCRIBE_THE_TEXT)

    @property
    def basis(self) -> str:
        """The vectors and the question, on one line."""
        if not self.finding:
            return ""
        names = ", ".join(each.name for each in self.finding.sources)
        asked = [
            f"{label}: {value if len(value) <= 120 else value[:120] + '…'}"
            for label, value in self.finding.question
        ]
        return " · ".join([f"Vectors: {names}", *asked])


def listed(entries: list[Entry]) -> str:
    """Such as “findings 2 (Over time) and 3 (Groups)”. Blank if there are none."""
    if not entries:
        return ""
    *others, last = (f"{each.number} ({each.title})" for each in entries)
    return f"findings {', '.join(others)} and {last}" if others else f"finding {last}"


@dataclass(frozen=True)
class Document:
    title: str
    # The author and the date. A link's holder is not told the author's user name.
    author: str
    date: datetime
    entries: list[Entry]
    drafts_methods: bool = True

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.author, f"{self.date.day} {self.date:%B %Y}"]))

    @property
    def findings(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.finding]

    @cached_property
    def drafted_methods(self) -> list[str]:
        """A paragraph for each vector set and further corpus, and one on the analyses."""
        found = [entry.finding for entry in self.entries if entry.finding]
        sources = {each.id: each for finding in found for each in finding.sources}.values()
        described = {each.text.checksum for each in sources if each.text}
        sets = [
            f"“{each.name}”: {each.paragraph}" if len(sources) > 1 else each.paragraph
            for each in sources
        ]
        texts = [f.text.paragraph for f in found if f.text and f.text.checksum not in described]
        # Findings of one kind share most of their method, which should be said once.
        said = dict.fromkeys(sentence for each in found for sentence in _sentences(each.method))
        return list(filter(None, dict.fromkeys([*sets, *texts, " ".join(said)])))

    @property
    def methods(self) -> list[str]:
        return self.drafted_methods if self.drafts_methods else []

    @cached_property
    def references(self) -> list[references.Reference]:
        return references.cited_in(" ".join(self.drafted_methods))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.) (?=[A-Z])", text) if text else []
