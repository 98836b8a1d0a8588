"""t-SNE and UMAP beside openTSNE and umap-learn, which get the same neighbors and the same start.

Each map is drawn in a new process with no compiled code at hand, and timed from its first import.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

THREADS, PERPLEXITY, NEIGHBORS = 2, 30, 15
PEERS = {"tsne": "openTSNE", "umap": "umap-learn"}
FIRST_MAP_SECONDS = 10
# How much worse than the peer's a map may be: the first two as differences, the last as a ratio.
TOLERANCE = {"trustworthiness": 0.01, "recall": 0.02, "divergence": 1.03}


def ours(method, units, dimensions):
    from embeddings.core.geometry import layouts
    from embeddings.core.run import Run

    start, run = layouts.pca(units, dimensions)[0], Run(threads=THREADS)
    if method == "tsne":
        return layouts.tsne(units, start, PERPLEXITY, run)
    return layouts.umap(units, start, NEIGHBORS, run)


def peer(method, units, dimensions):
    from embeddings.core.geometry import layouts

    start = layouts.pca(units, dimensions)[0]
    if method == "tsne":
        from openTSNE import TSNE, initialization

        way = "fft" if dimensions == 2 and len(units) > 4000 else "bh"
        model = TSNE(dimensions, negative_gradient_method=way, n_jobs=THREADS, random_state=0)
        start = initialization.rescale(start)
        return np.asarray(model.fit(affinities=peer_affinities(units), initialization=start))
    with warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        model = UMAP(
            NEIGHBORS,
            dimensions,
            metric="cosine",
            init=start,
            precomputed_knn=graph_with_selves(units),
            force_approximation_algorithm=True,
            random_state=0,
        )
        return model.fit_transform(start)


def graph_with_selves(units):
    from embeddings.core.geometry import layouts

    found, distances = layouts.nearest(units, NEIGHBORS - 1)
    return np.column_stack([np.arange(len(found)), found]), np.insert(distances, 0, 0, axis=1)


def peer_affinities(units):
    from openTSNE import affinity, nearest_neighbors

    from embeddings.core.geometry import layouts

    graph = nearest_neighbors.PrecomputedNeighbors(*layouts.nearest(units, 3 * PERPLEXITY))
    return affinity.PerplexityBasedNN(knn_index=graph, perplexity=PERPLEXITY)


def quality(method, units, places):
    """Trustworthiness, the share of 15 neighbors that the map keeps, and t-SNE's divergence."""
    from scipy.spatial.distance import pdist
    from sklearn.manifold import trustworthiness
    from sklearn.neighbors import kneighbors_graph

    kept = kneighbors_graph(units, NEIGHBORS).multiply(kneighbors_graph(places, NEIGHBORS))
    scores = {
        "trustworthiness": trustworthiness(units, places, n_neighbors=NEIGHBORS),
        "recall": kept.sum() / len(units) / NEIGHBORS,
    }
    if method == "tsne":
        pairs = peer_affinities(units).P.tocoo()
        weights = 1 / (1 + ((places[pairs.row] - places[pairs.col]) ** 2).sum(axis=1))
        total = 2 * (1 / (1 + pdist(places, "sqeuclidean"))).sum()
        scores["divergence"] = pairs.data @ np.log(pairs.data.clip(1e-300) * total / weights)
    return scores


def is_as_good(scores, peers):
    return all(
        score <= peers[name] * TOLERANCE[name]
        if name == "divergence"
        else score >= peers[name] - TOLERANCE[name]
        for name, score in scores.items()
    )


def in_a_new_process(who, method, units):
    """The seconds of the first map and of a second one, and the first map's scores."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "units.npy"), units)
        empty_caches = {"XDG_CACHE_HOME": folder, "NUMBA_CACHE_DIR": folder}
        command = [sys.executable, "-m", __name__, who, method, folder]
        times = subprocess.check_output(
            command, cwd=Path(__file__).parents[2], env=os.environ | empty_caches
        )
        return *map(float, times.split()), quality(method, units, np.load(Path(folder, "map.npy")))


def run(corpus, sizes=(1000, 10_000)):
    from tests.benchmarks import contestants

    rows = contestants.ours(corpus, "ppmi-svd", dim=100, window=5)[2][: max(sizes)]
    units, lines = rows / np.linalg.norm(rows, axis=1, keepdims=True), []
    for method, name in PEERS.items():
        for size in sizes:
            first, again, scores = in_a_new_process("ours", method, units[:size])
            peer_first, peer_again, peers = in_a_new_process("peer", method, units[:size])
            target, met = (
                (f"{FIRST_MAP_SECONDS} s", first <= FIRST_MAP_SECONDS)
                if size == min(sizes)
                else ("no slower", again <= peer_again)
            )
            compared = ", ".join(
                f"{key} {scores[key]:.3f} against {peers[key]:.3f}" for key in peers
            )
            lines.append(
                f"{method} of {size:,} words: the first in {first:.1f} s and the next in "
                f"{again:.1f} s, against {name}'s {peer_first:.1f} s and {peer_again:.1f} s "
                f"({'meets' if met else 'SHORT OF'} {target}); {compared} "
                f"({'meets' if is_as_good(scores, peers) else 'SHORT OF'} equal quality)"
            )
    return "\n".join(lines)


if __name__ == "__main__":
    who, method, folder = sys.argv[1:]
    units = np.load(Path(folder, "units.npy"))
    for _ in range(2):
        began = time.perf_counter()
        places = globals()[who](method, units, 2)
        print(time.perf_counter() - began)
    np.save(Path(folder, "map.npy"), places)
