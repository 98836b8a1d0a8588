"""Shows each run's score, and whether the best one's lead could be chance."""

from embeddings.analyses.shared.view import View
from embeddings.analyses.sweep.result import ScoredRun, SweepParams, SweepResult
from embeddings.blocks import (
    Block,
    Column,
    Columns,
    Download,
    Empty,
    Figure,
    Link,
    Method,
    Note,
    Quiet,
    Strong,
    Table,
    Verdict,
    charts,
    interval,
    number,
)
from embeddings.core import wording


def _named_by_settings(runs: list[ScoredRun]) -> list[ScoredRun]:
    """A run goes by the settings that set it apart, if they are few and no other run has them."""
    labels = [", ".join(map(" ".join, row.settings.items())) for row in runs]
    if not all(0 < len(row.settings) <= 2 for row in runs) or len(set(labels)) < len(labels):
        return runs
    return [row.model_copy(update={"name": name}) for row, name in zip(runs, labels, strict=True)]


def _verdict(runs: list[ScoredRun], best: ScoredRun) -> Verdict:
    rivals = [row.name for row in runs if row.may_be_best and row is not best]
    if not rivals:
        return Verdict(
            f"“{best.name}” is the best of these runs. Its lead over each of the others is more "
            "than chance."
        )
    lead = f"cannot be told apart. “{best.name}” scores highest, but its lead"
    if len(rivals) + 1 == len(runs):
        return Verdict(f"These runs {lead} could be chance.")
    return Verdict(
        f"The best runs {lead} over {wording.listed(rivals)} could be chance. The rest are worse."
    )


def _figure(runs: list[ScoredRun], measure: str) -> Figure:
    places = list(range(len(runs)))
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [row.score for row in runs],
        "y": places,
        "error_x": {
            "array": [row.high - row.score for row in runs],
            "arrayminus": [row.score - row.low for row in runs],
            "color": charts.MUTED,
            "thickness": 1.5,
        },
        "marker": {
            "size": 10,
            "color": charts.series(0)["color"],
            "symbol": ["circle" if row.may_be_best else "circle-open" for row in runs],
        },
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    names = {"tickvals": places, "ticktext": [charts.label(row.name[:40]) for row in runs]}
    layout = {
        "xaxis": charts.axis(measure),
        "yaxis": names | {"autorange": "reversed", "zeroline": False, "automargin": True},
    }
    plot = charts.titled({"data": [trace], "layout": layout}, "Scores, with 95% intervals")
    return Figure("figure", "Each run's score, with its interval", plot)


def _download(runs: list[ScoredRun]) -> Download:
    varied = dict.fromkeys(label for row in runs for label in row.settings)
    return Download(
        "Runs", [row.model_dump(exclude={"id", "settings"}) | varied | row.settings for row in runs]
    )


def present(result: SweepResult, params: SweepParams, view: View) -> list[Block]:
    if result.best is None:
        return [
            Empty(
                "Tick one or more other sets. “Try several values”, on the training form, starts "
                "a sweep that ends here."
            )
        ]
    if result.measure == "ratings":
        measure = "Spearman with people's ratings"
        help = (
            "Spearman's correlation with people's ratings, on the "
            f"{wording.counted(result.items, 'pair')} that every run has."
        )
    else:
        measure = "Share of rival words beaten"
        help = (
            "Each run was trained again without a tenth of the text. In that tenth, the score is "
            "how often a word fits its own context better than another word of similar frequency "
            f"does, for {wording.counted(result.items, 'word')}. Chance is 0.5. This measure "
            "favours words of one topic over words that stand in for each other, and so wide "
            "windows."
        )
    runs = _named_by_settings(result.runs)
    columns: list[Column[ScoredRun]] = [
        Column("Run", lambda row: Link(row.name, view.url("neighbors", of_set=row.id))),
        Column("Score", lambda row: number(row.score), True),
        Column("95% interval", lambda row: Quiet(interval(row.low, row.high)), True),
        Column("May be the best", lambda row: Strong("yes") if row.may_be_best else "no", True),
    ]
    return [
        _verdict(runs, runs[result.best]),
        Columns([Table("Runs", runs, columns), _figure(runs, measure)], "close"),
        Note(
            f"{help} Filled dots may be the best. Runs are compared item by item, so two can "
            "differ although their intervals overlap."
        ),
        _download(result.runs),
        Method(
            f"Runs were compared item by item, on {wording.counted(result.items, 'item')}. Their "
            f"score is: {measure}."
        ),
    ]
