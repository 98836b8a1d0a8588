from embeddings.analyses.evaluate import ANALYSIS, EvaluateParams
from embeddings.blocks import charts
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.statistics import scoring
from embeddings.tabs.summary import INTERVAL, Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables


def present(data: Data, params: EvaluateParams, grant: Linker) -> Context:
    return {
        "fewest": scoring.FEWEST_ITEMS,
        "least": scoring.LEAST_COVERAGE,
        "scores": [
            row
            | {
                "figure": row.get("pairs")
                and charts.rated_pairs(row["pairs"], row["benchmark"], row["score"]),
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

    columns: tuple[str, ...] = ("benchmark", "measure", "score", "low", "high", "covered", "total")
    columns += ("prior_score", "prior_covered") * ("prior_score" in data["scores"][0])
    return {
        "Scores": [{key: row.get(key) for key in columns} for row in data["scores"]],
        "Pairs": gathered("pairs"),
        "Analogy categories": gathered("categories"),
    }


def summary(data: Data, params: EvaluateParams) -> Summary | None:
    scores = columns(
        data["scores"],
        benchmark="Benchmark",
        measure="Measure",
        score="Score",
        **INTERVAL,
        covered="Items covered",
        total="Of",
        prior_score="The start alone",
    )
    built_in = (
        " The benchmarks were WordSim-353 (Finkelstein et al. 2002), SimLex-999 (Hill, Reichart "
        "and Korhonen 2015) and Google's analogies (Mikolov et al. 2013a)."
    )
    return Summary(
        tables={"Scores": scores},
        notes=data["notes"],
        method="Vectors were scored on the items of a benchmark whose words they have, and "
        "intervals are by bootstrap." + built_in * (not params.benchmark),
        most_figures=0,
    )


TAB = Tab(
    ANALYSIS,
    "Evaluate",
    "Scores on benchmarks of modern English, or on your own; higher is better. Only items whose "
    "words have vectors count, so compare two scores only where their coverage is alike.",
    tables=tables,
    present=present,
    figures=lambda data, context: {
        row["benchmark"]: row["figure"] for row in context["scores"] if row["figure"]
    },
    summary=summary,
)
