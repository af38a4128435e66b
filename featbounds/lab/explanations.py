"""The book's bounds on the error, for one untrained model and one sample, on equal terms.

Each bound has the starting weights free, since they are drawn without the sample. Each may stop
training after any number of passes in `PASSES`, and shares δ among the choices that it makes.
"""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np

from featbounds import gap_bounds, pac_bayes, rademacher
from featbounds._core.types import Array, Seed
from featbounds.lab.training import BATCH, RATE, Network, epochs
from featbounds.losses import margins, ramp_loss

__all__ = [
    "BITS",
    "PASSES",
    "SIGMAS",
    "Guarantee",
    "by_bits",
    "by_noise",
    "by_norms",
    "guarantees",
    "rounded",
]

# The choices that may be made on the data. The lists are fixed in advance.
PASSES = (1, 2, 4, 8, 16, 32, 64)
BITS = (1, 2, 3, 4)
SIGMAS = (0.02, 0.04, 0.08, 0.16, 0.32, 0.64)

_FLOAT_BITS = 64
_TRAINING_SHARE = 0.7  # of the rows, when the others are held out


class Guarantee(NamedTuple):
    """A bound on the error, and the model that it is about."""

    bound: float
    model: Network


def guarantees(
    start: Network, inputs: Array, labels: Array, *, delta: float, rng: Seed
) -> dict[str, Guarantee]:
    """Five bounds by name, each the best over its choices. Each alone has confidence 1 - δ.

    The exception is "Rademacher", which `by_norms` flatters.
    """
    random, rows = np.random.default_rng(rng), (inputs, labels)
    stops = list(_train(start, inputs, labels, random))
    n_weights = sum(matrix.size for matrix in start.weights)
    scales = _FLOAT_BITS * len(start.weights)  # `rounded` stores one number for each layer

    share = delta / len(stops) / len(BITS)
    compressed = [
        by_bits(rounded(model, start, bits), *rows, bits=bits * n_weights + scales, delta=share)
        for model in stops
        for bits in BITS
    ]
    share = delta / len(stops) / len(SIGMAS)
    noisy = [
        by_noise(model, start, *rows, sigma=sigma, delta=share, rng=random)
        for model in stops
        for sigma in SIGMAS
    ]
    return {
        "counting": by_bits(stops[-1], *rows, bits=_FLOAT_BITS * n_weights, delta=delta),
        "Rademacher": _least([by_norms(model, *rows, delta=delta) for model in stops]),
        "rounding": _least(compressed),
        "PAC-Bayes": _least(noisy),
        "hold-out": _held_out(start, *rows, delta=delta, rng=random),
    }


def by_bits(model: Network, inputs: Array, labels: Array, *, bits: int, delta: float) -> Guarantee:
    """Chernoff's bound with δ/2^b, for a model that a code of b bits describes exactly."""
    budget = (bits * math.log(2) - math.log(delta)) / len(labels)
    return Guarantee(pac_bayes.kl_inverse(model.error(inputs, labels), budget), model)


def by_norms(model: Network, inputs: Array, labels: Array, *, delta: float) -> Guarantee:
    """The ramp loss plus the Rademacher bound, with the norms taken as if fixed in advance."""
    first, *later = model.weights
    m = len(labels)
    complexity = rademacher.classical_bound(
        lipschitz=np.linalg.norm(first, axis=1).max(),
        max_norm=np.linalg.norm(inputs, axis=1).max(),
        m=m,
    )
    if later:
        budgets = [np.abs(matrix).sum(axis=1).max() for matrix in later]
        complexity = rademacher.network_bound(complexity, budgets=budgets, m=m, slope=1, at_zero=0)
    n_scores = len(model.weights[-1])
    gap = gap_bounds.ramp_gap(complexity, m=m, n_scores=n_scores, empirical=False, delta=delta)
    return Guarantee(float(ramp_loss(margins(model(inputs), labels)).mean() + gap), model)


def by_noise(
    model: Network,
    start: Network,
    inputs: Array,
    labels: Array,
    *,
    sigma: float,
    delta: float,
    rng: Seed,
) -> Guarantee:
    """PAC-Bayes for one draw from N(model, σ²I), with the prior N(start, σ²I)."""
    normal = np.random.default_rng(rng).standard_normal
    drawn = Network([matrix + sigma * normal(matrix.shape) for matrix in model.weights])
    log_ratio = (_distance(drawn, start) ** 2 - _distance(drawn, model) ** 2) / (2 * sigma**2)
    error = drawn.error(inputs, labels)
    return Guarantee(pac_bayes.single_draw_bound(error, log_ratio, len(labels), delta), drawn)


def rounded(model: Network, start: Network, bits: int) -> Network:
    """The model with each weight's change rounded to one of 2^bits levels, evenly spaced."""
    half, weights = 2 ** (bits - 1), []
    for trained, untrained in zip(model.weights, start.weights, strict=True):
        change = trained - untrained
        spacing = np.abs(change).max() / half
        levels = np.floor(change / spacing).clip(-half, half - 1) + 0.5
        weights.append(untrained + spacing * levels)
    return Network(weights)


def _train(start: Network, inputs: Array, labels: Array, rng: Seed) -> Iterator[Network]:
    """A copy of the model after each number of passes in `PASSES`."""
    model = deepcopy(start)
    run = epochs(model, inputs, labels, rate=RATE, batch=BATCH, rng=rng)
    return (deepcopy(model) for passes in islice(run, PASSES[-1]) if passes in PASSES)


def _held_out(
    start: Network, inputs: Array, labels: Array, *, delta: float, rng: Seed
) -> Guarantee:
    cut = round(_TRAINING_SHARE * len(labels))
    *_, model = _train(start, inputs[:cut], labels[:cut], rng)
    error = model.error(inputs[cut:], labels[cut:])
    return Guarantee(pac_bayes.sampling_bound(error, n=len(labels) - cut, delta=delta), model)


def _distance(one: Network, other: Network) -> float:
    pairs = zip(one.weights, other.weights, strict=True)
    return math.hypot(*(np.linalg.norm(a - b) for a, b in pairs))


def _least(candidates: Sequence[Guarantee]) -> Guarantee:
    return min(candidates, key=lambda candidate: candidate.bound)
