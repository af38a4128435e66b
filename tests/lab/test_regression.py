from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2

from featbounds.lab import regression
from featbounds.lab.descent import flow
from featbounds.lab.monte_carlo import allowance

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.standard_normal((3, 6)), RANDOM.standard_normal(3)


@pytest.mark.parametrize("scale", [2, 0.3, 0.01])
def test_diagonal_solution_is_the_limit_of_the_flow(scale):
    def gradient(theta):
        in_w = X.T @ (X @ (theta[0] ** 2 - theta[1] ** 2) - Y)
        return in_w * theta * [[1], [-1]]

    u, v = flow(gradient, np.full((2, 6), scale), times=1e5)
    expected = u**2 - v**2
    np.testing.assert_allclose(regression.diagonal_solution(X, Y, scale=scale), expected, atol=1e-7)


def test_diagonal_solution_runs_from_l2_to_l1():
    large, small = (regression.diagonal_solution(X, Y, scale=s) for s in (100, 1e-12))
    np.testing.assert_allclose(large, np.linalg.lstsq(X, Y)[0], atol=1e-6)
    vertices = [np.linalg.solve(X[:, list(kept)], Y) for kept in combinations(range(6), 3)]
    assert abs(small).sum() == pytest.approx(min(abs(w).sum() for w in vertices), 0.01)


def test_targets_that_cannot_be_fitted_are_refused():
    inputs, targets = np.ones((2, 3)), np.array([1.0, 2.0])
    with pytest.raises(ValueError, match="no weights"):
        regression.diagonal_solution(inputs, targets, scale=1)


@pytest.mark.parametrize(("m", "k"), [(20, 4), (4, 20)])
def test_the_least_norm_risk_matches_a_simulation(m, k):
    random = np.random.default_rng(0)
    truth, inputs = np.r_[2, np.zeros(k - 1)], random.standard_normal((4000, m, k))
    targets = inputs @ truth + 3 * random.standard_normal((4000, m))
    fitted = (np.linalg.pinv(inputs) @ targets[..., None])[..., 0]
    excess = np.sum((fitted - truth) ** 2, axis=1)
    expected = regression.least_norm_risk(m=m, k=k, signal=4, noise=9)
    assert abs(excess.mean() - expected) < allowance(excess) < 0.1 * expected


@pytest.mark.parametrize(("k", "unseen"), [(4, 0), (5, 0), (6, 1 / 6)])
def test_near_the_threshold_only_noise_makes_the_risk_infinite(k, unseen):
    assert regression.least_norm_risk(m=5, k=k, signal=1, noise=1e-9) == np.inf
    assert regression.least_norm_risk(m=5, k=k, signal=1, noise=0) == pytest.approx(unseen)


def test_the_risk_is_finite_two_examples_past_the_threshold():
    # With one feature, the fitted weight's error has the variance σ²/‖x‖².
    expected = 9 * chi2(3).expect(lambda squared_length: 1 / squared_length)
    assert regression.least_norm_risk(m=3, k=1, signal=4, noise=9) == pytest.approx(expected)
