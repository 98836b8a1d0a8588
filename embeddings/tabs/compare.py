from embeddings.analyses.compare import ANALYSIS, CompareParams
from embeddings.blocks import charts
from embeddings.core import wording
from embeddings.core.methods import METHODS
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_VERDICTS = {
    "moved more": "moved far more than other words",
    "moved less": "moved less than other words",
    "alike": "has much the same vector",
    "cannot tell": "moved about as far as other words, which cannot tell whether it changed,",
}


def _names(data: Data) -> list[str]:
    """The sets' names. Sets that share one also get their place in the list."""
    names = [each["name"] for each in data["sets"]]
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def _losses(data: Data) -> charts.Figure | None:
    traces = [
        charts.line(
            [epoch for epoch, _ in each["curve"]],
            [loss for _, loss in each["curve"]],
            "epoch %{x:.2f}<br>loss %{y:.4f}",
            name=charts.label(_names(data)[number]),
            line={"color": charts.series(number)["color"], "width": 2},
        )
        for number, each in enumerate(data["sets"])
        if each["curve"]
    ]
    layout = {"xaxis": charts.axis("Epoch"), "yaxis": charts.axis("Mean loss"), "showlegend": True}
    title = f"Training loss of {wording.counted(len(traces), 'vector set')}"
    return charts.titled({"data": traces, "layout": layout}, title) if traces else None


def present(data: Data, params: CompareParams, grant: Linker) -> Context:
    sets = data["sets"]
    query = params.model_dump(exclude_defaults=True, exclude={"word"})
    names = _names(data)

    def named(rows: list[Row], first: int = 0) -> list[Row]:
        return [row | {"name": name} for row, name in zip(rows, names[first:], strict=False)]

    return {
        "names": names,
        "columns": named(data["neighbors"]),
        "alignments": named(data["alignments"], 1),
        "others_started": [each["name"] for each in named(sets) if each["had_warm_start"]],
        "lacks_counts": not all(each["has_counts"] for each in sets),
        "loss": _losses(data),
        "unlike_losses": len({METHODS[s["method"]].loss for s in sets if s["curve"]}) > 1,
        "scores": list(zip(*(each["scores"] for each in sets), strict=True)),
        "word_url": grant.url("tab", query, tab="compare") + "&word=",
    }


def tables(data: Data) -> Tables:
    name = dict(zip((each["id"] for each in data["sets"]), _names(data), strict=True))
    return {
        "Moved words": [
            {"against": name[each["id"]], **row}
            | {side: " ".join(row[side]) for side in ("near_here", "near_there")}
            for each in data["alignments"]
            for row in each["moved"]
        ],
        "Neighbors": [
            {"set": name[each["id"]], **row}
            for each in data["neighbors"]
            for row in each["neighbors"]
        ],
        "Scores": [
            {"set": name[each["id"]], **row} for each in data["sets"] for row in each["scores"]
        ],
        "Alignments": [
            {"against": name[each["id"]]}
            | {key: each[key] for key in ("shared", "mean_cosine", "chance")}
            | {key: (each.get("query") or {}).get(key) for key in ("cosine", "usual")}
            for each in data["alignments"]
            if not each["problem"]
        ],
        "Differences": [
            {"setting": row["setting"], "set": name[each["id"]], "value": value}
            for row in data["differences"]
            for each, value in zip(data["sets"], row["values"], strict=True)
        ],
    }


def summary(data: Data, params: CompareParams) -> Summary | None:
    if not data["sets"]:
        return None
    whole = tables(data)
    nearest = zip(_names(data), data["neighbors"], strict=False)
    names = _names(data)
    verdicts = [
        f"“{params.word}” {_VERDICTS[each['query']['verdict']]} from “{names[0]}” to “{name}”."
        for name, each in zip(names[1:], data["alignments"], strict=True)
        if each.get("query")
    ]
    return Summary(
        " ".join(verdicts),
        tables={
            "After alignment": columns(
                whole["Alignments"],
                against="Against",
                shared="Shared words",
                mean_cosine="Their mean cosine",
                cosine="The word's cosine",
                usual="Usual at its frequency",
            ),
            "Neighbors": [
                {"Set": name, "Nearest words": each["neighbors"]} for name, each in nearest
            ],
            "Words that moved most": columns(
                whole["Moved words"],
                against="Against",
                word="Word",
                shift="Shift",
                near_here="Nearest in the first",
                near_there="Nearest in the other",
            ),
            "Settings that differ": [
                {"Setting": row["setting"], **dict(zip(_names(data), row["values"], strict=True))}
                for row in data["differences"]
            ],
            "Scores": columns(
                whole["Scores"],
                set="Set",
                benchmark="Benchmark",
                score="Score",
                covered="Items covered",
            ),
        },
        notes=[
            *(each["problem"] or "" for each in data["alignments"]),
            "The ranking is no test: even two random halves of one text give large shifts."
            * bool(whole["Moved words"]),
        ],
        method="Vector sets were aligned by rotation (Hamilton, Leskovec and Jurafsky 2016). A "
        "word's shift is how much further it moved than words of similar frequency, in standard "
        "deviations, since rare words move more by chance (Dubossarsky, Weinshall and Grossman "
        "2017)." * bool(whole["Alignments"]),
    )


TAB = Tab(
    ANALYSIS,
    "Compare",
    "These vectors beside others: another method, another window, or another author's or "
    "decade's text. Two runs always differ a little, so check a finding under Stability.",
    tables=tables,
    present=present,
    judges_the_text="Sets with the same start look more alike than their texts are.",
    summary=summary,
)
