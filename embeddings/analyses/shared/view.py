"""Where an answer is being shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from embeddings.core.questions.subject import Subject


@dataclass(frozen=True)
class View:
    """This one is for the library and for reports, which have no pages to link to. The portal's
    pages give a subclass that makes addresses."""

    subject: Subject
    # Whether the reader owns the vector set, and so may start work on it.
    may_change: bool = False

    @property
    def may_quote(self) -> bool:
        return self.subject.corpus is not None and self.subject.corpus.has_text

    def url(self, analysis: str, query: Mapping[str, Any] | None = None, of_set: str = "") -> str:
        """The address of another question, about this vector set or the one with that id."""
        return ""

    def changed_url(self, **changes: Any) -> str:
        """The address of this question with some parameters changed. None resets one."""
        return ""
