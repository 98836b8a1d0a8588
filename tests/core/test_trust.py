"""Theory, Compare, Stability and Provenance."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from embeddings.core.errors import InputError
from embeddings.core.geometry import alignment
from embeddings.core.methods import METHODS, resampling
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from tests import data
from tests.asking import ask, trained


@pytest.mark.parametrize(
    ("method", "given"),
    [
        (
            "skipgram",
            {"subsample": 1e-3, "negatives": 10, "noise_exponent": 0.5, "add_context": True},
        ),
        ("skipgram", {"subsample": 0, "window_shape": "fixed"}),
        ("glove", {"dim": 50, "first_vectors": "random"}),
    ],
)
@pytest.mark.slow
def test_dot_products_reach_the_optimum_of_the_runs_own_distributions(articles, method, given):
    subject = trained(articles, method, window=3, **given)
    found = ask(subject, "theory")
    # A perfect fit has a correlation of 1. Training must close four fifths of the gap that is left
    # after one epoch.
    begun = ask(trained(articles, method, window=3, epochs=1, **given), "theory")
    assert 1 - found["correlation"] < (1 - begun["correlation"]) / 5
    assert found["mean_learned"] == pytest.approx(found["mean_predicted"], abs=0.1)


def test_theory_gives_no_correlation_for_a_handful_of_pairs(topics):
    subject = trained(topics, "skipgram", dim=8, epochs=1, subsample=0)
    seen = sorted(point["seen"] for point in ask(subject, "theory", least=1)["points"])
    few, many = (ask(subject, "theory", least=int(seen[-n])) for n in (4, 100))
    assert few["pairs"] >= 4
    assert few["correlation"] is None
    assert many["correlation"] is not None


def test_theory_names_the_methods_that_it_fits(topics):
    for method, given in [("cbow", {}), ("ppmi", {}), ("skipgram", {"objective": "hierarchical"})]:
        with pytest.raises(InputError, match="Theory predicts"):
            ask(trained(topics, method, **given), "theory")


def test_the_rotation_is_scipys():
    a, b = np.random.default_rng(0).normal(size=(2, 50, 6))
    np.testing.assert_allclose(alignment.rotation(a, b), orthogonal_procrustes(a, b)[0], atol=1e-9)


def test_a_common_word_that_moved_beats_rare_words_that_are_only_noisy():
    rng, size = np.random.default_rng(0), 2000
    rows = rng.normal(size=(size, 30))
    other = rows + rng.normal(size=rows.shape) * np.linspace(0.1, 1.5, size)[:, None]
    other[100] += rng.normal(0, 0.8, 30)
    other = np.hstack([other, np.zeros((size, 5))]) @ ortho_group.rvs(35, random_state=0)
    words, counts = [f"w{n}" for n in range(size)], np.arange(size + 30, 30, -1)
    pair = [Vectors(words, each.astype(np.float32), counts) for each in (rows, other)]
    aligned = alignment.align(*pair)
    assert np.argmax(aligned.shifts) == 100
    assert np.argsort(aligned.cosines).tolist().index(100) > 200


def test_compare_finds_a_word_whose_use_was_changed(read, articles, articles_text):
    other_word = {"water": "president", "president": "water"}
    swapped = re.sub(
        r"\b(water|president)\b", lambda word: other_word[word[0]], articles_text.lower()
    )
    first = trained(articles, "ppmi-svd", window=2)
    second = trained(read(swapped, documents="line"), "ppmi-svd", window=3)
    found = ask(replace(first, others=(second,)), "compare", word="president")
    (aligned,) = found["alignments"]
    assert {row["word"] for row in aligned["moved"][:2]} == set(other_word)
    assert aligned["query"]["shift"] > aligned["moved"][2]["shift"]
    assert max(row["cosine"] for row in aligned["moved"]) < 0.9
    differences = {row["setting"]: row["values"] for row in found["differences"]}
    assert differences["Window"] == ["2", "3"]
    assert "Dimension" not in differences
    (nearest,) = ask(first, "neighbors", word="president", top=1)["neighbors"]
    assert found["neighbors"][0]["neighbors"][0]["word"] == nearest["word"]


def test_compare_explains_what_cannot_be_aligned(topics):
    others = (trained(topics, "ppmi"), trained(topics, "ppmi-svd", dim=30))
    found = ask(replace(others[1], others=others), "compare")
    assert [each["problem"].split()[0] for each in found["alignments"]] == ["Sparse", "They"]


@pytest.mark.parametrize(("documents", "unit"), [("line", "documents"), ("file", "blocks")])
def test_a_resample_is_a_bootstrap_of_documents_or_blocks(read, tmp_path, documents, unit):
    corpus = read("\n".join(" ".join([f"w{n}"] * 10) for n in range(100)), documents=documents)
    sample = resampling.Resampled(corpus, 1, tmp_path)
    units = sample.ids.reshape(100, 10)
    assert sample.unit == unit
    assert sample.boundaries.tolist() == list(range(0, 1001, 10))
    assert (units == units[:, :1]).all()
    assert 50 < len(set(units[:, 0])) == sample.present.sum() < 76


@pytest.mark.parametrize("name", METHODS)
def test_every_method_trains_on_a_resample_that_lacks_a_word(read, tmp_path, name):
    corpus = read(
        data.topic_text(200) + "".join(f"\nrare{n} the " * 1 + f"rare{n}" for n in range(9)),
        documents="line",
    )
    sample = resampling.Resampled(corpus, 0, tmp_path)
    params = METHODS[name].resolve(corpus, {"min_count": 1})
    vectors = resampling.train(METHODS[name], sample, params, Run())
    assert not sample.present.all()
    assert (vectors.lengths > 0).tolist() == sample.present.tolist()


def test_stability_counts_runs_and_leaves_out_those_without_the_word():
    rng, words = np.random.default_rng(0), [f"w{n}" for n in range(60)]
    rows = rng.normal(size=(60, 8)).astype(np.float32)
    runs = (rows + rng.normal(0, 0.4, (10, 60, 8))).astype(np.float32)
    runs[9, 0] = 0
    others = tuple(Subject(Vectors(words, each), {"resampled": "blocks"}) for each in runs)
    found = ask(Subject(Vectors(words, rows), others=others), "stability", word="w0")
    units = runs[:9] / np.linalg.norm(runs[:9], axis=2, keepdims=True)
    cosines = np.einsum("rwd,rd->rw", units, units[:, 0])
    tops = np.argsort(-cosines)[:, 1:11]
    assert (found["runs"], found["runs_with_word"]) == (10, 9)
    for row in found["neighbors"] + found["others"]:
        n = words.index(row["word"])
        assert (row["in_top"], row["runs"]) == ((tops == n).sum(), 9)
        assert [row["low"], row["high"]] == pytest.approx(
            np.percentile(cosines[:, n], [5, 95]), abs=1e-5
        )


def test_the_methods_paragraph_names_only_the_steps_that_were_taken(read, topics):
    plain = ask(trained(topics, "ppmi"), "provenance")
    assert "Each document was a line." in plain["paragraph"]
    assert not re.search(
        "Gutenberg|markup|repaired|masked|Guessed", f"{plain['paragraph']} {plain['settings']}"
    )
    messy = read("The cafÃ© isn&#39;t open. See https://example.org/a now.", mask=True)
    steps = "markup was removed; garbled characters were repaired; web addresses were removed; mail"
    assert steps in ask(trained(messy, "ppmi"), "provenance")["paragraph"]


def test_the_methods_paragraph_states_the_run(topics):
    text = ask(trained(topics, "skipgram", seed=7, window=3, epochs=1), "provenance")["paragraph"]
    for fact in [
        "Mikolov",
        "30,000 tokens",
        "window = 3",
        "seed = 7",
        topics.checksum[:16],
        "lower-cased",
    ]:
        assert fact in text
    assert "adam_rate" not in text


def test_compare_scores_every_set_on_the_same_items(article_vectors):
    whole = Subject(article_vectors)
    common = Subject(Vectors(article_vectors.words[:4000], article_vectors.rows[:4000]))
    first, second = ask(replace(whole, others=(common,)), "compare")["sets"]
    assert first["scores"][:2] == second["scores"][:2]
    alone = ask(common, "evaluate")["scores"][0]
    assert first["scores"][0]["score"] == alone["score"] is not None
