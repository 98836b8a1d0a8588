from embeddings.analyses.stability import ANALYSIS
from embeddings.core import wording
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Tab


def summary(data: Data, params: Params) -> Summary | None:
    if not (data["query"] and data["runs_with_word"]):
        return None
    table = columns(
        data["neighbors"],
        word="Neighbor",
        in_top="Runs with it in the top ten",
        runs="Of",
        cosine="Cosine",
        low="90% of runs from",
        high="to",
    )
    return Summary(
        f"On average {data['overlap']:.1f} of these {len(table)} neighbors of "
        f"“{data['query']['word']}” come back in a resample.",
        {"Neighbors": table},
        method=f"Stability was checked in {wording.counted(data['runs'], 'further run')}, each "
        f"with a new seed and on {data['unit']} drawn with replacement (Antoniak and Mimno 2018).",
    )


TAB = Tab(
    ANALYSIS,
    "Stability",
    "Neighbors depend on the seed and on which texts happened to be in the corpus. Training again "
    "on resampled text shows which of them you can count on.",
    tables=lambda data: {"Neighbors": data["neighbors"] + data["others"]},
    judges_the_text="Every resample has the same start, so neighbors come back whether or not "
    "the text supports them.",
    summary=summary,
)
