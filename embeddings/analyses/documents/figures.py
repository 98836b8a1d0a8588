"""The map of the documents, the dots that the page paints on it, and the themes by group."""

from collections import defaultdict

import numpy as np

from embeddings.analyses.documents import mapping
from embeddings.analyses.documents.result import DocumentsParams, DocumentsResult, MappedDocument
from embeddings.analyses.studies import showing
from embeddings.analyses.studies.group_means import Grouped
from embeddings.blocks import Figure, charts, maps
from embeddings.core import wording
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus

LONGEST_LEGEND = 16
_MOST_NAMES, _MOST_ROWS = 24, 25
# A name on the map keeps others this far away, as shares of the map's width and height.
_NAME_ROOM = 0.17, 0.07
_OTHERS = "Other themes"


def noun(result: DocumentsResult) -> str:
    return "passage" if result.cut else "document"


def _names_on_map(result: DocumentsResult, params: DocumentsParams) -> list[dict[str, object]]:
    """Those of the largest themes that have room. Each is on the dot nearest to the middle of its
    theme's dots, since the middle itself may lie in another."""
    places = np.array([(point.x, point.y) for point in result.points])
    clusters, room = np.array([p.cluster for p in result.points]), np.ptp(places, 0) * _NAME_ROOM
    named: dict[str, np.ndarray] = {}
    for theme in sorted(result.clusters, key=lambda theme: theme.name != params.theme):
        if len(own := places[clusters == theme.cluster]) and len(named) < _MOST_NAMES:
            place = own[abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
            if all((abs(place - other) >= room).any() for other in named.values()):
                named.setdefault(theme.name.partition(",")[0][:20], place)
    style = {"showarrow": False, "bgcolor": "var(--card)", "opacity": 0.85, "yshift": 15}
    return [
        {"x": float(x), "y": float(y), "text": charts.label(name), "font": dict(charts.WORD_FONT)}
        | style
        for name, (x, y) in named.items()
    ]


def _groups_of_themes(result: DocumentsResult, params: DocumentsParams) -> list[str]:
    """The name of each theme's trace. If one theme is open, the others share theirs."""
    is_open = result.theme_named(params.theme) is not None
    return [_OTHERS if is_open and t.name != params.theme else t.name for t in result.clusters]


def _groups(result: DocumentsResult, params: DocumentsParams) -> dict[str, list[MappedDocument]]:
    """The points of each trace, by its name."""
    if not params.label:
        names = _groups_of_themes(result, params)
        by_theme = {name: list[MappedDocument]() for name in sorted(names, key=_OTHERS.__ne__)}
        for point in result.points:
            by_theme[names[point.cluster - 1]].append(point)
        return by_theme
    groups = defaultdict(list)
    for point in result.points:
        on_scale = "" if point.level is None else result.label
        groups[on_scale if result.scale else point.value or ""].append(point)
    return dict(sorted(groups.items()))


def map_of(result: DocumentsResult, params: DocumentsParams) -> Figure:
    groups, scale = _groups(result, params), result.scale if params.label else None
    sizes = [0 if name == _OTHERS else len(own) for name, own in groups.items()]
    traces = []
    for (name, own), rank in zip(groups.items(), charts.ranks_by_size(sizes), strict=True):
        hover = [[p.text, name if not params.label else p.value or p.citation] for p in own]
        trace = maps.passage_dots([(p.x, p.y) for p in own], hover, name[:40] or "No value", rank)
        if scale and name:
            trace["marker"] |= charts.on_scale([p.level or 0 for p in own], name, scale == "date")
            trace["showlegend"] = False
        elif name in ("", _OTHERS):
            trace["marker"] |= {"color": "var(--edge)", "symbol": "circle"}
        traces.append(trace)
    plot = maps.passage_map(traces, legend=1 < len(groups) <= LONGEST_LEGEND)
    plot["layout"]["annotations"] = _names_on_map(result, params)
    method = "t-SNE" if result.method == "tsne" else "PCA"
    title = f"{method} of {wording.counted(len(result.points), noun(result))}"
    if len(groups) > 1 or scale:
        title += f", coloured by “{result.label}”" if params.label else ", coloured by theme"
    return Figure(
        "figure", "A map of the documents", charts.titled(plot, title, params.model), "map"
    )


def dots_file(result: DocumentsResult, params: DocumentsParams, corpus: Corpus) -> bytes:
    """What static/documents.js paints. Seven arrays of four bytes for each dot follow one another:
    x, y and shade as floats, and then position, length, document and cluster as whole numbers.

    A shade is the number of the dot's trace in `map_of`, or its level if the colours are a scale.
    """
    if result._kept is None:
        return b""
    dots = result._kept.dots
    traces = {name: number for number, name in enumerate(_groups(result, params))}
    if not params.label:
        of_theme = [traces[name] for name in _groups_of_themes(result, params)]
        shades = np.array(of_theme)[dots["cluster"] - 1]
    elif result.scale:
        shades = mapping.levels(corpus.metadata[result.label], dots["document"])
    else:
        cells = corpus.metadata_of(set(documents := dots["document"].tolist()))
        shades = np.array([traces.get(cells[n].get(result.label, ""), np.nan) for n in documents])
    whole = [dots["position"], dots["length"], dots["document"] + 1, dots["cluster"]]
    return (
        np.array([dots["x"], dots["y"], shades], "<f4").tobytes() + np.array(whole, "<u4").tobytes()
    )


def shares_by_group(result: DocumentsResult, found: Grouped, model: str) -> Figure:
    """Of many themes, those that differ most clearly are drawn."""
    clearest = sorted(result.clusters, key=lambda t: 1 if t.q_value is None else t.q_value)
    themes = clearest[:_MOST_ROWS]
    groups = [group.value for group in themes[0].groups]
    if found.is_ordered:
        themes.sort(key=lambda theme: np.argmax([group.mean or 0 for group in theme.groups]))
    plot = charts.heat_map(
        [passages.shorten(theme.name, 22) for theme in themes],
        groups,
        [[group.mean and round(100 * group.mean, 1) for group in t.groups] for t in themes],
        "%{z}% of the group",
        colorscale=[[0, "var(--wash)"], [0.25, "var(--series-6)"], [1, charts.ACCENT]],
        zmin=0,
    )
    plot["layout"]["meta"] = {"height": 130 + 20 * len(themes)}
    if found.is_ordered:
        plot["layout"]["xaxis"] = showing.period_names(groups)
    which = "each theme" if len(themes) == len(clearest) else f"{len(themes)} of the themes"
    title = f"The share of {which}, in percent, by {found.by}"
    return Figure("shares", title, charts.titled(plot, title, model))
