import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.methods.word2vec import bags
from embeddings.core.vector_parts.subwords import ngram_hashes
from embeddings.core.vectors import Vectors
from tests import data
from tests.core.test_analyses import ask
from tests.training import train


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("abé王🙂", min_size=1, max_size=9), min_size=1, max_size=4),
    st.integers(1, 4),
    st.integers(0, 3),
)
def test_ngrams_hash_as_fasttexts_do(words, min_n, more):
    owners, hashes = ngram_hashes(words, min_n, min_n + more, 2_000_000)
    for index, word in enumerate(words):
        assert sorted(hashes[owners == index]) == sorted(
            ft_ngram_hashes(word, min_n, min_n + more, 2_000_000)
        )


@pytest.fixture(scope="module")
def vectors(topics, tmp_path_factory):
    train(topics, "fasttext", dim=16, epochs=10)[0].save(
        folder := tmp_path_factory.mktemp("fasttext")
    )
    return Vectors.load(folder)


def test_the_table_has_a_row_for_each_ngram_of_the_corpus(vectors):
    marked = [f"<{word}>" for word in vectors.words]
    ngrams = {
        word[i : i + n] for word in marked for n in range(3, 7) for i in range(len(word) - n + 1)
    }
    assert vectors.subwords.rows.shape == (len(ngrams), 16)


def test_a_misspelt_word_gets_a_vector_and_is_marked(vectors):
    answer = ask(vectors, "neighbors", word="Hammmers", top=3)
    assert answer["query"] == {"word": "hammmers", "count": None, "rank": None, "unseen": True}
    assert {row["word"] for row in answer["neighbors"]} <= set(data.TOPICS["tools"])
    terms = ask(vectors, "analogies", a="apple", b="cherrys", c="saw")["terms"]
    assert [term["unseen"] for term in terms] == [False, False, True]


def test_a_word_with_no_known_ngram_is_missing(vectors):
    assert ask(vectors, "neighbors", word="qqqq")["missing"]


def test_too_many_ngrams_share_rows(topics, monkeypatch):
    monkeypatch.setattr(bags, "MOST_NGRAM_ROWS", 200)
    vectors, _ = train(topics, "fasttext", dim=16, epochs=10)
    assert len(vectors.subwords.rows) <= 200
    assert (
        vectors.words[np.argmax(vectors.cosines(vectors.subwords.vector("hammers")))]
        in data.TOPICS["tools"]
    )
