from embeddings.core import wording
from embeddings.core.analysis.neighbors import ANALYSIS, NeighborsParams
from embeddings.core.questions.analysis import Data
from embeddings.tabs import charts
from embeddings.tabs.summary import Summary, columns, rare_words_sentence
from embeddings.tabs.tab import Context, Linker, Tab

# Below this count, neighbors change much from one seed to the next.
_RARE = 30


def present(data: Data, params: NeighborsParams, grant: Linker) -> Context:
    count = data["query"] and data["query"]["count"]
    return {"rare": 0 < (count or 0) < _RARE}


def figures(data: Data, context: Context) -> dict[str, charts.Figure]:
    """The portal draws these bars inside its table, so only the library needs a figure."""
    rows = [(row["word"], row["cosine"], "") for row in data["neighbors"]]
    return {"figure": charts.word_bars(rows, "Cosine", [""])} if rows else {}


def summary(data: Data, params: NeighborsParams) -> Summary | None:
    if not (query := data["query"]):
        return None
    count = f", which occurs {wording.counted(query['count'], 'time')}," if query["count"] else ""
    nearest = wording.listed([row["word"] for row in data["neighbors"][:3]])
    return Summary(
        f"The nearest words to “{query['word']}”{count} are {nearest}." * bool(nearest),
        {"Neighbors": columns(data["neighbors"], word="Neighbor", cosine="Cosine", count="Count")},
        notes=["So few occurrences are thin evidence." * (0 < (query["count"] or 0) < _RARE)],
        method=rare_words_sentence(data),
        most_figures=0,
    )


TAB = Tab(
    ANALYSIS,
    "Neighbors",
    "The words used most like yours in this text. A cosine of 1 is the same direction and 0 is "
    "unrelated; opposites often come close, since they keep the same company.",
    tables=lambda data: {"Neighbors": data["neighbors"]},
    present=present,
    figures=figures,
    summary=summary,
)
