"""On simulated data, tests raise false alarms and intervals miss about as often as they claim."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import binom

from embeddings.core.statistics import clustered
from embeddings.core.statistics.cells import Cells, common_drift
from embeddings.core.statistics.differences import Contrast, standardised
from embeddings.core.statistics.usual import Usual

TRIALS, DIM = 400, 30
NO_DRIFT = np.zeros((10, DIM))


def draw(rng, units=40):
    """Units of very unequal sizes, whose rows share half of their noise."""
    of_row = np.repeat(np.arange(units), 1 + rng.geometric(0.15, units))
    spread = 1 / np.sqrt(np.arange(1, DIM + 1))
    noise = rng.normal(size=(units, DIM))[of_row] + rng.normal(size=(len(of_row), DIM))
    return noise * spread, of_row


def assert_about_one_in_twenty(events):
    low, high = binom.interval(0.999, len(events), 0.05)
    assert low <= sum(events) <= high


def cells_of(rows, units, labels, held=None):
    _, firsts, cells = np.unique(units * 10 + labels, return_index=True, return_inverse=True)
    held = np.ones((len(rows), 1)) if held is None else held
    return Cells(rows, cells, units[firsts], labels[firsts], held[firsts])


def estimate(rows, units, labels, held=None, is_ordered=False, drift=NO_DRIFT):
    rows, square = standardised(rows)
    return Contrast(cells_of(rows, units, labels, held), is_ordered, drift, square).estimate()


def test_drift_is_taken_out_but_a_far_larger_move_the_same_way_is_not():
    rng, way = np.random.default_rng(0), np.full(DIM, 0.1)

    def moved(times):
        rows, units = draw(rng)
        return rows + np.outer(units % 2, times * way), units, units % 2

    controls = [moved(1) for _ in range(50)]
    drift = common_drift([cells_of(*each) for each in controls], 2, DIM)
    assert drift[1] - drift[0] == pytest.approx(way, abs=0.12)
    drift = common_drift([cells_of(standardised(r)[0], *rest) for r, *rest in controls], 2, DIM)
    assert np.mean([Usual().p_value(estimate(*moved(2))) < 0.05 for _ in range(40)]) > 0.5
    assert (
        np.mean([Usual().p_value(estimate(*moved(2), drift=drift)) < 0.05 for _ in range(40)]) < 0.2
    )
    assert Usual().p_value(estimate(*moved(12), drift=drift)) < 0.001


@pytest.mark.parametrize("kind", ["groups", "mixed units", "periods", "eras", "few long texts"])
def test_false_alarms(kind):
    rng, alarms = np.random.default_rng(0), []
    for _ in range(TRIALS):
        (rows, units), held = draw(rng), None
        labels = rng.integers(6 if kind == "periods" else 2, size=40)[units]
        if kind == "mixed units":
            labels ^= rng.random(len(rows)) < 0.3
        elif kind == "eras":
            eras = np.arange(40) // 10
            labels = (rng.random(40) < 0.2 + 0.2 * eras).astype(int)[units]
            rows, held = rows + 0.3 * eras[units, None], np.eye(4)[eras[units]]
        elif kind == "few long texts":
            units = np.repeat(np.arange(45), [40] * 5 + [3] * 40)
            rows = rng.normal(size=(45, DIM))[units] + rng.normal(size=(len(units), DIM))
            labels = (units < 5).astype(int)
        found = estimate(rows, units, labels, held, kind == "periods")
        alarms.append(Usual().p_value(found) <= 0.05)
    assert_about_one_in_twenty(alarms)


def test_controls_that_all_differ_a_little_raise_few_alarms():
    rng = np.random.default_rng(0)

    def moved(by):
        rows, units = draw(rng)
        return estimate(rows + 1 + np.outer(units % 2, by * rng.normal(size=DIM)), units, units % 2)

    controls, others = ([moved(0.35) for _ in range(100)] for _ in range(2))
    usual = Usual.of(controls)
    assert np.mean([Usual().p_value(each) <= 0.05 for each in others]) > 0.9
    assert np.mean([usual.p_value(each) <= 0.05 for each in others]) < 0.1
    assert usual.p_value(moved(1.5)) < 0.001
    at_limit = replace(others[0], size=usual.limit(others[0], 0.05))
    assert usual.p_value(at_limit) == pytest.approx(0.05)


def test_the_intervals_of_cosines_cover_the_truth():
    rng, misses, plain = np.random.default_rng(0), [], []
    mean, target = np.full(DIM, 0.3), np.eye(DIM)[2:8].sum(axis=0) / 6**0.5
    truth = mean @ target / np.linalg.norm(mean)
    for _ in range(TRIALS):
        rows, units = draw(rng, 25)
        ((cosine, low, high),) = clustered.cosines_of_mean(rows + mean, units, target[None])
        misses.append(not low <= truth <= high)
        plain.append(cosine)
    assert_about_one_in_twenty(misses)
    assert np.mean(plain) == pytest.approx(truth, abs=4 * np.std(plain) / TRIALS**0.5)


def test_the_size_of_an_effect_is_unbiased_and_its_interval_covers_it():
    rng, shift, effects = np.random.default_rng(0), np.full(DIM, 0.25), []
    for _ in range(TRIALS):
        rows, units = draw(rng, 60)
        labels = rng.integers(2, size=60)[units]
        design = np.c_[np.ones(len(rows)), labels]
        effects.append(
            clustered.Regression(design, rows + np.outer(labels, shift), units).effect(1)
        )
    sizes, truth = [effect.debiased for effect in effects], shift @ shift
    assert np.mean(sizes) == pytest.approx(truth, abs=4 * np.std(sizes) / TRIALS**0.5)
    assert_about_one_in_twenty([not effect.low <= truth <= effect.high for effect in effects])


def test_the_estimate_is_that_of_chen_and_qin():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [5, 7])
    rows = rng.normal(size=(12, DIM)) + 0.3 * labels[:, None]
    first, second = rows[:5], rows[5:]
    within = sum(np.mean([a @ b for a, b in combinations(side, 2)]) for side in (first, second))
    squared_distance = within - 2 * np.mean([a @ b for a, b in product(first, second)])
    found = Contrast(cells_of(rows, np.arange(12), labels), False, NO_DRIFT, square=1).estimate()
    assert found.size == pytest.approx(squared_distance * 5 / 12 * 7 / 12, rel=0.02)
    assert found.floor == pytest.approx(1 / 792)


def test_a_group_of_one_or_two_units_is_not_judged():
    rows, units = draw(np.random.default_rng(0))
    assert [estimate(rows, units, (units < n).astype(int)) for n in (1, 2)] == [None, None]
