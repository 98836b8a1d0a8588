"""The kinds of block, apart from tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from embeddings.blocks import charts
from embeddings.blocks.inline import Text
from embeddings.blocks.tables import Table
from embeddings.core.questions.records import Passage, Record

Cell = str | int | float | bool | list[str] | None


@dataclass(frozen=True)
class Verdict:
    """The answer in a sentence or two. It leads the page, and a finding in a report."""

    text: Text


@dataclass(frozen=True)
class Empty:
    """Says that there is no answer yet, and what to do next. Such a view cannot go in a report."""

    text: Text
    # Also offer some words of the vocabulary to begin with.
    offers_words: bool = False


@dataclass(frozen=True)
class Note:
    """A notice or a caution is needed to judge the finding, so a report keeps it. Help says how to
    read the page, and stays there."""

    text: Text
    tone: Literal["help", "notice", "caution"] = "help"


@dataclass(frozen=True)
class Numbers:
    """A few headline figures, each under its label."""

    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Figure:
    # Its key in `answer.figures`, and its id on the page. The first figure is the main one.
    name: str
    # For a screen reader.
    description: str
    plot: charts.Figure
    # CSS classes of a box around it, such as "map".
    frame: str = ""
    # Set this if the page and reports show the same numbers in another way.
    is_for_library_only: bool = False
    # Its id on the page, if that is not its name. A map's zoom is kept in the address under this.
    id: str = ""


@dataclass(frozen=True)
class Passages:
    """Quoted text must stand only here or in a `maps.passage_map`, since those are what a report
    erases when the text is deleted. The title works as that of a `Table`."""

    title: str
    passages: Sequence[Passage]
    in_columns: bool = False


@dataclass(frozen=True)
class Download:
    """Rows for a CSV file, `answer.tables` and a report's replication. The first download is the
    main one, and several of one title are joined."""

    title: str
    rows: Sequence[Record | Mapping[str, Cell]]
    # Further cells to put at the start of each row.
    first: Mapping[str, Cell] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """For a report's methods section. A work that it cites must be in `reports/references.py`."""

    text: str


@dataclass(frozen=True)
class Section:
    """A section with nothing to show is left out."""

    title: Text
    blocks: Sequence["Block"]
    # How to read it, under the heading.
    guide: Text = ""


@dataclass(frozen=True)
class Columns:
    """Blocks side by side, where there is room. `style` holds further CSS classes."""

    blocks: Sequence["Block"]
    style: str = ""


@dataclass(frozen=True)
class Folded:
    """Details that a page shows when they are asked for. A report leaves them out."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Custom:
    """An interaction of its own, such as a map's lasso. Its template gets the page's context, and
    `shown`. Everything but the page gets the blocks in `instead`."""

    template: str
    shown: object = None
    instead: Sequence["Block"] = ()


# None stands for a block that does not apply, so that `present` can return a plain list.
Block = (
    Verdict
    | Empty
    | Note
    | Numbers
    | Table[Any]
    | Figure
    | Passages
    | Download
    | Method
    | Section
    | Columns
    | Folded
    | Custom
    | None
)


def leaves(blocks: Sequence[Block], with_folded: bool = True) -> Iterator[Block]:
    """The blocks in reading order, without those that only arrange others."""
    for block in blocks:
        match block:
            case Section() | Columns():
                yield from leaves(block.blocks, with_folded)
            case Folded():
                yield from leaves(block.blocks if with_folded else ())
            case Custom():
                yield from leaves(block.instead, with_folded)
            case _ if block is not None:
                yield block


def has_answer(blocks: Sequence[Block]) -> bool:
    return any(isinstance(block, Verdict) for block in leaves(blocks))
