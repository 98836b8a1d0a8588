from embeddings.analyses.provenance import ANALYSIS
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary
from embeddings.tabs.tab import Tab, Tables


def tables(data: Data) -> Tables:
    facts = {key: data[key] for key in ("version", "corpus_checksum", "method", "paragraph")}
    facts |= data["params"] | data["text_options"]
    for number, lists in enumerate(data["debiasings"], 1):
        facts[f"debiasing {number}: spared"] = ", ".join(lists["spared"])
        for name in ("pairs", "equalized"):
            facts[f"debiasing {number}: {name}"] = "\n".join(map(", ".join, lists[name]))
    return {"Provenance": [{"name": name, "value": value} for name, value in facts.items()]}


def summary(data: Data, params: Params) -> Summary | None:
    settings = [{"Setting": label, "Value": value} for label, value in data["settings"].items()]
    return Summary(tables={"Provenance": settings})


TAB = Tab(
    ANALYSIS,
    "Provenance",
    "What someone else needs to make these vectors again, and a paragraph for your paper.",
    tables=tables,
    summary=summary,
)
