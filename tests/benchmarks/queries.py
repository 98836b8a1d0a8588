"""Queries on a large set of vectors, beside gensim on the same numbers."""

import statistics
import time
import tracemalloc
from functools import partial

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from embeddings.analyses.neighbors import ANALYSIS, NeighborsParams
from embeddings.core.questions import benchmarks
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.vectors import Vectors


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def made_up(size, dim):
    """Random rows, among which the benchmark's own words often satisfy their analogies."""
    rng, planted = np.random.default_rng(0), {}
    questions = benchmarks.built_in()[2].items
    offsets = {item[0]: rng.normal(size=dim) for item in questions}
    for category, a, b, _, _ in questions:
        planted.setdefault(a.lower(), rng.normal(size=dim))
        planted.setdefault(
            b.lower(), planted[a.lower()] + offsets[category] + rng.normal(0, 4, dim)
        )
    rows = rng.standard_normal((size, dim), np.float32)
    rows[: len(planted)] = list(planted.values())
    return Vectors([*planted, *(f"w{n}" for n in range(size - len(planted)))], rows)


def neighbors_of(vectors, word):
    return ANALYSIS.answer(Subject(vectors), NeighborsParams(word=word))


def opened(folder):
    return Vectors.load(folder, cache=folder.with_name(f"{folder.name}-cache"))


def megabytes_to_open_and_query(folder):
    """At the peak, numpy's arrays included. Mapped pages are the kernel's file cache, which all
    processes share. Its count of "private" pages is no guide: it grows as others' are reclaimed."""
    tracemalloc.start()
    neighbors_of(opened(folder), "king")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def run(folder, size=400_000, dim=300, candidates=30_000):
    folder.mkdir()
    made = made_up(size, dim)
    made.save(folder)
    peer, vectors = KeyedVectors(dim), opened(folder)
    peer.add_vectors(made.words, made.rows)
    # Each takes its turn whole. BLAS's threads spin after a product, and would take a core from
    # a query that came straight after.
    words = made.words[:: size // 101]
    found, ours = zip(*(timed(partial(neighbors_of, vectors, word)) for word in words), strict=True)
    expected, theirs = zip(
        *(timed(partial(peer.most_similar, word, topn=15)) for word in words), strict=True
    )
    for answer, pairs in zip(found, expected, strict=True):
        assert [row.word for row in answer.neighbors] == [word for word, _ in pairs]
    query, peer_query = (1000 * statistics.median(times[2:]) for times in (ours, theirs))
    mapped, own = vectors.rows.nbytes / 2**20, megabytes_to_open_and_query(folder)

    google, path = benchmarks.built_in()[2], datapath("questions-words.txt")
    row, seconds = timed(lambda: scoring.score_analogies(vectors, google, candidates, Run()))
    (score, _), peer_seconds = timed(lambda: peer.evaluate_word_analogies(path, candidates))
    return (
        f"queries on {size:,} × {dim}: neighbors in {query:.1f} ms against gensim's "
        f"{peer_query:.1f} ms, all the same, {peer_query / query:.1f}× "
        f"({'meets' if peer_query >= 2 * query else 'SHORT OF'} 2×), after a query of "
        f"{1000 * ours[1]:.0f} ms that makes the compact copy; "
        f"opening and querying {mapped:.0f} MB of rows allocates {own:.0f} MB; "
        f"analogies with four baselines in {seconds:.1f} s against {peer_seconds:.1f} s, "
        f"{peer_seconds / seconds:.0f}× ({'meets' if peer_seconds >= 3 * seconds else 'SHORT OF'} "
        f"3×), scoring {row.score:.4f} against {score:.4f}"
    )
