"""Runs the compiled word2vec kernel over a corpus, epoch by epoch, on plain threads."""

import math
from functools import partial

import numpy as np

from embeddings.core import folders
from embeddings.core.methods.kernels import rows
from embeddings.core.methods.kernels.random import alias_table
from embeddings.core.methods.kernels.stream import Stream
from embeddings.core.methods.kernels.targets import Objective
from embeddings.core.methods.kernels.word2vec import (
    CHUNK_TOKENS,
    Model,
    new_workspace,
    train_chunks,
)
from embeddings.core.methods.losses import LossTally, points_per_epoch
from embeddings.core.methods.sampling import new_seed, open_stream
from embeddings.core.methods.word2vec.params import Word2VecParams
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

_TASK_CHUNKS = 100
_FINAL_RATE_SHARE = 0.004
# Mapped pages of the corpus count as this process's memory until they are let go.
_RELEASE_ABOVE_BYTES = 2**27


def train(corpus: Corpus, params: Word2VecParams, run: Run) -> Vectors:
    run.begin("Preparing")
    size, dim = corpus.vocabulary_size(params.min_count), params.dim
    rng = np.random.default_rng(params.seed)
    inputs, outputs = rows.new_table(size, dim), rows.new_table(size, dim)
    inputs[:, :dim] = (2 * rng.random((size, dim), np.float32) - 1) / dim
    none = np.empty(0, np.int32)
    model = Model(inputs, outputs, none, none, params.window_shape == "shrinking", params.cbow)
    objective = Objective(
        params.negatives,
        alias_table(params.noise(corpus)),
        np.empty((0, 0), np.int32),
        np.empty(0, np.int64),
        none,
    )
    stream = open_stream(corpus, params)
    work = partial(_train_task, stream, model, objective, dim)
    # Compile before the clock that tells words a second starts.
    work((np.empty(0, np.int64), np.empty(0), 0))

    starts = np.arange(0, corpus.tokens, CHUNK_TOKENS)
    points = points_per_epoch(params.epochs)
    parts = min(len(starts), points * math.ceil(len(starts) / points / _TASK_CHUNKS))
    untrained = (params.negatives + 1) * math.log(2)
    tally = LossTally(run, params.epochs, corpus.tokens, untrained, ("rate", params.rate))
    for epoch in range(params.epochs):
        done = (epoch + np.arange(len(starts)) / len(starts)) / params.epochs
        rates = params.rate * (1 - (1 - _FINAL_RATE_SHARE) * done)
        # Shuffled, so that neither the vectors nor the loss curve follow the order of the files.
        order, seed = rng.permutation(starts), new_seed(rng)
        pieces = zip(np.array_split(order, parts), np.array_split(rates, parts), strict=True)
        outcomes = run.in_order(work, ((*piece, seed) for piece in pieces))
        for part, (loss, pairs) in enumerate(outcomes, 1):
            tally.add(loss, pairs, part / parts)
            if corpus.ids.nbytes > _RELEASE_ABOVE_BYTES:
                folders.release_pages(corpus.ids)
        tally.end_epoch()
    words, contexts = inputs[:, :dim].copy(), outputs[:, :dim].copy()
    return Vectors(
        corpus.words[:size],
        words + contexts if params.add_context else words,
        context=contexts,
        keep=params.keep(corpus),
        noise=params.noise(corpus),
    )


def _train_task(
    stream: Stream,
    model: Model,
    objective: Objective,
    dim: int,
    task: tuple[np.ndarray, np.ndarray, int],
) -> tuple[float, int]:
    space = new_workspace(stream, objective, dim)
    loss, predictions = train_chunks(stream, model, objective, space, *task, rows.width_of(dim))
    return loss, predictions
