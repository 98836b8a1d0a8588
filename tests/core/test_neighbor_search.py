"""The search through a large set's compact copy, on sets that are only taken to be large."""

import dataclasses

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from embeddings.core import limits
from embeddings.core import vectors as vectors_module
from embeddings.core.linear_algebra import compact_rows
from embeddings.core.linear_algebra.compact_rows import CompactRows
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup
from tests.asking import ask

KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape),
    "signs": lambda rng, shape: rng.choice([-1, 1], shape),
    "mostly zeros": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) < 0.05),
    "fading columns": lambda rng, shape: rng.normal(size=shape) * np.geomspace(1, 1e-4, shape[1]),
    "one narrow cone": lambda rng, shape: 1 + rng.normal(0, 0.02, shape),
    "any length": lambda rng, shape: (
        rng.normal(size=shape) * 10 ** rng.uniform(-9, 9, shape)[:, :1]
    ),
    "all alike": lambda rng, shape: np.ones(shape),
}


@pytest.fixture(autouse=True)
def _every_set_is_large(monkeypatch):
    monkeypatch.setattr(vectors_module, "LARGE_NUMBERS", 1)


def made(kind="normal", size=3000, dim=50):
    rows = KINDS[kind](np.random.default_rng(0), (size, dim)).astype(np.float32)
    return Vectors([f"w{n}" for n in range(size)], rows, counts=np.arange(size, 0, -1))


def completed(vectors):
    for _ in range(2):
        ask(vectors, "neighbors", word=vectors.words[vectors.lengths.argmax()])
    return vectors


def true_cosines(vectors, vector):
    return np.nan_to_num(1 - cdist([vector], vectors.rows, "cosine")[0], nan=-np.inf)


@pytest.mark.parametrize("dim", [1, 2, 50, 301])
@pytest.mark.parametrize("kind", KINDS)
def test_no_cosine_is_above_its_ceiling(kind, dim):
    vectors = completed(made(kind, 130, dim))
    # A row's own direction gives the largest sums, which are the ones that might overflow.
    for row in np.flatnonzero(vectors.lengths)[:5]:
        for unit in (vectors.units([row])[0], -vectors.units([row])[0]):
            assert (true_cosines(vectors, unit) <= vectors.compact.ceilings(unit)).all()


def test_no_sum_overflows_at_the_most_dimensions_that_can_be_imported():
    test_no_cosine_is_above_its_ceiling("signs", limits.IMPORTED_DIMENSIONS)


def test_ceilings_are_the_same_when_threads_share_the_rows(monkeypatch):
    vectors = completed(made())
    unit = vectors.units([7])[0]
    whole = vectors.compact.ceilings(unit)
    monkeypatch.setattr(compact_rows, "_TASK_ROWS", 37)
    np.testing.assert_array_equal(vectors.compact.ceilings(unit), whole)


def test_a_ceiling_holds_for_a_query_along_the_rounding_error():
    codes = np.random.default_rng(0).integers(-60, 61, (64, 300))
    errors = np.random.default_rng(1).choice([-0.49, 0.49], codes.shape)
    codes[:, 0], errors[:, 0] = 127, 0
    rows = np.float32([codes + errors, -codes - errors]).reshape(-1, 300)
    vectors = completed(Vectors([f"w{n}" for n in range(128)], rows))
    for row, error in enumerate(errors):
        ceiling = vectors.compact.ceilings(np.float32(error / np.linalg.norm(error)))[row]
        # Here the inequality is almost an equality, so leaving any term out would break it.
        assert 0 < ceiling - true_cosines(vectors, error)[row] < 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_lists_are_exact_and_the_same_without_the_copy(kind):
    vectors = made(kind)
    first = ask(vectors, "neighbors", word="w1")
    assert ask(vectors, "neighbors", word="w1") == first
    for row, top in zip(np.flatnonzero(vectors.lengths), [1, 15, 500, 5000], strict=False):
        truth = true_cosines(vectors, vectors.rows[row])
        truth[row] = -np.inf
        found = lookup.found_at(vectors, row)
        listed = lookup.Neighborhood(vectors, found.vector).nearest(top, [found])
        expected = np.sort(truth[truth > -np.inf])[::-1][:top]
        rows = [vectors.index[each.word] for each in listed]
        assert len(set(rows)) == len(expected)
        np.testing.assert_allclose(truth[rows], expected, atol=1e-6)
        np.testing.assert_allclose([each.cosine for each in listed], expected, atol=1e-6)


def test_equal_rows_are_listed_commonest_first():
    vectors = made()
    vectors.rows[7::101] = vectors.rows[7]
    listed = ask(completed(vectors), "neighbors", word="w7", top=20)["neighbors"]
    assert [each["word"] for each in listed] == vectors.words[7::101][1:21]


@pytest.mark.parametrize("min_count", [1, 2, 2000, 2995, 5000])
def test_rare_words_are_left_out_as_in_a_small_set(min_count):
    large, small = completed(made()), made()
    small.compact = None
    answers = [ask(each, "neighbors", word="w3", min_count=min_count) for each in (large, small)]
    for answer in answers:
        answer["neighbors"] = [each["word"] for each in answer["neighbors"]]
    assert answers[0] == answers[1]


def test_few_full_rows_are_read(monkeypatch):
    vectors, read, cosines = completed(made(size=20_000)), [], CompactRows.cosines
    monkeypatch.setattr(
        CompactRows,
        "cosines",
        lambda self, unit, rows: read.extend(rows) or cosines(self, unit, rows),
    )
    ask(vectors, "neighbors", word="w1")
    assert 15 <= len(read) < 20_000 / 50


@pytest.fixture
def stored(tmp_path):
    (folder := tmp_path / "set").mkdir()
    made().save(folder)
    return lambda: Vectors.load(folder, cache=tmp_path / "cache")


def test_processes_share_the_copy_and_the_stored_folder_stays_as_it_was(
    stored, tmp_path, monkeypatch
):
    before = sorted((tmp_path / "set").iterdir())
    expected = ask(completed(stored()), "neighbors", word="w1")
    monkeypatch.setattr(CompactRows, "_make", lambda rows: pytest.fail("It was made again."))
    assert ask(completed(stored()), "neighbors", word="w1") == expected
    assert sorted((tmp_path / "set").iterdir()) == before


@pytest.mark.parametrize("kept_bytes", [0, 50, 1000])
def test_a_copy_that_was_cut_short_is_made_again(stored, tmp_path, kept_bytes):
    expected = ask(completed(stored()), "neighbors", word="w1")
    (part,) = tmp_path.glob("cache/*/codes.npy")
    whole = part.read_bytes()
    part.write_bytes(whole[:kept_bytes])
    assert ask(completed(stored()), "neighbors", word="w1") == expected
    assert part.read_bytes() == whole


def test_a_cache_that_cannot_be_written_changes_no_answer(stored, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert ask(completed(stored()), "neighbors", word="w1") == ask(made(), "neighbors", word="w1")


def test_changed_vectors_do_not_use_the_copy_of_the_old_ones(stored):
    vectors = completed(stored())
    changed = dataclasses.replace(vectors, rows=vectors.rows[::-1].copy())
    nearest = true_cosines(changed, changed.rows[1]).argsort()[-2]
    assert ask(changed, "neighbors", word="w1")["neighbors"][0]["word"] == f"w{nearest}"
