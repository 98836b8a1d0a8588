from embeddings.access import Grant
from embeddings.core.analysis.analysis import Data, Row
from embeddings.core.analysis.evaluate import ANALYSIS, EvaluateParams
from embeddings.core.analysis.tools import scoring
from embeddings.pages import charts
from embeddings.pages.page import Context, Page, Tables


def present(data: Data, params: EvaluateParams, grant: Grant) -> Context:
    return {
        "fewest": scoring.FEWEST_ITEMS,
        "least": scoring.LEAST_COVERAGE,
        "scores": [
            row
            | {
                "figure": row.get("pairs") and charts.rated_pairs(row["pairs"]),
                "id": f"pairs-{number}",
            }
            for number, row in enumerate(data["scores"])
        ],
    }


def tables(data: Data) -> Tables:
    def gathered(part: str) -> list[Row]:
        return [
            {"benchmark": each["benchmark"], **row}
            for each in data["scores"]
            for row in each.get(part, ())
        ]

    columns = ("benchmark", "measure", "score", "low", "high", "covered", "total")
    return {
        "Scores": [{key: row.get(key) for key in columns} for row in data["scores"]],
        "Pairs": gathered("pairs"),
        "Analogy categories": gathered("categories"),
    }


PAGE = Page(
    ANALYSIS,
    "Evaluate",
    "Scores on benchmarks of modern English, or on your own; higher is better. Only items whose "
    "words have vectors count, so compare two scores only where their coverage is alike.",
    tables=tables,
    present=present,
)
