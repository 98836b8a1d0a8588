from embeddings.blocks import charts
from embeddings.core import wording
from embeddings.core.analysis.downstream import ANALYSIS, FEATURES, DownstreamParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs.summary import INTERVAL, Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab

_MOST_WITH_FIGURES = 15
_MISTAKES = 8
_SAW_THE_TEXT = "The vectors were trained on the held-out text too, though never on its labels."


def _cells(data: Data) -> list[Row]:
    return [
        {"true": true, "predicted": predicted, "count": count}
        for true, row in zip(data["labels"], data["matrix"], strict=True)
        for predicted, count in zip(data["labels"], row, strict=True)
        if count
    ]


def _how_it_was_split(data: Data) -> str:
    """This is blank if every held-out document has a label of its own."""
    if data["held_out_units"] == data["held_out"]:
        return ""
    unit = data["unit"]
    turns = f", in {data['rounds']} rounds" if data["rounds"] > 1 else ""
    return (
        f"Labels were given for whole {unit}s, so each classifier was tested on {unit}s that it "
        f"had not seen. The intervals rest on the {wording.counted(data['held_out_units'], unit)} "
        f"held out{turns}."
    )


def _verdict(data: Data) -> str:
    by_name = {row["features"]: row for row in data["scores"]}
    if all(row["low"] <= data["majority"] for row in data["scores"]):
        return (
            "No classifier does clearly better than always guessing the commonest value, so this "
            f"does not show that the text predicts “{data['label']}”."
        )
    if by_name["frozen"]["accuracy"] <= by_name["random"]["high"]:
        return "These vectors do not clearly beat random ones here."
    if by_name["tfidf"]["accuracy"] > by_name["frozen"]["high"]:
        return "TF-IDF, which needs no vectors, beats the frozen ones here."
    return ""


def present(data: Data, params: DownstreamParams, grant: Linker) -> Context:
    labels = data["labels"]
    figure = charts.heat_map(
        labels,
        labels,
        [[count or None for count in row] for row in data["matrix"]],
        "%{z} documents",
        colorscale=[[0, "var(--wash)"], [0.1, "var(--series-6)"], [1, charts.ACCENT]],
        zmin=0,
        hoverongaps=False,
        texttemplate="%{z}" if len(labels) <= _MOST_WITH_FIGURES else "",
    )
    for name, title in {"xaxis": "Predicted", "yaxis": "True"}.items():
        figure["layout"][name] |= charts.axis(title, ticks="", ticklen=0)
    shown = FEATURES[data["confusion"]]
    held_out = wording.counted(data["held_out"], "held-out document")
    figure = charts.titled(figure, f"Confusion matrix for “{data['label']}” on {held_out}: {shown}")
    wrong = [cell for cell in _cells(data) if cell["true"] != cell["predicted"]]
    return {
        "scores": [row | {"title": FEATURES[row["features"]]} for row in data["scores"]],
        "figure": figure,
        "shown": shown,
        "mistakes": sorted(wrong, key=lambda cell: -cell["count"])[:_MISTAKES],
        "split": _how_it_was_split(data),
        "verdict": _verdict(data),
    }


def summary(data: Data, params: DownstreamParams) -> Summary | None:
    scores = [row | {"features": FEATURES[row["features"]]} for row in data["scores"]]
    return Summary(
        f"“{data['label']}” has {len(data['labels']):,} values, and always guessing the commonest "
        f"would be right for {data['majority']:.0%} of the held-out documents.",
        {
            "Scores": columns(
                scores, features="Features", accuracy="Accuracy", **INTERVAL, macro_f1="Macro-F1"
            )
        },
        notes=[
            _verdict(data),
            _how_it_was_split(data),
            _SAW_THE_TEXT if data["saw_the_text"] else "",
        ],
        method=f"A linear classifier for each kind of features was trained on "
        f"{data['trained_on']:,} documents and tested on others, {data['held_out']:,} in all.",
    )


TAB = Tab(
    ANALYSIS,
    "Downstream",
    "The evaluation that matters: do these vectors help to predict a label? One linear classifier "
    "is trained on each kind of features, and tested on documents that it has not seen.",
    tables=lambda data: {"Scores": data["scores"], "Confusions": _cells(data)},
    present=present,
    summary=summary,
)
