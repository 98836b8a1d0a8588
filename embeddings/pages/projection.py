import math
from typing import Any

from embeddings.access import Grant
from embeddings.core import limits
from embeddings.core.analysis import neighbors
from embeddings.core.analysis.analysis import Data, word_param
from embeddings.core.analysis.projection import ANALYSIS, ProjectionParams
from embeddings.pages import charts
from embeddings.pages.page import Page


class ProjectionView(ProjectionParams):
    find: str = word_param("Find a word")


def _trace(points: list[dict[str, Any]], marker: dict[str, Any], **font: Any) -> dict[str, Any]:
    return {
        # Not scattergl, which needs a Content-Security-Policy that allows eval.
        "type": "scatter",
        "mode": "markers",
        "x": [point["x"] for point in points],
        "y": [point["y"] for point in points],
        "hovertext": [charts.label(point["word"]) for point in points],
        "customdata": [point["word"] for point in points],
        "hoverinfo": "text",
        "textfont": {"family": "var(--serif)", "size": 13, **font},
        "marker": marker,
    }


def _axis(data: Data, name: str) -> dict[str, Any]:
    """With room for the outermost labels."""
    values = [point[name] for point in data["points"]] or [0]
    margin = 0.09 * (max(values) - min(values)) or 1
    return {"visible": False, "range": [min(values) - margin, max(values) + margin]}


def present(data: Data, params: ProjectionView, grant: Grant) -> dict[str, Any]:
    subject = grant.vector_set.subject()
    search = neighbors.ANALYSIS.compute(
        subject, neighbors.NeighborsParams(word=params.find, top=10)
    )
    by_word = {point["word"]: point for point in data["points"]}
    found = by_word.pop(search["query"]["word"], None) if search["query"] else None
    near = [by_word.pop(row["word"]) for row in search["neighbors"] if row["word"] in by_word]
    faded = bool(found or near)
    traces = [
        _trace(
            list(by_word.values()),
            {"color": charts.MUTED if faded else charts.ACCENT, "size": 5, "opacity": 0.35},
            color=charts.MUTED if faded else "var(--ink)",
        ),
        _trace(near, {"color": charts.ACCENT, "size": 8}, color=charts.ACCENT, size=14),
        _trace(
            [found] if found else [],
            {"color": charts.CONTRAST, "size": 12, "symbol": "diamond"},
            color=charts.CONTRAST,
            size=17,
        ),
    ]
    layout = {
        "xaxis": _axis(data, "x"),
        "yaxis": _axis(data, "y"),
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
        "meta": {"labels": True, "wordUrl": grant.url("tab", tab="neighbors") + "?word="},
    }
    context = {
        "figure": {"data": traces, "layout": layout},
        "search": search,
        "found": found,
        "near": near,
    }
    rank = search["query"] and search["query"]["rank"]
    if rank and not found and rank <= limits.PROJECTED_WORDS:
        # Rounded up, so that searches share a few kept results.
        words = min(limits.PROJECTED_WORDS, math.ceil(rank / 500) * 500)
        context["wider"] = grant.url(
            "tab", params.model_dump() | {"words": words}, tab="projection"
        )
    return context


PAGE = Page(
    ANALYSIS,
    "Projection",
    "The commonest words, flattened onto a plane. Drag to zoom in and more labels appear; "
    "click a point for its neighbors.",
    table=lambda data: data["points"],
    present=present,
    view_params=ProjectionView,
)
