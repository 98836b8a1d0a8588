"""The contract that every registered method keeps."""

import numpy as np
import pytest

from embeddings.core.errors import InputError, Stopped
from embeddings.core.methods import METHODS
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from tests import data
from tests.training import train

pytestmark = pytest.mark.parametrize("name", METHODS)


def small(name, **more):
    wanted = {
        "dim": 4 if "exponent" in METHODS[name].params.model_fields else 16,
        "epochs": 3 if name == "elmo" else 40,
        **more,
    }
    return {key: value for key, value in wanted.items() if key in METHODS[name].params.model_fields}


def test_it_learns_the_topics_and_reports_as_it_goes(name, topics, tmp_path):
    reports = []
    vectors, run = train(
        topics, name, run=Run(lambda run: reports.append(run.fraction)), **small(name)
    )
    assert data.topic_purity(vectors) > 0.9
    assert reports[-1] == 1
    assert vectors.words == topics.words
    assert list(vectors.counts) == list(topics.counts)
    if METHODS[name].loss:
        assert len(run.epoch_losses) == small(name)["epochs"]
        assert len(run.curve) > 40
        assert run.curve[-1][1] < run.curve[0][1]

    vectors.save(tmp_path)
    loaded = Vectors.load(tmp_path)
    assert (loaded.words, loaded.parts, loaded.normalizer) == (
        vectors.words,
        vectors.parts,
        topics.normalizer,
    )
    assert not (loaded.rows != vectors.rows).sum()


def test_random_vectors_would_fail_that(name, topics):
    rows = np.random.default_rng(len(name)).normal(size=(len(topics.words), 16)).astype(np.float32)
    assert data.topic_purity(Vectors(topics.words, rows)) < 0.5


def test_it_stops_when_told(name, topics):
    def listener(run):
        if run.fraction > 0:
            raise Stopped

    with pytest.raises(Stopped):
        train(topics, name, run=Run(listener), **small(name, threads=2))


def test_its_defaults_work_on_a_sentence_or_two(name, read):
    vectors, _ = train(
        read("the cat sat on the mat\nthe dog lay by the door", documents="line"), name
    )
    assert np.isfinite(vectors.lengths).all()
    assert vectors.lengths.any()


def test_a_minimum_count_that_no_word_reaches_names_one_that_works(name, read):
    corpus = read("a a a b\nb c", documents="line")
    with pytest.raises(InputError, match=r"No word reaches the minimum count of 9.*lower it to 2 "):
        METHODS[name].resolve(corpus, {"min_count": 9})
    assert train(corpus, name, min_count=2, **small(name, dim=2))[0].words == ["a", "b"]


def test_what_cannot_fit_is_refused(name, topics):
    with pytest.raises(InputError, match=r"needs about .* of memory"):
        METHODS[name].resolve(topics, {}, memory_limit=2**20)


@pytest.mark.parametrize("given", [{"min_count": 0}, {"min_count": "many"}, {"colour": 1}])
def test_bad_parameters_are_named(name, topics, given):
    with pytest.raises(InputError) as refusal:
        METHODS[name].resolve(topics, given)
    assert refusal.value.field in given


@pytest.mark.slow
def test_each_transferable_choice_changes_the_vectors(name, topics):
    choices = {
        "window_shape": "fixed" if name in ("skipgram", "cbow", "fasttext") else "shrinking",
        "subsample": 0.01,
        "rare_words": "gap",
        "alpha": 1,
        "noise_exponent": 0,
        "shift": 1.2,
        "exponent": 1,
        "add_context": name != "glove",
    }
    base = small(name, epochs=1, min_count=int(topics.counts[25]))
    usual = train(topics, name, **base)[0].rows
    for choice in choices.keys() & METHODS[name].params.model_fields.keys():
        assert (train(topics, name, **base, **{choice: choices[choice]})[0].rows != usual).sum(), (
            choice
        )


def test_a_word_that_never_had_a_neighbor_is_not_given_any(name, read):
    corpus = read(data.topic_text(300) + "\nxqz" * 9, documents="line")
    vectors, _ = train(corpus, name, **small(name, epochs=2))
    # Under these three, its vector comes from its spelling.
    assert bool(vectors.lengths[vectors.index["xqz"]]) == (
        name in ("fasttext", "elmo", "distilled")
    )
