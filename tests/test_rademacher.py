import math
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit
from scipy.stats import sem

from featbounds import rademacher


def all_signs(m):
    return np.array(list(product([-1.0, 1.0], repeat=m)))


def exact_linear(points, m):
    """E‖Σ ξ_i φ_i‖/m over every sample of m of the points, and every choice of signs."""
    samples = points[np.array(list(product(range(len(points)), repeat=m)))]
    return np.linalg.norm(all_signs(m) @ samples, axis=-1).mean() / m


def exact_finite(values):
    """The complexity of a finite class, whose rows are its functions' values on a sample."""
    m = values.shape[1]
    return (all_signs(m) @ values.T).max(axis=1).mean() / m


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_are_ordered_above_the_exact_complexity(seed):
    random = np.random.default_rng(seed)
    points, m = random.normal(size=(4, 2)) + random.normal(size=2), 1 + seed % 4
    result = rademacher.linear_complexity(points, lipschitz=3, m=m, rng=seed)
    truth = 3 * exact_linear(points, m)
    assert abs(result.estimate - truth) < 4 * result.standard_error
    assert truth <= result.second_moment_bound <= math.sqrt(3) * truth
    assert result.second_moment_bound <= min(result.congregation_bound, result.classical_bound)


def test_orthogonal_points_attain_the_norm_bounds():
    points = np.diag([1.0, 2.0, 2.0, 4.0])
    truth = 3 * np.linalg.norm(all_signs(4) @ points, axis=1).mean() / 4
    bound = rademacher.second_moment_bound(lipschitz=3, second_moment=25 / 4, m=4)
    assert bound == pytest.approx(truth)
    truth = 3 * np.linalg.norm(all_signs(4) @ (2 * np.eye(4)), axis=1).mean() / 4
    assert rademacher.classical_bound(lipschitz=3, max_norm=2, m=4) == pytest.approx(truth)


@pytest.mark.parametrize(
    ("points", "radius", "congregation"),
    [([3, 3], 0, 1), ([3, -3], 0, 1 / 2), ([3, 3, 3, -3], 0, 5 / 8)],
)
def test_theorem_5_is_attained_at_one_sample(points, radius, congregation):
    bound = rademacher.congregation_bound(
        lipschitz=2,
        max_norm=3,
        mean_norm=abs(np.mean(points)),
        radius=radius,
        congregation=congregation,
        m=1,
    )
    assert bound == pytest.approx(2 * exact_linear(np.c_[points], 1))


def test_theorem_5_is_nearly_attained_when_all_pairs_are_at_the_radius():
    points = np.eye(200) - 1 / 200
    bound = rademacher.congregation_bound(
        lipschitz=1, max_norm=1, mean_norm=0, radius=math.sqrt(2), congregation=1, m=1
    )
    assert 1 <= bound / exact_linear(points, 1) < 1.003


def test_the_curve_is_theorem_5_for_independent_draws_from_the_rows():
    points = np.random.default_rng(0).normal(1, 5, size=(30, 3))
    result = rademacher.linear_complexity(points, lipschitz=2, m=7, draws=2)
    distances, longest = cdist(points, points), np.linalg.norm(points, axis=1).max()
    # Round each close pair's distance up to the radius, and each other pair's up to 2B.
    rounded = [np.where(distances <= a, a, 2 * longest) for a in result.radii]
    moments = np.sum(points.mean(axis=0) ** 2) + np.mean(np.square(rounded), axis=(1, 2)) / 2
    assert result.congregation_bounds == pytest.approx(2 * np.sqrt(moments / 7))
    assert result.congregation_bound == pytest.approx(2 * math.sqrt(moments.min() / 7))
    assert result.best_radius == result.radii[moments.argmin()]
    assert result.classical_bound == pytest.approx(2 * longest / math.sqrt(7))


def test_the_three_bounds_on_rows_of_unequal_length():
    # The mean is 0, the mean square is 18/4, and the longest row has length 3.
    result = rademacher.linear_complexity([0, 0, 3, -3], lipschitz=1, m=2, draws=2)
    assert result.second_moment_bound == pytest.approx(3 / 2)
    assert result.classical_bound == pytest.approx(3 / math.sqrt(2))
    assert (result.radii[[0, -1]].tolist(), result.congregation[-1]) == ([0, 6], 1)


def test_the_standard_error_of_a_few_draws_is_scipys():
    # Two signs cancel or agree, so each draw is 0 or 1 and the estimate tells how many were 1.
    result = rademacher.linear_complexity([1, -1], lipschitz=1, m=2, draws=8)
    assert 0 < result.estimate < 1
    assert result.standard_error == pytest.approx(sem(np.arange(8) < 8 * result.estimate))


def test_the_standard_error_is_the_spread_of_the_estimate():
    runs = [
        rademacher.linear_complexity([1, -1], lipschitz=1, m=9, draws=30, rng=s) for s in range(80)
    ]
    spread = np.std([run.estimate for run in runs])
    assert np.mean([run.standard_error for run in runs]) == pytest.approx(spread, rel=0.2)


@pytest.mark.parametrize("scale", [0, 1e-200, 1e200])
def test_the_result_scales_with_the_features(scale):
    points = np.random.default_rng(0).normal(size=(10, 2))
    plain, scaled = (rademacher.linear_complexity(x, lipschitz=1) for x in (points, scale * points))
    for name in ("estimate", "second_moment_bound", "congregation_bound", "classical_bound"):
        assert getattr(scaled, name) == pytest.approx(scale * getattr(plain, name), 1e-9, 0)


def test_the_result_says_which_rows_it_used_and_that_it_is_an_estimate():
    result = rademacher.linear_complexity(np.arange(1, 51), lipschitz=1, max_rows=9, normalize=True)
    text = " ".join(str(result).split())
    assert "m = 9 draws from a uniform sample of 9 of the 50 rows" in text and "estimates" in text
    assert result.classical_bound == pytest.approx(1 / 3)


def next_layer(values, activation, budget):
    """The corners of the next layer's class, where its supremum is reached."""
    return budget * np.r_[activation(values), -activation(values)]


@pytest.mark.parametrize(
    ("activation", "slope"), [(lambda t: np.maximum(t, 0), 1), (expit, 1 / 4), (np.cos, 1)]
)
def test_theorem_6_holds_on_finite_classes(activation, slope):
    random = np.random.default_rng(0)
    for _ in range(50):
        values = np.r_[np.zeros((1, 5)), random.normal(size=(3, 5)) * random.uniform(0, 2)]
        bound = rademacher.network_bound(
            exact_finite(values), budgets=[3], m=5, slope=slope, at_zero=activation(0)
        )
        assert exact_finite(next_layer(values, activation, 3)) <= bound


def test_theorem_6_is_attained_by_a_one_sided_class():
    values = np.array([[0, 0, 0], [1, 2, 4.0]])
    bound = rademacher.network_bound(exact_finite(values), budgets=[3], m=3, slope=5, at_zero=0)
    assert bound == pytest.approx(exact_finite(next_layer(values, lambda t: 5 * t, 3)))


@pytest.mark.parametrize(("m", "looseness"), [(1, 1), (2, math.sqrt(2))])
def test_a_constant_activation_costs_what_theorem_6_charges(m, looseness):
    truth = exact_finite(next_layer(np.zeros((1, m)), expit, 3))
    bound = rademacher.network_bound(0, budgets=[3], m=m, slope=1 / 4, at_zero=1 / 2)
    assert bound == pytest.approx(looseness * truth)


@pytest.mark.parametrize(("activation", "slope"), [(np.tanh, 1), (expit, 1 / 4)])
def test_an_odd_activation_needs_no_doubling_and_small_scores_attain_that(activation, slope):
    half = np.random.default_rng(0).normal(size=(3, 5))
    for size, closeness in [(1e-3, 0.999), (0.5, 0.6), (3, 0.2)]:
        values = size * np.r_[half, -half]
        layer = {"budgets": [3], "m": 5, "slope": slope, "odd": True}
        centred = exact_finite(next_layer(values, lambda t: activation(t) - activation(0), 3))
        centred_bound = rademacher.network_bound(exact_finite(values), at_zero=0, **layer)
        assert closeness < centred / centred_bound <= 1
        bound = rademacher.network_bound(exact_finite(values), at_zero=activation(0), **layer)
        assert exact_finite(next_layer(values, activation, 3)) <= bound


def test_the_activation_must_be_given_and_is_not_taken_to_be_odd():
    assert rademacher.network_bound(0.25, budgets=[3, 5], m=7, slope=1, at_zero=0) == 15
    with pytest.raises(TypeError, match="'slope' and 'at_zero'"):
        rademacher.network_bound(0.25, budgets=[3, 5], m=7)


def test_layers_apply_in_the_order_given():
    sigmoid = {"m": 4, "slope": 1 / 4, "at_zero": 1 / 2}
    second = rademacher.network_bound(0.3, budgets=[2], **sigmoid)
    third = rademacher.network_bound(second, budgets=[5], **sigmoid)
    assert rademacher.network_bound(0.3, budgets=[2, 5], **sigmoid) == third


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rademacher.classical_bound(lipschitz=0, max_norm=1, m=1), "lipschitz.*0"),
        (
            lambda: rademacher.network_bound(1, budgets=[1, -2], m=1, slope=1, at_zero=0),
            "budgets.*-2",
        ),
        (lambda: rademacher.linear_complexity([1, 2], lipschitz=1, m=0), "m must.*0"),
        (lambda: rademacher.linear_complexity([1, np.nan], lipschitz=1), "row 1"),
        (lambda: rademacher.linear_complexity(3, lipschitz=1), "shape"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_copied_rows_count_as_given_unless_they_are_grouped():
    rows = np.repeat(np.random.default_rng(0).normal(size=(60, 5)), 3, axis=0)
    copied = rademacher.linear_complexity(rows, lipschitz=1)
    grouped = rademacher.linear_complexity(rows, lipschitz=1, groups=np.arange(180) // 3)
    assert (copied.m, grouped.m) == (180, 60)
