from embeddings.blocks import charts
from embeddings.core.analysis.sentences import ANALYSIS, SentencesParams
from embeddings.core.pretrained import citation_of
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import INTERVAL, Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab


def present(data: Data, params: SentencesParams, grant: Linker) -> Context:
    def figure(encoder: str, score: float | None) -> charts.Figure:
        pairs = [
            pair | {"cosine": pair[encoder]} for pair in data["pairs"] if pair[encoder] is not None
        ]
        model = encoder if encoder == params.model else ""
        return charts.rated_pairs(pairs, f"{data['benchmark']}, by {encoder}", score, model)

    numbered = enumerate(data["scores"])
    return {
        "scores": [
            row | {"figure": figure(row["encoder"], row["score"]), "id": f"pairs-{n}"}
            for n, row in numbered
        ]
    }


def summary(data: Data, params: SentencesParams) -> Summary | None:
    if not (data["cosines"] or data["scores"]):
        return None
    scores = columns(
        data["scores"], encoder="Encoder", score="Spearman", **INTERVAL, covered="Pairs"
    )
    return Summary(
        tables={
            "Cosines": columns(data["cosines"], encoder="Encoder", cosine="Cosine"),
            "Scores": scores,
        },
        notes=["Each encoder has its own scale." * bool(data["cosines"])],
        method="Sentences were embedded as the mean of their words' vectors, both plain and "
        "weighted by SIF (Arora, Liang and Ma 2017)"
        + (f", and by {params.model} ({citation_of(params.model)})" if params.model else "")
        + ".",
    )


TAB = Tab(
    ANALYSIS,
    "Sentences",
    "A sentence as the average of its words' vectors. SIF plays down frequent words and removes "
    "what all sentences share. Neither sees word order, or what “not” does.",
    tables=lambda data: {
        "Cosines": data["cosines"],
        "Scores": data["scores"],
        "Pairs": data["pairs"],
    },
    present=present,
    figures=lambda data, context: {row["encoder"]: row["figure"] for row in context["scores"]},
    summary=summary,
)
