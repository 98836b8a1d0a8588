import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS
from embeddings.core.formats.importing import import_vectors
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup
from tests import files

READABLE = ["vec", "bin", "txt", "npz", "safetensors"]


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    def load(content):
        folder = tmp_path_factory.mktemp("import")
        (folder / "upload").write_bytes(content)
        return import_vectors(Source("upload", folder / "upload"), folder, Run())

    return load


def written(extension, words, rows):
    return b"".join(EXPORTS[extension].blocks(Vectors(words, np.float32(rows))))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(READABLE),
    st.lists(
        st.text("a1.-é王\u00a0\u2028_", min_size=1, max_size=4), min_size=1, max_size=6, unique=True
    ),
    st.integers(2, 5),
    st.sampled_from([bytes, gzip.compress]),
    st.integers(0, 99),
)
def test_what_is_written_is_read_back(load, extension, words, dim, pack, seed):
    rows = np.random.default_rng(seed).normal(size=(len(words), dim)).astype(np.float32)
    imported = load(pack(written(extension, words, rows)))
    assert (imported.vectors.words, imported.notes) == (words, [])
    np.testing.assert_array_equal(imported.vectors.rows, rows)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from([*READABLE, "fasttext"]),
    st.floats(0, 1),
    st.binary(max_size=6),
    st.integers(0, 10**4),
)
def test_a_damaged_file_loads_soundly_or_is_refused(load, extension, place, inserted, removed):
    if extension == "fasttext":
        content, place = Path(datapath("crime-and-punishment.bin")).read_bytes(), place**6
    else:
        content = written(extension, ["one", "two", "three"], np.arange(1, 10).reshape(3, 3))
    at = int(place * len(content))
    try:
        vectors = load(
            content[:at] + inserted + content[at + removed % 7 * (removed % 50 or 10**6) :]
        ).vectors
    except InputError:
        return
    assert len(set(vectors.words)) == len(vectors.rows) > 0
    assert np.isfinite(vectors.lengths).all()
    assert vectors.lengths.any()


@pytest.mark.parametrize("word", ["\u00a0", "\u2028"])
def test_a_word_that_is_a_unicode_space_is_not_taken_for_a_missing_word(load, word):
    assert load(written("vec", [word], [[1, 2]])).vectors.words == [word]


def test_an_untidy_text_file(load):
    imported = load(
        b"\xef\xbb\xbf99 2\r\nthe 1 2 \r\n. . . 3 4\n1990 5 6\ncaf\xc3 7 8\nthe 9 9\n\n"
        b"zero 0 0\nnan nan 1\nhuge 1e39 1\nshort 1\nlong 1 2 3\n 1 2\n"
    )
    assert imported.vectors.words == ["the", ". . .", "1990", "caf\\xc3", "zero"]
    assert imported.vectors.rows.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8], [0, 0]]
    notes = " ".join(imported.notes)
    for said in [
        "announces 99 rows",
        "broken bytes",
        "had a row already",
        "1 row of zeros",
        "2 rows with numbers",
        "3 rows without 2",
    ]:
        assert said in notes


def test_a_binary_file_that_was_cut_short(load):
    imported = load(written("bin", ["one", "two"], [[1, 2], [3, 4]])[:-4])
    assert imported.vectors.words == ["one"]
    assert "cut short" in imported.notes[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("lee_fasttext.vec", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_published_files_equal_gensims_reading(load, name, options):
    peer = KeyedVectors.load_word2vec_format(datapath(name), **options)
    vectors = load(
        files.zipped({"README": "notes " * 10**6, name: Path(datapath(name)).read_bytes()})
    ).vectors
    assert vectors.words == peer.index_to_key
    np.testing.assert_array_equal(vectors.rows, peer.vectors)


@pytest.mark.parametrize(
    "name", ["lee_fasttext.bin", "lee_fasttext_new.bin", "crime-and-punishment.bin"]
)
def test_fasttext_models_equal_gensims_reading(load, name):
    peer, vectors = (
        load_facebook_vectors(datapath(name)),
        load(Path(datapath(name)).read_bytes()).vectors,
    )
    assert vectors.words == peer.index_to_key
    for word in [
        *(word for word in vectors.words[:50] if word != "</s>"),
        "unseenword",
        "невиданное",
    ]:
        np.testing.assert_allclose(lookup.find(vectors, word).vector, peer[word], atol=1e-6)


def test_queries_find_an_imported_files_own_spelling(load):
    vectors = load(b"Paris 1 0\nnew_york 0 1\n").vectors
    assert [lookup.find(vectors, typed).word for typed in ("paris", "New York")] == [
        "Paris",
        "new_york",
    ]


def test_queries_find_decomposed_accents_and_phrases_with_spaces(load):
    vectors = load("cafe\u0301,1,0\nnew york,0,1\n".encode()).vectors
    assert [lookup.find(vectors, typed).index for typed in ("Café", "New York")] == [0, 1]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


def test_nothing_is_unpickled(load):
    np.savez(buffer := io.BytesIO(), words=np.array([Trap()]), vectors=np.ones((1, 2)))
    for content in (pickle.dumps(Trap()), gzip.compress(pickle.dumps(Trap())), buffer.getvalue()):
        with pytest.raises(InputError, match="pickl"):
            load(content)


def test_decimal_commas(load):
    assert load(b"a 0,5 -2\nb 1 0,25\n").vectors.rows.tolist() == [[0.5, -2], [1, 0.25]]


def test_a_binary_file_whose_header_misleads_is_refused(load):
    rows = np.random.default_rng(0).normal(size=(200, 10))
    content = written("bin", [f"w{n}" for n in range(200)], rows)
    with pytest.raises(InputError, match="not the 12 float32 numbers"):
        load(content.replace(b"200 10", b"200 12", 1))


@pytest.mark.parametrize("writer", ["firth", "gensim"])
def test_binary_rows_with_tiny_numbers_are_not_taken_for_phrases(load, tmp_path, writer):
    words = [f"w{n}" for n in range(3000)]
    rows = np.random.default_rng(0).normal(size=(3000, 20)).astype(np.float32)
    rows[:, 1::2] *= 1e-20
    content = written("bin", words, rows) if writer == "firth" else by_gensim(words, rows, tmp_path)
    vectors = load(content).vectors
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.rows, rows)


def by_gensim(words, rows, folder):
    peer = KeyedVectors(rows.shape[1])
    peer.add_vectors(words, rows)
    peer.save_word2vec_format(folder / "peer.bin", binary=True)
    return (folder / "peer.bin").read_bytes()


def test_phrases_that_gensim_wrote_with_their_spaces(load, tmp_path):
    words = [f"{first}{n}" for n in range(100) for first in ("new york ", "a ", "w")]
    rows = np.random.default_rng(0).normal(size=(300, 20)).astype(np.float32)
    vectors = load(by_gensim(words, rows, tmp_path)).vectors
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.rows, rows)


def test_prose_is_not_vectors(load):
    with pytest.raises(InputError, match="no usable word vectors"):
        load(b"Chapter 1\n" + b"It was a dark night\n" * 30)
