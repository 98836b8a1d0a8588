"""Each step's numbers, against the real methods, plain numpy and torch's gradients."""

import numpy as np
import pytest
import torch

from embeddings.analyses.steps.compute import ngrams_of
from embeddings.analyses.steps.result import TITLES
from embeddings.core.errors import InputError
from embeddings.core.lessons import skipgram
from embeddings.core.lessons.pairs import Pairs
from embeddings.core.vector_parts.subwords import ngram_hashes
from tests import data
from tests.asking import answered, ask, trained, verdict

FEW = "The cat sat on the mat.\nThe dog sat on the rug.\nA cat and a dog play.\nHi"


@pytest.fixture
def few(read):
    return trained(read(FEW, documents="line"), "ppmi", min_count=1)


@pytest.fixture
def topics(read):
    return trained(read(data.topic_text(300), documents="line"), "ppmi-svd", dim=6)


@pytest.mark.parametrize(("window", "min_count"), [(1, 1), (2, 2), (5, 1), (10, 2)])
def test_counts_and_ppmi_are_those_of_the_real_methods(read, window, min_count):
    corpus = read(FEW, documents="line")
    given = {"window": window, "min_count": min_count}
    counts = trained(corpus, "counts", rare_words="gap", **given).vectors
    pairs = Pairs(corpus, window, len(counts.words))
    np.testing.assert_array_equal(pairs.rows(range(pairs.size)), counts.rows.toarray())
    np.testing.assert_array_equal(pairs.totals, counts.rows.sum(axis=1))
    subject = trained(corpus, "ppmi", rare_words="gap", alpha=0.5, shift=1.2, **given)
    table = ask(subject, "steps", alpha=0.5, shift=1.2, **given)["table"]
    rows, columns = ([corpus.index[word] for word in table[name]] for name in ("words", "contexts"))
    np.testing.assert_allclose(
        table["ppmi"], subject.vectors.rows.toarray()[rows][:, columns], atol=1e-5
    )


@pytest.mark.slow
def test_thou_art_has_the_chapters_numbers(shakespeare):
    corpus = shakespeare
    ids, counts = np.where(corpus.ids < 3322, corpus.ids, 3322), np.zeros((3323, 3323))
    for distance in (1, 2):
        np.add.at(counts, (ids[:-distance], ids[distance:]), 1)
    counts = (counts + counts.T)[:-1, :-1]
    thou, art, smoothed = corpus.index["thou"], corpus.index["art"], counts.sum(axis=0) ** 0.75
    expected = np.log(counts[thou, art] / counts[thou].sum() / (smoothed[art] / smoothed.sum()))
    found = ask(trained(corpus, "counts", "textbook"), "steps", a="Thou", b="art")
    assert (found["vocabulary"], np.count_nonzero(counts)) == (3322, 264_272)
    assert (found["count"], found["pmi"]) == (counts[thou, art], pytest.approx(expected))


def test_the_window_gives_its_pairs_and_stops_at_the_documents_end(few):
    found = ask(few, "steps", a="mat", b="the", window=3)["window"]
    assert [(each["context"], each["distance"]) for each in found["pairs"]] == [
        ("sat", -3),
        ("on", -2),
        ("the", -1),
    ]
    assert (found["passage"]["before"], found["passage"]["match"]) == ("The cat ", "sat on the mat")


def test_a_cell_has_its_passages_and_a_pair_that_never_meets_has_no_pmi(few):
    found = ask(few, "steps", step="counts", a="sat", b="on")
    assert [each["match"] for each in found["passages"]] == [
        "The cat sat on the",
        "The dog sat on the",
    ]
    apart = ask(few, "steps", a="mat", b="rug")
    assert (apart["count"], apart["pmi"], apart["ppmi"]) == (0, None, 0)
    assert "never meet" in verdict(few, "steps", step="pmi", a="mat", b="rug")
    often = np.exp(ask(few, "steps", a="sat", b="on")["pmi"])
    assert f"{often:.1f} times as often" in verdict(few, "steps", step="pmi", a="sat", b="on")


def test_the_pmi_step_gives_every_number_that_is_needed_to_check_it(few):
    # With a window of 1, the text has 30 pairs, and "on" is the context in 4 of them.
    question = {"step": "pmi", "a": "sat", "b": "on", "window": 1, "alpha": 1}
    assert "= 4.0 / 30.0 = 0.133" in repr(answered(few, "steps", **question)[1])


def test_the_rebuilt_table_is_the_best_of_its_rank_and_links_strangers(few):
    question = {"step": "svd", "words": "mat rug sat play", "contexts": "the on dog a", "window": 1}
    found = ask(few, "steps", **question | {"window": 2}, rank=2)
    table, svd = np.array(found["table"]["ppmi"]), found["svd"]
    lost = np.sum(np.linalg.eigvalsh(table @ table.T)[:2])
    assert np.sum((table - svd["rebuilt"]) ** 2) == pytest.approx(lost)
    first, second = (table[found["table"]["words"].index(word)] for word in svd["strangers"])
    assert first @ second == 0
    assert (svd["cosines"][0], svd["cosines"][-1]) == (pytest.approx(1), pytest.approx(0, abs=1e-9))


def test_an_update_follows_the_gradient_of_the_chapters_loss():
    training, n = skipgram.train(((30, 5, 9), (2, 20, 7)), 3, 0.75), 7
    words, contexts = (
        torch.tensor(each[n], requires_grad=True) for each in (training.words, training.contexts)
    )
    dots = contexts[training.targets[n]] @ words[training.centres[n]]
    loss = (
        -torch.nn.functional.logsigmoid(dots[0]) - torch.nn.functional.logsigmoid(-dots[1:]).sum()
    )
    loss.backward()
    assert skipgram.losses(dots.detach().numpy()).sum() == pytest.approx(loss.item())
    for ours, theirs in ((training.words, words), (training.contexts, contexts)):
        np.testing.assert_allclose(ours[n + 1], ours[n] - training.rates[n] * theirs.grad.numpy())


@pytest.mark.parametrize("negatives", [1, 2, 5])
def test_dot_products_settle_at_the_shifted_pmi(negatives):
    counts = np.array([[30, 5, 9], [6, 20, 12]])
    training, noise = (
        skipgram.train(tuple(map(tuple, counts)), negatives, 0.75),
        counts.sum(axis=0) ** 0.75,
    )
    shifted = np.log(counts / counts.sum(axis=1, keepdims=True) / (noise / noise.sum()) / negatives)
    np.testing.assert_allclose(training.optimum, shifted)
    np.testing.assert_allclose(training.words[-1] @ training.contexts[-1].T, shifted, atol=0.3)
    assert abs(training.words[0] @ training.contexts[0].T - shifted).max() > 1


def test_ratios_weights_and_ngrams(few):
    found = ask(few, "steps", step="glove", words="sat cat", contexts="the on", x_max=8)["glove"]
    # "sat" has 8 pairs, 4 of them with "the". "cat" has 6, and 1 with "the".
    assert found["ratios"][0]["ratio"] == pytest.approx((4 / 8) / (1 / 6))
    assert found["ratios"][0]["weight"] == pytest.approx(0.5**0.75)
    assert {each["ngram"]: each["examples"] for each in found["ngrams"]}["at>"] == ["cat", "mat"]
    assert ngrams_of("where")[:5] == ["<wh", "whe", "her", "ere", "re>"]
    assert len(ngrams_of("where")) == len(ngram_hashes(["where"], 3, 6)[1])


def test_the_cosine_and_the_analogy_are_the_sets_own(topics):
    found = ask(topics, "steps", step="cosine", a="apple", b="pear", c="saw")["cosine"]
    apple, pear = (topics.vectors.row(topics.vectors.index[word]) for word in ("apple", "pear"))
    assert found["cosine"] == pytest.approx(
        apple @ pear / np.linalg.norm(apple) / np.linalg.norm(pear)
    )
    assert found["analogy"] == ask(topics, "analogies", a="apple", b="pear", c="saw")


@pytest.mark.parametrize("text", [FEW, "one two", "a a a b"])
def test_every_step_works_on_a_few_words_with_none_named(read, text):
    subject = trained(read(text, documents="line"), "counts", min_count=1)
    assert all(verdict(subject, "steps", step=step) for step in TITLES)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"a": "zebra"}, "“zebra” is not in this text"),
        ({"a": "mat", "min_count": 2}, "occurs 1 time, which is under the minimum count of 2"),
        ({"b": "cat, dog"}, "Keep to 1 word"),
        ({"step": "glove", "words": "cat"}, "compares two words"),
        ({"step": "skipgram", "a": "hi"}, "has none of the table's contexts"),
        ({"min_count": 99}, "No two words of this text stand near"),
    ],
)
def test_faults_get_a_clear_message(few, params, message):
    with pytest.raises(InputError, match=message):
        ask(few, "steps", **params)
