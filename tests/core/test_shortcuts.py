"""What is cached, sampled or worked out in a quicker way must equal the plain result."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from embeddings.analyses import theory
from embeddings.analyses.registry import ANALYSES
from embeddings.core.questions.benchmarks import WORD_PAIRS, Benchmark
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.text.stop_lists import stop_words
from embeddings.core.vectors import Vectors
from tests import data
from tests.asking import ask, trained


@pytest.fixture
def subject(read):
    corpus = read(("t.csv", data.topic_table(150)), text_column="text")
    return trained(corpus, "ppmi-svd", dim=8)


@pytest.mark.parametrize(
    ("name", "questions"),
    [
        ("documents", [{"method": "pca"}, {"method": "pca", "clusters": 2, "documents": 50}]),
        ("labels", [{}]),
        ("search", [{"query": "apple"}]),
    ],
)
def test_the_cache_never_changes_an_answer(name, questions, subject, tmp_path):
    """One cache serves other vectors, and the same rows under other words."""
    words, rows = subject.vectors.words, subject.vectors.rows
    others = [Vectors(words, rows), Vectors(words, rows[::-1]), Vectors(words[::-1], rows)]
    analysis = ANALYSES[name]
    for each in (replace(subject, vectors=vectors) for vectors in others):
        for params in map(analysis.params.parse, questions):
            plain = analysis.answer(each, params).model_dump()
            for run in (Run(cache=tmp_path), Run(cache=tmp_path, only_reads_cache=True)):
                assert analysis.answer(each, params, run).model_dump() == plain


def test_theory_samples_evenly_from_every_block_of_rows(subject, monkeypatch):
    subject = trained(subject.corpus, "skipgram", dim=8, epochs=3, subsample=0.01)
    whole = ask(subject, "theory", least=1)
    monkeypatch.setattr(theory, "_CELLS_AT_ONCE", 50)
    assert ask(subject, "theory", least=1)["bands"] == whole["bands"]
    monkeypatch.setattr(theory, "_MOST_IN_A_BAND", most := whole["pairs"] // 3)
    part = ask(subject, "theory", least=1)
    assert (part["pairs"], part["sampled"], len(part["points"])) == (whole["pairs"], True, most)
    ranks, own = ([subject.vectors.index[p["word"]] for p in r["points"]] for r in (whole, part))
    assert abs(np.mean(own) - np.mean(ranks)) < 3 * np.std(ranks) / most**0.5
    assert all(point in whole["points"] for point in part["points"][:20])


def test_spearman_of_samples_with_ties_is_scipys():
    rng = np.random.default_rng(0)
    x, y, samples = rng.integers(5, size=30), rng.normal(size=30), rng.integers(30, size=(4, 20))
    expected = [spearmanr(x[each], y[each]).statistic for each in samples]
    assert scoring.spearman(x, y, samples) == pytest.approx(expected)


def test_a_sweep_scores_a_benchmark_that_repeats_a_pair():
    rng, words = np.random.default_rng(0), [f"w{n}" for n in range(31)]
    sets = [Subject(Vectors(words, rng.standard_normal((31, 4), np.float32))) for _ in "ab"]
    rows = [(n, n + 1) for n in (*range(30), 0)]
    items = [[words[a], words[b], rng.random()] for a, b in rows]
    subject = replace(sets[0], others=(sets[1],), benchmark=Benchmark("b", WORD_PAIRS, items))
    for each, run in zip(sets, ask(subject, "sweep")["runs"], strict=True):
        cosines = [each.vectors.cosines(each.vectors.row(a))[b] for a, b in rows]
        assert run["score"] == pytest.approx(spearmanr([i[2] for i in items], cosines).statistic)


def test_the_english_stop_words_include_scikit_learns():
    assert stop_words("en") > ENGLISH_STOP_WORDS
