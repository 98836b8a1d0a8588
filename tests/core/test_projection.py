import numpy as np
import pytest
from scipy.spatial.distance import cdist

from embeddings.analyses import projection
from embeddings.analyses.shared.analysis import QUICK_SECONDS, SHORT_SECONDS
from embeddings.core.questions.subject import Subject
from embeddings.core.vectors import Vectors
from tests.asking import ask

WORDS = [f"w{n}" for n in range(700)]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 12)).astype(np.float32)


@pytest.fixture
def vectors(layout):
    return Vectors(WORDS, layout(ROWS))


def points(data):
    return np.array([[p[axis] for axis in "xyz" if axis in p] for p in data["points"]])


def units(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("shape", [(100, 12), (10, 40), (600, 520)])
def test_pca_equals_numpys(layout, shape):
    rows = np.random.default_rng(0).normal(size=shape) * np.geomspace(1, 1e-3, shape[1])
    left, values, _ = np.linalg.svd(units(rows) - units(rows).mean(0), full_matrices=False)
    vectors = Vectors(WORDS[: shape[0]], layout(rows.astype(np.float32)))
    data = ask(vectors, "projection", words=shape[0], view="3d")
    np.testing.assert_allclose(np.abs(points(data)), np.abs(left * values)[:, :3], atol=1e-3)
    assert data["explained"] == pytest.approx((values[:3] ** 2).sum() / (values**2).sum(), abs=1e-4)


@pytest.mark.parametrize("view", ["2d", "3d"])
@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_neighbor_methods_keep_clusters_that_pca_mixes(layout, method, view):
    cluster = np.arange(200) % 20
    rows = np.eye(20)[cluster] + np.random.default_rng(0).normal(0, 0.12, (200, 20))
    vectors = Vectors(WORDS[:200], layout(rows.astype(np.float32)))

    def purity(distances):
        return np.mean(cluster[distances.argsort()[:, 1]] == cluster)

    def purity_of_map(method):
        data = ask(vectors, "projection", method=method, view=view, perplexity=8, neighbors=8)
        return purity(cdist(points(data), points(data)))

    # The map must win back nine tenths of what PCA loses against the full space.
    full, flat = purity(cdist(rows, rows, "cosine")), purity_of_map("pca")
    assert full - purity_of_map(method) < (full - flat) / 10


@pytest.mark.parametrize("words", [1, 2, 3, 5])
@pytest.mark.parametrize("method", ["pca", "tsne", "umap"])
@pytest.mark.parametrize("view", ["2d", "3d"])
def test_a_few_words_project(vectors, words, method, view):
    drawn = points(ask(vectors, "projection", method=method, words=words, view=view, clusters=3))
    assert drawn.shape == (words, int(view[0]))
    assert np.isfinite(drawn).all()


def test_own_axes_are_cosines_with_the_sums(vectors):
    data = ask(vectors, "projection", method="axes", x="w1 - w2", y="w3", words=50)
    directions = [units(ROWS)[1] - units(ROWS)[2], ROWS[3]]
    np.testing.assert_allclose(points(data), 1 - cdist(ROWS[:50], directions, "cosine"), atol=1e-4)
    data = ask(vectors, "projection", method="axes", x="w1 - nonesuch", y="w3")
    assert (data["points"], data["missing"][0]["typed"]) == ([], "nonesuch")


def test_a_neighborhood(vectors):
    drawn = ask(vectors, "projection", source="near", word="w5", words=9)["points"]
    nearest = cdist(ROWS[5:6], ROWS, "cosine")[0].argsort()[:9]
    assert [point["word"] for point in drawn] == [WORDS[n] for n in nearest]


def test_categories_and_clusters_are_judged_in_the_full_space(layout):
    rows = np.float32([[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 1, 0.1], [1, 0, 0.3]])
    vectors = Vectors(list("abcde"), layout(rows))
    data = ask(vectors, "projection", source="lists", lists="p: a b zz\nq: c d e", clusters=2)
    assert data["purity"] == {
        "share": 0.8,
        "chance": pytest.approx(0.4),
        "strays": [{"word": "e", "nearest": "a"}],
    }
    assert [point["cluster"] for point in data["points"]] == [1, 1, 2, 2, 1]
    assert [entry["typed"] for entry in data["missing"]] == ["zz"]


def test_the_largest_projection_does_not_wait_behind_training():
    vectors = Vectors([f"w{n}" for n in range(10_000)], np.ones((10_000, 300), np.float32))
    largest = projection.ProjectionParams(method="tsne", view="3d", words=10_000, clusters=16)
    assert QUICK_SECONDS < projection.ANALYSIS.seconds(Subject(vectors), largest) <= SHORT_SECONDS
