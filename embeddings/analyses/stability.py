"""Would the neighbors be the same with another seed and a slightly different corpus?
(Antoniak and Mimno 2018)"""

from collections import Counter

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Quiet, Word, interval, number
from embeddings.core import limits, wording
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import word_param
from embeddings.core.questions.records import Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import dense
from embeddings.core.words import lookup, rare
from embeddings.core.words.records import Query

TOP = 10
# With no more words than this, most neighbors would come back by chance.
_TINY_VOCABULARY = 2 * TOP


class StabilityParams(Params):
    word: str = word_param("Word")


class RunsParams(Params):
    runs: int = param(10, "Runs", "", ge=1, le=limits.RESAMPLES)


class StableNeighbor(Record):
    word: str
    cosine: float
    # In how many of the `runs` it was among the top ten.
    in_top: int
    runs: int
    # The cosines of 90% of the runs lie between these.
    low: float | None
    high: float | None


class StabilityResult(Result):
    runs: int
    # What the resamples drew at random, such as "documents".
    unit: str | None
    query: Query | None = None
    runs_with_word: int = 0
    # How many of the neighbors come back in a resample, on average.
    overlap: float | None = None
    neighbors: list[StableNeighbor] = []
    # Words that are in the top ten of half the resamples, but not in the original's.
    others: list[StableNeighbor] = []


def compute(subject: Subject, params: StabilityParams, run: Run) -> StabilityResult:
    vectors, runs = subject.vectors, [other.vectors for other in subject.others]
    (found,), missing = lookup.find_each(vectors, params.word)
    unit = " or ".join(dict.fromkeys(each.training.resampled for each in subject.others)) or None
    if not (found and runs):
        return StabilityResult(runs=len(runs), unit=unit, missing=missing)
    # A resample may lack the word. Such a resample is left out, and not counted as a zero.
    present = [(each, hit) for each in runs if (hit := lookup.find(each, found.word))]
    tops = [{row.word for row in rare.nearest(each, hit, TOP)} for each, hit in present]
    times = Counter(word for top in tops for word in top)
    own = rare.nearest(vectors, found, TOP)
    listed = {row.word for row in own}

    def entry(word: str) -> StableNeighbor:
        other = lookup.found_at(vectors, index := vectors.index[word])
        cosines = [
            float(dense(each.units([index]))[0] @ hit.unit)
            for each, hit in present
            if each.lengths[index]
        ]
        low, high = (
            np.quantile(cosines, [0.05, 0.95]).tolist() if len(cosines) > 1 else (None, None)
        )
        cosine = float(other.unit @ found.unit)
        return StableNeighbor(
            word=word, cosine=cosine, in_top=times[word], runs=len(present), low=low, high=high
        )

    often = [word for word in times if word not in listed and 2 * times[word] >= len(present)]
    often.sort(key=lambda word: (-times[word], vectors.index[word]))
    return StabilityResult(
        runs=len(runs),
        unit=unit,
        query=lookup.describe(vectors, found),
        runs_with_word=len(present),
        overlap=float(np.mean([len(top & listed) for top in tops])) if tops else None,
        neighbors=[entry(row.word) for row in own],
        others=list(map(entry, often)),
    )


def unavailable(subject: Subject) -> str:
    if subject.training.changed:
        return (
            "These vectors were debiased after training, and a resample would repeat only the "
            "training. Check the stability of the original vectors."
        )
    way_out = "so they cannot be trained again. Train on a corpus to check stability."
    if subject.training.ready_made:
        return f"Ready-made vectors come without their text, {way_out}"
    if subject.training.imported:
        return f"These vectors were imported without their text, {way_out}"
    return ""


def _table(title: str, rows: list[StableNeighbor]) -> blocks.Table[StableNeighbor]:
    columns: list[Column[StableNeighbor]] = [
        Column("Neighbor", lambda row: Word(row.word)),
        Column(
            "In the top ten",
            lambda row: f"in {row.in_top} of {wording.counted(row.runs, 'run')}",
            bar=lambda row: row.in_top / row.runs,
        ),
        Column("Cosine", lambda row: number(row.cosine, 2), True),
        Column("90% of runs", lambda row: Quiet(interval(row.low, row.high, 2)), True),
    ]
    return blocks.Table(title, rows, columns, download="Neighbors")


def _findings(result: StabilityResult, view: View) -> list[Block]:
    if not result.query:
        return [blocks.Empty("Type a word.", True)] if result.runs and not result.missing else []
    if result.overlap is None:
        return [
            blocks.Empty("No resample has a vector for this word, so there is nothing to compare."),
            blocks.Download("Neighbors", result.neighbors),
        ]
    drawn = f"the {result.unit}" if result.unit else "the text"
    if result.unit == "blocks":
        drawn = "blocks of text, as the documents are too few to draw from"
    size, cautions = len(view.subject.vectors.words), []
    if 2 * result.overlap < len(result.neighbors):
        cautions.append("Most of them do not come back, so rely only on those that do.")
    if result.runs_with_word < result.runs:
        cautions.append(
            f"Only {result.runs_with_word} of the {result.runs} resamples have the word."
        )
    if size <= _TINY_VOCABULARY:
        cautions.append(
            f"With only {wording.counted(size, 'word')} to choose from, most would come back by "
            "chance."
        )
    others = "Often in the top ten, though not here"
    return [
        blocks.Verdict(
            f"On average {result.overlap:.1f} of these {len(result.neighbors)} neighbors of "
            f"“{result.query.word}” come back in a resample of {drawn}."
        ),
        blocks.Note(" ".join(cautions), "caution") if cautions else None,
        _table("Neighbors", result.neighbors),
        blocks.Note(
            "A resample sees only about 63% of the distinct text, so it is noisier than the "
            "original, and the original's cosine can fall outside the range."
        ),
        blocks.Section(others, [_table(others, result.others)]),
        blocks.Method(
            f"Stability was checked in {wording.counted(result.runs, 'further run')}, each with a "
            f"new seed and on {result.unit} drawn with replacement (Antoniak and Mimno 2018)."
        ),
    ]


def present(result: StabilityResult, params: StabilityParams, view: View) -> list[Block]:
    findings = _findings(result, view)
    progress, runs = (
        blocks.Custom(f"analyses/stability.html#{part}") for part in ("progress", "runs")
    )
    return [*findings[:1], progress, *findings[1:], runs]


ANALYSIS = Analysis(
    name="stability",
    title="Stability",
    guide="Neighbors depend on the seed and on which texts happened to be in the corpus. Training "
    "again on resampled text shows which of them you can count on.",
    button="Check its neighbors",
    params=StabilityParams,
    result=StabilityResult,
    compute=compute,
    present=present,
    requires=(("word",),),
    unavailable=unavailable,
    seconds=lambda subject, params: (
        bool(params.word) * sum(3e-10 * other.vectors.rows.size for other in subject.others)
    ),
    reads_resamples=True,
    judges_the_text="Every resample has the same start, so neighbors come back whether or not "
    "the text supports them.",
)
