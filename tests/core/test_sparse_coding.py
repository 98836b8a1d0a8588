import numpy as np
from sklearn.linear_model import orthogonal_mp

from embeddings.core.analysis.tools import sparse_coding
from embeddings.core.analysis.tools.averaging import unit
from embeddings.core.run import Run

RNG = np.random.default_rng(0)
ATOMS = unit(RNG.normal(size=(40, 30))).astype(np.float32)


def test_the_pursuit_is_scikit_learns():
    rows = RNG.normal(size=(50, 30)).astype(np.float32)
    chosen, weights = sparse_coding.pursue(rows, ATOMS, 4)
    codes = np.zeros((50, 40))
    np.put_along_axis(codes, chosen, weights, axis=1)
    np.testing.assert_allclose(
        codes, orthogonal_mp(ATOMS.T, rows.T, n_nonzero_coefs=4).T, atol=1e-3
    )


def test_planted_atoms_are_learned():
    rows = np.float32(
        [RNG.normal(size=3) @ ATOMS[RNG.choice(40, 3, replace=False)] for _ in range(2000)]
    )
    learned = sparse_coding.learn(rows, 40, 3, Run())
    assert np.mean(abs(ATOMS @ learned.T).max(axis=1) > 0.97) > 0.8
