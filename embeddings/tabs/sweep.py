from embeddings.analyses.sweep import ANALYSIS, SweepParams
from embeddings.blocks import charts
from embeddings.core import wording
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs.summary import INTERVAL, Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_AXES = {"ratings": "Spearman with people's ratings", "held-out": "Share of rival words beaten"}


def _labelled(data: Data) -> list[Row]:
    """A run goes by the settings that set it apart, if they are few and no other run has them."""
    labels = [", ".join(map(" ".join, row["settings"].items())) for row in data["runs"]]
    are_short = all(0 < len(row["settings"]) <= 2 for row in data["runs"])
    if not are_short or len(set(labels)) < len(labels):
        labels = [row["name"] for row in data["runs"]]
    return [row | {"label": label} for row, label in zip(data["runs"], labels, strict=True)]


def present(data: Data, params: SweepParams, grant: Linker) -> Context:
    if not (runs := _labelled(data)):
        return {}
    places = list(range(len(runs)))
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [row["score"] for row in runs],
        "y": places,
        "error_x": {
            "array": [row["high"] - row["score"] for row in runs],
            "arrayminus": [row["score"] - row["low"] for row in runs],
            "color": charts.MUTED,
            "thickness": 1.5,
        },
        "marker": {
            "size": 10,
            "color": charts.series(0)["color"],
            "symbol": ["circle" if row["may_be_best"] else "circle-open" for row in runs],
        },
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    names = {"tickvals": places, "ticktext": [charts.label(row["label"][:40]) for row in runs]}
    layout = {
        "xaxis": charts.axis(_AXES[data["measure"]]),
        "yaxis": names | {"autorange": "reversed", "zeroline": False, "automargin": True},
    }
    best = runs[data["best"]]
    return {
        "runs": runs,
        "best": best,
        "rivals": [row for row in runs if row["may_be_best"] and row is not best],
        "figure": charts.titled({"data": [trace], "layout": layout}, "Scores, with 95% intervals"),
    }


def tables(data: Data) -> Tables:
    columns = ("name", "score", "low", "high", "may_be_best")
    varied = dict.fromkeys(label for row in data["runs"] for label in row["settings"])
    return {
        "Runs": [
            {key: row[key] for key in columns} | {k: row["settings"].get(k) for k in varied}
            for row in data["runs"]
        ]
    }


def summary(data: Data, params: SweepParams) -> Summary | None:
    if not (runs := _labelled(data)):
        return None
    best = runs[data["best"]]["label"]
    is_clear = sum(row["may_be_best"] for row in runs) == 1
    return Summary(
        f"“{best}” scores highest, "
        + ("by more than chance." if is_clear else "but its lead could be chance."),
        {
            "Runs": columns(
                runs, label="Run", score="Score", **INTERVAL, may_be_best="May be the best"
            )
        },
        method=f"Runs were compared item by item, on {wording.counted(data['items'], 'item')}. "
        f"Their score is: {_AXES[data['measure']]}.",
    )


TAB = Tab(
    ANALYSIS,
    "Best run",
    "Scores several runs, such as those of a sweep, on the same items, and says whether one of "
    "them is really the best.",
    tables=tables,
    present=present,
    summary=summary,
)
