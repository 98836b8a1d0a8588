"""Shows how near a run came to its predicted optimum."""

from embeddings.analyses.shared.view import View
from embeddings.analyses.theory.result import FrequencyBand, TheoryParams, TheoryResult
from embeddings.blocks import (
    Block,
    Column,
    Columns,
    Download,
    Figure,
    Method,
    Note,
    Numbers,
    Section,
    Table,
    Verdict,
    charts,
    number,
)
from embeddings.core import wording
from embeddings.core.statistics.scoring import FEWEST_ITEMS

# For each kind of run: what is predicted, what is learned, and whose prediction it is.
_TERMS = {
    "skipgram": ("PMI − log k", "Learned dot product", "Levy and Goldberg 2014b"),
    "glove": ("log of the count", "Dot product + biases", "Pennington, Socher and Manning 2014"),
}


def _name(band: FrequencyBand) -> str:
    if band.to is None:
        return f"{band.least}+"
    if not band.to:
        return "under ½"
    return str(band.to) if band.to == band.least else f"{band.least}–{band.to}"


def _seen(result: TheoryResult) -> str:
    return f"seen at least {wording.counted(result.least, 'time')}"


def _verdict(result: TheoryResult) -> Verdict:
    if not result.pairs:
        most = wording.counted(result.most_seen, "time")
        return Verdict(f"No pair is seen that often; the commonest is seen {most}.")
    if result.correlation is None:
        return Verdict(
            f"Too few pairs are {_seen(result)} for a correlation, which needs {FEWEST_ITEMS} "
            "different pairs of words. Choose a lower count."
        )
    return Verdict(
        f"For the {wording.counted(result.pairs, 'pair')} {_seen(result)}, the correlation of "
        f"learned with predicted values is {number(result.correlation)}."
    )


def _scatter(result: TheoryResult, across: str, up: str) -> Section:
    points = result.points
    x, y = [round(p.predicted, 3) for p in points], [round(p.learned, 3) for p in points]
    ends = [min(x), max(x)]
    optimum = charts.line(ends, ends, "The predicted optimum")
    optimum["line"] = {"color": charts.CONTRAST, "width": 1.5, "dash": "dash"}
    hover = [f"{p.word} · {p.context}, seen {p.seen:,.0f}" for p in points]
    plot = {
        "data": [charts.dots(x, y, hover, size=4, opacity=0.4), optimum],
        "layout": {"xaxis": charts.axis(across), "yaxis": charts.axis(up)},
    }
    title = f"{up} against {across}, for pairs {_seen(result)}"
    drawn = f", {len(points):,} of them drawn at random" if result.pairs > len(points) else ""
    return Section(
        "Learned against predicted",
        [Figure("scatter", "Learned values against predicted ones", charts.titled(plot, title))],
        f"Each dot is a word and a context{drawn}. The dashed line is the optimum.",
    )


def _bars(bands: list[FrequencyBand], across: str) -> Section:
    bars = {
        "type": "bar",
        "x": list(map(_name, bands)),
        "y": [band.correlation for band in bands],
        "marker": {"color": charts.ACCENT},
        "hovertemplate": "%{y:.3f}<extra></extra>",
    }
    lowest = min([0, *(band.correlation or 0 for band in bands)])
    layout = {
        "xaxis": charts.axis("Times a pair is seen", type="category"),
        "yaxis": charts.axis("Correlation", range=[lowest, 1]),
    }
    title = f"Correlation of learned values with {across}, by frequency"
    plot = charts.titled({"data": [bars], "layout": layout}, title)
    return Section(
        "By the pair's frequency",
        [Figure("bars", "The correlation by how often a pair is seen", plot)],
        "A rare pair's count is mostly noise, which the vectors should not reproduce.",
    )


def present(result: TheoryResult, params: TheoryParams, view: View) -> list[Block]:
    across, up, source = _TERMS[result.kind]
    facts = [
        (f"Pairs seen {result.least:,}+ times", number(result.pairs)),
        ("Correlation", number(result.correlation)),
        ("Mean learned", number(result.mean_learned, 2)),
        (f"Mean {across}", number(result.mean_predicted, 2)),
    ]
    columns: list[Column[FrequencyBand]] = [
        Column("Times seen", _name),
        Column("Pairs", lambda band: number(band.pairs), True),
        Column("Correlation", lambda band: number(band.correlation), True),
        Column("Mean learned", lambda band: number(band.mean_learned, 2), True),
        Column("Mean predicted", lambda band: number(band.mean_predicted, 2), True),
    ]
    noise = ""
    if result.kind == "skipgram":
        noise = f", and PMI is taken against its noise distribution, with k = {result.negatives}"
    scatter = _scatter(result, across, up) if result.pairs else None
    return [
        _verdict(result),
        Numbers(facts) if result.pairs else None,
        Columns([scatter, _bars(result.bands, across)], "close"),
        Download("Pairs", result.points),
        Table("By the pair's frequency", result.bands, columns, download="By frequency"),
        Note(
            f"Pairs are counted with this run's window, its shape and its subsampling{noise}. "
            "Weighted counts are rounded for the bands. Where a band has over 200,000 pairs, a "
            "random 200,000 are measured."
        ),
        Method(f"Learned dot products were compared with their predicted optimum ({source})."),
    ]
