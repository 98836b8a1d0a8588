"""How well do the vectors agree with people's judgments, on the words that they have?"""

from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions import benchmarks
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.questions.fields import id_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.vectors import Vectors

# Analogies are answered among this many of the commonest words, as is customary.
CANDIDATES = 30_000


class EvaluateParams(Params):
    benchmark: str = id_param("Benchmark")
    candidates: int = param(
        CANDIDATES,
        "Answers among",
        "How many of the commonest words can be the answer to an analogy.",
        ge=4,
        le=10**6,
    )


def score(vectors: Vectors, sets: list[Benchmark], candidates: int, run: Run) -> list[Row]:
    spellings = scoring.Spellings(vectors)
    return [
        scoring.score_analogies(vectors, each, candidates, run)
        if each.kind == benchmarks.ANALOGIES
        else scoring.score_pairs(spellings, each)
        for each in sets
    ]


def compute(subject: Subject, params: EvaluateParams, run: Run) -> Data:
    run.begin("Scoring")
    sets = [subject.benchmark] if subject.benchmark else benchmarks.built_in()
    vectors = subject.vectors
    scores = score(vectors, sets, params.candidates, run)
    if vectors.start is not None:
        run.begin("Scoring the start")
        prior = Vectors(vectors.words, vectors.start, normalizer=vectors.normalizer)
        for row, before in zip(scores, score(prior, sets, params.candidates, run), strict=True):
            row |= {"prior_score": before["score"], "prior_covered": before["covered"]}
    return {
        "scores": scores,
        "notes": [note for each in sets for note in each.notes],
    }


def check(subject: Subject, params: EvaluateParams) -> None:
    if subject.benchmark and subject.benchmark.kind == benchmarks.SENTENCE_PAIRS:
        raise InputError("This file rates sentences; score it under Sentences.", "benchmark")


def seconds(subject: Subject, params: EvaluateParams) -> float:
    questions = len(subject.benchmark.items) if subject.benchmark else 20_000
    return 2 + 4e-9 * questions * min(params.candidates, len(subject.vectors.words))


ANALYSIS = Analysis(
    "evaluate", EvaluateParams, f"{__name__}:compute", check=check, seconds=seconds, version=2
)
