"""A finding as a report stores it.

A snapshot holds what is shown, and not the analysis's data. So it reads the same after the analysis
has changed. A new field needs a default, because stored snapshots lack it.
"""

from collections.abc import Callable, Collection
from typing import Any, Self

from pydantic import BaseModel

from embeddings.core import wording


class Part(BaseModel):
    # The owner leaves a part out by this name. It is the same in every version of a finding.
    name: str
    title: str


class Figure(Part):
    data: list[dict[str, Any]]
    layout: dict[str, Any]

    @property
    def caption(self) -> str:
        return str(self.layout.get("meta", {}).get("caption", ""))

    @property
    def is_map(self) -> bool:
        return bool({"wordUrl", "quotes"} & self.layout.get("meta", {}).keys())

    @property
    def plotted(self) -> dict[str, Any]:
        return {"data": self.data, "layout": self.layout}

    def without_passages(self) -> Self:
        if not self.layout.get("meta", {}).get("quotes"):
            return self
        data = [trace | {"hovertext": [], "hoverinfo": "skip"} for trace in self.data]
        return self.model_copy(update={"data": data})


class Column(BaseModel):
    heading: str
    is_numeric: bool


class Table(Part):
    columns: list[Column]
    rows: list[list[str]]
    # The number of rows before a long table was cut.
    total: int

    @property
    def cells(self) -> list[list[tuple[str, Column]]]:
        return [list(zip(row, self.columns, strict=True)) for row in self.rows]

    @property
    def is_brief(self) -> bool:
        """Such a table would be hard to read if it were stretched across the page."""
        return all(sum(len(cell) + 8 for cell in row) < 55 for row in self.rows)

    @property
    def shortened(self) -> str:
        is_cut = self.total > len(self.rows)
        return f"The first {len(self.rows)} of {self.total:,} rows." if is_cut else ""


class Passage(BaseModel):
    before: str
    match: str
    after: str
    citation: str


class Passages(Part):
    passages: list[Passage]


class Text(BaseModel):
    """A corpus, with what is needed to read its files again."""

    # Its id on the portal, or blank if it was already gone.
    id: str
    checksum: str
    options: dict[str, Any]
    # For the methods section. Blank if the paragraph of a vector set already describes it.
    paragraph: str = ""


class Source(BaseModel):
    """A vector set that the finding rests on."""

    id: str
    name: str
    facts: list[str]
    paragraph: str
    text: Text | None
    # If training again gives these very vectors: the method and its parameters.
    recipe: dict[str, Any] | None
    resamples: list[str] = []


class Making(BaseModel):
    """The question whose answer was saved as a column."""

    analysis: str
    params: dict[str, Any]
    source: Source
    method: str
    # The saved columns that the question used, as they were at the time.
    columns: list["MadeColumn"]
    # Set if the question was about another corpus, and its answer was applied to this one.
    is_applied: bool = False


class MadeColumn(BaseModel):
    """A saved column, with what is needed to make it again."""

    name: str
    making: Making | None = None
    # The values that were entered by hand, by the documents' numbers from 0.
    edits: dict[str, float | str | None] = {}
    # Set for another member's column or a private one, of which only the name is given.
    is_withheld: bool = False

    @property
    def described(self) -> str:
        by_hand = wording.counted(len(self.edits), "value was", "values were")
        if self.is_withheld:
            return f"The column “{self.name}” is private, or was saved by the corpus's owner."
        if not self.making:
            return f"In the column “{self.name}”, {by_hand} entered by hand."
        edited = f" Then {by_hand} changed by hand." if self.edits else ""
        return (
            f"The column “{self.name}” was computed with the vectors “{self.making.source.name}”. "
            f"{self.making.method}{edited}"
        )

    @property
    def is_applied(self) -> bool:
        return bool(self.making and self.making.is_applied)

    @property
    def with_earlier(self) -> list["MadeColumn"]:
        """It, and every column that went into it."""
        earlier = self.making.columns if self.making else []
        return [self, *(each for column in earlier for each in column.with_earlier)]


class Snapshot(BaseModel):
    version: int = 1
    analysis: str
    title: str
    params: dict[str, Any]
    # Each parameter that was chosen, as a label and a value.
    question: list[tuple[str, str]]
    sentence: str
    notes: list[str]
    figures: list[Figure]
    tables: list[Table]
    quotes: list[Passages]
    method: str
    # The downloads in full, without quoted text. A replication is checked against these.
    # They are None if they are kept from this reader.
    numbers: dict[str, list[dict[str, Any]]] | None
    sources: list[Source]
    # The corpus that the analysis read, if it read one.
    text: Text | None
    # Whether it was made with stand-ins for personal words.
    is_disguised: bool = False
    # The saved columns that the question named.
    columns: list[MadeColumn] = []

    @property
    def all_columns(self) -> list[MadeColumn]:
        return [each for column in self.columns for each in column.with_earlier]

    @property
    def all_sources(self) -> list[Source]:
        """With the vector sets that its columns were made with."""
        return [*(each.making.source for each in self.all_columns if each.making), *self.sources]

    @property
    def parts(self) -> list[Part]:
        return [*self.figures, *self.tables, *self.quotes]

    @property
    def further_notes(self) -> list[str]:
        """The notes that no figure's caption has given already."""
        captions = " ".join(figure.caption for figure in self.figures)
        return [note for note in self.notes if note not in captions]

    @property
    def texts(self) -> list[Text]:
        return [text for text in (*(each.text for each in self.all_sources), self.text) if text]

    def without_passages(self) -> Self:
        figures = [figure.without_passages() for figure in self.figures]
        return self.model_copy(update={"figures": figures, "quotes": []})

    def reworded(self, change: Callable[[Any], Any]) -> Self:
        """Apply `change` to each part that may hold a word of the vocabulary."""
        worded = {"params", "question", "sentence", "notes", "figures", "numbers"}
        values = self.model_dump(exclude=worded) | change(self.model_dump(include=worded))
        for table, dumped in zip(self.tables, values["tables"], strict=True):
            dumped["title"] = change(table.title)
            dumped["rows"] = [
                [cell if column.is_numeric else change(cell) for cell, column in row]
                for row in table.cells
            ]
        return self.model_validate(values)

    def without(self, hidden: Collection[str], keeps_numbers: bool = False) -> Self:
        """The full tables hold what any figure or table shows, and a map's tooltips may hold any of
        the passages. So those go too."""
        kinds = {name.partition("-")[0] for name in hidden}
        figures = self.without_passages().figures if "passages" in kinds else self.figures
        parts: dict[str, Any] = {"figures": figures, "tables": self.tables, "quotes": self.quotes}
        kept: dict[str, Any] = {
            kind: [part for part in each if part.name not in hidden] for kind, each in parts.items()
        }
        if kinds & {"figure", "table"} and not keeps_numbers:
            kept["numbers"] = None
        return self.model_copy(update=kept)
