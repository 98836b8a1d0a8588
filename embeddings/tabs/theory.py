from embeddings.analyses.theory import ANALYSIS, TheoryParams
from embeddings.blocks import charts
from embeddings.core import wording
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.statistics.scoring import FEWEST_ITEMS
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab

_AXES = {
    "skipgram": ("PMI − log k", "Learned dot product"),
    "glove": ("log of the count", "Dot product + biases"),
}


def _band(band: Row) -> str:
    low, high = band["from"], band["to"]
    return (
        f"{low}+"
        if high is None
        else "under ½"
        if not high
        else f"{low}–{high}".removesuffix(f"–{low}")
    )


def _too_few(data: Data) -> str:
    if data["correlation"] is not None:
        return ""
    return (
        f"Too few pairs are seen at least {wording.counted(data['least'], 'time')} for a "
        f"correlation, which needs {FEWEST_ITEMS} different pairs of words. Choose a lower count."
    )


def present(data: Data, params: TheoryParams, grant: Linker) -> Context:
    points, bands = data["points"], [band | {"name": _band(band)} for band in data["bands"]]
    x, y = ([round(point[key], 3) for point in points] for key in ("predicted", "learned"))
    ends = [min(x, default=0), max(x, default=1)]
    optimum = charts.line(ends, ends, "The predicted optimum")
    optimum["line"] = {"color": charts.CONTRAST, "width": 1.5, "dash": "dash"}
    hover = [f"{p['word']} · {p['context']}, seen {p['seen']:,.0f}" for p in points]
    across, up = _AXES[data["kind"]]
    seen = f"at least {wording.counted(data['least'], 'time')}"
    bars = {
        "type": "bar",
        "x": [band["name"] for band in bands],
        "y": [band["correlation"] for band in bands],
        "marker": {"color": charts.ACCENT},
        "hovertemplate": "%{y:.3f}<extra></extra>",
    }
    return {
        "bands": bands,
        "across": across,
        "too_few": _too_few(data),
        "scatter": {
            "data": [charts.dots(x, y, hover, size=4, opacity=0.4), optimum],
            "layout": {
                "xaxis": charts.axis(across),
                "yaxis": charts.axis(up),
                "meta": {"title": f"{up} against {across}, for pairs seen {seen}"},
            },
        },
        "bars": {
            "data": [bars],
            "layout": {
                "xaxis": charts.axis("Times a pair is seen", type="category"),
                "yaxis": charts.axis(
                    "Correlation", range=[min(0, *(b["correlation"] or 0 for b in bands)), 1]
                ),
                "meta": {"title": f"Correlation of learned values with {across}, by frequency"},
            },
        },
    }


def summary(data: Data, params: TheoryParams) -> Summary | None:
    bands = [band | {"name": _band(band)} for band in data["bands"]]
    table = columns(
        bands,
        name="Times seen",
        pairs="Pairs",
        correlation="Correlation",
        mean_learned="Mean learned",
        mean_predicted="Mean predicted",
    )
    source = (
        "Levy and Goldberg 2014b"
        if data["kind"] == "skipgram"
        else "Pennington, Socher and Manning 2014"
    )
    return Summary(
        f"For the {wording.counted(data['pairs'], 'pair')} seen at least {data['least']:,} times, "
        f"the correlation of learned with predicted values is {data['correlation']:.3f}."
        if data.get("correlation") is not None
        else _too_few(data),
        {"By the pair's frequency": table},
        method=f"Learned dot products were compared with their predicted optimum ({source}).",
    )


TAB = Tab(
    ANALYSIS,
    "Theory",
    "What skip-gram computes: at its optimum, each word–context dot product is the pair's PMI less "
    "log k. GloVe's is the log of the count. This tab measures how near a run came.",
    tables=lambda data: {"Pairs": data["points"], "By frequency": data["bands"]},
    present=present,
    summary=summary,
)
