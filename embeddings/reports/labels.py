"""Writes the words of a drawn map beside their dots, as many as have room."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from mpl_toolkits.mplot3d import proj3d  # type: ignore[import-untyped]

from embeddings.library.placement import Marker, markers_of, place

_POINTS = 0.6
_CENTRED_ON_WHITE = {
    "ha": "center",
    "va": "center",
    "bbox": {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.3},
}


def _pixels(axes: Any, trace: dict[str, Any]) -> np.ndarray:
    x, y = trace["x"], trace["y"]
    if "z" in trace:
        x, y, _ = proj3d.proj_transform(x, y, trace["z"], axes.get_proj())
    return axes.transData.transform(np.column_stack([x, y]))


def label_words(axes: Any, traces: list[dict[str, Any]], order: Sequence[str]) -> None:
    canvas, frame = axes.figure, axes.get_window_extent().get_points()
    renderer = canvas.canvas.get_renderer()

    def measure(marker: Marker) -> tuple[float, float]:
        font = FontProperties(size=_POINTS * marker.font_size)
        width = renderer.get_text_width_height_descent(marker.word, font, False)[0]
        return width + 4, 1.24 * font.get_size() * canvas.dpi / 72

    markers = [
        marker
        for trace in traces
        if "textfont" in trace and trace["x"]
        for marker in markers_of(trace, _pixels(axes, trace))
    ]
    # These labels have a white ground, so they can be read over dots.
    for marker, spot in place(markers, frame, measure, order, may_cover_markers=True).items():
        x, y = canvas.transFigure.inverted().transform(spot.centre)
        size = _POINTS * marker.font_size
        canvas.text(x, y, marker.word, size=size, color=marker.colour, **_CENTRED_ON_WHITE)
