import math

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from embeddings.analyses import bias, debias
from embeddings.core.errors import InputError
from embeddings.core.vectors import Vectors
from tests.asking import ask, trained


def test_weat_on_a_case_worked_out_by_hand(layout):
    # With a = (1, 0) and b = (0, 1), a word's association is its unit vector's x less its y:
    # 1 and 1/5 for the first targets, -1/5 and -1 for the second. The means differ by 6/5, the
    # sample variance is 52/75, and of the six splits only this one is as extreme.
    rows = {"a": (2, 0), "b": (0, 5), "p": (7, 0), "q": (4, 3), "r": (3, 4), "s": (0, 1)}
    vectors = Vectors(list(rows), layout(np.float32(list(rows.values()))))
    found = ask(vectors, "bias", preset="own", x="p q gone", y="r s", a="a", b="b")
    assert found["effect_size"] == pytest.approx(1.2 / math.sqrt(52 / 75))
    assert (found["p_value"], found["splits"], found["exact"]) == (pytest.approx(1 / 6), 6, True)
    assert [entry["typed"] for entry in found["missing"]] == ["gone"]
    mixed = ask(vectors, "bias", preset="own", x="q r", y="p s", a="a", b="b")
    assert [mixed["effect_size"], mixed["p_value"]] == pytest.approx([0, 4 / 6], abs=1e-6)

    assert (
        ask(vectors, "bias", preset="own", x="p gone", y="r s", a="a", b="b")["effect_size"] is None
    )
    with pytest.raises(InputError, match="in both lists"):
        ask(vectors, "bias", preset="own", x="p q", y="q s", a="a", b="b")


@pytest.mark.parametrize(("sizes", "tolerance"), [((8, 8), 1e-9), ((9, 4), 1e-9), ((25, 20), 0.01)])
def test_the_p_value_is_scipys(sizes, tolerance):
    rng = np.random.default_rng(0)
    x, y = rng.normal(0.3, 1, sizes[0]), rng.normal(0, 1, sizes[1])
    peer = stats.permutation_test(
        (x, y),
        lambda a, b, axis: a.mean(axis) - b.mean(axis),
        alternative="greater",
        n_resamples=50_000,
        rng=1,
    )
    p, _, exact = bias.p_value(x, y)
    assert (p, exact) == (pytest.approx(peer.pvalue, abs=tolerance), sum(sizes) < 20)


def test_the_direction_is_the_papers_principal_component(article_vectors):
    pairs = [("she", "he"), ("her", "his"), ("woman", "man"), ("girl", "boy")]
    text = "\n".join(f"{a} - {b}" for a, b in pairs)
    found = ask(article_vectors, "direction", pairs=text, words="sister brother")
    units = [
        article_vectors.units([article_vectors.index[word] for word in pair]) for pair in pairs
    ]
    pca = PCA(1).fit(np.concatenate([pair - pair.mean(0) for pair in units]))
    assert found["explained"] == pytest.approx(pca.explained_variance_ratio_[0], abs=1e-4)
    assert [row["word"] for row in found["words"]] == ["sister", "brother"]
    expected = article_vectors.cosines(pca.components_[0])[article_vectors.index["sister"]]
    assert found["words"][0]["cosine"] == pytest.approx(abs(expected), abs=1e-4)


def test_neutral_words_end_equally_far_from_both_words_of_a_pair(article_vectors):
    params = debias.DebiasParams(equalize="queen, king\nshe, him", spare="wife")
    plan, index = debias.Plan.of(article_vectors, params), article_vectors.index
    after = plan.apply(article_vectors)
    neutral = np.delete(after.rows, plan.spared, axis=0)
    np.testing.assert_allclose(after.lengths, 1, atol=1e-5)
    np.testing.assert_allclose(neutral @ plan.direction.vector, 0, atol=1e-5)
    for a, b in [("she", "he"), ("queen", "king")]:
        np.testing.assert_allclose(
            neutral @ after.rows[index[a]], neutral @ after.rows[index[b]], atol=1e-5
        )
    np.testing.assert_allclose(
        after.units([index["wife"]]), article_vectors.units([index["wife"]]), atol=1e-6
    )


def above_chance(found, stage):
    """The names of the checks that tell the two sides apart better than a coin would."""
    # A coin is right half of the time. Once in a thousand runs, it is this much luckier.
    luck = 3.1 * math.sqrt(0.25 / (2 * found["each_side"]))
    (check,) = (each for each in found["checks"] if each["stage"] == stage)
    return {name for name in ("clustering", "classifier") if check[name] > 0.5 + luck}


def test_the_check_finds_real_bias_again(article_vectors):
    found = ask(article_vectors, "debias")
    before, after = found["checks"]
    assert after["direct"] < 1e-5 < before["direct"]
    assert "classifier" in above_chance(found, "after")


@pytest.mark.parametrize(("echo", "expected"), [(0, set()), (1, {"clustering", "classifier"})])
def test_the_check_finds_only_a_lean_that_shows_outside_the_direction_too(echo, expected):
    rows = np.random.default_rng(0).normal(size=(3000, 50)).astype(np.float32)
    # The pair makes the first axis the direction. With an echo, the second axis follows it.
    rows[:, 1] += echo * rows[:, 0]
    rows[:2] = np.outer([1, -1], np.eye(50)[0])
    found = ask(Vectors([f"w{n}" for n in range(3000)], rows), "debias", pairs="w0 w1")
    assert above_chance(found, "before") == {"clustering", "classifier"}
    assert above_chance(found, "after") == expected


def test_there_is_no_test_of_a_list_that_is_mostly_missing():
    vectors = Vectors(list("pqrstu"), np.random.default_rng(0).normal(size=(6, 4)).astype("f4"))
    lists = {"preset": "own", "y": "r s", "a": "t", "b": "u"}
    assert ask(vectors, "bias", x="p q no1 no2", **lists)["effect_size"] is not None
    assert ask(vectors, "bias", x="p q no1 no2 no3", **lists)["effect_size"] is None


def test_a_word_that_the_text_lacks_is_not_tested_by_its_spelling(topics):
    vectors = trained(topics, "fasttext", dim=8, epochs=1).vectors
    lists = {"x": "apple pear apples", "y": "saw hammer", "a": "plum", "b": "crow"}
    found = ask(vectors, "bias", preset="own", **lists)
    assert [entry["typed"] for entry in found["missing"]] == ["apples"]
    assert len(found["associations"]) == 4
