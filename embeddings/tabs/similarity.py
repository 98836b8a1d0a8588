from embeddings.blocks import charts
from embeddings.core import wording
from embeddings.core.analysis.similarity import ANALYSIS, SimilarityParams
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_MOST_WITH_FIGURES = 10


def present(data: Data, params: SimilarityParams, grant: Linker) -> Context:
    words = [row["word"] for row in data["words"]]
    # The diagonal is left blank, because its cosines of 1 would compress the colour scale.
    cells = [
        [None if i == j else round(cosine, 3) for j, cosine in enumerate(row)]
        for i, row in enumerate(data["cosines"])
    ]
    reach = max((abs(cell) for row in cells for cell in row if cell), default=1)
    figure = charts.heat_map(
        words,
        words,
        cells,
        "cosine %{z}",
        colorscale=[[0, charts.CONTRAST], [0.5, "var(--card)"], [1, charts.ACCENT]],
        zmin=-reach,
        zmax=reach,
        hoverongaps=False,
        texttemplate="%{z:.2f}" if len(words) <= _MOST_WITH_FIGURES else "",
    )
    drawn = f"{wording.counted(len(words), 'word')} ({wording.listed(words, most=4)})"
    figure = charts.titled(figure, f"Cosine similarity of {drawn}")
    return {"figure": figure, "ranked": sorted(data["words"], key=lambda row: row["mean_cosine"])}


def tables(data: Data) -> Tables:
    words = [row["word"] for row in data["words"]]
    cosines = [
        {"a": a, "b": b, "cosine": data["cosines"][i][j]}
        for i, a in enumerate(words)
        for j, b in enumerate(words[i + 1 :], i + 1)
    ]
    return {"Cosines": cosines, "Words": data["words"]}


def summary(data: Data, params: SimilarityParams) -> Summary | None:
    if not data["words"]:
        return None
    ranked = sorted(data["words"], key=lambda row: row["mean_cosine"])
    odd = data["odd"]
    return Summary(
        f"The odd one out is “{odd['word']}”, by a margin of {odd['margin']:.3f}." if odd else "",
        {"Words": columns(ranked, word="Word", mean_cosine="Mean cosine to the rest")},
    )


TAB = Tab(
    ANALYSIS,
    "Similarity",
    "The cosine of every pair in a list of words, and the odd one out: the word with the lowest "
    "mean cosine to the rest.",
    tables=tables,
    present=present,
    form_at_side=True,
    summary=summary,
)
