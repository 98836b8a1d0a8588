"""Makes a snapshot of a tab's answer."""

from typing import Any

from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.questions.subject import Subject
from embeddings.reports import snapshots
from embeddings.reports.snapshots import Snapshot
from embeddings.tabs.summary import is_passage
from embeddings.tabs.tab import Tab

_MOST_ROWS, _MOST_PASSAGES = 50, 20
# These name things by their ids on the portal, which tell a reader nothing.
_IDS = ("others", "corpus", "benchmark")


def _cell(value: Any) -> str:
    match value:
        case None | []:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            size = abs(value)
            style = ",.1f" if size >= 100 else ".2g" if 0 < size < 0.01 else ".3f"
            return format(value, style).replace("-", "−")
        case list():
            return ", ".join(each["word"] if isinstance(each, dict) else each for each in value)
    return str(value)


def _table(name: str, title: str, rows: list[Row]) -> snapshots.Table:
    filled = [key for key in rows[0] if any(row.get(key) not in (None, "", []) for row in rows)]
    columns = [
        snapshots.Column(
            heading=key, is_numeric=any(type(row.get(key)) in (int, float) for row in rows)
        )
        for key in filled
    ]
    cells = [[_cell(row.get(key)) for key in filled] for row in rows[:_MOST_ROWS]]
    return snapshots.Table(name=name, title=title, columns=columns, rows=cells, total=len(rows))


def _passage(row: Row) -> snapshots.Passage:
    return snapshots.Passage(
        before=row["before"] if "match" in row else row["text"],
        match=row.get("match", ""),
        after=row.get("after", ""),
        citation=row.get("citation") or row.get("document") or "",
    )


def _numbers(tab: Tab, data: Data) -> dict[str, list[Row]]:
    def unquoted(row: Row) -> Row:
        return {key: value for key, value in row.items() if not isinstance(value, str | dict)}

    tables = {
        title: [unquoted(row) if is_passage(row) else row for row in rows]
        for title, rows in tab.tables(data).items()
    }
    return {title: rows for title, rows in tables.items() if rows and rows[0]}


def _notes(tab: Tab, data: Data, subject: Subject) -> list[str]:
    notes = []
    if missing := [row["typed"] for row in data.get("missing", ())]:
        notes.append(f"Left out for lack of a vector: {', '.join(missing)}.")
    if tab.judges_the_text and subject.training.warm_start:
        notes.append(
            "These vectors started from others, so a part of this came from those and not from "
            f"the text. {tab.judges_the_text}"
        )
    return notes


def _question(
    params: Params, chosen: dict[str, Any], names: dict[str, str]
) -> list[tuple[str, str]]:
    values = {
        name: _cell(value) if type(value) is bool else str(value)
        for name, value in chosen.items()
        if name not in _IDS
    } | names
    return [
        (spec.label, spec.choices.get(values[spec.name], values[spec.name]))
        for spec in params.specs()
        if spec.name in values
    ]


def freeze(
    tab: Tab,
    params: Params,
    data: Data,
    subject: Subject,
    names: dict[str, str],
    sources: list[snapshots.Source],
    text: snapshots.Text | None,
) -> Snapshot:
    """`names` gives the reader a name for the `corpus` and the `benchmark` that `params` name."""
    if not (summary := tab.summarize(data, params)):
        raise InputError("This view has no answer yet; ask it something first.")
    figures = list(tab.unlinked_figures(data, params).values())[: summary.most_figures]
    for figure in figures:
        # The lasso fills in a form that only the tab has.
        figure["layout"].get("meta", {}).pop("lasso", None)
    chosen = params.model_dump(exclude_defaults=True)
    return Snapshot(
        analysis=tab.name,
        title=tab.title,
        params=chosen,
        question=_question(params, chosen, names),
        sentence=summary.sentence,
        notes=[*filter(None, summary.notes), *_notes(tab, data, subject)],
        figures=[
            snapshots.Figure(
                name=f"figure-{n}",
                title=figure["layout"].get("meta", {}).get("title", tab.title),
                **figure,
            )
            for n, figure in enumerate(figures, 1)
        ],
        tables=[
            _table(f"table-{n}", title, rows)
            for n, (title, rows) in enumerate(summary.tables.items(), 1)
            if rows
        ],
        quotes=[
            snapshots.Passages(
                name=f"passages-{n}",
                title=title,
                passages=list(map(_passage, rows[:_MOST_PASSAGES])),
            )
            for n, (title, rows) in enumerate(summary.passages.items(), 1)
            if rows
        ],
        method=summary.method,
        numbers=_numbers(tab, data),
        sources=sources,
        text=text,
    )
