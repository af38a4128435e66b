"""The flatness of a trained network, and other measures of its complexity."""

import math

import numpy as np

from featbounds import compression, gap_bounds, pac_bayes, rademacher, uniform
from featbounds._core.types import Array, Seed
from featbounds.lab import low_rank
from featbounds.lab.training import Network
from featbounds.losses import margins, ramp_loss

__all__ = ["cloud_bounds", "earlier_bounds", "measures", "noisy_error", "tolerated_noise"]

_PRECISIONS = range(2, 26, 2)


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
    delta: float = 0.05,
) -> tuple[Array, Array]:
    """For each σ, the training error with N(0, σ²) on every weight, and its PAC-Bayes bound.

    The prior is N(0, σ²I). The error is simulated on n rows drawn with replacement. The bounds
    hold together: each σ gets an equal share of δ, and gives half of it to its simulation.
    """
    random, share = np.random.default_rng(rng), delta / len(sigmas) / 2
    rows = random.integers(len(labels), size=n)
    sample = inputs[rows], labels[rows]
    errors, bounds = [noisy_error(network, *sample, sigma, random) for sigma in sigmas], []
    for sigma, error in zip(sigmas, errors, strict=True):
        kl = sum(pac_bayes.gaussian_kl(matrix, sigma=sigma) for matrix in network.weights)
        at_most = pac_bayes.sampling_bound(error, n=n, delta=share)
        bounds.append(pac_bayes.risk_bound(at_most, kl=kl, m=len(labels), delta=share))
    return np.array(errors), np.array(bounds)


def earlier_bounds(
    network: Network, inputs: Array, labels: Array, delta: float = 0.05
) -> dict[str, float]:
    """Three bounds on the error of a network with one hidden layer, from its training rows.

    They count 64 bits for each weight; round the weights at the best of twelve precisions and
    add the distance; and apply Theorem 6. The last two go through the ramp loss with β = 1.
    They are flattered, since they take the norms of these rows and weights as known in advance.
    """
    (hidden, output), m, scores = network.weights, len(labels), network(inputs)
    ramp = ramp_loss(margins(scores, labels)).mean()
    longest = float(np.linalg.norm(inputs, axis=1).max())
    log_size = 64 * (hidden.size + output.size) * math.log(2)
    rounding = [
        compression.compression_gap(
            bits=bits,
            distance=compression.network_distance_bound(
                network.weights, small.weights, input_norm=longest
            ),
            rho=math.sqrt(2),
            m=m,
            delta=delta / len(_PRECISIONS),
        )
        for small, bits in (low_rank.round_weights(network, precision=p) for p in _PRECISIONS)
    ]
    widest = np.linalg.norm(hidden, axis=1).max()
    unit = rademacher.classical_bound(lipschitz=widest, max_norm=longest, m=m)
    score = rademacher.network_bound(unit, budgets=[np.abs(output).sum(axis=1).max()], m=m)
    bounds = {
        "counting": np.mean(scores.argmax(axis=1) != labels)
        + uniform.finite_class_gap(log_size=log_size, m=m, delta=delta),
        "compression": ramp + min(rounding),
        "Rademacher": ramp + gap_bounds.ramp_gap(score, m=m, delta=delta, n_scores=len(output)),
    }
    return {name: float(bound) for name, bound in bounds.items()}


def tolerated_noise(network: Network, inputs: Array, labels: Array, rise: float = 0.1) -> float:
    """The σ at which `noisy_error` is `rise` above the error, by bisection with one seed."""
    target, low, high = network.error(inputs, labels) + rise, 1e-4, 10.0
    for _ in range(10):
        sigma = float(np.sqrt(low * high))
        tolerated = noisy_error(network, inputs, labels, sigma, rng=0) <= target
        low, high = (sigma, high) if tolerated else (low, sigma)
    return float(np.sqrt(low * high))


def measures(network: Network, start: Network, inputs: Array, labels: Array) -> dict[str, float]:
    """Candidate predictors of the gap, by name. A larger value predicts a larger gap.

    The three norms are divided by the margin that nine training rows in ten exceed.
    """
    weights = network.weights
    margin = np.quantile(margins(network(inputs), labels), 0.1)
    paths = Network([w**2 for w in weights])(np.ones((1, inputs.shape[1]))).sum()
    moved = np.sqrt(
        sum(np.sum((w - w0) ** 2) for w, w0 in zip(weights, start.weights, strict=True))
    )
    sigma = tolerated_noise(network, inputs, labels)
    values = {
        "number of weights": sum(w.size for w in weights),
        "Frobenius product": np.prod([np.linalg.norm(w) for w in weights]) / margin,
        "spectral product": np.prod([np.linalg.norm(w, 2) for w in weights]) / margin,
        "path norm": np.sqrt(paths) / margin,
        "distance from start": moved,
        "sharpness": 1 / sigma,
        "PAC-Bayes KL": moved**2 / (2 * sigma**2),
    }
    return {name: float(value) for name, value in values.items()}
