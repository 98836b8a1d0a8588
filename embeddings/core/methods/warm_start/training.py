"""A whole run from a prior, around the method's own trainer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from embeddings.core.methods.warm_start import Prior, finishing, starting
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.training_record import WarmStart
from embeddings.core.vectors import Vectors

Trainer = Callable[[Corpus, Any, Run], Vectors]


def _train(
    trainer: Trainer, corpus: Corpus, params: Any, run: Run, start: starting.Start
) -> Vectors:
    run.start = start
    try:
        trained = trainer(corpus, params, run)
    finally:
        run.start = None
    trained.counts = corpus.counts[: len(trained.words)].copy()
    return finishing.settle(trained, start, params.start_weight)


def from_prior(
    trainer: Trainer, corpus: Corpus, params: Any, run: Run, prior: Prior, continues: bool
) -> tuple[Vectors, WarmStart]:
    start = starting.from_prior(prior, continues, corpus, params, run)
    if not continues:
        start = replace(start, rows=start.rows * params.start_length)
    vectors = _train(trainer, corpus, params, run, start)
    if continues:
        vectors = finishing.with_old_words(vectors, prior.vectors)
    origin, given = prior.vectors.training.ready_made, int(start.given.sum())
    kept = len(vectors.words) - len(start.rows)
    source = origin.source if origin else ""
    return vectors, WarmStart(prior.name, source, given, len(start.rows) - given, continues, kept)


def as_before(trainer: Trainer, corpus: Corpus, params: Any, run: Run, earlier: Vectors) -> Vectors:
    """Train from the start that `earlier` had. The result has only the corpus's own words."""
    return _train(trainer, corpus, params, run, starting.as_before(earlier, corpus, params, run))
