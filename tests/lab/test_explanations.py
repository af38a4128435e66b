import math

import numpy as np
import pytest
from scipy.stats import norm

from featbounds import pac_bayes
from featbounds.lab import explanations
from featbounds.lab.explanations import by_bits, by_noise, by_norms, guarantees, rounded
from featbounds.lab.training import Network

ONES = np.ones((400, 1)), np.zeros(400, int)


def test_a_perfect_model_of_few_bits_spends_delta_over_its_codewords():
    bound = by_bits(Network([np.array([[1.0], [0.0]])]), *ONES, bits=5, delta=0.1).bound
    assert 2**5 * (1 - bound) ** 400 == pytest.approx(0.1)


def test_the_norms_of_a_linear_model_and_of_a_network():
    rows = np.tile([[0.0, 2.0], [0.0, 0.1]], (200, 1)), np.zeros(400, int)
    first, confidence = np.array([[3.0, 4.0], [1.0, 0.0]]), math.sqrt(math.log(10) / 800)
    score = 5 * 2 / 20  # the longest row of weights, times the longest input, over √m
    linear = by_norms(Network([first]), *rows, delta=0.1)
    assert linear.bound == pytest.approx(0.6 / 2 + 8 * score + confidence)
    network = by_norms(Network([first, np.array([[2.0, -1.0], [0.0, 0.5]])]), *rows, delta=0.1)
    assert network.bound == pytest.approx(0.2 / 2 + 8 * (2 * 3 * score) + confidence)


def test_a_draw_has_the_noise_that_it_pays_for():
    model, start = Network.random([1, 300, 2], rng=1), Network.random([1, 300, 2], rng=2)
    model.weights[1][:] = [[1.0], [-1.0]]
    bound, drawn = by_noise(
        model, start, *(np.tile(a.T, 10).T for a in ONES), sigma=0.7, delta=0.1, rng=0
    )
    w, mean, centre = (np.concatenate(net.weights, axis=None) for net in (drawn, model, start))
    assert np.std(w - mean) == pytest.approx(0.7, rel=0.1)
    log_ratio = np.sum(norm.logpdf(w, mean, 0.7) - norm.logpdf(w, centre, 0.7))
    assert bound == pytest.approx(pac_bayes.single_draw_bound(0, log_ratio, 4000, 0.1))
    assert bound < 0.9


@pytest.mark.parametrize("bits", [1, 3])
def test_rounding_uses_its_bits_and_moves_by_half_a_level_at_most(bits):
    start, change = np.arange(101.0)[None], np.linspace(-2, 2, 101)[None]
    (found,) = rounded(Network([start + change]), Network([start]), bits).weights
    assert len(np.unique((found - start).round(9))) == 2**bits
    assert np.abs(found - start - change).max() == pytest.approx(2 / 2**bits)


def test_each_bound_pays_for_its_choices(monkeypatch):
    shares = []

    def recorded(*arguments, delta, **keywords):
        shares.append(delta)
        return by_noise(*arguments, delta=delta, **keywords)

    monkeypatch.setattr(explanations, "by_noise", recorded)
    found = guarantees(Network([np.array([[1.0], [0.0]])]), *ONES, delta=0.1, rng=0)
    lists = len(explanations.PASSES) * len(explanations.BITS)
    assert sum(shares) == pytest.approx(0.1)
    assert 2**128 * (1 - found["counting"].bound) ** 400 == pytest.approx(0.1)
    assert lists * 2 ** (2 + 64) * (1 - found["rounding"].bound) ** 400 == pytest.approx(0.1)
    assert (1 - found["hold-out"].bound) ** 120 == pytest.approx(0.1)


def test_the_held_out_rows_take_no_part_in_training():
    inputs, labels = np.eye(10), np.arange(10) % 2
    start = Network.random([10, 2], rng=0)
    (weights,) = guarantees(start, inputs, labels, delta=0.1, rng=0)["hold-out"].model.weights
    assert (weights != start.weights[0]).any(axis=0).tolist() == [True] * 7 + [False] * 3


def test_no_bound_beats_guessing_on_random_labels():
    random = np.random.default_rng(0)
    inputs, labels = random.standard_normal((60, 80)), random.integers(2, size=60)
    found = guarantees(Network.random([80, 2], rng=1), inputs, labels, delta=0.01, rng=0)
    assert min(guarantee.bound for guarantee in found.values()) > 0.5
