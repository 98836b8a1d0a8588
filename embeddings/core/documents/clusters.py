"""Finds themes among texts' vectors.

Each vector is first averaged with its neighbors' a few times, which draws a theme together whatever
its shape. k-means then cuts a sample into some hundreds of small cells, and Ward's method joins
those into a tree. A theme is a branch of that tree. Any text belongs to the nearest cell.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.core.geometry import neighborhoods
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.predictor import Predictor
from embeddings.core.statistics.cells import sums_by

# The cells are found on this many texts. Finding their neighbors takes quadratic time.
SAMPLE = 16_000
_CELLS, _K_MEANS_STEPS, _SMOOTHING_STEPS = 600, 5, 5
# A trace of each text's own vector is kept, or a tight group would become a single point.
_OWN_SHARE = 0.1
# Of modularity. Under 1, a group must fall apart more clearly before it counts as two.
_RESOLUTION = 0.75
_APART, _NEARLY_BEST = 0.999, 0.92


def means_by(codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sizes = np.bincount(codes)
    return np.asarray(sums_by(codes, rows, len(sizes)) / sizes.clip(1)[:, None], np.float32)


def _renumbered(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]


def ward(means: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    """Join the two groups whose union adds least to the variance, again and again. Yields each
    group's branch at every level, from all apart down to one. SciPy's takes no sizes."""
    sizes, branches = sizes.astype(float), np.arange(len(sizes))
    products = means.astype(float) @ means.T
    squares = products.diagonal()
    costs = (squares[:, None] + squares - 2 * products) / (1 / sizes[:, None] + 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    yield branches
    for _ in range(len(sizes) - 1):
        a, b = divmod(int(costs.argmin()), len(sizes))
        joined = (sizes[a] + sizes) * costs[a] + (sizes[b] + sizes) * costs[b] - sizes * costs[a, b]
        costs[a] = costs[:, a] = joined / (sizes[a] + sizes[b] + sizes)
        costs[b] = costs[:, b] = np.inf
        sizes[a] += sizes[b]
        yield (branches := np.where(branches == b, a, branches))


def cut(means: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """Each group's branch, from 0, where the tree has `count` of them or as many as it can."""
    return _renumbered(list(ward(means, sizes))[-min(count, len(sizes))])


@dataclass(frozen=True)
class Cells:
    # The mean of each cell's own vectors, and of its smoothed ones.
    centres: np.ndarray
    smoothed: np.ndarray
    sizes: np.ndarray
    # How many links of the graph join each pair of cells.
    links: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, themes: int = 0) -> "Cells":
        """`themes` is how many will be asked for, if that is known."""
        # Copies of one text would be each other's only neighbors.
        rows = rows[list({row.tobytes(): n for n, row in enumerate(rows)}.values())]
        reduced = smoothed = neighborhoods.reduced(rows)
        # Where a theme has few texts, their further neighbors are in other themes.
        room = len(rows) // (2 * (themes or round(len(rows) ** 0.5 / 2 + 1)))
        graph = neighborhoods.graph(reduced, int(np.clip(room, 2, neighborhoods.NEIGHBORS)))
        for _ in range(_SMOOTHING_STEPS):
            smoothed = unit(graph @ smoothed)
        smoothed = unit(smoothed + _OWN_SHARE * reduced)
        means = smoothed[np.random.default_rng(0).permutation(len(rows))[:_CELLS]]
        for _ in range(_K_MEANS_STEPS):
            codes = _renumbered((smoothed @ means.T).argmax(axis=1))
            means = unit(means_by(codes, smoothed))
        # From here on a text's cell depends on its own vector alone, as a new text's will.
        centres = means_by(codes, rows)
        used, codes = np.unique(_nearest(centres).scores(rows).argmax(axis=1), return_inverse=True)
        edges = graph.tocoo()
        links = sparse.coo_array((edges.data, (codes[edges.row], codes[edges.col]))).toarray()
        return cls(centres[used], means_by(codes, smoothed), np.bincount(codes), links)

    def predictor(self, names: list[str] | None = None) -> Predictor:
        return _nearest(self.centres, names)

    def themes(self, count: int) -> np.ndarray:
        """Each cell's theme."""
        return cut(self.smoothed, self.sizes, count)

    def halves(self, cells: np.ndarray) -> np.ndarray:
        """For each of these cells, 0 or 1."""
        return cut(self.smoothed[cells], self.sizes[cells], 2)

    def suggested(self, most: int) -> int:
        """The number of themes that best keeps neighbors together, by modularity."""
        shares = self.links / self.links.sum()

        levels = list(ward(self.smoothed, self.sizes))[::-1][:most]
        inside = np.array([shares[each[:, None] == each].sum() for each in levels])
        by_chance = np.array(
            [np.sum(np.bincount(each, shares.sum(axis=1)) ** 2) for each in levels]
        )
        modularities = inside - _RESOLUTION * by_chance
        # Cutting up any large group raises it a little, so groups that stand wholly apart win ties.
        is_apart = (inside > _APART) & (modularities >= _NEARLY_BEST * modularities.max())
        return 1 + int(np.where(is_apart | ~is_apart.any(), modularities, -np.inf).argmax())


def _nearest(centres: np.ndarray, names: list[str] | None = None) -> Predictor:
    return Predictor(names=names or [], weights=centres, biases=-np.sum(centres**2, axis=1) / 2)
