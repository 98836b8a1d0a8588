"""Shows a timeline."""

from embeddings import blocks
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.analyses.timeline import figures
from embeddings.analyses.timeline.result import Period, Series, TimelineParams, TimelineResult
from embeddings.blocks import Action, Block, Column, Link, Quiet, Text, Word, number
from embeddings.core.studies.sample import FEWEST_USES

_COUNTS = ("tokens", "instances", "documents", "units", "per_million")


def _cosines(
    result: TimelineResult, series: list[Series], params: TimelineParams, view: View
) -> blocks.Section:
    """Each followed word has a figure of its own, since each has its own band."""
    multiples: list[Block] = []
    for place, word in enumerate(result.followed):
        if plot := figures.cosines(result, place, series, params, view):
            name = f"cosines-{len(multiples) + 1}" if multiples else "cosines"
            figure = blocks.Figure(name, f"The word's cosine with {word}, by period", plot)
            multiples.append(blocks.Section(["With ", Word(word, "")], [figure]))
    if not multiples:
        way_out = "Give words that have vectors, or an axis, to draw their cosines."
        if result.followed:
            way_out = "No period has enough texts with this word for an interval. Try a longer one."
        return blocks.Section("Cosines over time", [blocks.Note(way_out)])
    guide = (
        f"The drift that all words share has been taken out. {showing.BAND_TEXT} Coloured bands "
        "are 95% intervals, a gap is a period with too little data, and a dashed line marks "
        "the clearest change, which may well have been gradual."
    )
    if result.chosen_by_firth:
        guide += " These words were picked for changing most, so give your own to test an idea."
    return blocks.Section("Cosines over time", [blocks.Columns(multiples, "pairs close")], guide)


def _neighbors(series: Series, params: TimelineParams, view: View) -> blocks.Section:
    def uses(period: Period) -> Text:
        url = showing.uses_url(view, params, period.where) if period.instances else ""
        return Link(number(period.instances), url) if period.tokens else ""

    def nearest(period: Period) -> Text:
        if period.enough:
            return showing.near([row.word for row in period.neighbors], view, params, period.where)
        return Quiet(f"Too little data: under {FEWEST_USES} uses" if period.tokens else "No text")

    title = ": ".join(filter(None, ["Neighbors in each period", series.value]))
    columns = [
        Column[Period]("Period", lambda period: period.label),
        Column("Uses", uses, True),
        Column[Period]("Texts", lambda p: Quiet(number(p.documents)) if p.tokens else "", True),
        Column("Nearest words", nearest),
    ]
    periods = [period for period in series.periods if period.tokens or not series.value]
    return blocks.Section(title, [blocks.Table(title, periods, columns)])


def _downloads(result: TimelineResult) -> list[Block]:
    shown: list[Block] = []
    for series in (Series(value="", periods=result.periods), *result.series):
        for period in series.periods:
            first = {"group": series.value, "label": period.label}
            shown += [
                blocks.Download(
                    "Periods", [{name: getattr(period, name) for name in _COUNTS}], first
                ),
                blocks.Download("Neighbors", period.neighbors, first),
                blocks.Download("Cosines", period.cosines, first),
            ]
    if turn := result.turning_point:
        shown.append(blocks.Download("Turning point", [turn]))
    return shown


def present(result: TimelineResult, params: TimelineParams, view: View) -> list[Block]:
    if not result.periods:
        ranking = Action("What changed", view.url("changes"))
        return [blocks.Empty(["Give a word. To see which words changed most, try ", ranking, "."])]
    # The largest groups come first, and so get the most distinct colours.
    series = [each for each in result.series if any(period.instances for period in each.periods)]
    series.sort(key=lambda each: -sum(period.tokens for period in each.periods))
    series = series or [Series(value="", periods=result.periods)]
    frequency = figures.frequency(result, series, params, view)
    path = figures.path(result, params, view)
    described = [each for each in series if not each.value or any(p.enough for p in each.periods)]
    on_path = "The word's position in each period, among its nearest words"
    return [
        *showing.lead(result.sentence, result, result.smaller_groups),
        *_downloads(result),
        _cosines(result, series, params, view),
        blocks.Section(
            "Frequency", [blocks.Figure("frequency", "The word's frequency, by period", frequency)]
        ),
        *(_neighbors(each, params, view) for each in described),
        blocks.Section(
            "Its path among its neighbors",
            [blocks.Figure("path", on_path, path, frame="map") if path else None],
            "The plane is the one in which the periods differ most. Periods with few uses jump "
            "about by chance.",
        ),
        *showing.method(
            result,
            "The test averages over every cut between periods, and the turning point is the "
            "clearest cut. Intervals of cosines are by jackknife. Frequency was tested by where "
            "the texts lie that are rich in the word.",
        ),
    ]
