"""Figures whose points are words or passages. static/labels.js labels the words."""

import textwrap
from collections.abc import Sequence
from typing import Any, Protocol

from embeddings.blocks.charts import WORD_FONT, Figure, axis, dots, label, series


class Point(Protocol):
    """A record with a place. It may also have a `z`."""

    word: str
    x: float
    y: float


def word_dots(points: Sequence[Point], name: str = "", **marker: Any) -> Figure:
    """The browser labels the points that have room, and a click on one opens its neighbors."""
    words, depths = [point.word for point in points], [getattr(p, "z", None) for p in points]
    trace = dots([p.x for p in points], [p.y for p in points], words, **marker)
    if points and None not in depths:
        trace |= {"type": "scatter3d", "z": depths}
    return trace | {
        "customdata": words,
        "textfont": dict(WORD_FONT),
        "name": label(name),
        "showlegend": bool(name),
    }


def word_map(traces: list[dict[str, Any]], word_url: str, titles: Sequence[str] = ()) -> Figure:
    """A figure of `word_dots`. The axes are shown only if they have `titles`, because otherwise
    they mean nothing. `word_url` is the address of the page that a click on a word opens."""
    layout: dict[str, Any] = {
        "showlegend": any(trace.get("showlegend") for trace in traces),
        "meta": {"wordUrl": f"{word_url}?word="},
    }
    axes: dict[str, Any] = {}
    for number, name in enumerate("xyz" if any("z" in trace for trace in traces) else "xy"):
        values = [value for trace in traces for value in trace.get(name, ())] or [0]
        # Room for the outermost labels.
        margin = (0.07 if len(values) > 60 else 0.14) * (max(values) - min(values)) or 1
        axes[f"{name}axis"] = {"range": [min(values) - margin, max(values) + margin]} | (
            axis(label(titles[number]), zeroline=True)
            if titles
            else axis("", showticklabels=False, visible="z" in traces[0])
        )
    if titles:
        layout["meta"]["axes"] = list(titles)
    else:
        layout["margin"] = {"l": 4, "r": 4, "t": 4, "b": 4}
    if len(axes) == 3:
        # From the usual distance, the axes' names would fall outside the frame.
        camera = {"camera": {"eye": {"x": 1.35, "y": 1.35, "z": 0.7}, "center": {"z": -0.15}}}
        axes = {"scene": axes | (camera if titles else {})}
    return {"data": traces, "layout": layout | axes}


def passage_dots(
    places: Sequence[Sequence[float]],
    hover: Sequence[Sequence[str]],
    name: str,
    group: int,
    size: int = 7,
) -> dict[str, Any]:
    """A trace in which each point shows its paragraphs from `hover` as a tooltip."""
    trace = dots(
        [x for x, _ in places], [y for _, y in places], [], size=size, opacity=0.8, **series(group)
    )
    lines = ([line for text in texts for line in textwrap.wrap(text, 48)] for texts in hover)
    return trace | {
        "name": label(name),
        "hovertext": ["<br>".join(map(label, each)) for each in lines],
    }


def passage_map(traces: list[dict[str, Any]], legend: bool, **axes: Any) -> Figure:
    """`quotes` tells a report that the tooltips must go when the text does."""
    hidden = {"visible": False, **axes}
    layout = {"xaxis": hidden, "yaxis": hidden, "showlegend": legend, "meta": {"quotes": True}}
    return {"data": traces, "layout": layout}
