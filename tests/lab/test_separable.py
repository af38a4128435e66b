from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, approx_fprime, minimize

from featbounds import datasets
from featbounds.lab import separable

LOSSES = {"exponential": lambda a: np.exp(-a), "logistic": lambda a: np.log1p(np.exp(-a))}


def separable_rows(seed):
    inputs = np.random.default_rng(seed).standard_normal((15, 4))
    return inputs * np.sign(inputs[:, :1])


@pytest.mark.parametrize("seed", range(5))
def test_hard_margin_agrees_with_a_general_solver_and_meets_the_kkt_conditions(seed):
    signed = separable_rows(seed)
    weights, multipliers = separable.hard_margin(signed)
    constraint = LinearConstraint(signed, lb=1)
    general = minimize(lambda w: w @ w, np.ones(4), jac=lambda w: 2 * w, constraints=constraint)
    np.testing.assert_allclose(weights, general.x, atol=1e-4)
    np.testing.assert_allclose(multipliers * (signed @ weights - 1), 0, atol=1e-7)
    assert multipliers.min() >= 0


def shortest_by_enumeration(signed):
    """Try every set of rows as the support vectors. None if the rows are not separable."""
    sets = [rows for size in range(1, 4) for rows in combinations(signed, size)]
    candidates = [np.linalg.pinv(rows).sum(axis=1) for rows in sets]
    feasible = [w for w in candidates if (signed @ w).min() > 1 - 1e-9]
    return min(feasible, key=np.linalg.norm, default=None)


def test_hard_margin_agrees_with_enumeration_on_small_problems_full_of_ties():
    random = np.random.default_rng(0)
    shapes = random.integers(1, [6, 4], (300, 2))
    for signed in [np.array([[-3], [-1]]), *(random.integers(-3, 4, shape) for shape in shapes)]:
        expected = shortest_by_enumeration(signed)
        if expected is None:
            with pytest.raises(ValueError, match="no hyperplane"):
                separable.hard_margin(signed)
        else:
            np.testing.assert_allclose(separable.hard_margin(signed).weights, expected, atol=1e-9)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_hard_margin_does_not_depend_on_units(scale):
    signed = separable_rows(0)
    scaled = separable.hard_margin(scale * signed).weights
    np.testing.assert_allclose(scale * scaled, separable.hard_margin(signed).weights)


@pytest.mark.parametrize("signed", [[[1, 0], [-1, 0]], [[1, 0], [0, 1], [-1, -1]], [[0, 0]]])
def test_hard_margin_refuses_rows_that_are_not_separable(signed):
    with pytest.raises(ValueError, match="no hyperplane"):
        separable.hard_margin(np.array(signed))


@pytest.mark.parametrize("loss", LOSSES)
def test_linear_gradient_matches_finite_differences(loss):
    signed, w = separable_rows(0), np.array([0.5, -0.2, 0.1, 0.7])
    expected = approx_fprime(w, lambda w: LOSSES[loss](signed @ w).mean())
    np.testing.assert_allclose(separable.linear_gradient(signed, loss)(w), expected, atol=1e-6)


def test_angle_is_accurate_from_tiny_to_straight():
    radians = np.array([1e-10, 1, 3, np.pi])
    weights = 7 * np.c_[np.cos(radians), np.sin(radians)]
    np.testing.assert_allclose(separable.angle(weights, np.array([2, 0])), np.degrees(radians))


def test_signed_images_carry_their_label_and_a_constant():
    images, classes = datasets.fashion_mnist("test")
    kept = np.isin(classes, [1, 7])
    signed = separable.signed_images("sneaker", "trouser", "test")
    np.testing.assert_allclose(np.linalg.norm(signed, axis=1), 1)
    np.testing.assert_array_equal(signed[:, -1] > 0, classes[kept] == 7)
    np.testing.assert_allclose(signed[:, :-1] / signed[:, -1:], images[kept])


@pytest.mark.parametrize("pair", [("bag", "bag"), ("bag", "hat")])
def test_signed_images_need_two_known_classes(pair):
    with pytest.raises(ValueError, match="two different names"):
        separable.signed_images(*pair)
