import math
from fractions import Fraction

import numpy as np
import pytest

from featbounds.compression import compression_gap, network_distance_bound, stable_bound


def outputs(weights, inputs, slope):
    for matrix in weights[:-1]:
        inputs = slope * np.maximum(inputs @ matrix.T, 0)
    return inputs @ weights[-1].T


def test_the_best_of_all_codewords_nearly_reaches_the_bound():
    bits, m, delta = 9, 2000, 0.1
    losses = np.random.default_rng(0).binomial(m, 0.5, (1000, 2**bits)) / m
    worst = np.abs(losses - 0.5).max(axis=1)
    bound = compression_gap(bits=bits, distance=0, rho=1, m=m, delta=delta)
    assert np.mean(worst > bound) <= delta < np.mean(worst > 0.8 * bound)


def test_the_root_spends_delta_on_both_tails_of_every_codeword():
    bound = compression_gap(bits=5, distance=0, rho=1, m=40, delta=0.2)
    assert 2 * 2**5 * math.exp(-2 * 40 * bound**2) == pytest.approx(0.2)


def test_a_memorizer_near_a_constant_reaches_the_bound():
    # It says 1/6 - d on the training inputs and 1/6 + d elsewhere, and loses 3 times what it says.
    d = 0.1
    gap = 3 * (1 / 6 + d) - 3 * (1 / 6 - d)
    assert gap <= compression_gap(bits=0, distance=d, rho=3, m=10**8) <= gap + 0.001


@pytest.mark.parametrize("seed", range(30))
def test_no_input_moves_further_than_the_bound(seed):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 4, rng.integers(2, 6))
    shapes = list(zip(widths[1:], widths[:-1], strict=True))
    weights = [rng.normal(0, rng.uniform(0.1, 2), shape) for shape in shapes]
    changed = [w + rng.normal(0, 0.3, w.shape) for w in weights]
    inputs = rng.normal(size=(500, widths[0]))
    inputs *= 3 / np.linalg.norm(inputs, axis=1, keepdims=True)
    moved = np.linalg.norm(outputs(weights, inputs, 1.5) - outputs(changed, inputs, 1.5), axis=1)
    bound = network_distance_bound(weights, changed, input_norm=3, activation_lipschitz=1.5)
    assert moved.max() <= bound * (1 + 1e-12)


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_chain_of_positive_numbers_reaches_the_bound(factor):
    weights = [np.array([[w]]) for w in (0.3, 2.0, 5.0)]
    changed, x = [factor * w for w in weights], np.array([[7.0]])
    moved = abs(outputs(weights, x, 1.5) - outputs(changed, x, 1.5)).item()
    bound = network_distance_bound(weights, changed, input_norm=7, activation_lipschitz=1.5)
    assert bound == pytest.approx(moved)


def test_one_layer_moves_by_the_largest_dropped_singular_value():
    full, kept = np.diag([1 / 2, 1 / 4, 1 / 8]), np.diag([1 / 2, 0, 0])
    assert network_distance_bound([full], [kept], input_norm=1) == pytest.approx(1 / 4)


@pytest.mark.parametrize(
    ("weights", "compressed", "message"),
    [
        ([], [], "at least one matrix"),
        ([[1, 2]], [[1, 2]], r"weights\[0\] must be a matrix"),
        ([[[1]]], [[[np.nan]]], r"compressed\[0\] must be finite"),
        ([[[1]], [[1, 2]]], [[[1]], [[1, 2]]], r"weights\[1\] must have a column for each"),
        ([[[1, 2]]], [[[1]]], "compressed must have the shapes"),
    ],
)
def test_bad_layers_are_named(weights, compressed, message):
    with pytest.raises(ValueError, match=message):
        network_distance_bound(weights, compressed, input_norm=1)


@pytest.mark.parametrize(("name", "value"), [("bits", 1.5), ("distance", -1), ("delta", 2)])
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .* got {value}"):
        compression_gap(**{"bits": 1, "distance": 0, "rho": 1, "m": 10, name: value})


def test_equal_networks_are_0_apart_however_deep():
    layers = [[[10.0]]] * 400
    assert network_distance_bound(layers, layers, input_norm=1, activation_lipschitz=9) == 0
    assert network_distance_bound(layers, [[[9.0]], *layers[1:]], input_norm=1) == np.inf


def excess_of_the_sum(error, kept, m, delta):
    """The right side of the stable bound's equation less its left side, in exact fractions."""
    right = sum(math.comb(j, kept) * (1 - error) ** (j - kept) for j in range(kept, m))
    return Fraction(delta) / m * right - math.comb(m, kept) * (1 - error) ** (m - kept)


@pytest.mark.parametrize("delta", [1e-9, 0.05, 0.9])
@pytest.mark.parametrize(("kept", "m"), [(0, 1), (0, 30), (1, 2), (4, 50), (29, 30), (90, 300)])
def test_the_stable_bound_is_the_root_in_exact_arithmetic(kept, m, delta):
    bound, hair = Fraction(stable_bound(kept, m=m, delta=delta)), Fraction(1, 10**13)
    assert excess_of_the_sum(bound - hair, kept, m, delta) < 0
    assert excess_of_the_sum(bound + hair, kept, m, delta) > 0


def test_the_box_around_uniform_points_seldom_breaks_the_stable_bound():
    m, delta = 40, 0.2
    points = np.random.default_rng(0).random((4000, m, 2))
    errors = 1 - np.ptp(points, axis=1).prod(axis=1)
    extremes = np.c_[points.argmin(axis=1), points.argmax(axis=1)]
    by_size = np.array([stable_bound(kept, m=m, delta=delta) for kept in range(5)])
    bounds = by_size[[len(set(row)) for row in extremes]]
    assert 0 < np.mean(errors > bounds) <= delta < np.mean(errors > bounds / 2)


def test_the_stable_bound_tends_to_the_share_kept():
    assert 0.3 < stable_bound(300_000_000, m=1_000_000_000) < 0.3002


def test_keeping_every_example_certifies_nothing():
    assert stable_bound(7, m=7) == 1


def test_the_stable_bound_is_at_95_percent_unless_told_otherwise():
    assert stable_bound(1, m=2) == pytest.approx(1 - 0.05 / 4)


@pytest.mark.parametrize(
    ("kept", "m", "delta", "name"),
    [
        (8, 7, 0.1, "kept"),
        (-1, 7, 0.1, "kept"),
        (1.5, 7, 0.1, "kept"),
        (0, 0, 0.1, "m"),
        (1, 7, 1, "delta"),
    ],
)
def test_the_stable_bound_names_a_bad_argument(kept, m, delta, name):
    with pytest.raises((ValueError, TypeError), match=f"^{name} must"):
        stable_bound(kept, m=m, delta=delta)
