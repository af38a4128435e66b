import math
from itertools import product

import numpy as np
import pytest
from scipy import stats

from featbounds.lab import gaps
from featbounds.lab.monte_carlo import most_failures


@pytest.mark.parametrize(("points", "m"), [(2, 1), (3, 2), (4, 3)])
def test_all_tables_of_zeros_and_ones_have_closed_forms(points, m):
    losses, unseen = gaps.all_samples(2, points), (1 - 1 / points) ** m
    assert gaps.exact_complexity(losses) == 1 / 2
    if m == 1:
        assert gaps.mean_complexity(losses, m) == 1 / 2
    # The largest gap is the total variation distance between sample and distribution.
    counts = stats.binom(m, 1 / points)
    shortfall = points * counts.expect(lambda k: np.maximum(1 / points - k / m, 0))
    assert gaps.mean_largest_gap(losses, m) == pytest.approx(shortfall) == pytest.approx(unseen)


def test_a_repeated_point_lowers_the_complexity():
    # Half of the samples repeat a point, and then half of the signs cancel.
    assert gaps.mean_complexity(gaps.all_signs(2), 2) == 3 / 4


@pytest.mark.parametrize("m", [1, 2, 30, 10_000])
def test_the_poisson_factor_is_its_defining_mean(m):
    mean = stats.poisson(m).sf(np.arange(m)).sum()
    assert gaps.poisson_factor(m) == pytest.approx(m / mean)


@pytest.mark.parametrize("seed", range(6))
def test_each_step_of_the_poisson_argument_on_three_points(seed):
    random, m = np.random.default_rng(seed), 1 + seed % 3
    points, weights = random.normal(size=(3, 2)), random.normal(size=(40, 2))
    scores = weights / np.linalg.norm(weights, axis=1, keepdims=True) @ points.T
    counts = np.array(list(product(range(13), repeat=3)))
    chances = stats.poisson.pmf(counts, m / 3).prod(axis=1)
    clipped, plain = (
        chances @ ((counts - m / 3) @ table.T).max(axis=1) for table in (scores.clip(0, 1), scores)
    )
    moment = np.sum(points**2) / 3
    gap = gaps.mean_largest_gap(1 - scores.clip(0, 1), m)
    assert gap * m / gaps.poisson_factor(m) <= clipped <= plain <= math.sqrt(m * moment)
    assert gap <= gaps.linear_ramp_gap(lipschitz=1, second_moment=moment, m=m, delta=1 - 1e-12)


def test_a_memorizer_stays_within_the_bound_but_not_within_nine_tenths_of_it():
    m, points, trials, random = 2500, 250_000, 40, np.random.default_rng(0)
    seen = np.array([len(np.unique(random.integers(points, size=m))) for _ in range(trials)])
    found = np.minimum(2 * 20 / np.sqrt(seen), 1) * (1 - seen / points)
    bound = gaps.linear_ramp_gap(lipschitz=10, second_moment=4, m=m, beta=2)
    assert np.sum(found > bound) == 0 and np.all(found > 0.9 * bound)


def test_the_bound_fails_rarely_on_a_coin():
    # φ = 1 with a fair label. The worst weight is ±1, with the sign of the sample's majority.
    m, trials = 50, 5000
    found = np.abs(np.random.default_rng(0).binomial(m, 0.5, trials) / m - 0.5)
    bound = gaps.linear_ramp_gap(lipschitz=1, second_moment=1, m=m, delta=0.2)
    assert np.sum(found > bound) <= most_failures(trials, 0.2) < np.sum(found > bound / 4)


def test_a_list_too_long_to_hold_is_refused():
    with pytest.raises(ValueError, match="too many"):
        gaps.all_signs(40)


def test_with_no_complexity_the_sharp_gap_is_where_mcdiarmids_tail_is_delta():
    gap = gaps.linear_ramp_gap(lipschitz=1, second_moment=0, m=30, delta=0.2)
    assert math.exp(-2 * 30 * gap**2) == pytest.approx(0.2)
