"""t-SNE (van der Maaten and Hinton 2008) and UMAP (McInnes, Healy and Melville 2018).

Both turn each point's nearest neighbors into a weighted graph, and then move the points so that
the graph's edges are short. They give the same map on any number of threads.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from embeddings.core.methods.kernels.maps import tsne_forces, umap_epoch
from embeddings.core.run import Run

# t-SNE's exaggeration of the pull between neighbors, and its number of steps, in each phase.
_PHASES = ((12, 250), (1, 500))
_MOMENTUM = 0.8
_LONGEST_STEP = 5
_STARTING_SPREAD = 1e-4
# Below this much work, handing it to another thread costs more than it saves.
_TASK_PAIRS = 2**23

_EPOCHS = 500
_STARTING_WIDTH = 10


def tsne(
    neighbors: np.ndarray, distances: np.ndarray, start: np.ndarray, perplexity: float, run: Run
) -> np.ndarray:
    """Descend the exact gradient, with the learning rate of Belkina et al. (2019).

    The push between all pairs takes quadratic time. But it runs in vector registers, so up to the
    largest map that is allowed it is quicker than the usual approximations of it.
    """
    affinities = tsne_affinities(neighbors, distances, perplexity)
    places = _on_three_axes(start * (_STARTING_SPREAD / start[:, 0].std()))
    velocity, gains = np.zeros_like(places), np.ones_like(places)
    exaggerations = [exaggeration for exaggeration, steps in _PHASES for _ in range(steps)]
    for step, exaggeration in enumerate(exaggerations, 1):
        gradient = tsne_gradient(places, affinities, exaggeration, run)
        # A coordinate speeds up while it keeps going downhill, and slows down when it overshoots.
        gains = np.where(velocity * gradient < 0, gains + 0.2, gains * 0.8 + 0.01)
        velocity = _MOMENTUM * velocity - len(start) / exaggeration * gains * gradient
        velocity *= _LONGEST_STEP / np.linalg.norm(velocity, axis=0).clip(_LONGEST_STEP)
        places += velocity
        places -= places.mean(axis=1, keepdims=True)
        run.report(step / len(exaggerations))
    return places[: start.shape[1]].T


def tsne_affinities(
    neighbors: np.ndarray, distances: np.ndarray, perplexity: float
) -> sparse.csr_array:
    """Symmetric probabilities of pairs, from a Gaussian around each point that is as wide as gives
    it the `perplexity`."""

    def perplexities(weights: np.ndarray) -> np.ndarray:
        shares = weights / weights.sum(axis=1, keepdims=True)
        return np.exp(-(shares * np.log(shares.clip(1e-30))).sum(axis=1))

    squares = distances**2
    weights = _decayed(squares - squares[:, :1], perplexities, perplexity)
    graph = _graph(neighbors, weights / weights.sum(axis=1, keepdims=True))
    return ((graph + graph.T) / (2 * len(neighbors))).astype(np.float32)


def tsne_gradient(
    places: np.ndarray, affinities: sparse.csr_array, exaggeration: float, run: Run
) -> np.ndarray:
    """A quarter of the gradient of the Kullback–Leibler divergence. Learning rates are customarily
    given for that."""
    size = places.shape[1]
    pulls, pushes, totals = np.empty_like(places), np.empty_like(places), np.empty_like(places[0])
    graph = affinities.indptr, affinities.indices, affinities.data
    firsts = range(0, size, max(1, _TASK_PAIRS // size))

    def work(first: int) -> None:
        tsne_forces(places, *graph, first, min(first + firsts.step, size), pulls, pushes, totals)

    list((run.in_order if len(firsts) > 1 else map)(work, firsts))
    return exaggeration * pulls - pushes / totals.sum()


def umap(neighbors: np.ndarray, distances: np.ndarray, start: np.ndarray, run: Run) -> np.ndarray:
    """Stochastic descent with negative sampling, at a rate that falls from 1 to 0."""
    edges = umap_memberships(neighbors, distances).tocoo()
    heads, tails = edges.row.astype(np.int32), edges.col.astype(np.int32)
    places = _on_three_axes(_STARTING_WIDTH * (start - start.min(axis=0)) / np.ptp(start, axis=0))
    for epoch, seed in enumerate(np.random.default_rng(0).integers(2**63, size=_EPOCHS)):
        # An edge is used in a share of the epochs that equals its weight, at even intervals.
        due = np.flatnonzero(np.floor((epoch + 1) * edges.data) > np.floor(epoch * edges.data))
        umap_epoch(places, heads[due], tails[due], np.float32(1 - epoch / _EPOCHS), seed)
        run.report((epoch + 1) / _EPOCHS)
    return places[: start.shape[1]].T


def umap_memberships(neighbors: np.ndarray, distances: np.ndarray) -> sparse.csr_array:
    """The fuzzy union of all neighborhoods. In each, the nearest distinct point has the weight 1,
    and the weights sum to log₂ of its size, in which the point itself counts."""
    nearest = np.where(distances > 0, distances, np.inf).min(axis=1, keepdims=True)
    target = np.log2(neighbors.shape[1] + 1)
    weights = _decayed((distances - nearest).clip(0), lambda each: each.sum(axis=1), target)
    graph = _graph(neighbors, weights)
    return graph + graph.T - graph * graph.T


def _decayed(
    gaps: np.ndarray, measure: Callable[[np.ndarray], np.ndarray], target: float
) -> np.ndarray:
    """exp(−gap / width), with a width for each row at which `measure` of the row is `target`. The
    measure must grow with the width. We find the width's logarithm by bisection."""
    log_widths = np.full((len(gaps), 1), -8, np.float32)
    for halvings in range(20):
        weights = np.exp(gaps * -np.exp(-log_widths))
        log_widths -= np.sign(measure(weights) - target)[:, None] * (8 / 2**halvings)
    return weights


def _graph(neighbors: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    size, count = neighbors.shape
    starts = np.arange(0, size * count + 1, count, dtype=np.int32)
    cells = weights.ravel(), neighbors.ravel().astype(np.int32), starts
    return sparse.csr_array(cells, shape=(size, size)).sorted_indices()


def _on_three_axes(points: np.ndarray) -> np.ndarray:
    places = np.zeros((3, len(points)), np.float32)
    places[: points.shape[1]] = points.T
    return places
