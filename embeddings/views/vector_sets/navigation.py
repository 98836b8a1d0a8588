"""The heading and the navigation around every answer."""

from dataclasses import dataclass
from typing import Any

from embeddings.accounts.grants import Grant
from embeddings.analyses.registry import QUESTIONS
from embeddings.analyses.shared import scope as scopes
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.formats import EXPORTS
from embeddings.core.questions.subject import Subject
from embeddings.services import exports


@dataclass(frozen=True)
class Entry:
    analysis: AnyAnalysis
    url: str
    is_current: bool
    # What would make it work for this vector set, if it cannot.
    obstacle: str


@dataclass(frozen=True)
class Page:
    title: str
    gloss: str
    entries: list[Entry]

    @property
    def opens_on(self) -> Entry:
        return next((each for each in self.entries if not each.obstacle), self.entries[0])

    @property
    def is_current(self) -> bool:
        return any(each.is_current for each in self.entries)


@dataclass(frozen=True)
class Question:
    title: str
    pages: list[Page]

    @property
    def opens_on(self) -> Entry:
        entries = [page.opens_on for page in self.pages]
        return next((each for each in entries if not each.obstacle), entries[0])

    @property
    def is_current(self) -> bool:
        return any(page.is_current for page in self.pages)


def frame(
    grant: Grant,
    subject: Subject,
    current: AnyAnalysis | None = None,
    scope: scopes.Scope | None = None,
) -> dict[str, Any]:
    """The links carry the reader's `scope` along."""
    kinds = scopes.column_kinds(subject) if scope and "by" in scope else {}

    def entry(analysis: AnyAnalysis) -> Entry:
        url = grant.url("tab", scopes.as_query(scope or {}, analysis, kinds), tab=analysis.name)
        return Entry(analysis, url, analysis is current, analysis.obstacle(subject))

    parts = set(subject.vectors.parts)
    return {
        "grant": grant,
        "vector_set": grant.vector_set,
        "exports": [(export, parts.issuperset(export.needs)) for export in EXPORTS.values()],
        "is_distilled": "distilled" in parts,
        # The template calls this only when it shows the menu, since it reads every word.
        "export_changes": lambda: exports.changes(grant),
        "questions": [
            Question(title, [Page(p.title, p.gloss, list(map(entry, p.analyses))) for p in pages])
            for title, pages in QUESTIONS.items()
        ],
    }
