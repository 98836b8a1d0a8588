"""The vectors of whole texts, the rankings that use them, and the table that holds them."""

import datetime
import io
from collections import Counter
from dataclasses import replace

import bm25s
import numpy as np
import pyarrow.parquet as pq
import pytest

from embeddings.core.documents import embedding, parquet, tokenizing
from embeddings.core.vectors import Vectors
from tests import data
from tests.asking import ask, trained


@pytest.fixture(scope="module")
def tickets(read):
    return trained(read(("t.csv", data.ticket_table(300))), "ppmi-svd", dim=8)


def by_the_documented_formula(vectors, text):
    shares = vectors.counts / vectors.counts.sum()
    centre = np.average(vectors.rows, axis=0, weights=-shares * np.log(shares))
    total = np.zeros(vectors.dim)
    for word, count in Counter(text.lower().split()).items():
        if (n := vectors.index.get(word)) is not None:
            total += count**0.5 * -np.log(shares[n]) * (vectors.rows[n] - centre)
    return total / (np.linalg.norm(total) or 1)


def rankings(subject, query):
    found = ask(subject, "search", query=query, top=200)["rankings"]
    return {each["encoder"]: {r["text"]: r["score"] for r in each["results"]} for each in found}


def test_a_texts_vector_does_not_depend_on_the_others_in_its_batch(tickets):
    texts = ["My card card has not arrived", "refund unheard", "unheard", ""]
    together = embedding.of_texts(tickets.vectors, texts)
    for text, row in zip(texts, together.rows, strict=True):
        assert row == pytest.approx(by_the_documented_formula(tickets.vectors, text), abs=1e-5)
        assert row == pytest.approx(embedding.of_texts(tickets.vectors, [text]).rows[0], abs=1e-6)
    assert (together.tokens, together.known_tokens) == ([6, 2, 1, 0], [6, 1, 0, 0])


def test_vectors_of_one_word_or_of_zeros_give_zeros():
    for vectors in (
        Vectors(["a"], np.ones((1, 3), "f4")),
        Vectors([*"ab"], np.zeros((2, 3), "f4")),
    ):
        assert not embedding.of_texts(vectors, ["a b"]).rows.any()


def test_the_three_rankings(tickets, read):
    lines = [
        "my card is late",
        "card card fee",
        "delivery post",
        "refund my my shop receipt",
        "zzz",
    ]
    subject, query = replace(tickets, corpus=read("\n".join(lines), documents="line")), "my card"
    found = rankings(subject, query)
    peer = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    peer.index([line.split() for line in lines], show_progress=False)
    words = peer.get_scores(query.split())
    asked, *rows = (by_the_documented_formula(tickets.vectors, text) for text in [query, *lines])
    meaning = (rows @ asked).clip(0)
    both = (words / words.max() + meaning / meaning.max()) / 2
    for name, scores in {"BM25": words, "Meaning": meaning, "Combined": both}.items():
        expected = {line: score for line, score in zip(lines, scores, strict=True) if score}
        assert found[name] == pytest.approx(expected, abs=1e-5)
        assert list(found[name]) == sorted(expected, key=expected.get, reverse=True)
    assert "delivery post" in found["Combined"].keys() - found["BM25"].keys()
    assert rankings(subject, "zzz")["Combined"] == {"zzz": 1}
    assert not any(rankings(subject, "?").values())


def table_of(vectors, corpus, unit="document"):
    content = b"".join(parquet.blocks(parquet.batches(vectors, corpus, unit)))
    return pq.read_table(io.BytesIO(content))


@pytest.mark.parametrize(
    ("unit", "sizes"), [("document", [2, 450, 1]), ("passage", [2, 150, 150, 150, 1])]
)
def test_the_table_is_the_same_in_batches_of_any_size(tickets, read, monkeypatch, unit, sizes):
    corpus = read("My card\n" + "refund shop late " * 150 + "\nunheard", documents="line")
    whole = table_of(tickets.vectors, corpus, unit).to_pydict()
    assert (whole["tokens"], whole["known_tokens"]) == (sizes, [*sizes[:-1], 0])
    expected = [by_the_documented_formula(tickets.vectors, text) for text in whole["text"]]
    assert np.allclose(whole.pop("embedding"), expected, atol=1e-5)
    if unit == "passage":
        assert (whole["document"], whole["passage"]) == ([1, 2, 2, 2, 3], [1, 1, 2, 3, 1])
    monkeypatch.setattr(parquet, "_BATCH_TOKENS", 100)
    in_parts = table_of(tickets.vectors, corpus, unit).to_pydict()
    assert np.allclose(in_parts.pop("embedding"), expected, atol=1e-5)
    assert in_parts == whole


def test_metadata_is_typed_only_where_that_loses_nothing(tickets, read):
    columns = {
        "date": (["2024-03-01", ""], [datetime.date(2024, 3, 1), None]),
        "year": (["1861", "1862"], [1861, 1862]),
        "price": (["1.5", "2"], [1.5, 2]),
        "Tokens": (["3", ""], [3, None]),
        "created": (["2024-03-01 10:30", "2024-03-02 11:00"], None),
        "month": (["2024-03", "2024-04"], None),
        "zip": (["02134", "10001"], None),
        "id": (["12345678901234567891", "2"], None),
        "score": (["4", "n/a"], [4, None]),
        "grade": (["4", "good"], None),
    }
    rows = zip(["my card", "a refund"], *(cells for cells, _ in columns.values()), strict=True)
    text = "\n".join(map(",".join, [["body", *columns], *rows]))
    found = table_of(tickets.vectors, read(("t.csv", text), text_column="body")).to_pydict()
    assert (found["tokens"], found["file"]) == ([2, 2], ["t.csv"] * 2)
    for name, (cells, typed) in columns.items():
        assert found["Tokens_" if name == "Tokens" else name] == (typed or cells), name


@pytest.mark.parametrize("options", [{}, {"web_addresses": "whole", "stop_words": "at"}])
def test_typed_texts_get_the_tokens_that_their_corpus_has(read, monkeypatch, options):
    monkeypatch.setattr(tokenizing, "_CHARACTERS_AT_ONCE", 40)
    texts = ["Mail ann@example.org at 1,000.5", "See https://example.org/a, Café", "x" * 101 + " y"]
    corpus = read("\n".join(texts), documents="line", **options)
    rows, stop_words = np.ones((len(corpus.words), 2), np.float32), options.get("stop_words", "")
    vectors = Vectors(corpus.words, rows, None, corpus.normalizer, stop_words={stop_words})
    tokens = tokenizing.tokenize(vectors, texts)
    assert [tokens.words[id] for id in tokens.ids] == [corpus.words[id] for id in corpus.ids]
    assert tokens.bounds.tolist() == corpus.boundaries.tolist()
