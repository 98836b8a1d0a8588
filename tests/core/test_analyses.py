import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.spatial.distance import cdist

from embeddings.core.analysis import analysis_named, evaluate, lookup
from embeddings.core.analysis.analogies import parse_sum
from embeddings.core.analysis.analysis import Subject
from embeddings.core.errors import InputError
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.vectors import Vectors
from tests.benchmarks.contestants import scores
from tests.training import train

WORDS = ["king", "man", "woman", "don't", "kind", "well-known", *(f"w{n}" for n in range(200))]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 12)).astype(np.float32)


@pytest.fixture(params=[np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def layout(request):
    return request.param


@pytest.fixture
def vectors(layout):
    return Vectors(WORDS, layout(ROWS), normalizer=Normalizer("words", True))


@pytest.fixture(scope="module")
def peer():
    peer = KeyedVectors(12)
    peer.add_vectors(WORDS, ROWS)
    return peer


def ask(vectors, name, **params):
    analysis = analysis_named(name)
    return analysis.compute(Subject(vectors), analysis.params.parse(params))


def assert_same(rows, expected, score, tolerance=1e-5):
    assert [row["word"] for row in rows] == [word for word, _ in expected]
    assert [row[score] for row in rows] == pytest.approx(
        [value for _, value in expected], rel=tolerance
    )


def test_neighbors_equal_gensims(vectors, peer):
    assert_same(
        ask(vectors, "neighbors", word="king")["neighbors"],
        peer.most_similar("king", topn=15),
        "cosine",
    )


@pytest.mark.parametrize(
    "question", [{"a": "man", "b": "woman", "c": "king"}, {"sum": "King-man + woman"}]
)
def test_analogies_equal_gensims(vectors, peer, question):
    data, terms = ask(vectors, "analogies", **question), (["king", "woman"], ["man"])
    assert_same(data["3cosadd"], peer.most_similar(*terms, topn=8), "score")
    # gensim's epsilon is smaller than the paper's.
    assert_same(data["3cosmul"][:3], peer.most_similar_cosmul(*terms, topn=3), "score", 0.02)


@pytest.mark.parametrize(("typed", "word"), [(" KING! ", "king"), ("Don’t", "don't")])
def test_queries_pass_through_the_normalizer(vectors, typed, word):
    assert ask(vectors, "neighbors", word=typed)["query"]["word"] == word


@pytest.mark.parametrize(
    ("typed", "reason", "suggestions"),
    [
        ("kign", "unknown", ["king"]),
        ("kinx", "unknown", ["king", "kind"]),
        ("king man", "several words", ["king", "man"]),
        ("?!?!?!?", "unknown", []),
    ],
)
def test_a_missing_word_is_named_with_what_may_be_meant(vectors, typed, reason, suggestions):
    expected = [{"typed": typed, "reason": reason, "suggestions": suggestions}]
    assert ask(vectors, "neighbors", word=typed)["missing"] == expected
    assert ask(vectors, "analogies", a="man", b=typed, c="king")["missing"] == expected


def test_completions(vectors):
    assert lookup.completions(vectors, "KI") == ["king", "kind"]


def test_sums(vectors):
    assert parse_sum(vectors, "-man well-known − -king") == [
        (-1, "man"),
        (1, "well-known"),
        (1, "king"),
    ]
    for question in [{"sum": "king -"}, {"sum": "king - king"}, {"a": "king"}]:
        with pytest.raises(InputError):
            ask(vectors, "analogies", **question)


def test_a_zero_vector_is_never_scored(layout):
    vectors = Vectors(["a", "b", "zero"], layout(np.float32([[1, 0], [-1, 1], [0, 0]])))
    assert [row["word"] for row in ask(vectors, "neighbors", word="a")["neighbors"]] == ["b"]
    assert ask(vectors, "neighbors", word="zero")["missing"][0]["reason"] == "no context"


def points(data):
    return np.array([[point["x"], point["y"]] for point in data["points"]])


def test_pca_equals_numpys(vectors):
    units = ROWS[:100] / np.linalg.norm(ROWS[:100], axis=1, keepdims=True)
    left, values, _ = np.linalg.svd(units - units.mean(0), full_matrices=False)
    data = ask(vectors, "projection", words=100)
    np.testing.assert_allclose(np.abs(points(data)), np.abs(left * values)[:, :2], atol=1e-3)
    assert data["explained"] == pytest.approx((values[:2] ** 2).sum() / (values**2).sum(), abs=1e-4)


def test_tsne_keeps_clusters_that_pca_mixes(layout):
    cluster = np.arange(200) % 20
    rows = np.eye(20)[cluster] + np.random.default_rng(0).normal(0, 0.08, (200, 20))
    vectors = Vectors(WORDS[:200], layout(rows.astype(np.float32)))

    def purity(method):
        drawn = points(ask(vectors, "projection", method=method, perplexity=8))
        return np.mean(cluster[cdist(drawn, drawn).argsort()[:, 1]] == cluster)

    assert purity("pca") < 0.7 < 0.95 < purity("tsne")


@pytest.mark.parametrize("words", [1, 2, 3, 5])
@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_a_few_words_project(vectors, words, method):
    drawn = points(ask(vectors, "projection", method=method, words=words))
    assert drawn.shape == (words, 2)
    assert np.isfinite(drawn).all()


def test_benchmark_scores_equal_gensims(shakespeare, layout, monkeypatch):
    monkeypatch.setattr(evaluate, "LEAST_COVERAGE", 0)
    vectors, _ = train(shakespeare, "ppmi-svd")
    expected = scores(vectors.words, vectors.rows)
    laid_out = Vectors(vectors.words, layout(vectors.rows), normalizer=vectors.normalizer)
    rows = ask(laid_out, "evaluate")["scores"]
    assert [row["score"] for row in rows] == pytest.approx(expected, abs=5e-4)
    assert [row["total"] for row in rows] == [353, 999, 19_544]


def test_too_little_coverage_gives_no_score(vectors):
    assert [row["score"] for row in ask(vectors, "evaluate")["scores"]] == [None] * 3
