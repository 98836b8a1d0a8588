import numpy as np
import pytest

from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.methods.counting import term_document
from tests.training import train


@pytest.mark.parametrize("weighting", ["raw", "tf-idf", "log-entropy"])
def test_lsa_equals_plain_numpy(topics, weighting, monkeypatch):
    monkeypatch.setattr(term_document, "_BLOCK_TOKENS", 1001)
    counts = np.stack(
        [np.bincount(line, minlength=34) for line in topics.ids.reshape(-1, 12)], axis=1
    )
    shares = counts / counts.sum(1, keepdims=True)
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(1, keepdims=True)
    matrix = {
        "raw": counts,
        "tf-idf": counts * np.log(2500 / (counts > 0).sum(1, keepdims=True)),
        "log-entropy": np.log1p(counts) * (1 - entropy / np.log(2500)),
    }[weighting]
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    vectors, _ = train(topics, "lsa", weighting=weighting, dim=4, exponent=1)
    np.testing.assert_allclose(vectors.singular_values, values[:4], rtol=1e-5)
    np.testing.assert_allclose(np.abs(vectors.rows), np.abs(left * values)[:, :4], atol=2e-3)


def test_long_documents_are_cut_into_equal_passages(read):
    corpus = read("a " * 10, "b " * 3, "c " * 4, documents="file")
    assert list(term_document.column_starts(corpus, 4)) == [0, 3, 6, 10, 13]
    with pytest.raises(InputError, match="shorter passages"):
        METHODS["lsa"].resolve(read("a b c d"), {"passage": 0, "dim": 2})
