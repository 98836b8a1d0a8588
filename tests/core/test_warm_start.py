"""Training from other vectors."""

from dataclasses import replace

import numpy as np
import pytest

from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS, resampling
from embeddings.core.methods.warm_start import Prior, matching, starting
from embeddings.core.methods.word2vec.bags import Bags
from embeddings.core.questions.benchmarks import WORD_PAIRS, Benchmark
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, rare
from tests import data
from tests.asking import ask

WARM = [name for name, method in METHODS.items() if method.takes_a_start]
TOPIC_WORDS = [word for words in data.TOPICS.values() for word in words]


def train(corpus, method, prior=None, **given):
    start_dim = prior and prior.suggested_dim(method)
    given |= {"start_from": prior.name} if prior else {}
    params = METHODS[method].resolve(corpus, {"threads": 1, **given}, start_dim=start_dim)
    return METHODS[method].train(corpus, params, Run(), prior)


def enough(method, epochs):
    """GloVe takes a step for each pair of distinct words, and this text has only 34 words."""
    return {"epochs": 200, "rate": 0.3} if method == "glove" else {"epochs": epochs}


def cosine(u, v):
    return u @ v / np.linalg.norm(u) / np.linalg.norm(v)


def vector(vectors, word):
    return vectors.row(vectors.index[word])


def nearest(vectors, word, top=3):
    return {row.word for row in rare.nearest(vectors, lookup.find(vectors, word), top)}


@pytest.fixture(scope="module")
def prior():
    """It knows the topics, except that it takes "crow" for a tool and lacks "wren"."""
    rng = np.random.default_rng(0)
    centres = dict(zip(data.TOPICS, rng.normal(size=(4, 24)), strict=True))
    topic = {word: name for name, words in data.TOPICS.items() for word in words}
    topic |= {"crow": "tools", "unmet": "rivers"}
    del topic["wren"]
    rows = [centres[name] + 0.4 * rng.normal(size=24) for name in topic.values()]
    return Prior(Vectors([word.title() for word in topic], np.array(rows, np.float32)), "prior")


@pytest.mark.parametrize("method", WARM)
def test_the_text_corrects_the_prior_and_fills_its_gaps(topics, prior, method):
    vectors = train(topics, method, prior, dim=12, keep_to_start="loosely", **enough(method, 30))
    birds = set(data.TOPICS["birds"])
    assert nearest(vectors, "crow") < birds
    assert nearest(vectors, "wren") < birds
    assert "unmet" not in vectors.index
    assert (vectors.training.warm_start.given, vectors.training.warm_start.from_contexts) == (31, 3)
    moved = ask(vectors, "moved")
    assert moved["words"][0]["word"] == "crow"
    assert set(moved["words"][0]["before"]) < set(data.TOPICS["tools"])
    assert {row["word"] for row in moved["new_words"]} == {"wren", "the", "of"}


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_both_engines_begin_at_the_start(topics, prior, method):
    """With a negligible rate, the result is the prior with its mean taken out."""
    units = prior.vectors.units(slice(-1))
    units = units - units.mean(axis=0)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    for engine in ("compiled", "torch"):
        rate = "adam_rate" if (method, engine) == ("skipgram", "torch") else "rate"
        vectors = train(topics, method, prior, engine=engine, epochs=1, **{rate: 1e-6})
        ours = vectors.units([vectors.index[word.lower()] for word in prior.vectors.words[:-1]])
        assert ours @ ours.T == pytest.approx(units @ units.T, abs=0.02)


def test_a_fasttext_word_begins_as_the_mean_of_its_rows(topics, prior):
    params = METHODS["fasttext"].resolve(topics, {"dim": 24})
    bags, start = Bags.of(topics, params), starting.from_prior(prior, False, topics, params, Run())
    inputs = np.zeros((bags.rows, 24), np.float32)
    bags.warm_start(start, params, inputs, np.zeros_like(start.rows))
    for n, row in enumerate(start.rows):
        members = bags.members[bags.starts[n] : bags.starts[n + 1]]
        assert inputs[members].mean(axis=0) == pytest.approx(row, abs=1e-5)


def test_a_missing_word_starts_among_its_contexts(topics, prior):
    params = METHODS["skipgram"].resolve(topics, {"dim": 24})
    start = starting.from_prior(prior, False, topics, params, Run())
    assert len(nearest(Vectors(topics.words, start.rows), "wren", 6) & {*data.TOPICS["birds"]}) == 6


def test_the_closer_it_keeps_the_less_a_word_moves(topics, prior):
    runs = [
        train(topics, "skipgram", prior, keep_to_start=how, epochs=3)
        for how in ("loosely", "moderately", "closely")
    ]
    cosines = [cosine(vector(run, "crow"), run.start[run.index["crow"]]) for run in runs]
    assert cosines[0] < cosines[1] < cosines[2]


@pytest.mark.parametrize("dim", [4, 40])
def test_any_dimension_can_follow_the_prior(topics, prior, dim):
    vectors = train(topics, "skipgram", prior, dim=dim, epochs=3)
    assert vectors.rows.shape == vectors.start.shape == (34, dim)
    assert nearest(vectors, "apple") < set(data.TOPICS["fruit"])


def test_case_and_tokenizer_are_reconciled():
    words = ["Paris", "new", "York", "paris", "well-known", "emma"]
    vectors, asked = Vectors(words, np.eye(6, dtype=np.float32)), ["paris", "Emma", "emma's"]
    asked += ["new_york", "well_known", "new_jersey"]

    def found(ignores_case):
        rows = matching.match(vectors, asked, ignores_case).toarray()
        return [" ".join(words[n] for n in np.flatnonzero(row)) for row in rows]

    assert found(True) == ["Paris", "emma", "emma", "new York", "well-known", ""]
    assert found(False)[0] == "paris"


@pytest.mark.parametrize("method", WARM)
def test_a_continued_run_keeps_old_words_and_its_space(topics, read, method):
    old = train(topics, method, dim=12, **enough(method, 10))
    lines = (line for line in data.topic_text(1200).splitlines() if "nile" not in line)
    corpus = read("\n".join(lines).replace("pear", "quince"), documents="line")
    new = train(corpus, method, Prior(old, "old"), **enough(method, 5))
    assert set(new.words) == {*old.words, "quince"}
    assert (vector(new, "nile") == vector(old, "nile")).all()
    assert nearest(new, "quince") < set(data.TOPICS["fruit"])
    assert list(new.counts) == sorted(new.counts, reverse=True)
    for topic, words in data.TOPICS.items():
        # With no alignment, a new vector still finds its own topic among the old ones.
        assert old.words[old.cosines(vector(new, words[2])).argmax()] in data.TOPICS[topic]

    subject = Subject(new, corpus=corpus)
    contexts = {row["word"] for row in ask(subject, "word", word="quince")["contexts"]}
    assert "apple" in contexts
    assert contexts < {*data.TOPICS["fruit"], "the", "of", "quince"}
    assert ask(subject, "word", word="nile")["occurrences"] == 0


def test_a_resample_has_the_same_start_without_the_prior(topics, prior, tmp_path):
    vectors = train(topics, "skipgram", prior, epochs=2)
    params = METHODS["skipgram"].params.parse(vectors.training.params | {"seed": 1})
    sample = resampling.Resampled(topics, 1, tmp_path)
    again = resampling.train(METHODS["skipgram"], sample, params, Run(), vectors)
    for word in TOPIC_WORDS:
        assert vectors.words[vectors.cosines(vector(again, word)).argmax()] == word


def test_the_prior_is_named_and_scored_beside_the_result(topics, prior):
    vectors = train(topics, "skipgram", prior, epochs=10)
    paragraph = ask(vectors, "provenance")["paragraph"]
    assert "started from the vectors “prior”, and kept moderately" in paragraph
    assert "31 of the 34 words" in paragraph
    others = [word for word in TOPIC_WORDS if word not in ("crow", "wren")]
    pairs = [["crow", word, float(word in data.TOPICS["birds"])] for word in others]
    (row,) = ask(Subject(vectors, benchmark=Benchmark("b", WORD_PAIRS, pairs)), "evaluate")[
        "scores"
    ]
    assert row["prior_score"] < row["score"]
    with pytest.raises(InputError, match="keep a part of those that they started from"):
        ask(Subject(vectors, corpus=topics), "theory")


def test_an_unusable_prior_is_refused(topics, prior):
    foreign = replace(prior.vectors, words=[f"w{n}" for n in range(len(prior.vectors.words))])
    with pytest.raises(InputError, match="hardly a word of this corpus"):
        train(topics, "skipgram", Prior(foreign, "foreign"))
    with pytest.raises(InputError, match="sparse rows"):
        Prior(train(topics, "ppmi"), "sparse")


def test_glove_starts_at_random_only_when_asked_to(topics):
    def chosen(given, preset=None):
        params = METHODS["glove"].resolve(topics, given, preset)
        return params.first_vectors, params.epochs

    assert chosen({"dim": 8}) == chosen({"x_max": 10, "window": 3}) == ("counts", 15)
    assert chosen({"first_vectors": "random"}) == chosen({}, "textbook") == ("random", 50)
    assert chosen({"epochs": 7}) == ("counts", 7)


def test_a_word_that_hardly_moved_is_not_among_those_that_moved_most():
    """Common words wander, and one of them joins a group. Rare words stay put, but for one that
    takes a small step towards its own group."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(40, 50))
    start = centres[np.arange(1200) % 40] + rng.normal(size=(1200, 50))
    rows = start.copy()
    rows[:300] += rng.normal(0, 1, (300, 1)) * rng.normal(size=(300, 50))
    rows[100] = centres[0]
    rows[1100] += 0.4 * centres[1100 % 40]
    words, counts = [f"w{n}" for n in range(1200)], np.arange(1300, 100, -1)
    vectors = Vectors(words, np.float32(rows), counts, start=np.float32(start))
    found = ask(vectors, "moved", word="w1100")
    assert found["query"]["hardly_moved"]
    assert found["words"][0]["word"] == "w100"
    assert not any(row["hardly_moved"] for row in found["words"])
