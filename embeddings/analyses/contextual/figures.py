"""The senses' shares, and the uses at each layer."""

from dataclasses import replace

from embeddings.analyses.contextual import layers
from embeddings.analyses.contextual.result import (
    ContextualParams,
    ContextualResult,
    NetworkLayer,
    Sense,
)
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.analyses.studies.group_means import Grouped
from embeddings.blocks import Column, Custom, Figure, Table, charts, maps, number, percent
from embeddings.core.senses.reading import OWN
from embeddings.core.text.passages import narrowed, shorten

_HOVERED_CHARACTERS, _NAME_CHARACTERS = 90, 40


def _titled(plot: charts.Figure, title: str, result: ContextualResult) -> charts.Figure:
    return charts.titled(plot, title, "" if result.model == OWN else result.model)


def _traces(sense: Sense, count: int, is_ordered: bool, view: View) -> list[charts.Figure]:
    groups, marker = sense.groups, charts.series(sense.cluster - 1)
    name = shorten(sense.name, _NAME_CHARACTERS)
    hover = [f"{g.value}: {percent(g.mean or 0)} of {g.documents:,} uses, {name}" for g in groups]
    shared = {
        "name": charts.label(name),
        "legendgroup": str(sense.cluster),
        "customdata": [
            view.changed_url(sense=sense.name, group=g.value, page=None) for g in groups
        ],
    }
    if not is_ordered:
        heights = [
            row + (sense.cluster - (count + 1) / 2) * 0.7 / count for row in range(len(groups))
        ]
        ranges = [(group.low, group.mean, group.high) for group in groups]
        dots = showing.ranges_across(ranges, marker["color"], 8, hover, heights)
        return [dots | shared | {"marker": dots["marker"] | marker}]
    line = charts.dots(
        range(len(groups)), [g.mean for g in groups], hover, size=7, opacity=1, **marker
    )
    line |= {"mode": "lines+markers", "line": {"color": marker["color"], "width": 2}}
    reaches = [(group.low, group.high) for group in groups]
    band = showing.band(
        reaches, marker["color"], showlegend=False, legendgroup=str(sense.cluster), opacity=0.12
    )
    return [*band, line | shared]


def shares(result: ContextualResult, grouped: Grouped, view: View) -> Figure:
    count, names = len(result.senses), [group.value for group in result.senses[0].groups]
    traces = [t for sense in result.senses for t in _traces(sense, count, grouped.is_ordered, view)]
    scale = charts.axis("Share of the uses", range=[-0.04, 1.04], tickformat=".0%")
    if grouped.is_ordered:
        layout, height = {"xaxis": showing.period_names(names), "yaxis": scale}, 360
    else:
        layout = {"xaxis": scale, "yaxis": showing.row_names(names)}
        height = 150 + (14 + 12 * count) * len(names)
    meta = {"opens": True, "caption": grouped.on_intervals, "height": height}
    plot = {
        # No band may cover another sense's line.
        "data": sorted(traces, key=lambda trace: "fill" not in trace),
        "layout": layout | {"showlegend": True, "meta": meta},
    }
    title = f"The senses of “{result.word}”, by {grouped.by}"
    return Figure("shares", title, _titled(plot, title, result))


def _of_layer(result: ContextualResult, layer: NetworkLayer, hover: dict[int, list[str]]) -> Figure:
    traces = [
        maps.passage_dots(
            [layer.points[n] for n in members],
            [hover[n] for n in members],
            shorten(sense.name, _NAME_CHARACTERS),
            sense.cluster - 1,
            size=10 if len(hover) < 100 else 7,
        )
        for sense in result.senses
        if (members := [n for n in hover if result.passages[n].cluster == sense.cluster])
    ]
    plot = maps.passage_map(traces, legend=len(traces) > 1, range=[-1.1, 1.1])
    title = f"PCA of {len(hover)} occurrences of “{result.word}”, at “{layer.name}”"
    plot = _titled(plot, title, result)
    return Figure(layer.name, "Each occurrence of the word", plot, is_for_library_only=True)


def slider(result: ContextualResult, params: ContextualParams, view: View) -> Custom:
    hover = {}
    for n in layers.drawn(len(result.passages)).tolist():
        use = narrowed(dict(result.passages[n]), _HOVERED_CHARACTERS)
        hover[n] = [f"{use['before']}[{use['match']}]{use['after']}", use["document"]]
    figures = [_of_layer(result, layer, hover) for layer in result.layers]
    columns: list[Column[NetworkLayer]] = [
        Column("Layer", lambda layer: layer.name),
        Column("Mean cosine", lambda layer: number(layer.mean_cosine), True),
        Column("Silhouette", lambda layer: number(layer.silhouette), True),
    ]
    shown = {
        "steps": list(zip(result.layers, figures, strict=True)),
        "url": view.url("contextual", params.model_dump(exclude_defaults=True, exclude={"layer"})),
    }
    chosen = replace(figures[result.layer], is_for_library_only=False)
    others = [figure for figure in figures if figure.name != chosen.name]
    table = Table("Layers", result.layers, columns)
    return Custom("analyses/contextual.html#slider", shown, [chosen, *others, table])
