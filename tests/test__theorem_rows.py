"""The table's own formulas, on a network that is small enough to work by hand."""

import numpy as np
import pytest

from featbounds._core.scorers import ACTIVATIONS, Layer, Scorer
from featbounds._theorem_rows import largest_score, network_complexity, with_bias_as_feature

FIRST = Layer(np.array([[3.0, 4.0], [1.0, 0.0]]), np.array([12.0, 0.0]))
SECOND = Layer(np.array([[1.0, -2.0], [0.5, 0.5]]), np.array([1.0, -7.0]))  # budget 3, bias 7
THIRD = Layer(np.array([[4.0, 1.0]]), np.array([2.0]))  # budget 5, bias 2


def network(*layers, activation="relu"):
    return Scorer(layers, ACTIVATIONS[activation], classes=(0, 1), read=np.asarray)


def test_a_bias_is_the_weight_of_a_feature_that_is_always_one():
    rows = np.array([[5.0, 6.0], [7.0, 8.0], [9.0, 0.0]])
    inputs, norm = with_bias_as_feature(network(FIRST, SECOND), rows)
    assert (inputs.tolist(), norm) == ([[5, 6, 1], [7, 8, 1], [9, 0, 1]], 13)
    inputs, norm = with_bias_as_feature(network(Layer(FIRST.weights, np.zeros(2))), rows)
    assert (inputs.tolist(), norm) == (rows.tolist(), 5)


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        ("relu", 5 * 2 * (3 * 2 * 0.4 + 0.7) + 0.2),
        ("tanh", 5 * (3 * 0.4 + 0.7) + 0.2),
        ("logistic", 5 * ((3 * (0.4 / 4 + 0.05) + 0.7) / 4 + 0.05) + 0.2),
    ],
)
def test_each_later_layer_pays_for_its_budget_and_its_bias(activation, expected):
    scorer = network(FIRST, SECOND, THIRD, activation=activation)
    assert network_complexity(scorer, 0.4, m=100) == pytest.approx(expected)


def test_the_largest_score_is_reached_by_a_chain_of_the_largest_units():
    chain = [Layer(np.array([[w]]), np.array([b])) for w, b in [(1, 0), (3, 7), (5, 2)]]
    for activation in ACTIVATIONS:
        reached = network(*chain, activation=activation).scores(np.array([[0.5]]))[0]
        scorer = network(FIRST, SECOND, THIRD, activation=activation)
        assert largest_score(scorer, 0.5) == pytest.approx(reached)
