"""Documents on a concept's axis, and answers as columns."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import firth
from embeddings.blocks import Note, Verdict, plain
from embeddings.blocks.kinds import leaves
from tests import data

FRUIT, TOOLS, BIRDS, RIVERS = data.TOPICS.values()
POLES = {"high": FRUIT[:2], "low": TOOLS[:2]}


@pytest.fixture(scope="module")
def vectors():
    return firth.train(data.topic_text(600).splitlines(), "ppmi-svd", dim=8)


@pytest.fixture(scope="module")
def table():
    """Each text has a known share of fruit, which rises with the years. `coin` means nothing, and
    `region` only sets birds against rivers."""
    rng, years = np.random.default_rng(0), np.arange(1800, 2000)
    shares, regions = rng.binomial(10, (years - 1790) / 220), rng.choice(["north", "south"], 200)
    texts = [
        " ".join([*rng.choice(FRUIT, n), *rng.choice(TOOLS, 10 - n), *rng.choice(other, 4)])
        for n, other in zip(
            shares, (BIRDS if r == "north" else RIVERS for r in regions), strict=True
        )
    ]
    texts[7] = "=cmd unknown words"
    coin = rng.choice(["heads", "tails"], 200)
    return pd.DataFrame(
        {"text": texts, "year": years, "share": shares, "coin": coin, "region": regions}
    )


@pytest.fixture(scope="module")
def corpus(table):
    return firth.read(table, text_column="text")


def said(answer):
    return " ".join(plain(b.text) for b in leaves(answer._blocks) if isinstance(b, Note | Verdict))


def test_a_score_is_the_cosine_of_the_documents_vector(vectors, corpus, table):
    answer = firth.ask("scores", vectors, corpus, **POLES)
    high, low = (
        np.mean([vectors[w] / np.linalg.norm(vectors[w]) for w in p], 0) for p in POLES.values()
    )
    expected = vectors.embed(table["text"]) @ (high - low) / np.linalg.norm(high - low)
    np.testing.assert_allclose(answer.column.fillna(0), expected, atol=1e-5)
    assert answer.column.isna().to_numpy().nonzero()[0].tolist() == [7]
    assert answer.column.corr(table["share"]) > 0.95
    assert set(answer.data["highest"][0]["drivers"]) <= set(FRUIT)
    assert set(answer.data["lowest"][0]["drivers"]) <= set(TOOLS)
    assert "1 document has no word with a vector" in said(answer)
    assert "This axis is unchecked" in said(answer)


def test_a_long_document_is_the_mean_of_its_passages(vectors):
    halves = [" ".join(FRUIT * 25), " ".join(TOOLS * 25)]
    scores = firth.ask("scores", vectors, [*halves, " ".join(halves)], **POLES).column
    assert scores[2] == pytest.approx(scores[:2].mean(), abs=1e-5)


def test_a_difference_is_found_only_where_there_is_one(vectors, corpus):
    dated = firth.ask("scores", vectors, corpus, **POLES, period=50)
    assert "They differ by year" in said(dated)
    assert "(1800–1849) to" in said(dated)
    assert dated.tables["Means"]["mean"].is_monotonic_increasing
    assert "no evidence that they differ by coin" in said(
        firth.ask("scores", vectors, corpus, **POLES, by="coin")
    )
    whole = firth.ask("scores", vectors, corpus, **POLES, by="coin", unit="coin")
    assert "Too few groups" in said(whole)


def test_a_difference_is_set_beside_those_on_random_axes(vectors, corpus):
    def regions(**poles):
        return said(firth.ask("scores", vectors, corpus, by="region", **poles))

    assert "a larger difference than on" in regions(high=BIRDS[:4], low=RIVERS[:4])
    assert "no more than they do on axes of random words" in regions(
        high=[*FRUIT, *BIRDS[:3]], low=TOOLS
    )


def test_ratings_check_the_scores_beside_counting_and_improve_them(vectors, corpus, table):
    people = table["share"] + 4 * (table["region"] == "north")
    given = people.where(table.index % 2 == 0)
    answer = firth.ask(
        "scores", vectors, corpus.with_column("rated", given), **POLES, ratings="rated"
    )
    found = answer.tables["Agreement"].set_index("measure")["pearson"]
    counts = [sum((w in FRUIT[:2]) - (w in TOOLS[:2]) for w in t.split()) for t in table["text"]]
    assert found["counting"] == pytest.approx(given.corr(pd.Series(counts)), abs=1e-5)
    assert found["ratings"] > found["seeds"] > found["counting"]
    assert found["ratings"] == pytest.approx(answer.column.corr(given), abs=1e-5)
    assert found["ratings"] == pytest.approx(answer.column[given.isna()].corr(people), abs=0.02)


@pytest.mark.slow
def test_a_sentence_model_takes_seeds_that_have_no_vector(vectors):
    texts = ["What a wonderful, happy day.", "This is a dreadful disaster.", "It is on the table."]
    answer = firth.ask("scores", vectors, texts, axis="valence", model="all-MiniLM-L6-v2")
    assert answer.column.argsort().tolist() == [1, 2, 0]
    assert answer.data["lowest"][0]["drivers"][0] in ("dreadful", "disaster")


def test_an_answer_serves_as_a_column_in_the_studies(vectors, corpus):
    scores = firth.ask("scores", vectors, corpus, **POLES).column
    both = corpus.with_column("tone", scores).with_column(
        "side", np.where(scores > 0, "fruit", "tools")
    )
    pd.testing.assert_series_equal(both.metadata["tone"], scores, check_names=False)
    assert "tone" not in corpus.metadata
    groups = firth.ask("groups", vectors, both, word="wren", by="side", ignore_dates=True).data[
        "groups"
    ]
    assert {group["value"] for group in groups} == {"fruit", "tools"}
    kept = firth.ask("scores", vectors, both, **POLES, where="tone > 0.2").data["documents"]
    assert kept == (scores > 0.2).sum()
    assert firth.ask("documents", vectors, both, label="side", method="pca").data["label"] == "side"
    assert both.where("tone > 0.2").metadata["tone"].tolist() == scores[scores > 0.2].tolist()
    assert len(both.cut("side")["fruit"]) == (scores > 0).sum()
    assert "tone" in both.with_metadata(types={"share": "category"}).metadata


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_rows_are_saved_with_their_columns(vectors, corpus, table, tmp_path, extension):
    scores, path = firth.ask("scores", vectors, corpus, **POLES).column, tmp_path / f"a.{extension}"
    corpus.with_column("tone", scores).save_rows(path)
    saved = getattr(pd, f"read_{extension.replace('xlsx', 'excel')}")(path)
    np.testing.assert_allclose(saved["tone"], scores, atol=1e-6)
    assert saved["year"].tolist() == table["year"].tolist()
    assert saved["text"][0] == table["text"][0]
    if extension == "csv":
        assert saved["text"][7] == "'=cmd unknown words"
    elif extension == "xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["C"]} == {"s"}


def test_faults_get_a_clear_message(vectors, corpus):
    flat = corpus.with_column("flat", [3] * 200)
    for message, call in {
        "All 200 ratings are 3": lambda: firth.ask(
            "scores", vectors, flat, **POLES, ratings="flat"
        ),
        "not a column of numbers": lambda: firth.ask(
            "scores", vectors, corpus, **POLES, ratings="coin"
        ),
        "needs `high`": lambda: firth.ask("scores", vectors, corpus),
        "No document has a word": lambda: firth.ask("scores", vectors, ["zzz", "yyy"], **POLES),
        "200 documents, and this has 2 values": lambda: corpus.with_column("short", [1, 2]),
        "already has “Year”": lambda: corpus.with_column("Year", range(200)),
        "no value for each document": lambda: firth.ask("neighbors", vectors, word="saw").column,
    }.items():
        with pytest.raises(firth.InputError, match=message):
            call()
