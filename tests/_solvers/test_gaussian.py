import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from featbounds._solvers import gaussian
from featbounds._solvers.logistic import Frame, logistic_objective
from featbounds.certificate import _bound_objective


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 4)) + 2
    units = Frame.fit(features[:0])(features, np.arange(300))
    return units, random.integers(3, size=300), *random.normal(size=(2, 3, 5))


def test_gradients_match_finite_differences(problem, numeric_gradient):
    units, labels, weights, prior = problem
    narrowing = gaussian.Narrowing.fit(units, 3)
    for objective in (
        logistic_objective(units, labels, 0.7),
        logistic_objective(units, labels, np.arange(5.0), shares=1.0 + labels),
        _bound_objective(units, labels, prior, narrowing, 0.05),
    ):
        numeric = numeric_gradient(lambda f=objective: f(weights)[0], weights)
        np.testing.assert_allclose(objective(weights)[1], numeric, atol=1e-5)


def test_two_classes_are_answered_with_the_normal_probability():
    units = np.tile([0.6, 0.8], (5_000, 1))
    drawn = gaussian.answers(np.array([[0, 0], [1, 0.5]]), units, 40, np.random.default_rng(0))
    share = np.concatenate([answers.ravel() for _, answers in drawn]).mean()
    assert share == pytest.approx(norm.cdf(1 / np.sqrt(2)), abs=0.004)


def test_a_zero_row_still_has_unit_length():
    features = np.array([[0.0, 0], [3e200, 4e200]])
    units = Frame.fit(features[:0])(features, np.arange(2))
    np.testing.assert_allclose(units, [[0, 0, 1], [0.6, 0.8, 0]])


def test_a_draws_log_ratio_is_that_of_the_densities(problem):
    units, _, weights, prior = problem
    narrowing, noise = (
        gaussian.Narrowing.fit(units, 3),
        np.random.default_rng(0).normal(size=(3, 5)),
    )
    root = np.kron(np.eye(3), narrowing(np.eye(5)))
    head, log_ratio = gaussian.draw(weights, prior, narrowing, noise)
    q = multivariate_normal(narrowing(weights).ravel(), root @ root)
    p = multivariate_normal(prior.ravel())
    assert log_ratio == pytest.approx(q.logpdf(head.ravel()) - p.logpdf(head.ravel()))
