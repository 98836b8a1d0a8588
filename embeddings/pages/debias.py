from embeddings.access import Grant
from embeddings.core.analysis.analysis import Data
from embeddings.core.analysis.debias import ANALYSIS, DebiasParams
from embeddings.pages import charts, maps
from embeddings.pages.page import Context, Page


def present(data: Data, params: DebiasParams, grant: Grant) -> Context:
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
        return maps.word_map(traces, grant)

    return {"before": figure("before"), "after": figure("after")}


PAGE = Page(
    ANALYSIS,
    "Debias",
    "Projecting out a direction hides bias; it does not remove it. Words that leant the same way "
    "stay near each other, so the lean can still be recovered, as the check below measures.",
    tables=lambda data: {"Checks": data["checks"], "Words": data["points"]},
    present=present,
)
