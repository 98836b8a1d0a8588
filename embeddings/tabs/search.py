from embeddings.core import wording
from embeddings.core.analysis.search import ANALYSIS, SearchParams
from embeddings.core.pretrained import citation_of
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs.summary import Summary
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_HEADINGS = {
    "Meaning": ("Meaning", "by these vectors"),
    "BM25": ("Words", "by BM25"),
}


def _searched(data: Data) -> str:
    documents = wording.counted(data["documents"], "document")
    return f"{data['passages']:,} passages of {documents}" if data["cut"] else documents


def present(data: Data, params: SearchParams, grant: Linker) -> Context:
    def headed(each: Row) -> Row:
        title, how = _HEADINGS.get(each["encoder"], ("Meaning", f"by {params.model}"))
        if each["encoder"] == "Combined":
            title, how = "Combined", f"{params.model or 'meaning'} and words"
        return each | {"title": title, "how": how}

    return {
        "rankings": list(map(headed, data["rankings"])),
        "searched": _searched(data) if data["rankings"] else "",
    }


def tables(data: Data) -> Tables:
    def line(encoder: str, row: Row) -> Row:
        score = row["score"]
        return {
            "encoder": encoder,
            "document": row["document"],
            "text": row["text"],
            "cosine": None if encoder in ("Combined", "BM25") else score,
            "metadata": "; ".join(f"{k} = {v}" for k, v in row["metadata"].items()),
            "score": score,
        } | {key: value for key, value in row.items() if key in ("position", "length", "citation")}

    lists = data["rankings"]
    return {"Results": [line(each["encoder"], row) for each in lists for row in each["results"]]}


def summary(data: Data, params: SearchParams) -> Summary | None:
    if not data["rankings"]:
        return None
    return Summary(
        f"The best matches among {_searched(data)}.",
        passages={f"Ranked by: {each['encoder']}": each["results"] for each in data["rankings"]},
        method="Documents were ranked by the cosine of their weighted mean word vectors"
        + (f", by {params.model} ({citation_of(params.model)})" if params.model else "")
        + ", by BM25 (Robertson and Zaragoza 2009), and by meaning and BM25 combined.",
    )


TAB = Tab(
    ANALYSIS,
    "Search",
    "Documents by meaning, by the words that you typed, and by both together. Where meaning and "
    "words agree, the vectors add little.",
    tables=tables,
    present=present,
    summary=summary,
)
