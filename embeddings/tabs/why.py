from embeddings.core.analysis.why import ANALYSIS
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, without


def _telling_sources(data: Data) -> list[Row]:
    """A paragraph's small share would reassure a reader when its file supplies most of the
    evidence. So a smaller unit is named only if it holds over half."""
    sources = data.get("sources", [])
    return sources[:1] + [source for source in sources[1:] if source["share"] > 0.5]


def present(data: Data, params: Params, grant: Linker) -> Context:
    return {"sources": _telling_sources(data)}


def summary(data: Data, params: Params) -> Summary | None:
    if not data["pair"]:
        return None
    a, b = (row["word"] for row in data["pair"])
    counts = {"with_a": f"With “{a}”", "with_b": f"With “{b}”"}
    return Summary(
        f"The cosine of “{a}” and “{b}” is {data['cosine']:.3f}, which makes the second neighbor "
        f"number {data['rank']:,} of the first.",
        {
            "Shared contexts": columns(data["shared"], word="Context", share="Share", **counts),
            "What tells them apart": columns(data["probes"], word="Probe", **counts, ratio="Ratio"),
        },
        {f"Near “{row['word']}”": row["passages"] for row in data["shared"]},
        [
            f"{source['share']:.0%} of the evidence comes from a single {source['unit']}."
            for source in data.get("sources", ())
            if source["share"] > 0.5
        ],
        "Two words' shared contexts were ranked by their share of the cosine between the words' "
        "PPMI rows, and probe words by the ratio of their probabilities near each (Pennington, "
        "Socher and Manning 2014)." * bool(data["shared"] or data["probes"]),
    )


TAB = Tab(
    ANALYSIS,
    "Why close?",
    "Two words are close when they keep the same company. Here is that company, with passages, "
    "so that you can judge whether it means what you think.",
    tables=lambda data: {
        "Shared contexts": without(data["shared"], "passages"),
        "Probes": data["probes"],
        "Cosine": [row | {"cosine": data["cosine"]} for row in data["pair"]],
    },
    present=present,
    summary=summary,
)
