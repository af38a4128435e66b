import numpy as np
import pytest
from scipy.stats import norm

from featbounds import pac_bayes
from featbounds.lab.flatness import cloud_bounds, noisy_error
from featbounds.lab.training import Network


def test_noisy_error_matches_networks_perturbed_whole():
    random, network = np.random.default_rng(0), Network.random([3, 6, 3], rng=1)
    inputs = 3 * random.normal(size=(20, 3))
    labels = network(inputs).argmax(axis=1)
    whole = [
        Network([random.normal(w, 0.3) for w in network.weights]).error(inputs, labels)
        for _ in range(3_000)
    ]
    drawn = noisy_error(network, np.tile(inputs, (2_000, 1)), np.tile(labels, 2_000), 0.3, rng=2)
    assert drawn == pytest.approx(np.mean(whole), abs=0.015)


def test_cloud_bounds_pay_for_each_sigma_and_for_the_simulation():
    rule, sigmas = Network([np.array([[3.0], [-3.0]])]), np.array([0.1, 4])
    inputs, labels = np.ones((500, 1)), np.zeros(500, int)
    bounds = cloud_bounds(rule, inputs, labels, sigmas, n=20_000, rng=0, delta=0.04)
    exact = norm.cdf(-6 / (np.sqrt(2) * sigmas))
    assert np.all(bounds > exact)
    simulated = 1 - 0.01 ** (1 / 20_000)  # no mistake was seen at σ = 0.1
    assert bounds[0] == pytest.approx(pac_bayes.risk_bound(simulated, kl=900, m=500, delta=0.01))
