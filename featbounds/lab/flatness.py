"""The error of a network with noise on its weights, and the PAC-Bayes bound on it."""

import numpy as np

from featbounds import pac_bayes
from featbounds._core.types import Array, Seed
from featbounds.lab.training import Network

__all__ = ["cloud_bounds", "noisy_error"]


def noisy_error(network: Network, inputs: Array, labels: Array, sigma: float, rng: Seed) -> float:
    """The error when each row meets its own copy of the network, with N(0, σ²) on every weight.

    Such noise adds N(0, σ²‖v‖²) to each output of a layer with input v, so only that is drawn.
    """
    random, values = np.random.default_rng(rng), inputs
    for matrix in network.weights:
        spread = sigma * np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
        scores = values @ matrix.T + spread * random.standard_normal((len(values), len(matrix)))
        values = np.maximum(scores, 0)
    return float(np.mean(scores.argmax(axis=1) != labels))


def cloud_bounds(
    network: Network,
    inputs: Array,
    labels: Array,
    sigmas: Array,
    *,
    n: int,
    rng: Seed,
    delta: float,
) -> Array:
    """For each σ, the PAC-Bayes bound on the error with N(0, σ²) on every weight.

    The prior is N(0, σ²I). The training error is simulated on n rows drawn with replacement. The
    bounds hold together: each σ gets an equal share of δ, and gives half of it to its simulation.
    """
    random, share = np.random.default_rng(rng), delta / len(sigmas) / 2
    rows = random.integers(len(labels), size=n)
    sample = inputs[rows], labels[rows]
    bounds = []
    for sigma in sigmas:
        error = noisy_error(network, *sample, sigma, random)
        kl = sum(pac_bayes.gaussian_kl(matrix, sigma=sigma) for matrix in network.weights)
        at_most = pac_bayes.sampling_bound(error, n=n, delta=share)
        bounds.append(pac_bayes.risk_bound(at_most, kl=kl, m=len(labels), delta=share))
    return np.array(bounds)
