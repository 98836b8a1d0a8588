"""Missing values, and one value in several spellings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.text.metadata import categories, conditions
from tests.files import csv_of


def corpus_of(read, cells, name="x", **options):
    rows = [{"text": "some words to read", name: cell} for cell in cells]
    return read(("t.csv", csv_of(rows)), text_column="text", header="yes", **options)


def values(corpus, name="x"):
    return [corpus.metadata[name].written(n) for n in range(corpus.documents)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["north", "NA", "NULL", "#N/A", "None"], ["north", "", "", "", "None"]),
        (["ZA", "NA", "BW", "N/A"], ["ZA", "NA", "BW", ""]),
        (["EMEA", "NA", "APAC"], ["EMEA", "NA", "APAC"]),
        (["NY", "NA", "TX", "CA"], ["NY", "", "TX", "CA"]),
        (["billing", "Billing", "BILLING", "Billing", "x"], [*["Billing"] * 4, "x"]),
        (["Ma\u0301laga", "Ma\u0301laga", "M\u00e1laga", "Malaga"], [*["Málaga"] * 3, "Malaga"]),
        (["GREEN", "Green.", "Ｇｒｅｅｎ", "Green", "x"], [*["Green"] * 4, "x"]),
        (["Free\u00a0Soil", "Free  Soil", "Free Soil\u200b", "x"], [*["Free Soil"] * 3, "x"]),
    ],
)
def test_every_view_of_a_column_has_the_same_values(read, cells, expected):
    corpus = corpus_of(read, cells)
    assert values(corpus) == expected
    assert corpus.facets["x"] == {each: 4 * expected.count(each) for each in expected if each}
    assert [row["x"] for row in corpus.metadata_of(range(len(cells))).values()] == expected
    for cell, value in zip(cells, expected, strict=True):
        selected = conditions.select(f"x = {cell}", corpus.metadata)
        assert selected.tolist() == [each == value for each in expected]


def test_a_part_and_a_chosen_type(read):
    assert values(corpus_of(read, ["ZA", "NA", "BW"], where="x = NA")) == ["NA"]
    assert values(corpus_of(read, ["Up", "up", "Up", "no"], where="x = UP")) == ["Up"] * 3
    assert values(corpus_of(read, ["a", "A", "NA"], column_types="x = exact")) == ["a", "A", "NA"]
    assert values(corpus_of(read, ["aB3", "Ab3"], "id"), "id") == ["aB3", "Ab3"]


def test_a_column_called_tokens_is_still_found_by_that_name(read):
    metadata = corpus_of(read, ["412", "97"], "tokens").metadata
    assert list(metadata) == ["tokens column"]
    assert conditions.select("tokens > 100", metadata).tolist() == [True, False]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text("aANé e\u0301\u00a0", min_size=1, max_size=3), min_size=1, unique=True))
def test_merging_twice_changes_nothing(labels):
    rows = np.arange(len(labels))
    once, codes = categories.merged(labels, rows, rows, False, False)
    assert categories.are_tidy(once)
    assert set(codes) - {-1} == set(range(len(once)))
    assert categories.merged(once, codes, rows, False, False)[0] == once
