"""Sentences, search, the document map and the classifier."""

import csv
import io
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import distance
from scipy.stats import binomtest
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

from embeddings.analyses.downstream.compute import score
from embeddings.core.errors import InputError
from embeddings.core.questions import benchmarks
from embeddings.core.text import passages
from embeddings.core.vectors import Vectors
from tests import data
from tests.asking import ask, trained


@pytest.fixture(scope="module")
def labelled(read):
    return trained(
        read(("t.csv", data.topic_table(400))), "skipgram", dim=16, subsample=0, epochs=20
    )


def mean_vector(vectors, text):
    known = [vectors.index[word] for word in vectors.tokens_of(text) if word in vectors.index]
    return vectors.rows[known].mean(axis=0) if known else np.zeros(vectors.dim)


def beats_chance(row, found):
    """Whether guessing would get this many held-out documents right in under one run of 1,000."""
    right = round(row["accuracy"] * found["held_out"])
    guessing = binomtest(right, found["held_out"], 1 / len(found["labels"]), alternative="greater")
    return guessing.pvalue < 0.001


def peer_accuracy(features, train, test):
    """The accuracy of scikit-learn's logistic regression. The tables have a text and a label."""
    (texts, labels), (held_texts, held_labels) = (
        zip(*list(csv.reader(io.StringIO(table)))[1:], strict=True) for table in (train, test)
    )
    peer = make_pipeline(*features, LogisticRegression(C=10, max_iter=1000))
    return peer.fit(texts, labels).score(held_texts, held_labels)


def mean_features(vectors):
    means = FunctionTransformer(lambda texts: [mean_vector(vectors, text) for text in texts])
    return [means, StandardScaler(), Normalizer()]


def test_averages_and_sif_equal_the_papers_recipe(labelled):
    vectors, lines = labelled.vectors, data.topic_text(60).split("\n")
    items = [
        [f"{a} quince", b, float(n)]
        for n, (a, b) in enumerate(zip(lines[::2], lines[1::2], strict=True))
    ]
    file = benchmarks.Benchmark(
        "own", benchmarks.SENTENCE_PAIRS, [*items, ["quince", "apple", 1.0]]
    )
    found = ask(replace(labelled, benchmark=file), "sentences")

    ids = np.array(
        [[vectors.index[word] for word in line.split()] for line in [*lines, "apple " * 12]]
    )
    weights = 1e-3 / (1e-3 + vectors.counts / vectors.counts.sum())
    weighted = (vectors.rows[ids] * weights[ids, None]).mean(1)
    (common,) = TruncatedSVD(1, n_iter=30).fit(weighted).components_
    for name, rows in {
        "Plain average": vectors.rows[ids].mean(1),
        "SIF": weighted - np.outer(weighted @ common, common),
    }.items():
        units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        expected = [*(units[:60:2] * units[1:60:2]).sum(1), None]
        assert [pair[name] for pair in found["pairs"]] == pytest.approx(expected, abs=1e-3)
    assert [(row["covered"], row["total"]) for row in found["scores"]] == [(30, 31)] * 2
    assert found["absent"] == ["quince"]


def test_two_sentences(labelled):
    def cosines(first, second):
        return [
            row["cosine"]
            for row in ask(labelled, "sentences", first=first, second=second)["cosines"]
        ]

    vectors = labelled.vectors
    weights = 1e-3 / (1e-3 + vectors.counts / vectors.counts.sum())
    weighted = Vectors(vectors.words, np.float32(vectors.rows * weights[:, None]))
    # Two sentences are too few to show SIF's common direction, so it is that of the whole corpus.
    common = vectors.counts @ weighted.rows
    common /= np.linalg.norm(common)

    alike, unlike = ("the apple of the pear", "a plum"), ("the apple of the", "the saw of the")
    for pair in (alike, unlike):
        plain, sif = (
            np.array([mean_vector(each, text) for text in pair]) for each in (vectors, weighted)
        )
        sif = sif - np.outer(sif @ common, common)
        expected = [1 - distance.cosine(*rows) for rows in (plain, sif)]
        assert cosines(*pair) == pytest.approx(expected, abs=1e-4)
    # Shared little words make unlike sentences look alike, and SIF must see through them.
    (_, sif_alike), (plain_unlike, sif_unlike) = cosines(*alike), cosines(*unlike)
    assert sif_alike > plain_unlike > sif_unlike
    assert cosines("apple", "nothing known") == [None, None]


def test_search_finds_meaning_where_bm25_finds_words(labelled, read):
    lines = [
        "apple pear",
        "Plum, cherry & melon.",
        "hammer apple saw drill",
        "wren",
        "unheard words",
        "the the apple",
    ]
    found = ask(
        replace(labelled, corpus=read("\n".join(lines), documents="line")),
        "search",
        query="apple quince",
    )
    _, by_meaning, by_words = ([row["text"] for row in e["results"]] for e in found["rankings"])
    assert lines[1] in by_meaning[:3]
    assert set(by_words) == {line for line in lines if "apple" in line}
    assert [entry["typed"] for entry in found["missing"]] == ["quince"]


def test_a_long_document_is_cut_into_passages_that_lose_no_text(read):
    text = " ".join(f"Word{n}," for n in range(3000))
    corpus = read(text, documents="file")
    assert " ".join(passages.between(corpus, at, at + 200) for at in range(0, 3000, 200)) == text


def test_the_map_is_coloured_by_a_column(labelled):
    found = ask(labelled, "documents", documents=100)
    assert (found["label"], len(found["points"]), found["purity"]["share"]) == ("topic", 100, 1)
    assert all(set(p["text"].split()) & set(data.TOPICS[p["value"]]) for p in found["points"])
    with pytest.raises(InputError, match="choose from “topic”"):
        ask(labelled, "documents", label="mood")


def test_clusters_are_the_topics_and_are_named_by_their_words(labelled):
    found = ask(labelled, "documents", documents=400, method="pca")
    sizes = Counter(point["value"] for point in found["points"])
    assert [each["size"] for each in found["clusters"]] == sorted(sizes.values(), reverse=True)
    for each in found["clusters"]:
        (topic,) = {p["value"] for p in found["points"] if p["cluster"] == each["cluster"]}
        assert set(each["words"]) == set(data.TOPICS[topic])
        assert each["name"] == ", ".join(each["words"][:3])
        assert [found["points"][p["number"] - 1]["value"] for p in each["typical"]] == [topic] * 3


def test_a_stop_word_does_not_name_a_cluster(labelled, read):
    corpus = read("why is this the apple\n" * 3 + "hammer\n" * 2, documents="line", language="en")
    found = ask(replace(labelled, corpus=corpus), "documents", method="pca", clusters=2)
    assert [each["name"] for each in found["clusters"]] == ["apple", "hammer"]


@pytest.mark.parametrize(("text", "sizes"), [("apple", [1]), ("apple\n" * 3 + "saw", [3, 1])])
def test_no_more_clusters_than_distinct_documents(labelled, read, text, sizes):
    subject = replace(labelled, corpus=read(text, documents="line"))
    found = ask(subject, "documents", method="pca", clusters=8)
    assert [each["size"] for each in found["clusters"]] == sizes


def test_scores_of_a_case_worked_out_by_hand():
    row = dict(score("tuned", np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), 2, np.arange(4)))
    assert (row["low"], row["high"]) == pytest.approx(binomtest(3, 4).proportion_ci(0.95, "wilson"))
    assert (row["accuracy"], row["matrix"]) == (0.75, [[2, 1], [0, 1]])
    assert row["macro_f1"] == pytest.approx((4 / 5 + 2 / 3) / 2)


def test_only_trained_vectors_carry_over_to_words_that_the_classifier_never_saw(labelled, read):
    def table(words):
        rows = (
            f"{a} {b},{topic}"
            for topic, all in data.TOPICS.items()
            for a in all[words]
            for b in all[words]
        )
        return "\n".join(["text,topic", *rows])

    train, test = table(slice(4)), table(slice(4, 8))
    corpus = read(("train.csv", train), ("test.csv", test), text_column="text")
    found = ask(replace(labelled, corpus=corpus), "downstream", test_file="test.csv")
    frozen, tuned, tfidf, random = found["scores"]
    assert (found["trained_on"], found["held_out"]) == (64, 64)
    # `low` and `high` are the ends of each accuracy's 95% interval.
    peer = peer_accuracy(mean_features(labelled.vectors), train, test)
    assert min(frozen["high"], tuned["high"]) >= peer
    assert min(frozen["low"], tuned["low"]) > max(tfidf["high"], random["high"])
    assert tfidf["accuracy"] == peer_accuracy([TfidfVectorizer()], train, test)


def test_repeated_texts_cannot_pass_for_skill(labelled, read):
    rng = np.random.default_rng(0)
    rows = [f"{line},{rng.choice(['p', 'q'])}" for line in data.topic_text(150).split("\n")]
    found = ask(
        replace(labelled, corpus=read(("t.csv", "\n".join(["text,label", *rows * 4])))),
        "downstream",
    )
    assert found["left_out"] == {"repeated": 450}
    assert not any(beats_chance(row, found) for row in found["scores"])


@pytest.mark.accept
def test_banking77(read, shared):
    files = [shared("banking77_train.csv"), shared("banking77_test.csv")]
    subject, tables = trained(read(*files), "skipgram"), [file.read_text("utf-8") for file in files]
    found = ask(subject, "downstream", test_file="banking77_test.csv")
    frozen, tuned, tfidf, random = found["scores"]
    assert len(found["labels"]) == 77
    assert tuned["accuracy"] > frozen["accuracy"] > random["high"]
    assert frozen["high"] > peer_accuracy(mean_features(subject.vectors), *tables)
    assert tfidf["high"] > peer_accuracy([TfidfVectorizer()], *tables)


def test_stop_words_that_training_dropped_get_no_vector_from_their_spelling(read):
    subject = trained(
        read(data.topic_text(300) + " theory", stop_words="the"), "fasttext", dim=8, min_count=1
    )
    plain, wordy = (
        ask(subject, "sentences", first=f"{the} apple", second=f"{the} saw") for the in ("", "the")
    )
    assert wordy["cosines"] == plain["cosines"]


def test_fine_tuning_learns_only_the_words_that_have_vectors(labelled):
    vectors = Vectors(["the", "of"], np.eye(2, 4, dtype=np.float32))
    found = ask(replace(labelled, vectors=vectors), "downstream")
    assert [row["features"] for row in found["scores"] if beats_chance(row, found)] == ["tfidf"]


def test_passages_of_one_document_do_not_vouch_for_its_label(labelled, read):
    texts = [" ".join(words * 100) for words in data.TOPICS.values()]
    corpus = read(
        ("t.csv", "\n".join(["text,label", *(f"{t},{n}" for n, t in enumerate(texts))])),
        text_column="text",
    )
    purity = ask(replace(labelled, corpus=corpus), "documents")["purity"]
    assert purity == {"share": 0, "chance": 0, "from_another": "row"}
