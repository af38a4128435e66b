from itertools import islice

import numpy as np
import pytest
from sklearn.metrics import log_loss

from featbounds.lab.training import Adam, Network, cross_entropy, epochs, fit_rows, until_fit


def test_cross_entropy_matches_scikit_learn():
    chances = np.random.default_rng(0).dirichlet(np.ones(3), 30)
    labels = np.arange(30) % 3
    assert cross_entropy(np.log(chances) + 5, labels)[0] == pytest.approx(log_loss(labels, chances))


def test_gradients_match_finite_differences(numeric_gradient):
    network = Network.random([4, 6, 5, 3], rng=0)
    inputs, labels = np.random.default_rng(1).standard_normal((9, 4)), np.arange(9) % 3
    for matrix, gradient in zip(network.weights, network.gradients(inputs, labels)[1], strict=True):
        numeric = numeric_gradient(lambda: network.gradients(inputs, labels)[0], matrix)
        np.testing.assert_allclose(gradient, numeric, atol=1e-8)


def test_adam_moves_by_its_rate_under_a_constant_gradient():
    point = np.zeros(2)
    adam = Adam([point], rate=0.1)
    for _ in range(5):
        adam.step([np.array([300.0, -0.02])])
    assert point == pytest.approx([-0.5, 0.5], rel=1e-5)


def test_a_network_learns_exclusive_or():
    inputs, labels = np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]), np.array([0, 0, 1, 1])
    network = Network.random([2, 16, 2], rng=0)
    assert network.error(inputs, labels) > 0
    assert list(islice(epochs(network, inputs, labels, rate=0.05), 50))[-1] == 50
    assert network.error(inputs, labels) == 0


def test_until_fit_stops_at_the_first_perfect_fit_or_gives_up():
    inputs, labels = np.random.default_rng(0).normal(size=(12, 5)), np.arange(12) % 3
    network = Network.random([5, 30, 3], rng=0)
    errors = list(until_fit(network, inputs, labels))
    assert errors[-1] == network.error(inputs, labels) == 0 < min(errors[:-1])
    assert len(list(until_fit(network, np.ones((2, 5)), np.arange(2), most=7))) == 7


def test_a_gradient_equal_to_epsilon_takes_half_a_step():
    weight = np.zeros(1)
    Adam([weight], rate=0.1, epsilon=1e-5).step([np.array([1e-5])])
    assert weight[0] == pytest.approx(-0.05)


def test_fit_rows_stops_at_the_first_perfect_fit_or_gives_up():
    network, inputs = Network([np.array([[-0.35], [0.35]])]), np.ones((2, 1))
    adam = Adam(network.weights, rate=0.1)
    fit_rows(network, adam, inputs, np.array([0, 0]))
    assert (adam.steps, network.error(inputs, np.array([0, 0]))) == (4, 0)
    fit_rows(network, adam, inputs, np.array([0, 1]), most=3)
    assert adam.steps == 7
