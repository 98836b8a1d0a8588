from embeddings.core.analysis.synonyms import ANALYSIS, OFTEN, SynonymsParams
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables


def present(data: Data, params: SynonymsParams, grant: Linker) -> Context:
    shown = {row["id"] for entry in data["words"] for row in entry["candidates"]}
    question = params.model_dump(exclude={"accepted", "direction"})
    return {
        "unticked_url": grant.url("tab", question, tab=ANALYSIS.name),
        "often": OFTEN,
        "earlier": [pair for pair in data["accepted"] if pair["id"] not in shown],
        "file_url": grant.url("synonym-file", params.model_dump(exclude_defaults=True)),
    }


def tables(data: Data) -> Tables:
    candidates = [
        {"word": entry["word"], "candidate": row["word"]}
        | {key: value for key, value in row.items() if key != "word"}
        | {"contexts": " ".join(row["contexts"])}
        for entry in data["words"]
        for row in entry["candidates"]
    ]
    return {"Candidates": candidates}


def summary(data: Data, params: SynonymsParams) -> Summary | None:
    if not (candidates := tables(data)["Candidates"]):
        return None
    table = columns(
        candidates,
        word="Word",
        candidate="Candidate",
        cosine="Cosine",
        rank_back="Rank in return",
        accepted="Accepted",
    )
    return Summary(
        tables={"Candidates": table, "Rules": [{"Rule": rule} for rule in data["rules"]]},
        notes=["Opposites are neighbors too, and so are words of one kind."],
        method="A word's nearest neighbors were taken as candidates for its synonyms.",
    )


TAB = Tab(
    ANALYSIS,
    "Synonyms",
    "Words that a search engine could treat alike. Tick the ones that are right, and download them "
    "for Solr or Elasticsearch.",
    tables=tables,
    present=present,
    summary=summary,
)
