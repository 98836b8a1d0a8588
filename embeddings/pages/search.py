from embeddings.core.analysis.analysis import Data
from embeddings.core.analysis.search import ANALYSIS
from embeddings.pages.page import Page, Tables


def tables(data: Data) -> Tables:
    rows = [
        {
            "encoder": each["encoder"],
            **row,
            "metadata": "; ".join(f"{k} = {v}" for k, v in row["metadata"].items()),
        }
        for each in data["searches"]
        for row in each["results"]
    ]
    return {"Results": rows}


PAGE = Page(
    ANALYSIS,
    "Search",
    "Documents by meaning, beside TF-IDF, which matches only the words that you typed. Where the "
    "two agree, the vectors add little.",
    tables=tables,
)
