"""Plotly figures as plain data. static/charts.js adds the theme and resolves the colours."""

import html
from collections.abc import Sequence
from typing import Any

Figure = dict[str, Any]

ACCENT, CONTRAST, MUTED = "var(--accent)", "var(--contrast)", "var(--muted)"


def label(text: str) -> str:
    """Plotly reads tags such as <a> in its labels, so people's words go through here."""
    return html.escape(text, quote=False)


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
        "layout": {"xaxis": axis("Rank", **log), "yaxis": axis("Count", **log)},
    }
