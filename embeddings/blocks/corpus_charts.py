"""The figure of a corpus's tokens over time and by group."""

from typing import Any

import numpy as np

from embeddings.blocks import charts
from embeddings.blocks.charts import Figure
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.cuts import Cut

_MOST_GROUPS = 7
_MOST_VALUES = 20
MOST_BARS = 1000


def _groups(column: Column | None, tokens: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The names of the largest groups, and each document's place among them."""
    if column is None:
        return ["Tokens"], np.zeros(len(tokens), int)
    totals = np.bincount(column.codes + 1, tokens, len(column.labels) + 1)[1:]
    fits = len(totals) <= _MOST_GROUPS + 1
    largest = np.argsort(-totals, kind="stable")[: _MOST_GROUPS + fits]
    # Groups keep the order in which they first appear, which is often the order in time.
    places = np.full(len(totals) + 1, len(largest))
    shown = np.sort(largest)
    places[shown] = np.arange(len(shown))
    places[-1] = len(shown) + 1
    names = [*(column.labels[code] for code in shown), "Others", f"No {column.name}"]
    return names, places[column.codes]


def tokens_by_part(cut: Cut, tokens: np.ndarray, group: Column | None, in_order: bool) -> Figure:
    """A bar for each part. Parts `in_order` run from left to right. Otherwise the largest are
    listed from the top down. Each bar's `customdata` is its part's label."""
    parts = cut.parts if in_order else sorted(cut.parts, key=lambda p: -p.tokens)[:_MOST_VALUES]
    names, places = _groups(group, tokens)
    totals = np.array(
        [np.bincount(places[p.documents], tokens[p.documents], len(names)) for p in parts], int
    )
    labels = [charts.label(cut.name_of(part)[:40]) for part in parts]
    along, up = "xy" if in_order else "yx"
    named = len(names) - 2 * bool(group)
    ranks = charts.ranks_by_size(np.bincount(places, tokens, named)[:named].tolist())
    colours = [charts.series(rank)["color"] if group else charts.ACCENT for rank in ranks]
    traces = [
        {
            "type": "bar",
            "orientation": "v" if in_order else "h",
            "name": charts.label(name[:40]),
            along: labels if in_order else list(range(len(parts))),
            up: counts.tolist(),
            "customdata": [part.label for part in parts],
            "hovertext": [
                f"{label}{f' · {charts.label(name[:60])}' * bool(group)}<br>{count:,} tokens"
                for label, count in zip(labels, counts.tolist(), strict=True)
            ],
            "hoverinfo": "text",
            "marker": {"color": colour},
            "unselected": {"marker": {"opacity": 0.3}},
        }
        for name, counts, colour in zip(
            names, totals.T, [*colours, "var(--edge)", "var(--rule)"], strict=False
        )
        if counts.any()
    ]
    ticks: dict[str, Any] = (
        {"type": "category", "autotickangles": [0, -45, -90]}
        if in_order
        else {"tickvals": list(range(len(parts))), "ticktext": labels, "autorange": "reversed"}
    )
    legend = 16 * len(traces) * bool(group)
    layout = {
        f"{along}axis": ticks | {"showgrid": False, "fixedrange": True},
        f"{up}axis": charts.axis("Tokens", tickformat="~s", fixedrange=True),
        "barmode": "stack",
        "bargap": 0.15,
        "showlegend": bool(group),
        "legend": {"traceorder": "normal"},
        "meta": {"ticks": True} | ({} if in_order else {"height": 110 + 24 * len(parts) + legend}),
    }
    return {"data": traces, "layout": layout}
