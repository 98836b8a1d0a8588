"""A timeline's figures: cosines and frequency by period, and the word's path."""

from collections.abc import Sequence

from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.analyses.timeline.result import (
    PathWord,
    Period,
    Series,
    TimelineParams,
    TimelineResult,
)
from embeddings.blocks import charts, maps
from embeddings.core.studies.controls import LEVEL
from embeddings.core.studies.records import Band, Cosine

_NO_COSINE = Cosine(word="", cosine=0)


def _line(
    values: Sequence[float | None], periods: list[Period], urls: list[str], name: str, number: int
) -> charts.Figure:
    """A period without a value leaves a gap."""
    marker = charts.series(number)
    hover = [
        "" if value is None else f"{period.label}: {value:.3g} ({period.instances:,} uses)"
        for period, value in zip(periods, values, strict=True)
    ]
    return charts.dots(range(len(periods)), values, hover, size=6, opacity=1, **marker) | {
        "mode": "lines+markers",
        "line": {"color": marker["color"], "width": 2},
        "name": charts.label(name),
        "customdata": urls,
    }


def _usual_band(rows: Sequence[Band]) -> list[charts.Figure]:
    return showing.band(
        [(row.usual_low, row.usual_high) for row in rows], charts.MUTED, name=showing.BAND
    )


def _over_time(
    traces: list[charts.Figure], result: TimelineResult, y_axis: charts.Figure
) -> charts.Figure:
    x_axis = showing.period_names([period.label for period in result.periods])
    # On a phone, each entry of the legend takes a line.
    meta = {"opens": True, "height": 280 + 20 * sum("name" in trace for trace in traces)}
    layout = {"xaxis": x_axis, "yaxis": y_axis, "showlegend": True, "meta": meta}
    return {"data": traces, "layout": layout}


def _turning_line(result: TimelineResult, low: float, high: float) -> list[charts.Figure]:
    turn, labels = result.turning_point, [period.label for period in result.periods]
    if not turn or turn.p_value > LEVEL or len(labels) == 2:
        return []
    at = labels.index(turn.label) - 0.5
    dashes = {"color": charts.MUTED, "width": 1, "dash": "dash"}
    line = charts.line([at, at], [low, high], "", name="Clearest change")
    return [line | {"line": dashes, "hoverinfo": "skip", "hovertemplate": None}]


def _cosines_in(periods: list[Period], place: int) -> list[Cosine]:
    return [period.cosines[place] if period.cosines else _NO_COSINE for period in periods]


def cosines(
    result: TimelineResult, place: int, series: list[Series], params: TimelineParams, view: View
) -> charts.Figure | None:
    """The figure for one of the words that are followed. One series gets its interval as a band.
    Several would hide each other's, so they get only their lines."""
    word, lines, intervals = result.followed[place], [], []
    for number, each in enumerate(series):
        rows = _cosines_in(each.periods, place)
        if any(row.corrected is not None for row in rows):
            urls = [showing.uses_url(view, params, period.where, word) for period in each.periods]
            values, name = [row.corrected for row in rows], each.value or result.word
            lines.append(_line(values, each.periods, urls, name, number))
            ranges = [(row.low, row.high) for row in rows]
            intervals += showing.band(ranges, charts.series(number)["color"], showlegend=False)
    if not lines:
        return None
    has_intervals = len(lines) <= 2
    traces = _usual_band(_cosines_in(result.periods, place))
    traces += [*intervals, *lines] if has_intervals else lines
    heights = [y for trace in traces for y in trace["y"] if y is not None]
    traces += _turning_line(result, min(heights), max(heights))
    about = showing.BAND_TEXT + (" Coloured bands are 95% intervals." if has_intervals else "")
    if result.chosen_by_firth:
        about += " The word was picked for changing most, which overstates its change."
    title = f"The cosine of “{result.word}” with “{word}” over time"
    return showing.captioned(
        _over_time(traces, result, charts.axis("Cosine")), title, about, result
    )


def frequency(
    result: TimelineResult, series: list[Series], params: TimelineParams, view: View
) -> charts.Figure:
    lines = [
        _line(
            [period.per_million for period in each.periods],
            each.periods,
            [showing.uses_url(view, params, p.where) if p.instances else "" for p in each.periods],
            each.value or result.word,
            number,
        )
        for number, each in enumerate(series)
    ]
    y_axis = charts.axis("Per million tokens", rangemode="tozero")
    figure = _over_time([*_usual_band(result.periods), *lines], result, y_axis)
    figure["layout"]["meta"]["caption"] = f"Gaps are periods without any text. {showing.BAND_TEXT}"
    return charts.titled(figure, f"Frequency of “{result.word}” over time")


def path(result: TimelineResult, params: TimelineParams, view: View) -> charts.Figure | None:
    if not (stops := result.path.periods):
        return None
    x, y = [stop.x for stop in stops], [stop.y for stop in stops]
    line = charts.line(x, y, "", hoverinfo="skip", hovertemplate=None, showlegend=False)
    line["line"] = {"color": charts.CONTRAST, "width": 1}
    named = [PathWord(word=stop.label, x=stop.x, y=stop.y) for stop in stops]
    traces = [
        line,
        maps.word_dots(
            named, "Periods", size=9, opacity=1, color=charts.CONTRAST, symbol="diamond"
        ),
        maps.word_dots(result.path.words, "Nearest words"),
    ]
    figure = maps.word_map(traces, view.url("neighbors"))
    figure["layout"]["meta"]["urls"] = [
        [stop.label, showing.uses_url(view, params, stop.where)] for stop in stops
    ]
    about = "The plane is the one in which the periods differ most, so distances are only a guide."
    title = f"The path of “{result.word}” among its neighbors"
    return showing.captioned(figure, title, about, result)
