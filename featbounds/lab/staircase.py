"""A learning problem in which every risk has a closed form.

The input is uniform on [0, 1), the label is 1 with probability `target(x)` and otherwise 0, and
the loss is the squared error. A hypothesis is a staircase: an array of heights in [0, 1], one
for each of its equal bins.
"""

import numpy as np

from featbounds._core.types import Array, Seed

__all__ = [
    "AMPLITUDE",
    "BAYES_RISK",
    "FREQUENCY",
    "best",
    "fit",
    "risk",
    "sample",
    "target",
    "training_risk",
    "worst_gap",
]

AMPLITUDE, FREQUENCY = 0.4, 3 * np.pi
BAYES_RISK = 1 / 4 - AMPLITUDE**2 / 2


def target(x: Array) -> Array:
    """The chance that the label is 1, which is also the best possible prediction."""
    return 0.5 + AMPLITUDE * np.sin(FREQUENCY * x)


def sample(m: int, rng: Seed) -> tuple[Array, Array]:
    """m inputs and their labels."""
    x, coins = np.random.default_rng(rng).random((2, m))
    return x, (coins < target(x)).astype(float)


def best(bins: int) -> Array:
    """The staircase of least risk: the mean of the target over each bin."""
    edges = np.linspace(0, 1, bins + 1)
    return 0.5 - AMPLITUDE * bins * np.diff(np.cos(FREQUENCY * edges)) / FREQUENCY


def risk(heights: Array) -> float:
    """The exact risk. In a bin where the label has mean p, height w loses w² - 2wp + p.

    Example:
        >>> round(risk(np.array([0.5])), 6)
        0.25
    """
    means = best(len(heights))
    return float(np.mean(heights**2 - 2 * heights * means + means))


def training_risk(heights: Array, x: Array, y: Array) -> float:
    """The mean squared error on a sample."""
    return float(np.mean((heights[(x * len(heights)).astype(int)] - y) ** 2))


def fit(x: Array, y: Array, bins: int, steps: float = np.inf) -> Array:
    """The heights after gradient descent on the training risk, from 1/2 with step size 1/2.

    Each step moves a height towards its bin's mean label, by the bin's share of the sample. The
    default is the limit, which minimizes the training risk. An empty bin stays at 1/2.

    Example:
        >>> fit(np.array([0.1, 0.9]), np.array([0.0, 1.0]), bins=3, steps=1)
        array([0.25, 0.5 , 0.75])
    """
    shares, ones = _shares(x, y, bins)
    means = np.divide(ones, shares, out=np.full(bins, 0.5), where=shares > 0)
    return means + (1 - shares) ** steps * (0.5 - means)


def worst_gap(x: Array, y: Array, bins: int) -> float:
    """The largest absolute gap of any staircase with this many bins, exactly."""
    shares, ones = _shares(x, y, bins)
    # A bin adds a·w² - 2c·w + c to the gap, which is extreme at 0, at 1 or at c/a.
    a, c = 1 / bins - shares, best(bins) / bins - ones
    turn = np.divide(c, a, out=np.zeros(bins), where=a != 0).clip(0, 1)
    gaps = np.array([a * w**2 - 2 * c * w + c for w in (0, 1, turn)])
    return float(max(gaps.max(axis=0).sum(), -gaps.min(axis=0).sum()))


def _shares(x: Array, y: Array, bins: int) -> tuple[Array, Array]:
    """The share of the sample that is in each bin, and the share that is there with label 1."""
    where = (x * bins).astype(int)
    return np.bincount(where, minlength=bins) / len(x), np.bincount(where, y, bins) / len(x)
