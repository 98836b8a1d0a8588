import re

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.cluster import KMeans
from sklearn.decomposition import MiniBatchDictionaryLearning
from sklearn.linear_model import orthogonal_mp

from embeddings.analyses import senses
from embeddings.core.linear_algebra import sparse_coding
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.run import Run
from tests.asking import ask, trained

pytestmark = pytest.mark.slow

ATOMS = unit(np.random.default_rng(0).normal(size=(40, 30))).astype(np.float32)


def test_the_pursuit_is_scikit_learns():
    rows = np.random.default_rng(1).normal(size=(50, 30)).astype(np.float32)
    chosen, weights = sparse_coding.pursue(rows, ATOMS, 4)
    codes = np.zeros((50, 40))
    np.put_along_axis(codes, chosen, weights, axis=1)
    np.testing.assert_allclose(
        codes, orthogonal_mp(ATOMS.T, rows.T, n_nonzero_coefs=4).T, atol=1e-3
    )


def test_planted_atoms_are_learned_as_by_scikit_learn():
    rng = np.random.default_rng(2)
    rows = np.float32(
        [rng.normal(size=3) @ ATOMS[rng.choice(40, 3, replace=False)] for _ in range(2000)]
    )

    def recovery(atoms):
        """The mean cosine between a planted atom and the nearest learned one."""
        return abs(ATOMS @ unit(atoms).T).max(axis=1).mean()

    ours = recovery(sparse_coding.learn(rows, 40, 3, Run()))
    peer = MiniBatchDictionaryLearning(40, alpha=0.3, max_iter=5, random_state=0)
    by_peer = recovery(peer.fit(rows).components_)
    # Clustering finds the atoms roughly, and is where the learning starts.
    by_clusters = recovery(KMeans(40, random_state=0).fit(rows).cluster_centers_)
    assert ours > (by_peer + by_clusters) / 2 > by_clusters


MERGED = """water+court film+army acid+president oil+language moon+church river+philosophy
music+carbon species+election island+algorithm god+economy alphabet+troops university+metal
children+ocean book+energy food+spacecraft battle+science"""


def test_both_senses_of_merged_tokens_are_found_again(read, articles_text, article_vectors):
    """Two words are merged into one token. A word's sense counts as found if one of the token's
    atoms shows some of the neighbors that the word had before."""
    pairs = [pair.split("+") for pair in MERGED.split()]
    merged = {word: "".join(pair) for pair in pairs for word in pair}
    pattern = rf"\b({'|'.join(merged)})\b"
    text = re.sub(pattern, lambda word: merged[word[0]], articles_text.lower())
    subject = trained(read(text, documents="line"), "ppmi-svd")
    learned = senses.compute(subject, senses.SensesParams(), Run())
    atoms = {
        token: senses.finish(subject, senses.SensesParams(word=token), learned).model_dump()[
            "senses"
        ]
        for token in set(merged.values())
    }
    near = {
        word: {
            row["word"] for row in ask(article_vectors, "neighbors", word=word, top=40)["neighbors"]
        }
        for word in merged
    }

    def found(token, word):
        return any(len(near[word] & set(atom["words"])) >= 2 for atom in atoms[token])

    # How often a word's sense is "found" in a token that the word is no part of.
    chance = np.mean(
        [found(token, word) for token in atoms for word in merged if merged[word] != token]
    )
    # If only a token's stronger sense were recovered, both would be found as often as chance.
    both = sum(found(a + b, a) and found(a + b, b) for a, b in pairs)
    assert binomtest(both, len(pairs), chance, alternative="greater").pvalue < 0.001
