"""Ways to flatten unit vectors into two or three dimensions, and to group them."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds

from embeddings.core.run import Run
from embeddings.core.vectors import Rows, dense

# t-SNE and UMAP build a neighbor graph, which is meaningless for fewer points than this.
FEWEST_FOR_GRAPH = 5
_BLOCK, _STRAND = 512, 16
# A row is placed among this many, within about this share of the map's width from the nearest.
_PLACED_AMONG, _PLACING_REACH, _PLACING_SHARPNESS = 5, 0.07, 10


def pca(units: Rows, dimensions: int) -> tuple[np.ndarray, float]:
    """The first principal components, and the share of the variance that they hold."""
    size, mean = units.shape[0], np.asarray(units.mean(axis=0), float)
    variance = float((units * units).sum(dtype=float) - size * mean @ mean)
    points = np.zeros((size, dimensions))
    if variance < 1e-6 * size:
        return points, 1.0
    if min(units.shape) > _BLOCK:
        # We subtract the mean inside each product, because centring the rows would make them dense.
        centred = LinearOperator(
            units.shape,
            lambda v: units @ v.ravel() - mean @ v.ravel(),
            lambda u: units.T @ u.ravel() - mean * u.sum(),
            dtype=float,
        )
        left, values, _ = svds(centred, dimensions, rng=0)
        found = (left * values)[:, np.argsort(-values)]
    elif size <= units.shape[1]:
        gram = dense(units @ units.T).astype(float)
        gram += gram.mean() - gram.mean(axis=0) - gram.mean(axis=1)[:, None]
        squares, left = np.linalg.eigh(gram)
        found = (left * np.sqrt(squares.clip(0)))[:, ::-1][:, :dimensions]
    else:
        rows = dense(units) - mean
        found = rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :dimensions]
    # The sign of a principal axis is arbitrary. We fix it so that the picture is the same each
    # time.
    signs = np.sign(found[abs(found).argmax(axis=0), range(found.shape[1])])
    points[:, : found.shape[1]] = found * signs
    return points, min(1.0, float((points**2).sum() / variance))


def _smallest(rows: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's `k` smallest. Partitioning a long row is slow, so we fold it into
    strands, and look only in the `k` whose own smallest are least."""
    count, width = len(rows), rows.shape[1] // _STRAND
    if width < 20 * k:
        return np.argpartition(rows, k - 1, axis=1)[:, :k]
    least = rows[:, : _STRAND * width].reshape(count, _STRAND, width).min(axis=1)
    columns = (_smallest(least, k)[:, :, None] + width * np.arange(_STRAND)).reshape(count, -1)
    rest = np.tile(np.arange(_STRAND * width, rows.shape[1]), (count, 1))
    columns = np.hstack([columns, rest])
    within = np.argpartition(np.take_along_axis(rows, columns, 1), k - 1, axis=1)[:, :k]
    return np.take_along_axis(columns, within, 1)


def nearest(units: Rows, k: int, groups: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's exact `k` nearest rows outside its own group, and their cosine distances."""
    found, distances = [], []
    for at in range(0, units.shape[0], _BLOCK):
        block = dense(-units[at : at + _BLOCK] @ units.T)
        if groups is None:
            np.fill_diagonal(block[:, at:], np.inf)
        else:
            block[groups[at : at + _BLOCK, None] == groups] = np.inf
        close = _smallest(block, k)
        close = np.take_along_axis(close, np.take_along_axis(block, close, 1).argsort(1), 1)
        found.append(close)
        distances.append((1 + np.take_along_axis(block, close, 1)).clip(0))
    return np.concatenate(found), np.concatenate(distances)


def purity(
    categories: Sequence[str], closest: Sequence[int], groups: Sequence[int] | None = None
) -> dict[str, float] | None:
    """The share of points whose nearest point has the same category, and the share expected by
    chance."""
    kinds, sizes = np.unique(categories, return_inverse=True, return_counts=True)[1:]
    if len(sizes) < 2:
        return None
    own = np.ones(len(kinds)) if groups is None else np.bincount(groups)[list(groups)]
    return {
        "share": float(np.mean(kinds[list(closest)] == kinds)),
        "chance": float(np.mean((sizes[kinds] - own) / (len(kinds) - own))),
    }


def tsne(units: Rows, start: np.ndarray, perplexity: float, run: Run) -> np.ndarray:
    from embeddings.core.geometry import graph_layouts

    found, distances = nearest(units, int(3 * perplexity))
    return graph_layouts.tsne(found, distances, _jitter(start), perplexity, run)


def umap(units: Rows, start: np.ndarray, neighbors: int, run: Run | None = None) -> np.ndarray:
    from embeddings.core.geometry import graph_layouts

    # UMAP counts a point as its own first neighbor.
    found, distances = nearest(units, neighbors - 1)
    return graph_layouts.umap(found, distances, _jitter(start), run or Run())


def on_same_axes(units: np.ndarray, places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Where other rows lie on the plane in which `pca` put the units at these places."""
    mean = units.mean(axis=0)
    axes = (units - mean).T @ places / np.sum(places**2, axis=0).clip(1e-12)
    return np.asarray((others - mean) @ axes.astype(others.dtype))


def beside_nearest(units: np.ndarray, places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Places for other rows on a map of the units. Each goes among its nearest, less those that lie
    in another part of the map, which would pull it into empty space."""
    cosines, rows = others @ units.T, np.arange(len(others))
    near, weights = [], []
    for _ in range(min(_PLACED_AMONG, len(units))):
        near.append(places[best := cosines.argmax(axis=1)])
        weights.append(cosines[rows, best])
        cosines[rows, best] = -np.inf
    reach = _PLACING_REACH * np.ptp(places, axis=0).max() + 1e-9
    apart = np.linalg.norm(np.array(near) - near[0], axis=2) / reach
    shares = np.exp(_PLACING_SHARPNESS * (np.array(weights) - weights[0]) - apart**2)
    placed = np.einsum("kn,knd->nd", shares / shares.sum(axis=0), near)
    # Without this, the rows that have only one near would all cover its dot.
    return np.asarray(placed + np.random.default_rng(0).normal(0, reach / 20, placed.shape))


def _jitter(points: np.ndarray) -> np.ndarray:
    return points + np.random.default_rng(0).normal(0, 1e-4, points.shape)


def clusters(units: Rows, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Cluster by k-means in the full space. Returns each row's cluster, numbered from the largest
    down, and the row's dot product with that cluster's centre."""
    from sklearn.cluster import KMeans

    if not isinstance(units, np.ndarray):
        units = sparse.csr_array(
            (units.data, units.indices.astype(np.int32), units.indptr.astype(np.int32)), units.shape
        )
    with warnings.catch_warnings(action="ignore"):
        model = KMeans(min(count, units.shape[0]), n_init=4, random_state=0).fit(units)
    by_size = np.argsort(-np.bincount(model.labels_), kind="stable")
    central = (units @ model.cluster_centers_.T)[range(units.shape[0]), model.labels_]
    return np.argsort(by_size)[model.labels_], central
