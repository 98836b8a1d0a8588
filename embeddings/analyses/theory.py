"""Did training reach the optimum that theory predicts? Skip-gram's dot products against shifted
PMI (Levy and Goldberg 2014), and GloVe's fit against the log counts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from pydantic import ConfigDict, Field
from scipy import sparse

from embeddings import blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, charts, number
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.methods.mixins import Windowed
from embeddings.core.params import Params, param
from embeddings.core.questions.records import Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.scoring import FEWEST_ITEMS
from embeddings.core.system import folders

# Each band runs from one of these counts up to the next.
_BANDS = (0, 1, 2, 3, 5, 10, 30)
_MOST_POINTS = 3_000
_MOST_IN_A_BAND = 200_000
_SUBSAMPLING_DRAWS = 3
_CELLS_AT_ONCE, _PRODUCTS_AT_ONCE = 2**19, 2**10
# For each kind of run: what is predicted, what is learned, and whose prediction it is.
_TERMS = {
    "skipgram": ("PMI − log k", "Learned dot product", "Levy and Goldberg 2014b"),
    "glove": ("log of the count", "Dot product + biases", "Pennington, Socher and Manning 2014"),
}


class TheoryParams(Params):
    least: int = param(
        30, "Plot pairs seen at least", "Times in one epoch.", ge=1, le=10**9, widget="roomy"
    )


class Agreement(Record):
    """How well the learned values of some pairs match the predicted ones."""

    pairs: int
    # Whether only a random sample of the pairs was measured.
    sampled: bool
    correlation: float | None
    mean_predicted: float | None
    mean_learned: float | None


class _Counts(Record):
    model_config = ConfigDict(serialize_by_alias=True)

    least: int = Field(alias="from")
    to: int | None


# The last base's fields come first, and their order is that of the CSV's columns.
class FrequencyBand(Agreement, _Counts):
    """The pairs that are seen about equally often."""


class TheoryPoint(Record):
    word: str
    context: str
    seen: float
    predicted: float
    learned: float


class TheoryResult(Agreement, Result):
    # "skipgram" or "glove".
    kind: str
    least: int
    most_seen: int
    negatives: int | None
    bands: list[FrequencyBand]
    points: list[TheoryPoint]


def _kind(subject: Subject) -> str:
    """Which prediction applies: "glove", "skipgram", or "" for none."""
    training, parts = subject.training, subject.vectors.parts
    if not training.method or "context" not in parts:
        return ""
    if "biases" in parts:
        return "glove"
    if "noise" in parts and not getattr(METHODS[training.method].params, "cbow", False):
        return "skipgram" if training.params["objective"] == "negative" else ""
    return ""


def _run_params(subject: Subject) -> Windowed:
    params = METHODS[subject.training.method].params.parse(subject.training.params)
    assert isinstance(params, Windowed)
    return params


def unavailable(subject: Subject) -> str:
    if subject.training.changed:
        return (
            "Debiasing changed these vectors after training, so theory no longer predicts their "
            "dot products. Ask this of the original vectors."
        )
    if subject.training.warm_start:
        return (
            "These vectors keep a part of those that they started from, so theory does not predict "
            "their dot products. Ask this of a run from scratch."
        )
    if not subject.training.method:
        return (
            "This needs the context vectors and the text from a training run, and these vectors "
            "came without them. Train skip-gram, fastText or GloVe on a corpus to see it."
        )
    if not _kind(subject):
        return (
            "Theory predicts the dot products of skip-gram and fastText under negative sampling, "
            "and of GloVe, as they were trained. Train one of those to see this."
        )
    return ""


def check(subject: Subject, params: TheoryParams) -> None:
    if problem := unavailable(subject):
        raise InputError(problem)
    subject.require_corpus()
    if not subject.has_training_text:
        raise InputError(
            "This corpus is not the one that the vectors were trained on; give the same files, "
            "read with the same text options."
        )


def seconds(subject: Subject, params: TheoryParams) -> float:
    if subject.corpus is None or not _kind(subject):
        return 0.0
    run_params = _run_params(subject)
    draws = _SUBSAMPLING_DRAWS if run_params.subsample else 1
    return 1.5 + draws * subject.corpus.tokens * (3e-8 + 1e-8 * run_params.window)


def _pair_counts(subject: Subject, run: Run) -> Iterator[tuple[int, sparse.csr_array]]:
    """The pairs of one epoch, in blocks of rows, each with the number of its first. Skip-gram
    subsamples anew in each epoch, so a few draws are averaged."""
    from embeddings.core.methods.counting import cooccurrence

    corpus, params, count = subject.require_corpus(), _run_params(subject), 1
    if params.subsample and _kind(subject) != "glove":
        count = min(_SUBSAMPLING_DRAWS, subject.training.params["epochs"])
    # Several draws are large enough to push slower work out of the cache.
    counting = run if count == 1 else replace(run, cache=None)
    draws = [
        cooccurrence.count(corpus, params.model_copy(update={"seed": params.seed + n}), counting)
        for n in range(count)
    ]
    run.begin("Comparing")
    starts = draws[0].indptr
    firsts = np.searchsorted(starts, range(0, starts[-1], _CELLS_AT_ONCE))
    for first, end in pairwise(np.unique([*firsts, len(starts) - 1]).tolist()):
        own, *others = (draw[first:end] for draw in draws)
        yield first, sum(others, start=own) / np.float32(count)
        for draw in draws:
            folders.release_pages(draw.data)
            folders.release_pages(draw.indices)
        run.report(starts[end] / starts[-1])


class _Sample:
    """A random sample of the pairs that are seen from `low` up to `high` times. Each pair draws a
    lot, and those with the lowest are kept."""

    def __init__(self, low: int, high: float) -> None:
        self.low, self.high, self.pairs = low, high, 0
        self._rng, self._highest_lot = np.random.default_rng(low), 1.0
        # The kept pairs' lots, words, contexts and counts.
        self._kept = [np.empty(0, kind) for kind in ("f4", "i4", "i4", "f4")]

    def add(self, words: np.ndarray, block: sparse.csr_array, rounded: np.ndarray) -> None:
        """`words` and `rounded` have an entry for each of the block's cells."""
        cells = np.flatnonzero((rounded >= self.low) & (rounded < self.high))
        self.pairs += len(cells)
        lots = self._rng.random(len(cells), np.float32)
        cells, lots = cells[lots < self._highest_lot], lots[lots < self._highest_lot]
        new = lots, words[cells], block.indices[cells], block.data[cells]
        self._kept = list(map(np.append, self._kept, new))
        # Thinning takes a while, so it waits until there is a fair number to drop.
        if len(self._kept[0]) > 1.5 * _MOST_IN_A_BAND:
            self._thin()

    def _thin(self) -> None:
        if len(lots := self._kept[0]) > _MOST_IN_A_BAND:
            self._highest_lot = np.partition(lots, _MOST_IN_A_BAND)[_MOST_IN_A_BAND]
            self._kept = [each.compress(lots < self._highest_lot) for each in self._kept]

    def columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words, the contexts and the counts."""
        self._thin()
        _, words, contexts, seen = self._kept
        return words, contexts, seen.astype(float)


def compute(subject: Subject, params: TheoryParams, run: Run) -> TheoryResult:
    vectors, values, kind = subject.vectors, subject.training.params, _kind(subject)
    by_band = [_Sample(low, high) for low, high in zip(_BANDS, (*_BANDS[1:], np.inf), strict=True)]
    plotted, totals, most_seen = _Sample(params.least, np.inf), np.zeros(len(vectors.words)), 0
    for first, block in _pair_counts(subject, run):
        rows = np.arange(first, first + block.shape[0], dtype=np.int32)
        totals[rows], words = block.sum(axis=1, dtype=float), rows.repeat(np.diff(block.indptr))
        # Rounded, since a weighted or averaged count is a fraction.
        rounded = np.floor(block.data + np.float32(0.5))
        most_seen = max(most_seen, int(rounded.max(initial=0)))
        for sample in (*by_band, plotted):
            sample.add(words, block, rounded)
    context = vectors.context
    assert context is not None
    centres = vectors.rows - context if values["add_context"] else vectors.rows

    def measure(sample: _Sample) -> tuple[Agreement, list[np.ndarray]]:
        w, c, seen = sample.columns()
        learned = np.empty(len(w))
        for at in range(0, len(w), _PRODUCTS_AT_ONCE):
            part = slice(at, at + _PRODUCTS_AT_ONCE)
            learned[part] = np.vecdot(centres.take(w[part], 0), context.take(c[part], 0))
        if vectors.biases is not None:
            learned += vectors.biases[w, 0] + vectors.biases[c, 1]
            predicted = np.log(seen)
        else:
            assert vectors.noise is not None
            predicted = np.log(seen / totals[w] / vectors.noise[c] / values["negatives"])
        # Each pair is counted from both of its words, with the same count. So twice as many cells
        # as a correlation needs pairs are always enough.
        distinct = len(set(map(frozenset, np.c_[w, c][: 2 * FEWEST_ITEMS].tolist())))
        agreement = _agreement(predicted, learned, sample.pairs, distinct)
        return agreement, [w, c, seen, predicted, learned]

    bands = []
    for sample in (each for each in by_band if each.pairs):
        ends = {"from": sample.low, "to": None if sample.high == np.inf else sample.high - 1}
        bands.append(FrequencyBand.of(**ends, **measure(sample)[0].model_dump()))
    summary, columns = measure(plotted)
    drawn = np.random.default_rng(0).permutation(len(columns[0]))[:_MOST_POINTS]
    points = zip(*(column[drawn].tolist() for column in columns), strict=True)
    return TheoryResult(
        kind=kind,
        least=params.least,
        most_seen=most_seen,
        negatives=values.get("negatives"),
        **summary.model_dump(),
        bands=bands,
        points=[
            TheoryPoint(
                word=vectors.words[w], context=vectors.words[c], seen=seen, predicted=x, learned=y
            )
            for w, c, seen, x, y in points
        ],
    )


def _agreement(predicted: np.ndarray, learned: np.ndarray, pairs: int, distinct: int) -> Agreement:
    varies = distinct >= FEWEST_ITEMS and np.ptp(predicted) > 1e-9 and np.ptp(learned) > 1e-9
    return Agreement(
        pairs=pairs,
        sampled=pairs > len(learned),
        correlation=float(np.corrcoef(predicted, learned)[0, 1]) if varies else None,
        mean_predicted=float(predicted.mean()) if pairs else None,
        mean_learned=float(learned.mean()) if pairs else None,
    )


def _name(band: FrequencyBand) -> str:
    if band.to is None:
        return f"{band.least}+"
    if not band.to:
        return "under ½"
    return str(band.to) if band.to == band.least else f"{band.least}–{band.to}"


def _seen(result: TheoryResult) -> str:
    return f"seen at least {wording.counted(result.least, 'time')}"


def _verdict(result: TheoryResult) -> blocks.Verdict:
    if not result.pairs:
        most = wording.counted(result.most_seen, "time")
        return blocks.Verdict(f"No pair is seen that often; the commonest is seen {most}.")
    if result.correlation is None:
        return blocks.Verdict(
            f"Too few pairs are {_seen(result)} for a correlation, which needs {FEWEST_ITEMS} "
            "different pairs of words. Choose a lower count."
        )
    return blocks.Verdict(
        f"For the {wording.counted(result.pairs, 'pair')} {_seen(result)}, the correlation of "
        f"learned with predicted values is {number(result.correlation)}."
    )


def _scatter(result: TheoryResult, across: str, up: str) -> blocks.Section:
    points = result.points
    x, y = [round(p.predicted, 3) for p in points], [round(p.learned, 3) for p in points]
    ends = [min(x), max(x)]
    optimum = charts.line(ends, ends, "The predicted optimum")
    optimum["line"] = {"color": charts.CONTRAST, "width": 1.5, "dash": "dash"}
    hover = [f"{p.word} · {p.context}, seen {p.seen:,.0f}" for p in points]
    plot = {
        "data": [charts.dots(x, y, hover, size=4, opacity=0.4), optimum],
        "layout": {"xaxis": charts.axis(across), "yaxis": charts.axis(up)},
    }
    title = f"{up} against {across}, for pairs {_seen(result)}"
    drawn = f", {len(points):,} of them drawn at random" if result.pairs > len(points) else ""
    return blocks.Section(
        "Learned against predicted",
        [
            blocks.Figure(
                "scatter", "Learned values against predicted ones", charts.titled(plot, title)
            )
        ],
        f"Each dot is a word and a context{drawn}. The dashed line is the optimum.",
    )


def _bars(bands: list[FrequencyBand], across: str) -> blocks.Section:
    bars = {
        "type": "bar",
        "x": list(map(_name, bands)),
        "y": [band.correlation for band in bands],
        "marker": {"color": charts.ACCENT},
        "hovertemplate": "%{y:.3f}<extra></extra>",
    }
    lowest = min([0, *(band.correlation or 0 for band in bands)])
    layout = {
        "xaxis": charts.axis("Times a pair is seen", type="category"),
        "yaxis": charts.axis("Correlation", range=[lowest, 1]),
    }
    title = f"Correlation of learned values with {across}, by frequency"
    plot = charts.titled({"data": [bars], "layout": layout}, title)
    return blocks.Section(
        "By the pair's frequency",
        [blocks.Figure("bars", "The correlation by how often a pair is seen", plot)],
        "A rare pair's count is mostly noise, which the vectors should not reproduce.",
    )


def present(result: TheoryResult, params: TheoryParams, view: View) -> list[Block]:
    across, up, source = _TERMS[result.kind]
    facts = [
        (f"Pairs seen {result.least:,}+ times", number(result.pairs)),
        ("Correlation", number(result.correlation)),
        ("Mean learned", number(result.mean_learned, 2)),
        (f"Mean {across}", number(result.mean_predicted, 2)),
    ]
    columns: list[Column[FrequencyBand]] = [
        Column("Times seen", _name),
        Column("Pairs", lambda band: number(band.pairs), True),
        Column("Correlation", lambda band: number(band.correlation), True),
        Column("Mean learned", lambda band: number(band.mean_learned, 2), True),
        Column("Mean predicted", lambda band: number(band.mean_predicted, 2), True),
    ]
    noise = ""
    if result.kind == "skipgram":
        noise = f", and PMI is taken against its noise distribution, with k = {result.negatives}"
    scatter = _scatter(result, across, up) if result.pairs else None
    return [
        _verdict(result),
        blocks.Numbers(facts) if result.pairs else None,
        blocks.Columns([scatter, _bars(result.bands, across)], "close"),
        blocks.Download("Pairs", result.points),
        blocks.Table("By the pair's frequency", result.bands, columns, download="By frequency"),
        blocks.Note(
            f"Pairs are counted with this run's window, its shape and its subsampling{noise}. "
            "Weighted counts are rounded for the bands. Where a band has over 200,000 pairs, a "
            "random 200,000 are measured."
        ),
        blocks.Method(
            f"Learned dot products were compared with their predicted optimum ({source})."
        ),
    ]


ANALYSIS = Analysis(
    name="theory",
    title="Theory",
    guide="What skip-gram computes: at its optimum, each word–context dot product is the pair's "
    "PMI less log k. GloVe's is the log of the count. This page measures how near a run came.",
    button="Plot",
    params=TheoryParams,
    result=TheoryResult,
    compute=compute,
    present=present,
    check=check,
    unavailable=unavailable,
    seconds=seconds,
    reads_corpus=True,
    version=3,
)
