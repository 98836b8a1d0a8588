"""What a report shows of a tab's answer, besides its figures."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from embeddings.core.questions.analysis import Data, Row

INTERVAL = {"low": "95% from", "high": "to"}


@dataclass(frozen=True)
class Summary:
    sentence: str = ""
    # By their titles. The rows' keys are the headings of the columns.
    tables: dict[str, list[Row]] = field(default_factory=dict)
    # By their headings. Quoted text must stand only here, because this is what a report erases
    # when the text is deleted.
    passages: dict[str, list[Row]] = field(default_factory=dict)
    # What a reader must know to judge the finding. Blank ones are left out.
    notes: list[str] = field(default_factory=list)
    # For the methods section. A work that it cites must be in `reports/references.py`.
    method: str = ""
    # Keep only the tab's first few figures.
    most_figures: int | None = None


def columns(rows: Iterable[Row], **headings: str) -> list[Row]:
    """Only the named values of each row, under the headings that a reader sees."""
    return [{heading: row.get(key) for key, heading in headings.items()} for row in rows]


def rare_words_sentence(data: Data) -> str:
    if not data["left_out"]:
        return ""
    return f"Words that occur fewer than {data['left_out']['min_count']:,} times were not listed."


def is_passage(row: Row) -> bool:
    return "match" in row or "text" in row
