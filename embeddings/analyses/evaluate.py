"""How well do the vectors agree with people's judgments, on the words that they have?"""

from embeddings import blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import on_absent
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Block,
    Column,
    Link,
    Quiet,
    Strong,
    Text,
    charts,
    interval,
    number,
    percent,
    words,
)
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions import benchmarks
from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.questions.fields import id_param
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.statistics.scoring import Accuracies, AnalogiesScore, PairsScore, ScoredPair
from embeddings.core.vectors import Vectors

# Analogies are answered among this many of the commonest words, as is customary.
CANDIDATES = 30_000
_MOST_DOTS = 3000


class EvaluateParams(Params):
    benchmark: str = id_param("Benchmark")
    candidates: int = param(
        CANDIDATES,
        "Answers among",
        "How many of the commonest words can be the answer to an analogy.",
        ge=4,
        le=10**6,
    )


Score = PairsScore | AnalogiesScore


class EvaluateResult(Result):
    scores: list[Score]
    # What was left out or repaired when the benchmark's file was read.
    notes: list[str]


def score(vectors: Vectors, sets: list[Benchmark], candidates: int, run: Run) -> list[Score]:
    spellings = scoring.Spellings(vectors)
    return [
        scoring.score_analogies(vectors, each, candidates, run)
        if each.kind == benchmarks.ANALOGIES
        else scoring.score_pairs(spellings, each)
        for each in sets
    ]


def compute(subject: Subject, params: EvaluateParams, run: Run) -> EvaluateResult:
    run.begin("Scoring")
    sets = [subject.benchmark] if subject.benchmark else benchmarks.built_in()
    vectors = subject.vectors
    scores = score(vectors, sets, params.candidates, run)
    if vectors.start is not None:
        run.begin("Scoring the start")
        prior = Vectors(vectors.words, vectors.start, normalizer=vectors.normalizer)
        for row, before in zip(scores, score(prior, sets, params.candidates, run), strict=True):
            row.prior_score, row.prior_covered = before.score, before.covered
    return EvaluateResult(scores=scores, notes=[note for each in sets for note in each.notes])


def check(subject: Subject, params: EvaluateParams) -> None:
    if subject.benchmark and subject.benchmark.kind == benchmarks.SENTENCE_PAIRS:
        raise InputError("This file rates sentences; score it under Sentences.", "benchmark")


def seconds(subject: Subject, params: EvaluateParams) -> float:
    questions = len(subject.benchmark.items) if subject.benchmark else 20_000
    return 1.1 + 2e-9 * questions * min(params.candidates, len(subject.vectors.words))


def shown_score(row: scoring.BenchmarkScore | scoring.Correlation) -> Text:
    return Quiet("no score") if row.score is None else number(row.score)


def coverage(row: scoring.BenchmarkScore | scoring.Correlation | Accuracies) -> Text:
    return Quiet(f"{row.covered:,} of {row.total:,}")


def _verdict(scores: list[Score]) -> blocks.Verdict:
    found = [
        f"{number(row.score, 2)} on {row.benchmark}" for row in scores if row.score is not None
    ]
    sentences = [f"These vectors score {wording.joined(found)}."] if found else []
    if lacking := [row.benchmark for row in scores if row.score is None]:
        they = "They" if found else "These vectors"
        sentences.append(f"{they} cover too little of {wording.joined(lacking)} for a score.")
    return blocks.Verdict(" ".join(sentences))


def _interval(row: Score) -> Text:
    return Quiet(interval(row.low, row.high, 2)) if isinstance(row, PairsScore) else ""


def _prior(row: Score) -> Text:
    if row.prior_covered is None:
        return ""
    on_others = f" on {row.prior_covered:,}" if row.prior_covered != row.covered else ""
    return [number(row.prior_score), Quiet(on_others)]


def pairs_figure(
    pairs: list[ScoredPair], name: str, score: float | None, model: str = ""
) -> charts.Figure:
    title = f"{name}: cosines against people's ratings"
    title += "" if score is None else f", Spearman {score:.3f}"
    pairs = pairs[:: 1 + len(pairs) // _MOST_DOTS]
    ratings, cosines = [round(p.rating, 4) for p in pairs], [round(p.cosine, 4) for p in pairs]
    figure = {
        "data": [charts.dots(ratings, cosines, [f"{p.a[:60]} · {p.b[:60]}" for p in pairs])],
        "layout": {"xaxis": charts.axis("People's rating"), "yaxis": charts.axis("Cosine")},
    }
    return charts.titled(figure, title, model)


def _pairs(row: PairsScore, place: int, view: View) -> Block:
    if not row.pairs:
        return None
    plot = pairs_figure(row.pairs, row.benchmark, row.score)
    columns: list[Column[scoring.MisplacedPair]] = [
        Column("Worst misses", lambda miss: words([miss.a, miss.b])),
        Column("Rating", lambda miss: number(miss.rating, 1), True),
        Column("Cosine", lambda miss: number(miss.cosine, 2), True),
        Column(
            "Placed",
            lambda miss: Link(f"too {miss.too}", view.url("why", {"a": miss.a, "b": miss.b})),
            True,
        ),
    ]
    figure = blocks.Figure(
        row.benchmark, "Cosines against people's ratings", plot, id=f"pairs-{place}"
    )
    return blocks.Columns(
        [figure, blocks.Table(f"Worst misses on {row.benchmark}", row.misses, columns)]
    )


def _analogies(row: AnalogiesScore) -> Block:
    def name(each: Accuracies) -> Text:
        return each.category if isinstance(each, scoring.CategoryAccuracies) else Strong("All")

    def accuracy(each: Accuracies) -> Text:
        return (
            Quiet("too few for a score") if each.accuracy is None else Strong(number(each.accuracy))
        )

    columns: list[Column[Accuracies]] = [
        Column("Category", name),
        Column("Coverage", coverage, True),
        Column("3CosAdd", accuracy, True),
        Column("Question words allowed", lambda each: number(each.allowed), True),
        Column("Third word only", lambda each: number(each.only_c), True),
        Column("First word ignored", lambda each: number(each.ignore_a), True),
        Column("Offset reversed", lambda each: number(each.opposite), True),
    ]
    return blocks.Table("Analogies by category", [*row.categories, row], columns)


def _details(row: Score, place: int, params: EvaluateParams, view: View) -> blocks.Section:
    if isinstance(row, PairsScore):
        return blocks.Section(
            row.benchmark, [_pairs(row, place, view), on_absent(row.absent, row.absent_count)]
        )
    among = f"among the {params.candidates:,} commonest words"
    return blocks.Section(
        row.benchmark,
        [_analogies(row), on_absent(row.absent, row.absent_count, among)],
        "Accuracy of 3CosAdd, beside rules that should fail. Where a baseline comes close, the "
        "score owes little to the analogy.",
    )


def _downloads(scores: list[Score]) -> list[blocks.Download]:
    keys = ["benchmark", "measure", "score", "low", "high", "covered", "total"]
    if scores[0].prior_covered is not None:
        keys += ["prior_score", "prior_covered"]
    return [
        blocks.Download(
            "Scores", [{key: getattr(row, key, None) for key in keys} for row in scores]
        ),
        *(
            blocks.Download("Pairs", row.pairs, {"benchmark": row.benchmark})
            if isinstance(row, PairsScore)
            else blocks.Download("Analogy categories", row.categories, {"benchmark": row.benchmark})
            for row in scores
        ),
    ]


def present(result: EvaluateResult, params: EvaluateParams, view: View) -> list[Block]:
    columns: list[Column[Score]] = [
        Column("Benchmark", lambda row: [row.benchmark, " ", Quiet(row.measure)]),
        Column("Score", shown_score, True),
        Column("95% interval", _interval, True),
        Column("Coverage", coverage, True),
        Column("The start alone", _prior, True),
    ]
    help = (
        f"A score needs {scoring.FEWEST_ITEMS} items and {percent(scoring.LEAST_COVERAGE)} of its "
        "benchmark. The interval is a bootstrap over the pairs."
    )
    method = (
        "Vectors were scored on the items of a benchmark whose words they have, and intervals are "
        "by bootstrap."
    )
    if result.scores[0].prior_covered is not None:
        help += (
            " The last column scores the vectors that training started from, on this same "
            "vocabulary. Only the difference is your text's doing."
        )
    if not params.benchmark:
        help += (
            " WordSim-353 (Finkelstein et al. 2002) rates how related two words are, and "
            "SimLex-999 (Hill et al. 2015) how alike. The analogies are from Mikolov et al. (2013)."
        )
        method += (
            " The benchmarks were WordSim-353 (Finkelstein et al. 2002), SimLex-999 (Hill, "
            "Reichart and Korhonen 2015) and Google's analogies (Mikolov et al. 2013a)."
        )
    return [
        _verdict(result.scores),
        *(blocks.Note(note, "caution") for note in result.notes),
        blocks.Table("Scores", result.scores, columns),
        blocks.Note(help),
        *(_details(row, place, params, view) for place, row in enumerate(result.scores)),
        *_downloads(result.scores),
        blocks.Method(method),
    ]


ANALYSIS = Analysis(
    name="evaluate",
    title="Evaluate",
    guide="Scores on benchmarks of modern English, or on your own; higher is better. Only items "
    "whose words have vectors count, so compare two scores only where their coverage is alike.",
    params=EvaluateParams,
    result=EvaluateResult,
    compute=compute,
    present=present,
    check=check,
    seconds=seconds,
    version=2,
)
