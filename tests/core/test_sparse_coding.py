import re

import numpy as np
from sklearn.linear_model import orthogonal_mp

from embeddings.core.analysis import senses
from embeddings.core.analysis.tools import sparse_coding
from embeddings.core.analysis.tools.averaging import unit
from embeddings.core.run import Run
from tests.asking import ask, trained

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


MERGED = """letter+fire horse+dinner church+hair money+window river+dress wine+street doctor+garden
prison+music ship+sister tea+court book+rain gun+marriage boat+smile coach+bed sea+chair dog+ball"""


def test_both_senses_of_merged_tokens_are_found_again(read, novels, novel_vectors):
    """A sense is found if an atom has some of the neighbors that its word had alone. Which senses
    are found turns on rounding, so many pairs are merged."""
    pairs = [pair.split("+") for pair in MERGED.split()]
    merged = {word: "".join(pair) for pair in pairs for word in pair}
    text = re.sub(rf"(?i)\b({'|'.join(merged)})\b", lambda word: merged[word[0].lower()], novels)
    subject = trained(read(text), "ppmi-svd")
    learned = senses.ANALYSIS.start(subject, senses.SensesParams(), Run())

    def found(token, word):
        atoms = senses.finish(subject, senses.SensesParams(word=token), learned)["senses"]
        near = ask(novel_vectors, "neighbors", word=word, top=40)["neighbors"]
        return any(len({row["word"] for row in near} & set(atom["words"])) >= 2 for atom in atoms)

    own = np.array([[found(a + b, a), found(a + b, b)] for a, b in pairs])
    others = [found("".join(pairs[n - 1]), word) for n, pair in enumerate(pairs) for word in pair]
    assert own.sum() >= 19
    assert own.all(axis=1).sum() >= 5
    assert sum(others) <= 10
