"""Which of several runs is best, and can they be told apart at all?"""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.settings import differing, method_settings
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Link, Quiet, Strong, charts, interval, number
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS, resampling
from embeddings.core.params import Params, param
from embeddings.core.questions import benchmarks
from embeddings.core.questions.fields import id_param
from embeddings.core.questions.records import Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.statistics.held_out import Gaps
from embeddings.core.system import folders
from embeddings.core.vectors import dense
from embeddings.core.words import lookup

# With fewer pairs of the built-in benchmarks, the automatic choice is the held-out text.
_ENOUGH_PAIRS = 300
_DRAWS, _DRAWS_AT_ONCE = 2000, 50


class SweepParams(Params):
    others: str = param("", "Compare with", "", several=True, max_length=40 * limits.SWEEP_RUNS)
    measure: Literal["auto", "ratings", "held-out"] = param(
        "auto",
        "Score by",
        "",
        choices={"auto": "Whichever suits", "ratings": "Rated pairs", "held-out": "Held-out text"},
    )
    benchmark: str = id_param("Benchmark", only_when={"measure": ["ratings", "auto"]})


class ScoredRun(Record):
    # These two and `settings` are not stored with the scores, since a name can change.
    id: str = ""
    name: str = ""
    score: float
    low: float
    high: float
    may_be_best: bool
    # Only those that differ between the runs.
    settings: dict[str, str] = {}


class SweepResult(Result):
    measure: Literal["ratings", "held-out"] | None = None
    items: int = 0
    # The place of the highest score in `runs`.
    best: int | None = None
    runs: list[ScoredRun] = []


def _shared_pairs(subject: Subject) -> list[list[list[Any]]]:
    """For each benchmark with enough of them, the pairs that every set has vectors for."""
    sets = [each.vectors for each in (subject, *subject.others)]
    usable = []
    for benchmark in [subject.benchmark] if subject.benchmark else benchmarks.built_in():
        if benchmark.kind == benchmarks.WORD_PAIRS:
            words = {word for item in benchmark.items for word in item[:2]}
            known = {
                w
                for w in words
                if all((f := lookup.find_word(v, w)) and f.index is not None for v in sets)
            }
            pairs = [item for item in benchmark.items if known.issuperset(item[:2])]
            distinct = len(scoring.RatedPairs(item[:2] for item in pairs))
            if (
                scoring.enough(len(pairs), len(benchmark.items))
                and distinct >= scoring.FEWEST_ITEMS
            ):
                usable.append(pairs)
    return usable


def _can_train_again(subject: Subject) -> bool:
    records = [each.training for each in (subject, *subject.others)]
    checksum = subject.corpus and subject.corpus.checksum
    return all(each.corpus_checksum == checksum and not each.changed for each in records)


def _uses_ratings(subject: Subject, params: SweepParams) -> bool:
    if params.measure != "auto":
        return params.measure == "ratings"
    if subject.benchmark or not _can_train_again(subject):
        return True
    return sum(map(len, _shared_pairs(subject))) >= _ENOUGH_PAIRS


def check(subject: Subject, params: SweepParams) -> None:
    if not subject.others:
        return
    if not _uses_ratings(subject, params):
        if not _can_train_again(subject):
            raise InputError(
                "Held-out text can score only runs on one corpus that is still here, as they were "
                "trained; choose such runs, or score by ratings.",
                "measure",
            )
    elif not _shared_pairs(subject):
        raise InputError(
            "These sets share too few of the benchmark's word pairs; add a benchmark of rated "
            "pairs that suits your text, or score runs on one corpus by held-out text.",
            "benchmark",
        )


def _by_ratings(subject: Subject) -> tuple[np.ndarray, int]:
    """Each set's mean Spearman: first on the pairs as they are, then on each bootstrap sample."""
    rng, totals, count = np.random.default_rng(0), [], 0
    for pairs in _shared_pairs(subject):
        ratings, count = np.array([item[2] for item in pairs]), count + len(pairs)
        cosines = []
        for vectors in (each.vectors for each in (subject, *subject.others)):
            found = (lookup.find_word(vectors, word) for item in pairs for word in item[:2])
            units = dense(vectors.units([each.index or 0 for each in found if each]))
            cosines.append(np.einsum("ij,ij->i", units[::2], units[1::2]))
        distinct = scoring.RatedPairs(item[:2] for item in pairs)
        samples = np.vstack([distinct.draw(rng, 1) for _ in range(_DRAWS)])
        parts = [np.arange(len(pairs))[None], *np.array_split(samples, _DRAWS // _DRAWS_AT_ONCE)]
        by_set = [[scoring.spearman(ratings, own, part) for part in parts] for own in cosines]
        totals.append(np.transpose([np.concatenate(own) for own in by_set]))
    return np.nan_to_num(np.mean(totals, axis=0)), count


def _by_held_out_text(subject: Subject, run: Run) -> tuple[np.ndarray, int]:
    """The same for held-out text. Words are resampled, as each has its own luck in a run."""
    corpus, sets = subject.require_corpus(), (subject, *subject.others)
    scores: list[np.ndarray] = []
    with folders.temporary(run.scratch) as folder:
        rest = resampling.NineTenths(corpus, 0, folder)
        size = min(corpus.vocabulary_size(each.training.params["min_count"]) for each in sets)
        gaps = Gaps.of(corpus, rest.held_out, size)
        if len(np.unique(gaps.words)) < scoring.FEWEST_ITEMS:
            raise InputError("The corpus is too small to hold out a tenth of it; add more text.")
        run.begin("Training each run again without a tenth of the text")
        for each in sets:

            def report(inner: Run) -> None:
                run.report((len(scores) + inner.fraction * (inner.stage == "Training")) / len(sets))

            method = METHODS[each.training.method]
            params = method.params.parse(each.training.params)
            inner = Run(report, run.threads, scratch=run.scratch)
            original = replace(each.vectors, training=each.training)
            again = resampling.train(method, rest, params, inner, original)
            scores.append(gaps.scores(again, corpus))
    table, rng = np.array(scores), np.random.default_rng(0)
    words = table.shape[1]
    draws: list[np.ndarray] = [np.arange(words), *rng.integers(words, size=(_DRAWS, words))]
    return np.array([table[:, draw].mean(axis=1) for draw in draws]), words


def compute(subject: Subject, params: SweepParams, run: Run) -> SweepResult:
    if not subject.others:
        return SweepResult()
    run.begin("Scoring")
    uses_ratings = _uses_ratings(subject, params)
    table, items = _by_ratings(subject) if uses_ratings else _by_held_out_text(subject, run)
    scores, draws, best = table[0], table[1:], int(table[0].argmax())
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    # Any two runs could have come out as the best and its rival, so the 5% is shared out over all
    # pairs (Bonferroni).
    level = 0.05 / (len(scores) * (len(scores) - 1))
    lead = np.quantile(draws[:, [best]] - draws, level, axis=0)
    rows = zip(scores.tolist(), low.tolist(), high.tolist(), (lead <= 0).tolist(), strict=True)
    return SweepResult(
        measure="ratings" if uses_ratings else "held-out",
        items=items,
        best=best,
        runs=[ScoredRun(score=s, low=a, high=b, may_be_best=may) for s, a, b, may in rows],
    )


def finish(subject: Subject, params: SweepParams, stored: SweepResult) -> SweepResult:
    """Add what tells the runs apart."""
    sets = (subject, *subject.others) if stored.runs else ()
    settings = [
        {"Method": METHODS[record.method].title, **method_settings(record)} if record.method else {}
        for record in (each.training for each in sets)
    ]
    varied, runs = differing(settings), []
    for each, own, row in zip(sets, settings, stored.runs, strict=True):
        apart = {label: own[label] for label in varied if label in own}
        runs.append(row.model_copy(update={"id": each.id, "name": each.name, "settings": apart}))
    return stored.model_copy(update={"runs": runs})


def seconds(subject: Subject, params: SweepParams) -> float:
    if not subject.others:
        return 0.0
    if _uses_ratings(subject, params):
        return 1.1 + 0.1 * len(subject.others)
    return 2 + sum(1 + each.training.seconds for each in (subject, *subject.others))


def _named_by_settings(runs: list[ScoredRun]) -> list[ScoredRun]:
    """A run goes by the settings that set it apart, if they are few and no other run has them."""
    labels = [", ".join(map(" ".join, row.settings.items())) for row in runs]
    if not all(0 < len(row.settings) <= 2 for row in runs) or len(set(labels)) < len(labels):
        return runs
    return [row.model_copy(update={"name": name}) for row, name in zip(runs, labels, strict=True)]


def _verdict(runs: list[ScoredRun], best: ScoredRun) -> blocks.Verdict:
    rivals = [row.name for row in runs if row.may_be_best and row is not best]
    if not rivals:
        return blocks.Verdict(
            f"“{best.name}” is the best of these runs. Its lead over each of the others is more "
            "than chance."
        )
    lead = f"cannot be told apart. “{best.name}” scores highest, but its lead"
    if len(rivals) + 1 == len(runs):
        return blocks.Verdict(f"These runs {lead} could be chance.")
    return blocks.Verdict(
        f"The best runs {lead} over {wording.listed(rivals)} could be chance. The rest are worse."
    )


def _figure(runs: list[ScoredRun], measure: str) -> blocks.Figure:
    places = list(range(len(runs)))
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [row.score for row in runs],
        "y": places,
        "error_x": {
            "array": [row.high - row.score for row in runs],
            "arrayminus": [row.score - row.low for row in runs],
            "color": charts.MUTED,
            "thickness": 1.5,
        },
        "marker": {
            "size": 10,
            "color": charts.series(0)["color"],
            "symbol": ["circle" if row.may_be_best else "circle-open" for row in runs],
        },
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    names = {"tickvals": places, "ticktext": [charts.label(row.name[:40]) for row in runs]}
    layout = {
        "xaxis": charts.axis(measure),
        "yaxis": names | {"autorange": "reversed", "zeroline": False, "automargin": True},
    }
    plot = charts.titled({"data": [trace], "layout": layout}, "Scores, with 95% intervals")
    return blocks.Figure("figure", "Each run's score, with its interval", plot)


def _download(runs: list[ScoredRun]) -> blocks.Download:
    varied = dict.fromkeys(label for row in runs for label in row.settings)
    return blocks.Download(
        "Runs", [row.model_dump(exclude={"id", "settings"}) | varied | row.settings for row in runs]
    )


def present(result: SweepResult, params: SweepParams, view: View) -> list[Block]:
    if result.best is None:
        return [
            blocks.Empty(
                "Tick one or more other sets. “Try several values”, on the training form, starts "
                "a sweep that ends here."
            )
        ]
    if result.measure == "ratings":
        measure = "Spearman with people's ratings"
        help = (
            "Spearman's correlation with people's ratings, on the "
            f"{wording.counted(result.items, 'pair')} that every run has."
        )
    else:
        measure = "Share of rival words beaten"
        help = (
            "Each run was trained again without a tenth of the text. In that tenth, the score is "
            "how often a word fits its own context better than another word of similar frequency "
            f"does, for {wording.counted(result.items, 'word')}. Chance is 0.5. This measure "
            "favours words of one topic over words that stand in for each other, and so wide "
            "windows."
        )
    runs = _named_by_settings(result.runs)
    columns: list[Column[ScoredRun]] = [
        Column("Run", lambda row: Link(row.name, view.url("neighbors", of_set=row.id))),
        Column("Score", lambda row: number(row.score), True),
        Column("95% interval", lambda row: Quiet(interval(row.low, row.high)), True),
        Column("May be the best", lambda row: Strong("yes") if row.may_be_best else "no", True),
    ]
    return [
        _verdict(runs, runs[result.best]),
        blocks.Columns([blocks.Table("Runs", runs, columns), _figure(runs, measure)], "close"),
        blocks.Note(
            f"{help} Filled dots may be the best. Runs are compared item by item, so two can "
            "differ although their intervals overlap."
        ),
        _download(result.runs),
        blocks.Method(
            f"Runs were compared item by item, on {wording.counted(result.items, 'item')}. Their "
            f"score is: {measure}."
        ),
    ]


ANALYSIS = Analysis(
    name="sweep",
    title="Best run",
    guide="Scores several runs, such as those of a sweep, on the same items, and says whether one "
    "of them is really the best.",
    params=SweepParams,
    result=SweepResult,
    compute=compute,
    present=present,
    requires=(("others",),),
    seconds=seconds,
    reads_corpus=True,
    finish=finish,
    check=check,
    most_others=limits.SWEEP_RUNS - 1,
    version=2,
)
