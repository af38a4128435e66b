from itertools import product

import numpy as np
import pytest

from featbounds.lab import staircase

GRID = (np.arange(60_000) + 0.5) / 60_000


def integrated_risk(predictions):
    p = staircase.target(GRID)
    return np.mean(p * (1 - predictions) ** 2 + (1 - p) * predictions**2)


def test_risks_match_numerical_integration():
    heights = np.array([0.1, 0.9, 0.4, 0.0, 1.0])
    assert staircase.risk(heights) == pytest.approx(integrated_risk(np.repeat(heights, 12_000)))
    assert integrated_risk(staircase.target(GRID)) == pytest.approx(staircase.BAYES_RISK)


def test_the_best_staircase_averages_the_target():
    means = staircase.target(GRID).reshape(6, -1).mean(axis=1)
    np.testing.assert_allclose(staircase.best(6), means, atol=1e-8)


def test_a_large_sample_has_the_exact_risk():
    heights, data = np.array([0.9, 0.2, 0.7]), staircase.sample(200_000, 0)
    assert staircase.training_risk(heights, *data) == pytest.approx(
        staircase.risk(heights), abs=0.003
    )


def test_fit_is_gradient_descent_by_finite_differences():
    data, heights = staircase.sample(12, 0), np.full(8, 0.5)
    for step in range(1, 301):
        up, down = (
            np.array([staircase.training_risk(heights + e, *data) for e in h * np.eye(8)])
            for h in (0.01, -0.01)
        )
        heights = heights - 0.5 * (up - down) / 0.02
        np.testing.assert_allclose(staircase.fit(*data, 8, step), heights, atol=1e-9)
    np.testing.assert_allclose(staircase.fit(*data, 8), heights, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_the_worst_gap_matches_a_search_of_the_class(seed):
    data = staircase.sample(9, seed)
    candidates = map(np.array, product(np.linspace(0, 1, 41), repeat=2))
    found = max(abs(staircase.risk(h) - staircase.training_risk(h, *data)) for h in candidates)
    assert found - 1e-12 <= staircase.worst_gap(*data, 2) <= found + 1e-3
