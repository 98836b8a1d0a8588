"""Gives each word of a corpus the vector that its training begins with."""

from dataclasses import dataclass, replace

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.reduction import centred_and_reduced, mapped
from embeddings.core.linear_algebra.scaling import SIF_A, unit
from embeddings.core.methods.counting import cooccurrence
from embeddings.core.methods.mixins import Windowed
from embeddings.core.methods.warm_start import Prior, matching
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.subwords import Subwords
from embeddings.core.vectors import Vectors

# The model also encodes this many of the prior's own words, to find the map into the prior's space.
_ANCHORS = 1500


@dataclass(frozen=True, eq=False)
class Start:
    """Each array has a row for each word of the corpus's vocabulary."""

    rows: np.ndarray
    # False for a word that the prior lacked, whose row comes from its contexts.
    given: np.ndarray
    # The rest is set only when an earlier run is continued.
    continues: bool = False
    context: np.ndarray | None = None
    biases: np.ndarray | None = None
    subwords: Subwords | None = None


def from_prior(prior: Prior, continues: bool, corpus: Corpus, params: Windowed, run: Run) -> Start:
    run.begin("Matching the words")
    source, words = prior.vectors, corpus.words[: corpus.vocabulary_size(params.min_count)]
    picks = matching.match(source, words, corpus.options.lowercase, by_parts=not prior.model)
    rows = np.asarray(picks @ source.rows, np.float32)
    if absent := np.flatnonzero(~rows.any(axis=1)).tolist():
        if prior.model:
            rows[absent] = _from_model(prior, [words[n] for n in absent], run)
        elif source.spells:
            rows[absent] = source.from_spelling([words[n] for n in absent])
    given = np.asarray(rows.any(axis=1))
    if given.sum() < 2:
        raise InputError(
            "Those vectors have hardly a word of this corpus; choose others in its language.",
            "start_from",
        )
    if not continues:
        fitted = fitted_start(rows, given, params.model_dump()["dim"], params.seed)
        return _filled(fitted, corpus, params, run)
    context = None if source.context is None else np.asarray(picks @ source.context, np.float32)
    biases = None if source.biases is None else np.asarray(picks @ source.biases, np.float32)
    return _filled(Start(rows, given, True, context, biases, source.subwords), corpus, params, run)


def as_before(vectors: Vectors, corpus: Corpus, params: Windowed, run: Run) -> Start:
    """The start that `vectors` had, for a resample. This works after the prior is deleted."""
    assert vectors.start is not None
    assert vectors.training.warm_start
    words = corpus.words[: corpus.vocabulary_size(params.min_count)]
    places = [vectors.index[word] for word in words]
    rows, continues = vectors.start[places], vectors.training.warm_start.continued
    context = None if vectors.start_context is None else vectors.start_context[places]
    biases = vectors.biases[places] if continues and vectors.biases is not None else None
    start = Start(rows, np.asarray(rows.any(axis=1)), continues, context, biases)
    return _filled(start, corpus, params, run)


def _from_model(prior: Prior, words: list[str], run: Run) -> np.ndarray:
    from embeddings.core.pretrained import single_words

    source = prior.vectors
    anchors = np.arange(0, len(source.words), max(1, len(source.words) // _ANCHORS))
    encoded = single_words.encode(prior.model, [source.words[n] for n in anchors] + words, run)
    return mapped(encoded[len(anchors) :], encoded[: len(anchors)], source.rows[anchors], 1e-6)


def fitted_start(rows: np.ndarray, given: np.ndarray, dim: int, seed: int) -> Start:
    """Centred rows of length 1, with `dim` columns."""
    rows = centred_and_reduced(unit(rows), dim, given)
    if rows.shape[1] < dim:
        # Columns of zeros in both tables would get no gradient, and stay zeros. A random rotation
        # would not help, so the further columns start as faint noise.
        shape = len(rows), dim - rows.shape[1]
        noise = np.random.default_rng(seed).normal(0, 0.01 / dim**0.5, shape)
        rows = np.hstack([rows, noise.astype(np.float32)])
    return Start(unit(rows) * given[:, None], given)


def _filled(start: Start, corpus: Corpus, params: Windowed, run: Run) -> Start:
    """A word that the prior lacks gets the mean of its contexts' vectors, through the linear map
    that best predicts the other words from theirs (Khodak et al. 2018)."""
    if start.given.all():
        return start
    counts = corpus.counts[: len(start.rows)]
    weights = (SIF_A / (SIF_A + counts / counts.sum()) * start.given).astype(np.float32)
    pairs = cooccurrence.count(corpus, params, replace(run, facts={}))
    totals = pairs @ weights
    means = pairs @ (start.rows * weights[:, None]) / totals.clip(1e-9)[:, None]
    # The vocabulary is in order of frequency, and only common words have reliable mean contexts.
    known = np.flatnonzero(start.given)
    known = known[: max(10 * start.rows.shape[1], len(known) // 2)]
    rows, absent = start.rows.copy(), ~start.given
    rows[absent] = mapped(means[absent], means[known], start.rows[known], 0.1)
    # These are guesses, so they start short, which lets training change them quickly.
    length = np.median(np.linalg.norm(start.rows[known], axis=1))
    rows[absent] = 0.5 * length * unit(rows[absent])
    return replace(start, rows=rows)
