"""Makes a snapshot of an answer's blocks."""

from collections.abc import Iterator, Sequence
from typing import Any

from embeddings import blocks
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.blocks import Block, plain
from embeddings.blocks.downloads import Rows, downloads_of
from embeddings.blocks.kinds import has_answer, leaves
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.records import Passage
from embeddings.reports import snapshots
from embeddings.reports.snapshots import Snapshot

_MOST_ROWS, _MOST_PASSAGES = 50, 20
# These name things by their ids on the portal, which tell a reader nothing.
_IDS = ("others", "corpus", "benchmark")


def _tables(shown: Sequence[Block]) -> Iterator[blocks.Table[Any]]:
    """With the empty ones, so that a table has the same number in every version of a finding."""
    for block in shown:
        if isinstance(block, blocks.Numbers):
            yield blocks.Table.of_facts("Figures", block.facts)
        elif isinstance(block, blocks.Table):
            yield block


def _table(name: str, table: blocks.Table[Any]) -> snapshots.Table:
    rows = table.rows[:_MOST_ROWS]
    cells = [(column, [plain(column.cell(row)) for row in rows]) for column in table.columns]
    filled = [(column, own) for column, own in cells if any(own)]
    return snapshots.Table(
        name=name,
        title=table.title,
        columns=[snapshots.Column(heading=c.heading, is_numeric=c.is_numeric) for c, _ in filled],
        rows=[list(row) for row in zip(*(own for _, own in filled), strict=True)],
        total=len(table.rows),
    )


def _passage(passage: Passage) -> snapshots.Passage:
    before, match, after = passage.parts
    citation = passage.citation or passage.document
    return snapshots.Passage(before=before, match=match, after=after, citation=citation)


def _figure(name: str, figure: blocks.Figure) -> snapshots.Figure:
    meta = figure.plot["layout"].get("meta", {})
    # The lasso fills in a form that only the page has.
    layout = figure.plot["layout"] | {"meta": {k: v for k, v in meta.items() if k != "lasso"}}
    title = meta.get("title", figure.description)
    return snapshots.Figure(name=name, title=title, data=figure.plot["data"], layout=layout)


def _numbers(answer: Sequence[Block]) -> dict[str, Rows]:
    """The downloads, less the text of any row that is a passage."""

    def unquoted(row: dict[str, Any]) -> dict[str, Any]:
        if "match" not in row and "text" not in row:
            return row
        return {key: value for key, value in row.items() if not isinstance(value, str | dict)}

    tables = {title: list(map(unquoted, rows)) for title, rows in downloads_of(answer).items()}
    return {title: rows for title, rows in tables.items() if rows and rows[0]}


def _question(params: Params, names: dict[str, str]) -> list[tuple[str, str]]:
    values = {
        name: {True: "yes", False: "no"}[value] if type(value) is bool else str(value)
        for name, value in params.model_dump(exclude_defaults=True).items()
        if name not in _IDS
    } | names
    return [
        (spec.label, spec.choices.get(values[spec.name], values[spec.name]))
        for spec in params.specs()
        if spec.name in values
    ]


def freeze(
    analysis: AnyAnalysis,
    params: Params,
    answer: Sequence[Block],
    names: dict[str, str],
    sources: list[snapshots.Source],
    text: snapshots.Text | None,
) -> Snapshot:
    """`names` gives the reader a name for the `corpus` and the `benchmark` that `params` name."""
    if not has_answer(answer):
        raise InputError("This view has no answer yet; ask it something first.")
    shown = list(leaves(answer, with_folded=False))
    figures = [b for b in shown if isinstance(b, blocks.Figure) and not b.is_for_library_only]
    quotes = [b for b in shown if isinstance(b, blocks.Passages) and b.passages]
    return Snapshot(
        analysis=analysis.name,
        title=analysis.title,
        params=params.model_dump(exclude_defaults=True),
        question=_question(params, names),
        sentence=" ".join(plain(b.text) for b in shown if isinstance(b, blocks.Verdict)),
        notes=[plain(b.text) for b in shown if isinstance(b, blocks.Note) and b.tone != "help"],
        figures=[_figure(f"figure-{n}", each) for n, each in enumerate(figures, 1)],
        tables=[
            _table(f"table-{n}", each) for n, each in enumerate(_tables(shown), 1) if each.rows
        ],
        quotes=[
            snapshots.Passages(
                name=f"passages-{n}",
                title=each.title,
                passages=list(map(_passage, each.passages[:_MOST_PASSAGES])),
            )
            for n, each in enumerate(quotes, 1)
        ],
        method=" ".join(b.text for b in shown if isinstance(b, blocks.Method)),
        numbers=_numbers(answer),
        sources=sources,
        text=text,
    )
