import numpy as np
import pytest
from scipy.optimize import minimize

from featbounds.lab.l1_networks import RELU, SIGMOID, L1Networks, fit_signs, project_l1

RANDOM = np.random.default_rng(0)
POINTS, SIGNS = RANDOM.normal(size=(12, 2)), RANDOM.choice([-1.0, 1.0], (20, 12))


@pytest.mark.parametrize("budget", [0.5, 2, 50])
def test_the_projection_is_the_nearest_point_of_the_ball(budget):
    row = np.array([1.5, -1, 0.2, -0.7])
    nearest = minimize(
        lambda sizes: np.sum((np.sign(row) * sizes - row) ** 2),
        np.zeros(4),
        bounds=[(0, None)] * 4,
        constraints={"type": "ineq", "fun": lambda sizes: budget - sizes.sum()},
        tol=1e-12,
    )
    assert project_l1(row, budget) == pytest.approx(np.sign(row) * nearest.x, abs=1e-6)


@pytest.mark.parametrize("activation", [RELU, SIGMOID])
def test_an_activation_states_its_own_constants(activation):
    t = np.linspace(-3, 3, 601)
    steepest = np.max(np.diff(activation.apply(t)) / np.diff(t))
    assert steepest == pytest.approx(activation.slope, rel=1e-4)
    assert activation.apply(0) == activation.at_zero


@pytest.mark.parametrize("activation", [RELU, SIGMOID])
def test_gradients_match_finite_differences(activation, numeric_gradient):
    networks = L1Networks.random(2, [1, 2, 3], activation, copies=2, width=3, rng=0)
    gradients = networks.gradients(POINTS, lambda scores: 2 * scores)
    for gradient, matrix in zip(gradients, networks.weights, strict=True):
        numeric = numeric_gradient(lambda: np.sum(networks(POINTS) ** 2), matrix)
        assert gradient == pytest.approx(numeric, abs=1e-6)


@pytest.mark.parametrize("steps", [0, 10])
def test_networks_stay_in_their_class(steps):
    networks = L1Networks.random(2, [0.5, 2, 3], RELU, copies=20, width=3, rng=0)
    networks.climb(POINTS, lambda _: SIGNS, steps=steps)
    for matrix, order, limit in zip(networks.weights, [2, 1, 1], networks.limits, strict=True):
        assert np.linalg.norm(matrix, order, axis=-1).max() == pytest.approx(limit)


def test_training_nearly_reaches_the_best_unit_and_never_passes_it():
    angles = np.linspace(0, 2 * np.pi, 20_000)
    units = np.maximum(POINTS @ [np.cos(angles), np.sin(angles)], 0)
    best = 3 * np.abs(SIGNS @ units).max(axis=1) / 12
    found = fit_signs(POINTS, SIGNS, [1, 3], RELU)
    assert np.all(found <= best + 1e-3) and found.mean() > 0.98 * best.mean()
