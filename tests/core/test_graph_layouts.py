"""t-SNE and UMAP, against autograd, openTSNE and umap-learn."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch
from scipy.optimize import curve_fit

from embeddings.core.errors import Stopped
from embeddings.core.geometry import graph_layouts, layouts
from embeddings.core.methods.kernels import maps as kernels
from embeddings.core.run import Run
from tests.benchmarks import maps

NEEDS_OPENTSNE = pytest.mark.skipif(
    not find_spec("openTSNE"), reason="openTSNE, which has no wheel for Linux on ARM, is missing"
)
# umap-learn compiles itself for over a minute in each new process.
METHODS = [
    pytest.param("tsne", marks=NEEDS_OPENTSNE),
    pytest.param("umap", marks=pytest.mark.accept),
]


def topics(size):
    """Unit rows in clusters of unequal sizes, which overlap."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(30, 20))[rng.zipf(1.3, size) % 30] + rng.normal(0, 0.8, (size, 20))
    return np.float32(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def draw(method, units, run, dimensions=2):
    return getattr(layouts, method)(units, layouts.pca(units, dimensions)[0], 8, run)


@NEEDS_OPENTSNE
def test_tsne_affinities_equal_opentsnes():
    units = topics(300)
    ours = graph_layouts.tsne_affinities(*layouts.nearest(units, 90), 30).toarray()
    np.testing.assert_allclose(ours, maps.peer_affinities(units).P.toarray(), rtol=0.01, atol=1e-9)


@pytest.mark.accept
def test_umap_memberships_equal_umap_learns():
    from umap.umap_ import fuzzy_simplicial_set

    units = topics(300)
    expected = fuzzy_simplicial_set(units, 15, 0, "cosine", {}, *maps.graph_with_selves(units))[0]
    ours = graph_layouts.umap_memberships(*layouts.nearest(units, 14))
    np.testing.assert_allclose(ours.toarray(), expected.toarray(), atol=1e-3)


def test_the_tsne_gradient_equals_autograds():
    affinities = graph_layouts.tsne_affinities(*layouts.nearest(topics(70), 15), 5)
    places = np.random.default_rng(0).standard_normal((3, 70), np.float32)
    points = torch.tensor(places.T, dtype=torch.float64, requires_grad=True)
    weights = 1 / (1 + ((points[:, None] - points) ** 2).sum(2))
    shares = weights / (weights.sum() - 70)
    (-torch.tensor(affinities.toarray()) * shares.log()).sum().backward()
    gradient = graph_layouts.tsne_gradient(places, affinities, 1, Run())
    np.testing.assert_allclose(4 * gradient.T, points.grad, atol=1e-7)


def test_umaps_curve_is_the_fit_to_its_definition():
    distances = np.linspace(0, 3, 300)
    target = np.exp(0.1 - distances).clip(max=1)
    fitted = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distances, target)[0]
    np.testing.assert_allclose([kernels.A, kernels.B], fitted, rtol=1e-3)


def test_a_umap_step_follows_autograds_gradient():
    # All points but the head lie at one place, so it does not matter which are drawn.
    places = np.zeros((3, 100_000), np.float32)
    places[:, 0] = 1, -2, 0.5
    head = torch.tensor(places[:, 0], dtype=torch.float64, requires_grad=True)
    similarity = 1 / (1 + float(kernels.A) * (head @ head) ** float(kernels.B))
    (pull,) = torch.autograd.grad(similarity.log(), head, retain_graph=True)
    (push,) = torch.autograd.grad(kernels.NEGATIVES * (1 - similarity).log(), head)
    kernels.umap_epoch(places, np.int32([0]), np.int32([1]), np.float32(0.5), 0)
    np.testing.assert_allclose(places[:, 0], head.detach() + 0.5 * (pull + push), rtol=1e-3)
    np.testing.assert_allclose(places[:, 1], -0.5 * pull, rtol=1e-3)


@pytest.mark.parametrize("dimensions", [2, pytest.param(3, marks=pytest.mark.accept)])
@pytest.mark.parametrize("method", METHODS)
def test_maps_are_as_good_as_the_peers(method, dimensions, monkeypatch):
    # openTSNE's threads spin while they wait, which is very slow on a busy machine.
    monkeypatch.setattr(maps, "THREADS", 1)
    units = topics(600)
    ours, peers = (
        maps.quality(method, units, who(method, units, dimensions))
        for who in (maps.ours, maps.peer)
    )
    assert maps.is_as_good(ours, peers), (ours, peers)


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_a_map_is_the_same_on_any_number_of_threads(method, monkeypatch):
    alone = draw(method, topics(60), Run(threads=1))
    monkeypatch.setattr(graph_layouts, "_TASK_PAIRS", 25 * 60)
    assert draw(method, topics(60), Run(threads=3)).tobytes() == alone.tobytes()


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_a_map_reports_progress_and_can_be_stopped(method):
    seen = []

    def listen(run):
        seen.append(run.fraction)
        if run.fraction >= 0.5:
            raise Stopped

    with pytest.raises(Stopped):
        draw(method, topics(40), Run(listen))
    assert seen[-1] == 0.5
    assert 0 < np.diff(seen).min() <= np.diff(seen).max() < 0.01


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distinct", [1, 2, 15])
@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_equal_rows_are_drawn_together(method, distinct):
    kinds = np.arange(60) % distinct
    units = np.eye(15, dtype=np.float32)[kinds]
    places = draw(method, units, Run(), 3)
    assert np.isfinite(places).all()
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(60, np.inf))
    # Most rows lie nearest to an equal one. Among 15 kinds, chance does that for one row in 20.
    assert np.mean(kinds[gaps.argmin(axis=1)] == kinds) > 0.5
