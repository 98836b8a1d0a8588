"""Runs the compiled word2vec kernels over a corpus, epoch by epoch."""

import math

import numpy as np

from embeddings.core.methods import checkpoints
from embeddings.core.methods.crew import crew_of
from embeddings.core.methods.kernels import rows
from embeddings.core.methods.kernels.stream import CHUNK_TOKENS
from embeddings.core.methods.losses import LossTally
from embeddings.core.methods.sampling import new_seed, open_stream
from embeddings.core.methods.word2vec.bags import Bags
from embeddings.core.methods.word2vec.objectives import objective_of
from embeddings.core.methods.word2vec.params import Word2VecParams
from embeddings.core.methods.word2vec.rounds import Rounds, cuts
from embeddings.core.methods.word2vec.shared_tables import SubwordTable
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.training_record import word2vec_loop
from embeddings.core.vectors import Vectors

# In longer rounds, a shard meets each row that it copies more often, which is faster. But it also
# goes longer without seeing what the others learned.
_SHARD_CHUNKS = 32
_FEWEST_ROUNDS = 100
# Progress is reported at least this often.
_REPORT_CHUNKS = 100
# Memory-mapped pages count as this process's memory until they are released, so we release them
# during training if the corpus is larger than this.
_RELEASE_ABOVE_BYTES = 2**27


def train(corpus: Corpus, params: Word2VecParams, run: Run) -> Vectors:
    run.begin("Preparing")
    _record_loop(run, word2vec_loop(corpus.tokens * params.epochs))
    bags, dim = Bags.of(corpus, params), params.dim
    rng = np.random.default_rng(params.seed)
    inputs, outputs = rows.new_table(bags.rows, dim), rows.new_table(len(bags.words), dim)
    # We fill the table in blocks, because a temporary copy of an n-gram table would be too large.
    for block in np.array_split(inputs, math.ceil(len(inputs) / 1000)):
        block[:, :dim] = (2 * rng.random((len(block), dim), np.float32) - 1) / dim
    if run.start:
        bags.warm_start(run.start, params, inputs[:, :dim], outputs[:, :dim])
    start = bags.first_columns(inputs)
    _train_tables(corpus, params, run, rng, bags, inputs, outputs)
    return bags.vectors(corpus, params, inputs, outputs[:, :dim], start)


def _record_loop(run: Run, loop: int) -> None:
    run.facts["loop_version"] = loop
    if saved := checkpoints.saved_state(run):
        # A run that an older loop began goes on, but nothing can repeat it.
        facts = saved["facts"]
        run.facts["repeatable"] = facts.get("loop_version") == loop and facts["repeatable"]


def _train_tables(
    corpus: Corpus,
    params: Word2VecParams,
    run: Run,
    rng: np.random.Generator,
    bags: Bags,
    inputs: np.ndarray,
    outputs: np.ndarray,
) -> None:
    starts, shards = np.arange(0, corpus.tokens, CHUNK_TOKENS), params.shards(corpus)
    shard_chunks = len(starts) * params.epochs // (shards * _FEWEST_ROUNDS)
    shard_chunks = max(1, min(shard_chunks, _SHARD_CHUNKS))
    stream, objective = open_stream(corpus, params), objective_of(corpus, params)
    with crew_of(min(run.threads, shards)) as crew:
        has_ngrams = len(bags.members) > 0
        words = SubwordTable(inputs, bags.starts, bags.members, crew) if has_ngrams else inputs
        rounds = Rounds(stream, words, outputs, objective, params, shards, shard_chunks, crew)
        # An empty round compiles the kernels now, so that this does not lower the reported speed.
        rounds.train(starts[:0], np.empty(0), 0, np.zeros(shards, np.int64))

        untrained = objective.most_targets * math.log(2)
        tally = LossTally(run, params.epochs, corpus.tokens, untrained, ("rate", params.rate))
        in_rounds = cuts(len(starts), math.ceil(len(starts) / (shards * shard_chunks)))
        reports = tally.points * math.ceil(len(starts) / tally.points / _REPORT_CHUNKS)
        in_reports = cuts(len(starts), min(len(starts), reports))
        for epoch in checkpoints.epochs(tally, rng, checkpoints.Tables(inputs, outputs)):
            done = (epoch + np.arange(len(starts)) / len(starts)) / params.epochs
            rates = params.rate * params.rate_share(done)
            # The chunks are shuffled, so that neither the vectors nor the loss curve depend on the
            # order of the files.
            order, seed = rng.permutation(starts), new_seed(rng)
            tallies, reported = np.zeros((len(starts), 2)), 0
            for chunks in in_rounds:
                seeds = rng.integers(2**63, size=shards)
                tallies[chunks] = rounds.train(order[chunks], rates[chunks], seed, seeds)
                while reported < len(in_reports) and in_reports[reported].stop <= chunks.stop:
                    loss, predictions = tallies[in_reports[reported]].sum(axis=0)
                    reported += 1
                    tally.add(float(loss), int(predictions), reported / len(in_reports))
                    if corpus.ids.nbytes > _RELEASE_ABOVE_BYTES:
                        folders.release_pages(corpus.ids)
