from embeddings.analyses.debias import ANALYSIS, CLASSIFIED_EACH_SIDE, DebiasParams
from embeddings.core.questions.analysis import Data
from embeddings.tabs import charts, maps
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab


def _finds_the_sides(accuracy: float, words: int) -> bool:
    """Whether the accuracy is well above 50%, and also further above than guessing would reach on
    so few words."""
    return bool(accuracy > max(0.6, 0.5 + 2 * 0.5 / words**0.5))


def present(data: Data, params: DebiasParams, grant: Linker) -> Context:
    if not data["checks"]:
        return {}

    def figure(stage: str) -> charts.Figure:
        traces = [
            maps.word_dots(
                [
                    point
                    for point in data["points"]
                    if (point["stage"], point["side"]) == (stage, side)
                ],
                f"leant to {data['pairs'][0][end]}",
                size=5,
                **charts.series(side),
            )
            for side, end in enumerate(("first", "second"))
        ]
        words = sum(len(trace["x"]) for trace in traces)
        direction = "{first}–{second}".format(**data["pairs"][0])
        title = (
            f"PCA of the {words:,} words that leant furthest, {stage} projecting out {direction}"
        )
        return charts.titled(maps.word_map(traces, grant), title)

    after, tested = data["checks"][1], data["classified"] - data["trained"]
    return {
        "before": figure("before"),
        "after": figure("after"),
        "tested": tested,
        "as_in_the_paper": data["classified"] == 2 * CLASSIFIED_EACH_SIDE,
        "classifier_finds": _finds_the_sides(after["classifier"], tested),
        "clustering_finds": _finds_the_sides(after["clustering"], 2 * data["each_side"]),
    }


def summary(data: Data, params: DebiasParams) -> Summary | None:
    if not data["checks"]:
        return None
    stages = zip(("Before", "After"), data["checks"], strict=True)
    checks = columns(
        (check | {"stage": stage} for stage, check in stages),
        stage="Stage",
        direct="Mean cosine with the direction",
        clustering="Sides found by clustering",
        classifier="Sides found by a classifier",
    )
    accuracy, tested = data["checks"][1]["classifier"], data["classified"] - data["trained"]
    return Summary(
        f"With the direction gone, a classifier finds the side of {accuracy:.0%} of {tested:,} "
        "held-out words, where chance is 50%."
        if _finds_the_sides(accuracy, tested)
        else f"On {tested:,} held-out words, a classifier cannot tell whether a lean is left. That "
        "does not show that the bias is gone.",
        {"Can the lean still be recovered?": checks},
        method="A direction was projected out (Bolukbasi et al. 2016). What was left of it was "
        "sought by clustering and classifying the words that had leant furthest (Gonen and "
        "Goldberg 2019).",
    )


TAB = Tab(
    ANALYSIS,
    "Debias",
    "Projecting out a direction hides bias; it does not remove it. Words that leant the same way "
    "stay near each other, so the lean can still be recovered, as the check below measures.",
    tables=lambda data: {"Checks": data["checks"], "Words": data["points"]},
    present=present,
    form_at_side=True,
    judges_the_text="The start brings the biases of its own time.",
    summary=summary,
)
