"""Plotly figures as plain data. static/charts.js adds the theme and resolves the colours."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np

from embeddings.core import wording
from embeddings.core.methods import METHODS
from embeddings.core.text.metadata import dates
from embeddings.core.vector_parts.training_record import TrainingRecord

Figure = dict[str, Any]

ACCENT, CONTRAST, MUTED, INK = "var(--accent)", "var(--contrast)", "var(--muted)", "var(--ink)"
WORD_FONT: dict[str, Any] = {"family": "var(--serif)", "size": 13, "color": INK}
DISTINCT_COLOURS = 8
_SHAPES = ("circle", "square", "diamond", "cross")


def label(text: str) -> str:
    """Escape text for a label. All users' text must go through this, because Plotly interprets tags
    such as <a>."""
    return html.escape(text, quote=False)


def titled(figure: Figure, title: str, model: str = "") -> Figure:
    """Give the figure the title of its saved file, which says what is drawn and by which method.
    The title is plain text. Name the `model` if its vectors are drawn in place of the set's own."""
    meta = {"title": title} | ({"facts": [f"vectors from {model}"]} if model else {})
    layout = figure["layout"]
    return figure | {"layout": layout | {"meta": layout.get("meta", {}) | meta}}


def facts_of(training: TrainingRecord, dim: int) -> list[str]:
    """What a figure says about its vectors, after their name and under its title."""
    method = METHODS[training.method].title if training.method in METHODS else "imported"
    method = "ready-made" if training.ready_made else method
    return [method, *["debiased"] * bool(training.changed), wording.counted(dim, "dimension")]


def line(x: Sequence[float], y: Sequence[float], hover: str, **trace: Any) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines" if len(x) > 1 else "markers",
        "x": list(x),
        "y": list(y),
        "line": {"color": ACCENT, "width": 2},
        "hovertemplate": f"{hover}<extra></extra>",
        **trace,
    }


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **settings}


def loss_curve(curve: Sequence[Sequence[float]], epochs: int, unit: str) -> Figure:
    epoch, loss = ([round(point[column], 6) for point in curve] for column in (0, 1))
    return {
        "data": [line(epoch, loss, "epoch %{x:.2f}<br>loss %{y:.4f}")],
        "layout": {
            "xaxis": axis("Epoch", range=[0, epochs]),
            "yaxis": axis(f"Mean loss per {unit}"),
            "meta": {"title": f"Training loss over {wording.counted(epochs, 'epoch')}"},
        },
    }


def zipf(points: Sequence[dict[str, Any]]) -> Figure:
    ranks, counts = [p["rank"] for p in points], [p["count"] for p in points]
    words = [label(point["word"]) for point in points]
    middle = points[len(points) // 2]
    ends = [ranks[0], ranks[-1]]
    law = line(ends, [middle["count"] * middle["rank"] / rank for rank in ends], "Zipf's law")
    law["line"] = {"color": MUTED, "width": 1, "dash": "dash"}
    log = {"type": "log", "dtick": 1, "tickformat": "~s"}
    return {
        "data": [law, line(ranks, counts, "%{text}<br>rank %{x:,}, count %{y:,}", text=words)],
        "layout": {
            "xaxis": axis("Rank", **log),
            "yaxis": axis("Count", **log),
            "meta": {"title": "Word counts against their ranks, with Zipf's law dashed"},
        },
    }


def series(number: int) -> dict[str, str]:
    """The marker for a group. Its shape also varies, for colour-blind readers and for when the
    colours repeat."""
    shape = _SHAPES[(number + number // DISTINCT_COLOURS) % len(_SHAPES)]
    return {"color": f"var(--series-{number % DISTINCT_COLOURS + 1})", "symbol": shape}


def ranks_by_size(sizes: Sequence[float]) -> list[int]:
    """Each group's number for `series`. Its first colours differ most, and later ones resemble
    those, so the largest groups get the first."""
    order = sorted(range(len(sizes)), key=lambda group: -sizes[group])
    return sorted(range(len(sizes)), key=order.__getitem__)


def on_scale(levels: Sequence[float], title: str, are_days: bool = False) -> dict[str, Any]:
    """The marker for points whose colours show numbers, or dates as the days since 1970."""
    bar = {"title": {"text": label(title[:40]), "side": "right"}, "thickness": 10, "len": 0.7}
    ticks = {}
    if are_days:
        days = _days_to_mark(int(min(levels)), int(max(levels)))
        ticks = {"tickvals": [*days], "ticktext": [*days.values()]}
    return {
        "color": list(levels),
        "colorscale": [[n / 2, f"var(--scale-{n + 1})"] for n in range(3)],
        "colorbar": bar | {"outlinewidth": 0} | ticks,
        "symbol": "circle",
    }


def _days_to_mark(first: int, last: int) -> dict[int, str]:
    """Round years, or else five evenly spaced days, each with its text. Days count from 1970."""
    days = {
        n: dates.Day.at(np.datetime64(n, "D"))
        for n in (first + (last - first) * k // 4 for k in range(5))
    }
    if (span := days[last].year - days[first].year) < 4:
        return {number: str(day) for number, day in days.items()}
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, 500, 2000) if span <= 7 * step)
    years = filter(None, range((days[first].year // step + 1) * step, days[last].year + 1, step))
    return {
        int(np.datetime64(str(dates.Day(year, 1, 1))).astype(int)): dates.years_in_words(year)
        for year in years
    }


def dots(x: Sequence[Any], y: Sequence[Any], hover: Sequence[str], **marker: Any) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": list(x),
        "y": list(y),
        "hovertext": [label(text) for text in hover],
        "hoverinfo": "text",
        "marker": {"color": ACCENT, "size": 6, "opacity": 0.55, **marker},
    }


def heat_map(
    rows: Sequence[str], columns: Sequence[str], values: Any, hover: str, **trace: Any
) -> Figure:
    """The axes are numeric, with the words as tick labels, because Plotly would treat a word such
    as 1984 as a number."""

    def ticks(names: Sequence[str], **settings: Any) -> dict[str, Any]:
        texts = [label(name[:30]) for name in names]
        return {
            "tickvals": list(range(len(names))),
            "ticktext": texts,
            "showgrid": False,
            **settings,
        }

    cells = {
        "type": "heatmap",
        "z": values,
        "text": [[f"{label(row)} · {label(column)}" for column in columns] for row in rows],
        "hovertemplate": f"%{{text}}<br>{hover}<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0, "len": 0.7},
        "xgap": 1,
        "ygap": 1,
        **trace,
    }
    layout = {"xaxis": ticks(columns, tickangle=-50), "yaxis": ticks(rows, autorange="reversed")}
    # A square of this many pixels has room for every tick label.
    side = 160 + 8 * max((len(name[:30]) for name in rows), default=0) + 15 * len(rows)
    return {"data": [cells], "layout": layout | {"meta": {"side": side}}}


def word_bars(rows: Sequence[tuple[str, float, str]], title: str, groups: Sequence[str]) -> Figure:
    """A bar for each (word, value, group), from the top down."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(group or "Others"),
            "x": [value for _, value, own in rows if own == group],
            "y": [place for place, row in enumerate(rows) if row[2] == group],
            # Plotly would widen a group's bars to fill its gaps, and so cover other words' rows.
            "width": 0.8,
            "marker": {"color": series(number)["color"]},
            "hovertemplate": "%{x:.3f}<extra></extra>",
        }
        for number, group in enumerate(dict.fromkeys(groups))
    ]
    words = {"tickvals": list(range(len(rows))), "ticktext": [label(row[0][:30]) for row in rows]}
    layout = {
        "xaxis": axis(label(title), zeroline=True, side="top"),
        "yaxis": words
        | {"range": [len(rows) - 0.4, -0.6], "showgrid": False, "tickfont": WORD_FONT},
        "barmode": "overlay",
        "showlegend": len(traces) > 1,
        "meta": {"height": 100 + 18 * len(rows)},
    }
    return {"data": traces, "layout": layout}
