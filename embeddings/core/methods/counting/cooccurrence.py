"""The word–context count matrix: built in bounded memory, written to disk and mapped."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from embeddings.core import caching
from embeddings.core.errors import InputError
from embeddings.core.methods.kernels.counting import count_rows, index_positions
from embeddings.core.methods.kernels.stream import BREAK, buffer_for, gather
from embeddings.core.methods.mixins import NO_PAIRS, Windowed
from embeddings.core.methods.sampling import new_seed, open_stream
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text.corpus import Corpus

VERSION = 1
BLOCK_TOKENS = 2**20
# How many positions are indexed in one pass over the tokens, and how many one task counts.
PASS_POSITIONS = 2**24
TASK_POSITIONS = 2**17


def count(corpus: Corpus, params: Windowed, run: Run) -> sparse.csr_array:
    """Symmetric weighted counts. They come from the run's cache if it holds them."""
    run.begin("Counting")
    matrix = caching.kept(run, _key(corpus, params), partial(_write, corpus, params, run), _open)
    if not matrix.nnz:
        raise InputError(NO_PAIRS)
    run.facts["nonzeros"] = int(matrix.nnz)
    return matrix


def _key(corpus: Corpus, params: Windowed) -> str:
    settings = params.model_dump(include={"min_count", "window", "window_shape", "rare_words"})
    if params.subsample:
        settings |= params.model_dump(include={"subsample", "subsample_rule", "seed"})
    return f"counts-{caching.digest(VERSION, corpus.checksum, sorted(settings.items()))}"


def _open(folder: Path) -> sparse.csr_array:
    starts = np.load(folder / "starts.npy")
    values = folders.map_raw(folder / "values.f32", "<f4")
    columns = folders.map_raw(folder / "columns.i32", "<i4")
    if starts[-1] < 2**31:
        starts = starts.astype(np.int32)
    return sparse.csr_array((values, columns, starts), shape=(len(starts) - 1,) * 2)


def _write(corpus: Corpus, params: Windowed, run: Run, folder: Path) -> None:
    with folders.temporary(run.scratch) as temporary:
        _write_counts(corpus, params, run, temporary / "tokens.i32", folder)


def _write_counts(
    corpus: Corpus, params: Windowed, run: Run, tokens_path: Path, folder: Path
) -> None:
    occurrences = _write_tokens(corpus, params, run, tokens_path)
    tokens = folders.map_raw(tokens_path, "<i4")
    row_lengths, done, total = [np.zeros(1, np.int64)], 0, max(occurrences.sum(), 1)
    with (
        (folder / "columns.i32").open("wb") as columns,
        (folder / "values.f32").open("wb") as values,
    ):
        for first, last in _spans(occurrences, PASS_POSITIONS):
            starts = np.concatenate([[0], np.cumsum(occurrences[first:last])])
            positions = np.empty(starts[-1], np.int64)
            index_positions(tokens, first, starts[:-1].copy(), positions)
            tasks = [starts[a : b + 1] for a, b in _spans(occurrences[first:last], TASK_POSITIONS)]
            work = partial(_count, tokens, positions, params.distance_weights(), len(occurrences))
            for task, counted in zip(tasks, run.in_order(work, tasks), strict=True):
                row_lengths.append(counted[0])
                columns.write(counted[1].data)
                values.write(counted[2].data)
                done += task[-1] - task[0]
                run.report(done / total, round(done / total * corpus.tokens))
            folders.release_pages(tokens)
    np.save(folder / "starts.npy", np.cumsum(np.concatenate(row_lengths)))


def _write_tokens(corpus: Corpus, params: Windowed, run: Run, path: Path) -> np.ndarray:
    """Write the tokens that are left after subsampling and the handling of rare words. Returns how
    often each word occurs among them."""
    stream = open_stream(corpus, params)
    seed = new_seed(np.random.default_rng(params.seed))
    buffer = buffer_for(stream, BLOCK_TOKENS)
    occurrences = np.zeros(len(stream.thresholds) - 1, np.int64)
    with path.open("wb") as file:
        file.write(np.int32(BREAK).tobytes())
        for start in range(0, corpus.tokens, BLOCK_TOKENS):
            first, last = gather(
                stream, seed, start, min(start + BLOCK_TOKENS, corpus.tokens), buffer
            )
            block = buffer[first : last + (buffer[last] == BREAK)]
            file.write(block.data)
            occurrences += np.bincount(block - BREAK, minlength=len(occurrences) - BREAK)[-BREAK:]
            folders.release_pages(corpus.ids)
            run.report(0.0)
    return occurrences


def _spans(sizes: np.ndarray, budget: int) -> Iterator[tuple[int, int]]:
    """Cut consecutive items into ranges of about `budget` in total size."""
    cuts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // budget)) + 1
    return pairwise([0, *cuts.tolist(), len(sizes)])


def _count(
    tokens: np.ndarray, positions: np.ndarray, weights: np.ndarray, size: int, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = int(np.minimum(np.diff(starts) * 2 * len(weights), size).sum())
    lengths = np.empty(len(starts) - 1, np.int64)
    columns, values = np.empty(most, np.int32), np.empty(most, np.float32)
    totals, seen = np.zeros(size), np.zeros(size // 64 + 1, np.int64)
    cells = count_rows(tokens, positions, starts, weights, totals, seen, lengths, columns, values)
    return lengths, columns[:cells], values[:cells]
