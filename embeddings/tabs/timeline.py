from itertools import groupby
from typing import Any

from embeddings.core.analysis.timeline import ANALYSIS, TimelineParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.studies import sample
from embeddings.core.studies.controls import LEVEL
from embeddings.tabs import charts, maps, studies
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_MOST_TICKS = 12


def _line(values: list[float | None], rows: list[Row], name: str, number: int) -> dict[str, Any]:
    """A period without a value leaves a gap."""
    marker = charts.series(number)
    hover = [
        f"{row['label']}: {value:.3g} ({row['instances']:,} uses)" if value is not None else ""
        for row, value in zip(rows, values, strict=True)
    ]
    return charts.dots(range(len(rows)), values, hover, size=7, opacity=1, **marker) | {
        "mode": "lines+markers",
        "line": {"color": marker["color"], "width": 2},
        "name": charts.label(name),
        "legendgroup": str(number),
        "customdata": [row["url"] for row in rows],
    }


def _outline(rows: list[Row], low: str, high: str) -> tuple[list[float | None], list[float | None]]:
    """One closed shape for each run of periods that have a range."""
    x: list[float | None] = []
    y: list[float | None] = []
    for is_known, run in groupby(range(len(rows)), lambda n: rows[n].get(low) is not None):
        if is_known:
            places = list(run)
            # A lone period's band is widened, or it would have no area.
            outline = [places[0] - 0.15, places[0] + 0.15] if len(places) == 1 else places
            x += [*outline, *outline[::-1], None]
            y += [rows[round(n)][high] for n in outline]
            y += [*(rows[round(n)][low] for n in outline[::-1]), None]
    return x, y


def _usual_band(rows: list[Row]) -> list[dict[str, Any]]:
    x, y = _outline(rows, "usual_low", "usual_high")
    return [studies.shaded(x, y, charts.MUTED, name=studies.BAND)] if x else []


def _over_time(traces: list[dict[str, Any]], data: Data, **y_axis: Any) -> charts.Figure:
    labels = [row["label"] for row in data["periods"]]
    ticks = list(range(0, len(labels), -(-len(labels) // _MOST_TICKS)))
    layout: dict[str, Any] = {
        "xaxis": {
            "tickvals": ticks,
            "ticktext": [charts.label(labels[n]) for n in ticks],
            "showgrid": False,
        },
        "yaxis": y_axis,
        "showlegend": any(trace.get("name") for trace in traces),
        "meta": {"opens": True},
    }
    return {"data": traces, "layout": layout}


def _turning_line(data: Data, traces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A dashed line as high as the other traces, if the word changed."""
    turn, labels = data["turning_point"], [row["label"] for row in data["periods"]]
    if not turn or turn["p_value"] > LEVEL or len(labels) == 2:
        return []
    heights = [y for trace in traces for y in trace["y"] if y is not None]
    at = labels.index(turn["label"]) - 0.5
    line = charts.line([at, at], [min(heights), max(heights)], "", name="Clearest change")
    dashes = {"color": charts.MUTED, "width": 1, "dash": "dash"}
    return [line | {"line": dashes, "hoverinfo": "skip", "hovertemplate": None}]


def _cosines(series: list[Row], data: Data, place: int) -> charts.Figure | None:
    """The figure for one of the words that are followed. Each has a band of its own."""

    def cosines_in(periods: list[Row]) -> list[Row]:
        return [row["cosines"][place] if row["cosines"] else {} for row in periods]

    word, intervals, lines = data["followed"][place], [], []
    for number, each in enumerate(series):
        cosines, colour = cosines_in(each["periods"]), charts.series(number)["color"]
        rows = [
            row | {"url": own.get("url", "")}
            for row, own in zip(each["periods"], cosines, strict=True)
        ]
        x, y = _outline(cosines, "low", "high")
        intervals.append(studies.shaded(x, y, colour, showlegend=False, legendgroup=str(number)))
        values = [own.get("corrected") for own in cosines]
        lines.append(_line(values, rows, each["value"] or data["word"], number))
    if not any(each["x"] for each in intervals):
        return None
    traces = [*_usual_band(cosines_in(data["periods"])), *intervals, *lines]
    traces += _turning_line(data, traces)
    figure = _over_time(traces, data, **charts.axis("Cosine, without noise and drift"))
    figure["layout"]["meta"]["height"] = 320
    about = f"Coloured bands are 95% intervals. {studies.BAND_TEXT}"
    if data["chosen_by_firth"]:
        about += " The word was picked for changing most, which overstates its change."
    title = f"The cosine of “{data['word']}” with “{word}” over time"
    return studies.captioned(figure, title, about, data)


def _frequency(series: list[Row], data: Data) -> charts.Figure:
    lines = [
        _line(
            [row["per_million"] for row in each["periods"]],
            each["periods"],
            each["value"] or data["word"],
            number,
        )
        for number, each in enumerate(series)
    ]
    traces = [*_usual_band(data["periods"]), *lines]
    figure = _over_time(traces, data, **charts.axis("Uses per million tokens", rangemode="tozero"))
    caption = f"Gaps are periods without any text. {studies.BAND_TEXT}"
    figure["layout"]["meta"] |= {"height": 280, "caption": caption}
    return charts.titled(figure, f"Frequency of “{data['word']}” over time")


def _path(data: Data, params: TimelineParams, grant: Linker) -> charts.Figure | None:
    if not (periods := data["path"]["periods"]):
        return None
    x, y = ([row[name] for row in periods] for name in "xy")
    line = charts.line(x, y, "", hoverinfo="skip", hovertemplate=None, showlegend=False)
    line["line"] = {"color": charts.CONTRAST, "width": 1}
    stops = [row | {"word": row["label"]} for row in periods]
    traces = [
        line,
        maps.word_dots(
            stops, "Periods", size=9, opacity=1, color=charts.CONTRAST, symbol="diamond"
        ),
        maps.word_dots(data["path"]["words"], "Nearest words"),
    ]
    figure = maps.word_map(traces, grant)
    figure["layout"]["meta"]["urls"] = [
        [row["label"], studies.uses_url(grant, params, row["where"])] for row in periods
    ]
    about = "The plane is the one in which the periods differ most, so distances are only a guide."
    return studies.captioned(
        figure, f"The path of “{data['word']}” among its neighbors", about, data
    )


def present(data: Data, params: TimelineParams, grant: Linker) -> Context:
    if not data["periods"]:
        return {}

    def linked(periods: list[Row]) -> list[Row]:
        return [
            row
            | {"url": studies.uses_url(grant, params, row["where"] * bool(row["instances"]))}
            | {
                part: studies.linked(row[part], grant, params, row["where"])
                for part in ("neighbors", "cosines")
            }
            for row in periods
        ]

    series = data["series"] or [{"value": "", "periods": data["periods"]}]
    series = [each | {"periods": linked(each["periods"])} for each in series]
    return {
        "series": series,
        "followed": [
            {"word": word, "id": f"cosines-{place + 1}" if place else "cosines", "figure": figure}
            for place, word in enumerate(data["followed"])
            if (figure := _cosines(series, data, place))
        ],
        "frequency": _frequency(series, data),
        "path": _path(data, params, grant),
        "caveat": studies.CAVEAT,
        "fewest": sample.FEWEST_USES,
    }


def figures(data: Data, context: Context) -> dict[str, charts.Figure]:
    cosines = {each["id"]: each["figure"] for each in context.get("followed", ())}
    return cosines | {name: context[name] for name in ("frequency", "path") if context.get(name)}


def tables(data: Data) -> Tables:
    rows = [{"group": ""} | row for row in data["periods"]]
    rows += [{"group": each["value"]} | row for each in data["series"] for row in each["periods"]]
    columns = ("group", "label", "tokens", "instances", "documents", "units", "per_million")
    turn = data.get("turning_point")
    return {
        "Periods": [{key: row[key] for key in columns} for row in rows],
        "Neighbors": studies.flat(rows, "neighbors", "group", "label"),
        "Cosines": studies.flat(rows, "cosines", "group", "label"),
        "Turning point": [turn | {k: " ".join(turn[k]) for k in ("before", "after")}]
        if turn
        else [],
    }


def summary(data: Data, params: TimelineParams) -> Summary | None:
    if not data["periods"]:
        return None
    tables = {}
    for each in data["series"] or [{"value": "", "periods": data["periods"]}]:
        title = ": ".join(filter(None, ["Neighbors in each period", each["value"]]))
        periods = [row for row in each["periods"] if row["tokens"]]
        tables[title] = columns(
            periods, label="Period", instances="Uses", documents="Texts", neighbors="Nearest words"
        )
    return Summary(
        data["sentence"],
        tables,
        notes=[studies.CAVEAT],
        method=studies.method(
            data,
            "The test averages over every cut between periods, and the turning point is the "
            "clearest cut. Intervals of cosines are by jackknife. Frequency was tested by where "
            "the texts lie that are rich in the word.",
        ),
    )


TAB = Tab(
    ANALYSIS,
    "Over time",
    "How did the contexts of a word change from period to period? This needs no further training, "
    "only a corpus with dates.",
    tables=tables,
    present=present,
    figures=figures,
    summary=summary,
)
