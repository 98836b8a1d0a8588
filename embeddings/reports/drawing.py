"""Draws a tab's figure with matplotlib, for files and for print. Plotly would need a browser."""

import html
import io
import warnings
from functools import cache, lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas

from embeddings.library.figures import COLOURS, resolved
from embeddings.reports.labels import label_words
from embeddings.reports.snapshots import Figure

WIDTH_INCHES, DOTS_PER_INCH = 6.3, 300
# Plotly's sizes are in pixels, and matplotlib's in points.
_POINTS = 0.7
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "P"}
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}

Trace = dict[str, Any]


@cache
def _settings() -> Any:
    """matplotlib's own font lacks many scripts, so it falls back on Noto, if installed."""
    installed = sorted({font.name for font in font_manager.fontManager.ttflist})
    noto = [name for name in installed if name.startswith("Noto Sans ") and "Mono" not in name]
    return {
        "font.family": ["DejaVu Sans", *noto, "sans-serif"],
        "font.size": 8,
        # Otherwise the text between two dollar signs would be read as a formula.
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "firth",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.edgecolor": COLOURS["muted"],
        "grid.color": "#e4e4e4",
        "legend.frameon": False,
    }


def _numbers(values: list[Any]) -> np.ndarray:
    """None becomes NaN, which leaves a gap."""
    return np.array(values, float)


def _legend_name(trace: Trace) -> str | None:
    # matplotlib leaves a name that begins with an underscore out of the legend.
    is_named = trace.get("name") and trace.get("showlegend", True)
    return f" {html.unescape(trace['name'])}" if is_named else None


def _colour_map(scale: list[list[Any]]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", [tuple(stop) for stop in scale])


def _dots_on_scale(axes: Any, place: list[np.ndarray], marker: Trace) -> None:
    dots = axes.scatter(
        *place,
        s=(_POINTS * marker["size"]) ** 2,
        c=marker["color"],
        cmap=_colour_map(marker["colorscale"]),
        alpha=marker["opacity"],
        linewidths=0,
    )
    wanted = marker["colorbar"]
    title = html.unescape(wanted["title"]["text"])
    bar = axes.figure.colorbar(dots, ax=axes, shrink=0.7, label=title)
    bar.outline.set_visible(False)
    if "tickvals" in wanted:
        bar.set_ticks(wanted["tickvals"], labels=wanted["ticktext"])


def _scatter(axes: Any, trace: Trace) -> None:
    place = [_numbers(trace[name]) for name in "xyz" if name in trace]
    mode, marker, line = trace.get("mode", ""), trace.get("marker", {}), trace.get("line", {})
    if trace.get("fill"):
        axes.fill(*place, color=trace["fillcolor"], alpha=trace["opacity"], linewidth=0)
    if "lines" in mode:
        axes.plot(
            *place,
            color=line.get("color", COLOURS["accent"]),
            linewidth=_POINTS * line.get("width", 2),
            linestyle=_DASHES[line.get("dash", "solid")],
            label=None if "markers" in mode else _legend_name(trace),
        )
    if bars := trace.get("error_x"):
        reach = _numbers([bars["arrayminus"], bars["array"]]).clip(0)
        axes.errorbar(*place, xerr=reach, fmt="none", color=bars["color"], linewidth=1, capsize=2)
    if "colorscale" in marker:
        _dots_on_scale(axes, place, marker)
    elif "markers" in mode:
        symbols = np.broadcast_to(marker.get("symbol", "circle"), len(place[0]))
        colour = marker.get("color", COLOURS["accent"])
        for symbol in np.unique(symbols).tolist():
            axes.plot(
                *(values[symbols == symbol] for values in place),
                linestyle="none",
                marker=_MARKERS[symbol.removesuffix("-open")],
                markersize=_POINTS * marker.get("size", 6),
                color=colour,
                markerfacecolor="none" if symbol.endswith("-open") else colour,
                markeredgewidth=float(symbol.endswith("-open")),
                alpha=marker.get("opacity", 1),
                label=_legend_name(trace),
            )


def _bars(axes: Any, trace: Trace) -> None:
    style = {"color": trace["marker"]["color"], "label": _legend_name(trace)}
    if trace.get("orientation") == "h":
        axes.barh(trace["y"], _numbers(trace["x"]), **style)
    else:
        axes.bar(trace["x"], _numbers(trace["y"]), **style)


def _heat_map(axes: Any, trace: Trace) -> None:
    cells = _numbers(trace["z"])
    # A mesh stays sharp in an SVG, where an image would be smoothed.
    mesh = axes.pcolormesh(
        *(np.arange(size + 1) - 0.5 for size in cells.shape[::-1]),
        cells,
        cmap=_colour_map(trace["colorscale"]),
        vmin=trace.get("zmin"),
        vmax=trace.get("zmax"),
        rasterized=cells.size > 2500,
    )
    axes.figure.colorbar(mesh, ax=axes, shrink=0.7).outline.set_visible(False)
    axes.tick_params(labelsize=min(8, 260 / len(cells)))
    if template := trace.get("texttemplate"):
        for row, column in np.argwhere(np.isfinite(cells)):
            value = cells[row, column]
            is_dark = sum(mesh.to_rgba(value)[:3]) < 1.5
            text = f"{value:.2f}" if ".2f" in template else f"{value:,.0f}"
            colour = "white" if is_dark else COLOURS["ink"]
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=7)


_TRACES = {"scatter": _scatter, "scatter3d": _scatter, "bar": _bars, "heatmap": _heat_map}


def _set_axis(axes: Any, name: str, wanted: dict[str, Any]) -> None:
    axis, set_limits = getattr(axes, f"{name}axis"), getattr(axes, f"set_{name}lim")
    axis.set_label_text(html.unescape(wanted.get("title", {}).get("text", "")))
    if "tickvals" in wanted:
        slant = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        texts = list(map(html.unescape, wanted["ticktext"]))
        is_crowded = name == "x" and sum(map(len, texts)) > 80
        axis.set_ticks(
            wanted["tickvals"], texts, **slant if "tickangle" in wanted or is_crowded else {}
        )
    if "range" in wanted:
        set_limits(*wanted["range"])
    elif wanted.get("autorange") == "reversed":
        axis.set_inverted(True)
    elif wanted.get("rangemode") == "tozero":
        set_limits(min(0, axis.get_view_interval()[0]), None)
    if wanted.get("visible") is False or wanted.get("showticklabels") is False:
        axis.set_ticks([])
        if axes.name != "3d":
            axes.spines[:].set(visible=True, color="#e4e4e4")
    elif axes.name != "3d":
        axis.grid(wanted.get("showgrid", True))
        if wanted.get("zeroline"):
            (axes.axvline if name == "x" else axes.axhline)(
                0, color=COLOURS["muted"], linewidth=0.6
            )
    if wanted.get("scaleanchor"):
        axes.set_aspect("equal")


def _height(figure: Figure) -> float:
    meta = figure.layout.get("meta", {})
    if "side" in meta:
        return float(np.clip(meta["side"] / 85, 3.5, 5.4))
    if figure.is_map:
        return 4.6
    return float(np.clip(meta.get("height", 320) / 105, 2, 8.5))


def _canvas(figure: Figure) -> Canvas:
    plotted = resolved(figure.plotted)
    traces, layout = plotted["data"], plotted["layout"]
    canvas = Canvas((WIDTH_INCHES, _height(figure)), layout="constrained")
    FigureCanvasAgg(canvas)
    axes: Any = canvas.add_subplot(projection="3d" if "scene" in layout else None)
    for trace in traces:
        _TRACES[trace["type"]](axes, trace)
    for name in "xyz" if "scene" in layout else "xy":
        _set_axis(axes, name, layout.get("scene", layout).get(f"{name}axis", {}))
    for note in layout.get("annotations", ()):
        box = {"facecolor": "white", "edgecolor": COLOURS["muted"], "linewidth": 0.5, "pad": 2}
        axes.text(note["x"], note["y"], html.unescape(note["text"]), ha="center", bbox=box)
    handles, names = axes.get_legend_handles_labels()
    if layout.get("showlegend") and names:
        columns = max(1, min(len(names), 100 // (max(map(len, names)) + 7)))
        canvas.legend(handles, names, loc="outside lower center", ncols=columns)
    if "wordUrl" in layout.get("meta", {}):
        # Labels are placed by their size on paper, so the layout must be settled first.
        canvas.draw_without_rendering()
        canvas.set_layout_engine("none")
        label_words(axes, traces, layout["meta"].get("order", ()))
    return canvas


def draw(figure: Figure, kind: str) -> bytes:
    """`kind` is "png" or "svg"."""
    return _drawn(figure.model_dump_json(), kind)


# A class's reports all have the figures of their worksheet.
@lru_cache(maxsize=32)
def _drawn(described: str, kind: str) -> bytes:
    figure, file = Figure.model_validate_json(described), io.BytesIO()
    with matplotlib.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _canvas(figure).savefig(file, format=kind, dpi=DOTS_PER_INCH, metadata={"Date": None})
    return file.getvalue()
