"""Makes a tab's figure into a Plotly figure. In the portal, static/charts.js does this."""

import textwrap
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from embeddings.blocks.charts import Figure, label
from embeddings.library.placement import Marker, markers_of, place

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SERIES = ["#0072b2", "#d55e00", "#009e73", "#c0679b", "#b58900", "#49a3d6", "#4d4d4d", "#7047b0"]
# The light colours of static/firth.css. A test checks that they stay the same.
COLOURS = {
    "card": "#fff",
    "ink": "#22272b",
    "muted": "#626a70",
    "edge": "#8f9599",
    "accent": "#17647a",
    "wash": "#e8f1f3",
    "contrast": "#b35100",
    "scale-1": "#440154",
    "scale-2": "#21918c",
    "scale-3": "#d9c21a",
    **{f"series-{number}": colour for number, colour in enumerate(_SERIES, 1)},
}
_VARIABLES = {f"var(--{name})": value for name, value in COLOURS.items()}
_VARIABLES |= {"var(--card)": "white", "var(--serif)": "Georgia, serif"}
# The plotting area, in pixels, that labels are placed for. A notebook's is usually wider.
_AREA, _MAP_HEIGHT = (700, 460), 500
_LEAST_HEIGHT = 450
_TITLE_LINE = 80


def resolved(value: Any, is_style: bool = False) -> Any:
    """Only colours and fonts are replaced, so that a word such as "var(--ink)" stays a word."""
    if isinstance(value, dict):
        return {
            key: resolved(each, "color" in key or key == "family") for key, each in value.items()
        }
    if isinstance(value, list):
        return [resolved(each, is_style) for each in value]
    return _VARIABLES.get(value, value) if is_style else value


def _estimated_size(marker: Marker) -> tuple[float, float]:
    return 0.6 * marker.font_size * len(marker.word), 1.1 * marker.font_size


def _label_words(traces: list[dict[str, Any]], layout: dict[str, Any], order: list[str]) -> None:
    traces = [trace for trace in traces if "textfont" in trace and trace.get("customdata")]
    if not traces:
        return
    corners = np.transpose([layout.get("scene", layout)[f"{axis}axis"]["range"] for axis in "xy"])
    scale = _AREA / (corners[1] - corners[0])
    markers = [
        markers_of(trace, np.column_stack([trace["x"], trace["y"]]) * scale) for trace in traces
    ]
    spots = place(list(chain(*markers)), corners * scale, _estimated_size, order)
    for trace, own in zip(traces, markers, strict=True):
        texts = zip(own, trace["hovertext"], strict=True)
        trace["mode"] = "markers+text"
        trace["text"] = [text if marker in spots else "" for marker, text in texts]
        trace["textposition"] = [
            spots[each].side if each in spots else "top center" for each in own
        ]
        if "z" in trace:
            # Plotly draws a marker about twice as large in 3D.
            trace["marker"]["size"] /= 2


def _title(meta: dict[str, Any], name: str, facts: list[str]) -> dict[str, Any]:
    """The same two lines that head a file saved from the portal."""
    facts = [fact for fact in meta.get("facts", facts) if fact not in name]
    lines = [" · ".join(filter(None, [name, *facts]))]
    lines += textwrap.wrap(meta.get("caption", ""), 3 * _TITLE_LINE // 2)
    return {
        "text": "<br>".join(map(label, textwrap.wrap(meta.get("title", ""), _TITLE_LINE))),
        "subtitle": {"text": "<br>".join(map(label, lines))},
        "font": {"size": 15},
        "yref": "container",
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 24},
        "x": 0.02,
    }


def to_plotly(figure: Figure, name: str, facts: list[str]) -> "go.Figure":
    """`name` and `facts` describe the vectors, under the figure's title."""
    import plotly.graph_objects as go

    figure = resolved(figure)
    layout, meta = figure["layout"], figure["layout"].pop("meta", {})
    _label_words(figure["data"], layout, meta.get("order", []))
    title = _title(meta, name, facts)
    has_axis_on_top = layout.get("xaxis", {}).get("side") == "top"
    top = 70 + 20 * title["text"].count("<br>") + 50 * has_axis_on_top
    top += 16 * title["subtitle"]["text"].count("<br>")
    height = _MAP_HEIGHT if "wordUrl" in meta else meta.get("height") or meta.get("side")
    defaults = {
        "template": "plotly_white",
        "showlegend": False,
        "title": title,
        "height": height and max(height + top, _LEAST_HEIGHT),
    }
    layout["margin"] = layout.get("margin", {}) | {"t": top}
    return go.Figure(figure["data"], defaults | layout)
