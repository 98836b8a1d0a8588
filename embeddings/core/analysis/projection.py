"""Where do the commonest words lie, flattened onto a plane?"""

from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator
from scipy import sparse
from threadpoolctl import threadpool_limits

from embeddings.core import limits
from embeddings.core.analysis.analysis import Analysis, Data, Subject
from embeddings.core.params import Params, param
from embeddings.core.run import Run
from embeddings.core.vectors import Rows

_FEWEST_FOR_TSNE = 5
_PERPLEXITY = 30
_EARLY_STEPS, _LATE_STEPS, _STEPS_PER_REPORT = 250, 500, 25


class ProjectionParams(Params):
    method: Literal["pca", "tsne"] = param(
        "pca", "Method", "", choices={"pca": "PCA", "tsne": "t-SNE"}
    )
    words: int = param(500, "Commonest words", "", ge=1, le=limits.PROJECTED_WORDS)
    perplexity: float = param(
        _PERPLEXITY, "Perplexity", "", only_when={"method": ["tsne"]}, ge=1, le=200
    )

    @model_validator(mode="after")
    def _one_result_for_pca(self) -> Self:
        if self.method == "pca":
            self.__dict__["perplexity"] = _PERPLEXITY
        return self


def compute(subject: Subject, params: ProjectionParams, run: Run) -> Data:
    vectors = subject.vectors
    run.begin("Projecting")
    chosen = np.flatnonzero(vectors.lengths)[: params.words]
    # At unit length, distance in the picture stands for cosine and not for frequency.
    units = sparse.diags_array(1 / vectors.lengths[chosen]) @ vectors.rows[chosen]
    method = params.method if len(chosen) >= _FEWEST_FOR_TSNE else "pca"
    # Each word's perplexity is spread over three times as many neighbors.
    perplexity = min(params.perplexity, (len(chosen) - 1) / 3) if method == "tsne" else None
    with threadpool_limits(run.threads):
        points, explained = _pca(units)
        if perplexity:
            points = _tsne(units, points, perplexity, run)
    return {
        "method": method,
        "perplexity": perplexity,
        "explained": None if perplexity else explained,
        "points": [
            {"word": vectors.words[index], "x": x, "y": y}
            for index, (x, y) in zip(chosen, points.astype(float).round(5).tolist(), strict=True)
        ],
    }


def _pca(units: Rows) -> tuple[np.ndarray, float]:
    """The first two principal components, and the share of the variance that they hold."""
    from sklearn.decomposition import PCA

    points = np.zeros((units.shape[0], 2))
    if isinstance(units, sparse.sparray) and min(units.shape) < 3:
        units = units.toarray()
    if len(points) < 2 or not (units[1:] != units[:-1]).sum():
        return points, 1.0
    solver = "full" if isinstance(units, np.ndarray) else "arpack"
    pca = PCA(min(2, *units.shape), svd_solver=solver, random_state=0)
    points[:, : pca.n_components] = pca.fit_transform(units)
    return points, min(1.0, float(pca.explained_variance_ratio_.sum()))


def _tsne(units: Rows, start: np.ndarray, perplexity: float, run: Run) -> np.ndarray:
    from openTSNE import TSNE, initialization
    from sklearn.metrics.pairwise import cosine_distances

    reports = 0

    def report(*_: Any) -> None:
        nonlocal reports
        reports += 1
        run.report(reports * _STEPS_PER_REPORT / (_EARLY_STEPS + _LATE_STEPS))

    jittered = start + np.random.default_rng(0).normal(0, 1e-4, start.shape)
    tsne = TSNE(
        perplexity=perplexity,
        metric="precomputed",
        initialization=initialization.rescale(jittered),
        early_exaggeration_iter=_EARLY_STEPS,
        n_iter=_LATE_STEPS,
        callbacks=report,
        callbacks_every_iters=_STEPS_PER_REPORT,
        n_jobs=run.threads,
        random_state=0,
    )
    return np.asarray(tsne.fit(cosine_distances(units)))


ANALYSIS = Analysis("projection", ProjectionParams, f"{__name__}:compute", slow=True)
