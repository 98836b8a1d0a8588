from embeddings.analyses.moved import ANALYSIS, MovedParams
from embeddings.core import wording
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.vectors import UNMOVED_COSINE
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables


def present(data: Data, params: MovedParams, grant: Linker) -> Context:
    return {"unmoved_cosine": UNMOVED_COSINE, "asked": [data["query"]] if data["query"] else []}


def tables(data: Data) -> Tables:
    def flat(rows: list[Row]) -> list[Row]:
        return [row | {side: " ".join(row[side]) for side in ("before", "after")} for row in rows]

    return {"Moved words": flat(data["words"]), "New words": flat(data["new_words"])}


def summary(data: Data, params: MovedParams) -> Summary | None:
    def table(rows: list[Row]) -> list[Row]:
        return columns(
            rows,
            word="Word",
            shift="Shift",
            cosine="Cosine",
            count="Count",
            before="Nearest before",
            after="Nearest after",
        )

    return Summary(
        f"The text hardly moved {data['hardly_moved']:,} of the "
        f"{wording.counted(data['compared'], 'word')} from their start.",
        {
            "The word asked about": table([data["query"]] if data["query"] else []),
            "Words that moved most": table(data["words"]),
        },
        method="A word's shift from its start is how far it moved towards its new neighbors, "
        "compared with words of similar frequency, in standard deviations.",
    )


TAB = Tab(
    ANALYSIS,
    "What your text changed",
    "The words that your text moved furthest from the vectors that training started with. Names "
    "and jargon tend to come first, since your text uses them in its own way.",
    tables=tables,
    present=present,
    summary=summary,
)
