"""Measures learned values against the predicted ones."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from embeddings.analyses.theory.result import (
    Agreement,
    FrequencyBand,
    TheoryParams,
    TheoryPoint,
    TheoryResult,
)
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.methods.mixins import Windowed
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.scoring import FEWEST_ITEMS

# Each band runs from one of these counts up to the next.
_BANDS = (0, 1, 2, 3, 5, 10, 30)
_MOST_POINTS = 3_000
_MOST_IN_A_BAND = 200_000
_SUBSAMPLING_DRAWS = 3
_BLOCK = 2**14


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
    return 3 + draws * subject.corpus.tokens * (5e-8 + 2e-8 * run_params.window)


def _pair_counts(subject: Subject, run: Run) -> sparse.csr_array:
    """The pairs of one epoch. Skip-gram subsamples anew in each, so a few draws are averaged."""
    from embeddings.core.methods.counting import cooccurrence

    corpus, params = subject.require_corpus(), _run_params(subject)
    if not params.subsample or _kind(subject) == "glove":
        return cooccurrence.count(corpus, params, run)
    seeds = range(
        params.seed, params.seed + min(_SUBSAMPLING_DRAWS, subject.training.params["epochs"])
    )
    uncached = replace(run, cache=None)
    draws = (
        cooccurrence.count(corpus, params.model_copy(update={"seed": s}), uncached) for s in seeds
    )
    return sum(draws, start=next(draws)) / np.float32(len(seeds))


def compute(subject: Subject, params: TheoryParams, run: Run) -> TheoryResult:
    vectors, values, kind = subject.vectors, subject.training.params, _kind(subject)
    counts = _pair_counts(subject, run)
    run.begin("Comparing")
    totals, rng = counts.sum(axis=1, dtype=np.float64), np.random.default_rng(0)
    context = vectors.context
    assert context is not None

    def measure(chosen: np.ndarray) -> tuple[Agreement, list[np.ndarray]]:
        cells = np.flatnonzero(chosen)
        pairs = len(cells)
        cells = rng.choice(cells, min(len(cells), _MOST_IN_A_BAND), replace=False)
        w, c = np.searchsorted(counts.indptr, cells, side="right") - 1, counts.indices[cells]
        seen, learned = counts.data[cells].astype(float), np.empty(len(cells))
        for at in range(0, len(cells), _BLOCK):
            i, j = w[at : at + _BLOCK], c[at : at + _BLOCK]
            centres = vectors.rows[i] - values["add_context"] * context[i]
            learned[at : at + _BLOCK] = np.einsum("ij,ij->i", centres, context[j])
        if vectors.biases is not None:
            learned += vectors.biases[w, 0] + vectors.biases[c, 1]
            predicted = np.log(seen)
        else:
            assert vectors.noise is not None
            predicted = np.log(seen / totals[w] / vectors.noise[c] / values["negatives"])
        # Each pair is counted from both of its words, with the same count.
        distinct = len(np.unique(np.minimum(w, c) * len(vectors.words) + np.maximum(w, c)))
        return _agreement(predicted, learned, pairs, distinct), [w, c, seen, predicted, learned]

    bands = []
    # Rounded, since a weighted or averaged count is a fraction.
    rounded = np.floor(counts.data + np.float32(0.5))
    for low, high in zip(_BANDS, (*_BANDS[1:], np.inf), strict=True):
        row, _ = measure((rounded >= low) & (rounded < high))
        if row.pairs:
            ends = {"from": low, "to": None if high == np.inf else high - 1}
            bands.append(FrequencyBand.of(**ends, **row.model_dump()))
        run.report(_BANDS.index(low) / len(_BANDS))
    summary, columns = measure(rounded >= params.least)
    points = zip(*(column[:_MOST_POINTS].tolist() for column in columns), strict=True)
    return TheoryResult(
        kind=kind,
        least=params.least,
        most_seen=int(rounded.max()),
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
