"""Trains GloVe with the compiled kernel. Threads never update the same rows at once, so the result
is the same on any number of threads."""

import math
from functools import partial

import numpy as np
from scipy import sparse

from embeddings.core.methods import checkpoints
from embeddings.core.methods.counting import cooccurrence
from embeddings.core.methods.glove import GloveParams
from embeddings.core.methods.kernels import rows
from embeddings.core.methods.kernels.glove import CELL, Side, count_tiles, fill_tiles, train_tiles
from embeddings.core.methods.losses import LossTally
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

# A block of context vectors, with their AdaGrad sums, should fit in a core's L2 cache.
_BLOCK_BYTES = 600_000
_FEWEST_BLOCKS, _MOST_BLOCKS = 16, 256
_TASK_CELLS = 30_000


class Tiles:
    """The count matrix's cells, sorted by block of words and then by block of contexts."""

    def __init__(
        self, counts: sparse.csr_array, params: GloveParams, rng: np.random.Generator, run: Run
    ) -> None:
        size = counts.shape[0]
        wanted = np.clip(size * 8 * params.dim // _BLOCK_BYTES, _FEWEST_BLOCKS, _MOST_BLOCKS)
        self.blocks = blocks = int(max(min(wanted, size), size // 2**16 + 1))
        self.block_size = math.ceil(size / blocks)
        # Words are assigned to blocks round-robin, so that every block gets some common words.
        block_of = (np.arange(size) % blocks).astype(np.int32)
        members = [rng.permutation(np.arange(block, size, blocks)) for block in range(blocks)]
        slot_of = np.empty(size, np.uint16)
        for block in members:
            slot_of[block] = np.arange(len(block))
        self.place_of = block_of.astype(np.int64) * self.block_size + slot_of

        sizes = np.zeros((blocks, blocks), np.int64)
        matrix = (counts.indptr, counts.indices, counts.data)
        list(
            run.in_order(
                lambda b: count_tiles(members[b], *matrix[:2], block_of, sizes[b]), range(blocks)
            )
        )
        self.ends = np.cumsum(sizes).reshape(blocks, blocks)
        self.starts = self.ends - sizes
        self.cells = np.empty(counts.nnz, CELL)

        def fill(b: int) -> float:
            weighting, cursors = (
                (float(params.x_max), params.weight_exponent),
                self.starts[b].copy(),
            )
            return fill_tiles(
                members[b], matrix, block_of, slot_of, *weighting, cursors, self.cells
            )

        self.loss_at_zero = 0.0
        for done, loss in enumerate(run.in_order(fill, range(blocks)), 1):
            self.loss_at_zero += loss / counts.nnz
            run.report(done / blocks)
        for array in matrix[1:]:
            folders.release_pages(array)

    def pairing(self, words: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """The tiles of `words[k]` against `contexts[k]`, as `train_tiles` wants them."""
        ranges = self.starts[words, contexts], self.ends[words, contexts]
        return np.stack([*ranges, words * self.block_size, contexts * self.block_size], axis=1)


def new_side(
    tiles: Tiles,
    params: GloveParams,
    rng: np.random.Generator,
    number: int = 0,
    run: Run | None = None,
) -> Side:
    places = tiles.blocks * tiles.block_size
    side = Side(
        rows.new_table(2 * places, params.dim), np.tile(np.array([0, 1], np.float32), places)
    )
    at = 2 * tiles.place_of
    side.table[at, : params.dim], side.biases[at] = params.starting_side(
        number, rng, len(at), run or Run()
    )
    # With AdaGrad's sums starting at this value, the first step is `rate` times the gradient, as in
    # Stanford's code.
    side.table[1::2] = params.rate**-2
    return side


def train(corpus: Corpus, params: GloveParams, run: Run) -> Vectors:
    counts = cooccurrence.count(corpus, params, run)
    run.begin("Preparing")
    rng = np.random.default_rng(params.seed)
    tiles = Tiles(counts, params, rng, run)
    sides = [new_side(tiles, params, rng, number, run) for number in range(2)]
    work = partial(_train_task, sides[0], sides[1], tiles.cells)
    # An empty task compiles the kernel now, so that compiling does not lower the reported speed.
    work(np.empty((0, 4), np.int64))

    blocks, cells = tiles.blocks, len(tiles.cells)
    tasks = int(np.clip(cells // blocks // _TASK_CELLS, 1, min(blocks, 4 * run.threads)))
    if tasks == 1:
        run.threads = 1
    tally = LossTally(
        run, params.epochs, corpus.tokens, tiles.loss_at_zero + 1, ("rate", params.rate)
    )
    for _ in checkpoints.epochs(tally, rng, checkpoints.Tables(*sides[0], *sides[1])):
        words, contexts, done = rng.permutation(blocks), rng.permutation(blocks), 0
        for turn in rng.permutation(blocks):
            paired = tiles.pairing(words, np.roll(contexts, turn))
            losses = np.concatenate(list(run.in_order(work, np.array_split(paired, tasks))))
            count = int((paired[:, 1] - paired[:, 0]).sum())
            done += count
            tally.add(float(losses.sum()), count, done / cells)
    at = 2 * tiles.place_of
    biases = np.stack([side.biases[at] for side in sides], axis=1)
    return params.vectors(
        corpus, sides[0].table[at, : params.dim], sides[1].table[at, : params.dim], biases
    )


def _train_task(words: Side, contexts: Side, cells: np.ndarray, tiles: np.ndarray) -> np.ndarray:
    losses = np.empty(len(tiles))
    train_tiles(words, contexts, cells, tiles, losses, ())
    return losses
