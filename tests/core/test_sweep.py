"""Naming the best of several runs."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from embeddings.core.errors import InputError
from embeddings.core.methods.resampling import NineTenths
from embeddings.core.questions.benchmarks import WORD_PAIRS, Benchmark
from embeddings.core.questions.subject import Subject
from embeddings.core.statistics.held_out import Gaps
from embeddings.core.vectors import Vectors
from tests.asking import ask
from tests.training import train

WORDS = [f"w{n}" for n in range(400)]
TRUTH = np.random.default_rng(0).normal(size=(400, 5))


def cosines(rows):
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return (units[::2] * units[1::2]).sum(axis=1)


def rated(*noises, seed=1):
    rng = np.random.default_rng(seed)
    tables = [(TRUTH + noise * rng.normal(size=TRUTH.shape)).astype("f4") for noise in noises]
    pairs = [list(each) for each in zip(WORDS[::2], WORDS[1::2], cosines(TRUTH), strict=True)]
    first, *others = (Vectors(WORDS, rows) for rows in tables)
    benchmark = Benchmark("truth", WORD_PAIRS, pairs)
    subject = Subject(first, others=tuple(map(Subject, others)), benchmark=benchmark)
    return tables, ask(subject, "sweep")


def test_the_scores_are_scipys_and_the_best_is_named():
    tables, found = rated(1, 0.2, 2)
    for rows, run in zip(tables, found["runs"], strict=True):
        assert run["score"] == pytest.approx(spearmanr(cosines(rows), cosines(TRUTH))[0], abs=1e-4)
        assert run["low"] < run["score"] < run["high"]
    assert [run["may_be_best"] for run in found["runs"]] == [False, True, False]


def test_equal_runs_cannot_be_told_apart():
    assert all(run["may_be_best"] for run in rated(0.5, 0.5, 0.5)[1]["runs"])


def test_held_out_text_is_not_trained_on_and_gives_chance_to_random_vectors(topics, tmp_path):
    rest = NineTenths(topics, 0, tmp_path)
    held = np.concatenate([topics.ids[start:stop] for start, stop in rest.held_out])
    assert len(held) == topics.tokens // 10
    assert (np.bincount(held) + np.bincount(rest.ids) == topics.counts).all()
    gaps, rng = Gaps.of(topics, rest.held_out, 34), np.random.default_rng(0)
    scores = [
        gaps.scores(Vectors(topics.words, rng.normal(size=(34, 8)).astype("f4")), topics).mean()
        for _ in range(30)
    ]
    assert abs(np.mean(scores) - 0.5) < 4 * np.std(scores) / 30**0.5


def test_text_without_a_benchmark_is_scored_by_its_held_out_part(topics):
    good, untrained = (
        train(topics, "skipgram", dim=8, rate=rate, epochs=3)[0] for rate in (0.025, 1e-7)
    )
    found = ask(Subject(untrained, corpus=topics, others=(Subject(good),)), "sweep")
    assert (found["measure"], found["best"]) == ("held-out", 1)
    assert [run["may_be_best"] for run in found["runs"]] == [False, True]
    assert found["runs"][1]["settings"] == {"Learning rate": "0.025"}
    with pytest.raises(InputError, match="share too few"):
        ask(Subject(untrained, others=(Subject(good),)), "sweep")
