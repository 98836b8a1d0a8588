"""Each statistic against a plain loop or a count. Simulations let small errors in these pass."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

from embeddings.core.linear_algebra.scaling import SIF_A, unit
from embeddings.core.statistics import clustered, scoring
from embeddings.core.statistics.cells import Cells
from embeddings.core.statistics.differences import Contrast, Estimate, standardised
from embeddings.core.statistics.held_out import Gaps
from embeddings.core.statistics.usual import Usual
from embeddings.core.vectors import Vectors

ROWS = np.random.default_rng(0).normal(size=(30, 6)) + 0.5


def contrast(sizes, is_ordered=False, held=None):
    """Each row is a unit of its own."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    each = np.arange(len(groups))
    held = np.ones((len(each), 1)) if held is None else held
    return Contrast(Cells(ROWS[each], each, each, groups, held), is_ordered, np.zeros((3, 6)), 1)


def test_what_rows_have_in_common_is_the_mean_cosine_of_their_pairs():
    mean_cosine = np.mean([a @ b for a, b in combinations(unit(ROWS), 2)])
    assert standardised(ROWS)[1] == pytest.approx(mean_cosine + 0.02)
    assert standardised(np.array([[1.0, 0], [-1, 0]]))[1] == 0.02


@pytest.mark.parametrize("is_ordered", [False, True])
@pytest.mark.parametrize("sizes", [(3, 3), (3, 4), (2, 3, 2), (2, 2, 3)])
def test_the_smallest_p_is_the_share_of_deals_that_cannot_be_told_apart(sizes, is_ordered):
    def partings(labels):
        """The ways in which the test parts the units in two."""
        sides = [
            {n for n, label in enumerate(labels) if (label < k if is_ordered else label == k)}
            for k in range(is_ordered, len(sizes))
        ]
        everyone = frozenset(range(len(labels)))
        return {frozenset([frozenset(side), everyone - side]) for side in sides}

    labels = np.repeat(np.arange(len(sizes)), sizes).tolist()
    alike = [partings(deal) == partings(labels) for deal in set(permutations(labels))]
    assert contrast(sizes, is_ordered).estimate().floor == pytest.approx(np.mean(alike))


def test_pairs_are_weighted_without_a_units_own_and_blind_to_what_is_held():
    held = np.c_[np.ones(30), np.arange(30) ** 2 / 900]
    found = contrast((12, 18), held=held)
    weights = found._pair_weights(kernel := found.sides.T @ found.sides)
    assert not weights.diagonal().any()
    assert abs(weights @ held).max() < 0.01 * np.linalg.norm(kernel)


def test_the_usual_size_adds_its_own_spread_to_an_estimates_noise():
    estimate = Estimate(size=0.5, variance=0.01, skewness=0.4, floor=0)
    true_sizes = stats.gamma(0.12 / 0.03, scale=0.03)
    spread = (0.01 + true_sizes.var()) ** 0.5
    third = 0.4 * 0.01**1.5 + true_sizes.stats("s") * true_sizes.std() ** 3
    together = stats.pearson3(third / spread**3, 0.12, spread)
    assert Usual(0.12).z(estimate) == pytest.approx((0.5 - 0.12) / spread)
    assert Usual(0.12).p_value(estimate) == pytest.approx(together.sf(0.5))
    assert Usual(0.12).limit(estimate, 0.05) == pytest.approx(together.isf(0.05))


def test_the_interval_of_an_effect_holds_each_size_that_its_estimate_is_near():
    """With two equal groups of single rows, the noise of the difference has a closed form."""
    labels = np.arange(30) % 2
    rows = ROWS + 2 * labels[:, None]
    effect = clustered.Regression(np.c_[np.ones(30), labels], rows, np.arange(30)).effect(1)
    sides = [rows[labels == each] for each in (0, 1)]
    shift = sides[1].mean(axis=0) - sides[0].mean(axis=0)
    noise = sum(np.cov(side.T) / 15 for side in sides)
    assert effect.debiased == pytest.approx(shift @ shift - np.trace(noise))
    parts = np.vstack([side - side.mean(axis=0) for side in sides]) / (15 * 14) ** 0.5
    across = sum((a @ b) ** 2 for a, b in permutations(parts, 2))
    for end in (effect.low, effect.high):
        spread = (4 * end * unit(shift) @ noise @ unit(shift) + 2 * across) ** 0.5
        assert abs(effect.debiased - end) / spread == pytest.approx(stats.t.ppf(0.975, 29))


def test_the_interval_of_a_cosine_is_the_jackknifes_over_units_of_unequal_size():
    sizes, target = np.array([2, 3, 4, 9, 12]), np.eye(6)[0]
    units = np.repeat(np.arange(5), sizes)

    def cosine(kept):
        pairs = [(a, b) for a, b in combinations(np.flatnonzero(kept), 2) if units[a] != units[b]]
        length = np.mean([ROWS[a] @ ROWS[b] for a, b in pairs]) ** 0.5
        return ROWS[kept].mean(axis=0) @ target / length

    whole, without_one = cosine(units >= 0), [cosine(units != n) for n in range(5)]
    reach = stats.t.ppf(0.975, 30**2 / (sizes @ sizes) - 1) * (4 * np.var(without_one)) ** 0.5
    expected = np.clip([whole, whole - reach, whole + reach], -1, 1)
    assert -1 < expected[1] < whole
    assert clustered.cosines_of_mean(ROWS, units, target[None])[0] == pytest.approx(expected)


def test_a_bootstrap_draws_pairs_evenly_and_then_one_of_their_raters():
    pairs = scoring.RatedPairs(["ab", "cd", "ab", "ef", "ab", "ef"])
    drawn = pairs.draw(np.random.default_rng(0), 5000)
    shares = np.bincount(drawn.ravel()) / drawn.size
    assert shares == pytest.approx([1 / 9, 1 / 3, 1 / 9, 1 / 6, 1 / 9, 1 / 6], abs=0.015)


def test_the_worst_misses_are_the_pairs_whose_ranks_differ_most():
    pairs = [
        scoring.ScoredPair(a=str(rating), b="", rating=rating, cosine=cosine)
        for rating, cosine in enumerate([0.9, 0.2, 0.1, 0.4, 0.3])
    ]
    misses = [(miss.a, miss.too) for miss in scoring.worst_misses(pairs)]
    assert (misses[0], sorted(misses[1:])) == (("0", "close"), [("2", "far"), ("4", "far")])


def test_rivals_are_among_the_hundred_words_of_nearest_frequency(read):
    corpus = read(" ".join(f"w{n}" for n in range(400)), tokenizer="whitespace")
    gaps = Gaps.of(corpus, np.array([[0, 400]]), 400)
    assert abs(gaps.rivals - gaps.words.clip(50, 349)[:, None]).max() == 50


def test_a_gap_has_the_words_around_it_and_other_words_as_rivals(read):
    corpus = read(" ".join(f"w{n}" for n in range(40)), tokenizer="whitespace")
    ids, gaps = corpus.ids.tolist(), Gaps.of(corpus, np.array([[3, 20], [25, 40]]), 40)
    assert sorted(gaps.words) == sorted(ids[3:20] + ids[25:])
    for word, context, rivals in zip(gaps.words, gaps.contexts, gaps.rivals, strict=True):
        at = ids.index(word)
        span = range(3, 20) if at < 20 else range(25, 40)
        around = [n for n in range(at - 5, at + 6) if n != at]
        assert context.tolist() == [ids[n] if n in span else 40 for n in around]
        assert word not in rivals
    assert set(gaps.rivals.ravel()) == set(range(40))


def test_a_words_score_is_the_share_of_rivals_that_fit_its_gaps_worse(topics):
    size = len(topics.words)
    gaps = Gaps.of(topics, np.array([[0, 1200]]), size)
    rows = np.random.default_rng(0).normal(size=(size, 8)).astype("f4")
    centred = unit(unit(rows) - unit(rows).mean(axis=0))
    weights = SIF_A / (SIF_A + topics.counts / topics.tokens)
    shares = {word: [] for word in sorted(gaps.words)}
    for word, context, rivals in zip(gaps.words, gaps.contexts, gaps.rivals, strict=True):
        fits = centred @ sum(weights[n] * centred[n] for n in context if n < size)
        shares[word].append(np.mean([fits[n] < fits[word] for n in rivals if n not in context]))
    expected = [np.mean(each) for each in shares.values()]
    assert gaps.scores(Vectors(topics.words, rows), topics) == pytest.approx(expected)
