import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS
from embeddings.core.formats.spreadsheet import to_csv
from embeddings.core.vectors import Vectors

WORDS = ["naïve", "王", "new_york", "100%", *map(str, range(600))]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)


@pytest.mark.parametrize("extension", ["vec", "bin"])
def test_gensim_reads_word2vec_files_exactly(tmp_path, extension):
    EXPORTS[extension].save(Vectors(WORDS, ROWS), tmp_path / "out")
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "out", binary=extension == "bin")
    assert loaded.index_to_key == WORDS
    np.testing.assert_array_equal(loaded.vectors, ROWS)


def test_numpy_and_scipy_read_npz(tmp_path):
    EXPORTS["npz"].save(Vectors(WORDS, ROWS), tmp_path / "dense.npz")
    with np.load(tmp_path / "dense.npz") as loaded:
        assert loaded["words"].tolist() == WORDS
        np.testing.assert_array_equal(loaded["vectors"], ROWS)
    EXPORTS["npz"].save(Vectors(WORDS, sparse.csr_array(ROWS)), tmp_path / "sparse.npz")
    np.testing.assert_array_equal(sparse.load_npz(tmp_path / "sparse.npz").toarray(), ROWS)


def test_sparse_rows_are_not_densified(tmp_path):
    with pytest.raises(InputError, match=r"use \.npz"):
        EXPORTS["vec"].save(Vectors(WORDS, sparse.csr_array(ROWS)), tmp_path / "out")


def test_words_stay_text_in_a_spreadsheet():
    rows = [{"word": word, "cosine": -0.5} for word in ["=1+1", "@x", "a,é"]]
    assert (
        to_csv(rows).decode() == "\ufeffword,cosine\r\n'=1+1,-0.5\r\n'@x,-0.5\r\n\"a,é\",-0.5\r\n"
    )
