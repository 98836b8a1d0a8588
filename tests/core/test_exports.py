import json
import zipfile

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from safetensors import safe_open
from safetensors.torch import load_file
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS, export_for
from embeddings.core.formats.spreadsheet import to_csv
from embeddings.core.vectors import Vectors
from tests.vector_files import load

WORDS = ["naïve", "王", "new_york", "100%", *map(str, range(600))]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)


@pytest.mark.parametrize("extension", ["vec", "bin", "txt"])
def test_gensim_reads_word2vec_files_exactly(tmp_path, extension):
    EXPORTS[extension].save(Vectors(WORDS, ROWS), tmp_path / "out")
    loaded = KeyedVectors.load_word2vec_format(
        tmp_path / "out", binary=extension == "bin", no_header=extension == "txt"
    )
    assert loaded.index_to_key == WORDS
    np.testing.assert_array_equal(loaded.vectors, ROWS)


def test_numpy_and_scipy_read_npz(tmp_path):
    EXPORTS["npz"].save(Vectors(WORDS, ROWS), tmp_path / "dense.npz")
    with np.load(tmp_path / "dense.npz") as loaded:
        assert loaded["words"].tolist() == WORDS
        np.testing.assert_array_equal(loaded["vectors"], ROWS)
    EXPORTS["npz"].save(Vectors(WORDS, sparse.csr_array(ROWS)), tmp_path / "sparse.npz")
    np.testing.assert_array_equal(sparse.load_npz(tmp_path / "sparse.npz").toarray(), ROWS)


def test_torch_loads_safetensors_into_an_embedding(tmp_path):
    EXPORTS["safetensors"].save(Vectors(WORDS, ROWS), tmp_path / "out")
    embedding = torch.nn.Embedding(*ROWS.shape)
    embedding.load_state_dict(load_file(tmp_path / "out"))
    with safe_open(tmp_path / "out", "pt") as file:
        assert json.loads(file.metadata()["words"]) == WORDS
    np.testing.assert_array_equal(embedding.weight.detach(), ROWS)


def test_the_projectors_pair_as_files_and_as_a_zip(tmp_path):
    for name in ("out.tsv", "out.zip"):
        export_for(tmp_path / name).save(Vectors(WORDS, ROWS), tmp_path / name)
    with zipfile.ZipFile(tmp_path / "out.zip") as pair:
        pair.extractall(tmp_path)
    for rows, words in [("out.tsv", "out-metadata.tsv"), ("vectors.tsv", "metadata.tsv")]:
        np.testing.assert_array_equal(np.loadtxt(tmp_path / rows, np.float32, delimiter="\t"), ROWS)
        assert (tmp_path / words).read_text("utf-8").splitlines() == WORDS


@pytest.mark.parametrize("extension", EXPORTS)
@pytest.mark.parametrize("zeros", [[0], [1, 2, 5], [0, 1, 2, 3]])
def test_vectors_of_zeros_come_back(extension, zeros):
    rows = ROWS[:6].copy()
    rows[zeros] = 0
    again = load(b"".join(EXPORTS[extension].blocks(Vectors(WORDS[:6], rows)))).vectors
    assert again.words == WORDS[:6]
    np.testing.assert_array_equal(again.rows, rows)


def test_a_space_in_a_word_cannot_break_a_row(tmp_path):
    EXPORTS["vec"].save(Vectors(["new york", "new_york"], ROWS[:2]), tmp_path / "out")
    assert KeyedVectors.load_word2vec_format(tmp_path / "out").index_to_key == [
        "new_york_",
        "new_york",
    ]


def test_sparse_rows_are_not_densified(tmp_path):
    with pytest.raises(InputError, match=r"use \.npz"):
        EXPORTS["vec"].save(Vectors(WORDS, sparse.csr_array(ROWS)), tmp_path / "out")


def test_words_stay_text_in_a_spreadsheet():
    rows = [{"word": word, "cosine": -0.5} for word in ["=1+1", "@x", "a,é"]]
    assert (
        to_csv(rows).decode() == "\ufeffword,cosine\r\n'=1+1,-0.5\r\n'@x,-0.5\r\n\"a,é\",-0.5\r\n"
    )
