from collections import Counter
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.methods.counting import cooccurrence, pmi, svd
from embeddings.core.methods.counting.params import Counted
from embeddings.core.methods.counting.svd import truncated_svd
from embeddings.core.methods.kernels import products
from embeddings.core.run import Run


def naive_counts(documents, words, params):
    index, counts = {word: i for i, word in enumerate(words)}, np.zeros((len(words),) * 2)
    for tokens in documents:
        if params.rare_words == "delete":
            tokens = [token for token in tokens if token in index]
        for i, word in enumerate(tokens):
            for j, context in enumerate(tokens):
                distance = abs(i - j)
                if 0 < distance <= params.window and word in index and context in index:
                    counts[index[word], index[context]] += {
                        "fixed": 1,
                        "harmonic": 1 / distance,
                        "shrinking": (params.window - distance + 1) / params.window,
                    }[params.window_shape]
    return counts


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    documents=st.lists(
        st.lists(st.sampled_from("aaabbcdefgh"), min_size=1, max_size=25), min_size=1, max_size=8
    ),
    params=st.builds(
        Counted,
        window=st.integers(1, 6),
        min_count=st.integers(1, 4),
        window_shape=st.sampled_from(["fixed", "shrinking", "harmonic"]),
        rare_words=st.sampled_from(["gap", "delete"]),
    ),
    sizes=st.tuples(*[st.integers(1, 30)] * 3),
)
def test_counts_equal_a_naive_loop_however_the_work_is_cut(read, documents, params, sizes):
    tally = Counter(token for tokens in documents for token in tokens)
    words = [word for word, count in tally.most_common() if count >= params.min_count]
    expected = naive_counts(documents, words, params)
    assume(expected.any())
    corpus = read("\n".join(map(" ".join, documents)), documents="line")
    with pytest.MonkeyPatch.context() as patch:
        for name, size in zip(
            ["BLOCK_TOKENS", "PASS_POSITIONS", "TASK_POSITIONS"], sizes, strict=True
        ):
            patch.setattr(cooccurrence, name, size)
        counts = cooccurrence.count(corpus, params, Run(threads=2))
    np.testing.assert_allclose(counts.toarray(), expected, rtol=1e-6)
    assert counts.nnz == np.count_nonzero(expected)


@pytest.mark.parametrize(("rule", "share"), [("textbook", 0.2), ("gensim", 0.24)])
def test_subsampling_keeps_the_share_that_its_rule_gives(read, rule, share):
    # Each word is half of the text, so t/f is 0.04.
    corpus = read("a b " * 100_000)
    counts = cooccurrence.count(
        corpus, Counted(window=1, subsample=0.02, subsample_rule=rule), Run()
    )
    assert counts.sum() / 2 / corpus.tokens == pytest.approx(share, rel=0.02)


def test_counts_are_cached_by_their_settings(topics, tmp_path, monkeypatch):
    first = cooccurrence.count(topics, Counted(window=2), Run(cache=tmp_path))
    wider = cooccurrence.count(topics, Counted(window=3), Run(cache=tmp_path))
    assert wider.sum() > first.sum()
    monkeypatch.delattr(cooccurrence, "_write_counts")
    again = cooccurrence.count(topics, Counted(window=2, seed=9), Run(cache=tmp_path))
    assert (again != first).nnz == 0


@pytest.mark.parametrize(("alpha", "shift"), [(1, 1), (0.75, 1), (0.5, 1.5), (0, 1)])
def test_ppmi_follows_the_formula(topics, alpha, shift, monkeypatch):
    monkeypatch.setattr(pmi, "_BLOCK_CELLS", 50)
    counts = cooccurrence.count(topics, Counted(), Run())
    dense = counts.toarray().astype(float)
    contexts = dense.sum(0) ** alpha / (dense.sum(0) ** alpha).sum()
    with np.errstate(divide="ignore"):
        expected = np.maximum(np.log(dense / dense.sum(1, keepdims=True) / contexts / shift), 0)
    np.testing.assert_allclose(pmi.ppmi(counts, alpha, shift, Run()).toarray(), expected, atol=1e-6)
    matrix, transpose = pmi.ppmi_and_transpose(counts, alpha, shift, Run())
    np.testing.assert_allclose(matrix.toarray(), expected, atol=1e-6)
    np.testing.assert_array_equal(transpose.toarray(), matrix.toarray().T)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cells", [1, 3, 100])
def test_words_without_any_count_get_empty_rows(cells, monkeypatch):
    monkeypatch.setattr(pmi, "_BLOCK_CELLS", cells)
    counts = np.zeros((7, 7), np.float32)
    counts[[1, 2, 4, 5], [2, 1, 5, 4]] = 3
    for matrix in pmi.ppmi_and_transpose(sparse.csr_array(counts), 1, 1, Run()):
        np.testing.assert_allclose(matrix.toarray(), np.log(4) * (counts > 0), rtol=1e-6)


def test_a_shift_that_leaves_nothing_is_explained(topics):
    with pytest.raises(InputError, match="lower the shift"):
        pmi.ppmi(cooccurrence.count(topics, Counted(), Run()), 1, 1000, Run())


@pytest.mark.parametrize("size", [1, 4, 6, 11])
def test_dense_products_equal_numpys(size):
    draw = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    matrix, tall, short = draw((size, 9)), draw((size, 16)), draw((5, 16))
    expected = tall + matrix[:, 2:7] @ short
    products.add_product(matrix, 2, short, tall)
    np.testing.assert_allclose(tall, expected, atol=1e-5)
    expected = short + matrix[:, 2:7].T @ tall
    products.add_transposed_product(matrix, 2, tall, short)
    np.testing.assert_allclose(short, expected, atol=1e-4)


def _random(rows, columns, density=0.05):
    return sparse.random_array((rows, columns), density=density, rng=0, dtype=np.float32).tocsr()


@pytest.mark.parametrize(
    "matrix",
    [
        _random(700, 700),
        _random(900, 400),
        _random(400, 900),
        _random(30, 500),
        _random(600, 7, 0.3) @ _random(7, 600, 0.3),
        sparse.eye_array(500, dtype=np.float32).tocsr(),
        sparse.diags_array(1e4 / np.arange(1, 601, dtype=np.float32) ** 1.5).tocsr()
        @ _random(600, 600),
    ],
    ids=["square", "tall", "wide", "small", "low rank", "equal values", "steep"],
)
def test_svd_agrees_with_lapack(matrix):
    dense = matrix.toarray().astype(float)
    expected = np.linalg.svd(dense, compute_uv=False)
    left, values, right = truncated_svd(matrix, 20, 0, Run())
    np.testing.assert_allclose(values, expected[:20], rtol=2e-4, atol=1e-5 * expected[0])
    error = np.linalg.norm(dense - left * values @ right.T)
    assert error == pytest.approx(np.linalg.norm(expected[20:]), rel=1e-4, abs=1e-4 * expected[0])
    np.testing.assert_allclose(left.T @ left, np.diag(values > 0), atol=2e-3)


def test_the_svd_is_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(svd, "_SLAB_ROWS", 150)
    monkeypatch.setattr(svd, "_TASK_CELLS", 5000)
    matrix = _random(501, 499)
    alone, together = (truncated_svd(matrix, 20, 0, Run(threads=n)) for n in (1, 3))
    assert [part.tobytes() for part in alone] == [part.tobytes() for part in together]
    expected = np.linalg.svd(matrix.toarray(), compute_uv=False)[:20]
    np.testing.assert_allclose(alone[1], expected, rtol=1e-5)
