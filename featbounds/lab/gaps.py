"""Complexities and gaps of finite classes by enumeration, and the gap without the factor 2.

A finite class is a table with one row for each function and one column for each point.
"""

import math
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from featbounds import rademacher
from featbounds._core import arguments
from featbounds._core.types import Array

__all__ = [
    "all_samples",
    "all_signs",
    "exact_complexity",
    "linear_ramp_gap",
    "mean_complexity",
    "mean_largest_gap",
    "poisson_factor",
]

_MOST_CASES = 2**20


def all_samples(points: int, m: int) -> Array:
    """Every ordered sample of m draws from some points, as their positions: one sample to a row."""
    points, m = arguments.count("points", points), arguments.count("m", m)
    if m * math.log2(points) > math.log2(_MOST_CASES):
        raise ValueError(f"{points}^{m} cases are too many to list; the most is {_MOST_CASES:,}")
    return np.array(list(product(range(points), repeat=m)))


def all_signs(m: int) -> Array:
    """Every pattern of m signs, one to a row."""
    return 2 * all_samples(2, m) - 1


def exact_complexity(values: ArrayLike) -> float:
    """The Rademacher complexity of a finite class on the sample that its columns stand for.

    Example:
        >>> exact_complexity([[1, 1], [-1, -1]])
        0.5
    """
    table = np.asarray(values, float)
    return float((all_signs(table.shape[1]) @ table.T).max(axis=1).mean() / table.shape[1])


def mean_complexity(values: ArrayLike, m: int) -> float:
    """The Rademacher complexity of a finite class, for m uniform draws from its columns."""
    table = np.asarray(values, float)
    return float(np.mean([exact_complexity(table[:, s]) for s in all_samples(table.shape[1], m)]))


def mean_largest_gap(losses: ArrayLike, m: int) -> float:
    """The expected largest gap in a finite class of losses, for m uniform draws from its columns.

    Example:
        >>> mean_largest_gap([[0, 1], [1, 0]], m=1)
        0.5
    """
    table = np.asarray(losses, float)
    training = table[:, all_samples(table.shape[1], m)].mean(axis=2)
    return float((table.mean(axis=1, keepdims=True) - training).max(axis=0).mean())


def poisson_factor(m: int) -> float:
    """κ_m = m / E min(N, m), where N is Poisson with mean m. It falls from 1.58 towards 1.

    Example:
        >>> round(poisson_factor(100), 2)
        1.04
    """
    m = arguments.count("m", m)
    return float(1 / (1 - stats.poisson.pmf(m, m)))


def linear_ramp_gap(
    *, lipschitz: float, second_moment: float, m: int, beta: float = 1, delta: float = 0.05
) -> float:
    """κ_m·βW·√(E‖φ‖²/m) + √(ln(1/δ)/2m) bounds the ramp-loss gap of linear scorers with one score.

    Args:
        lipschitz: W, a bound on the length of the weights.
        second_moment: E‖φ‖² for the distribution, or a bound on it. A sample's mean will not do.
        m: The size of the training set.
        beta: The slope of the ramp, fixed before the sample is seen.
        delta: The probability that the bound fails.
    """
    complexity = rademacher.second_moment_bound(
        lipschitz=lipschitz, second_moment=second_moment, m=m
    )
    surprise = -math.log(arguments.open_probability("delta", delta))
    deviation = math.sqrt(surprise / (2 * m))
    return poisson_factor(m) * arguments.positive("beta", beta) * complexity + deviation
