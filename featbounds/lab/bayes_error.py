"""Bounds on the best possible error from pairs of rows, and tasks on which it is known."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from featbounds._core import arguments
from featbounds._core.pairs import ALL, Pairs
from featbounds._core.types import Array, Seed

__all__ = ["TASKS", "Bracket", "Paired", "Task", "bracket", "pair_up", "paired"]


def pair_up(features: Array) -> Array:
    """Disjoint pairs of close rows, as row numbers of shape (n // 2, 2). Labels play no part.

    Points on a line are paired in sorted order. Otherwise the closest two rows that are still
    free are paired, again and again, which takes memory for all n² distances.

    Example:
        >>> pair_up(np.array([[0, 0], [5, 5], [0, 1], [5, 7]])).tolist()
        [[0, 2], [1, 3]]
    """
    n = arguments.count("the number of rows", len(features), least=2)
    if features.size == n:
        return np.argsort(features.ravel(), kind="stable")[: n - n % 2].reshape(-1, 2)
    distances = Pairs(np.asarray(features, float)).distances(ALL)
    distances = np.minimum(distances, distances.T)  # exact symmetry ensures a mutual pair
    np.fill_diagonal(distances, np.inf)
    free, pairs = np.arange(n), []
    while len(free) > 1:
        nearest, own = distances.argmin(axis=1), np.arange(len(free))
        mutual = nearest[nearest] == own
        pairs.append(np.c_[free, free[nearest]][mutual & (own < nearest)])
        free, distances = free[~mutual], distances[np.ix_(~mutual, ~mutual)]
    return np.concatenate(pairs)


class Paired(NamedTuple):
    """All that `bracket` needs to know of a sample.

    Attributes:
        disagreement: D, the share of pairs whose labels differ.
        mean_square: The mean squared distance within a pair.
        n: The number of rows that have a partner.
    """

    disagreement: float
    mean_square: float
    n: int


def paired(features: Array, labels: Array) -> Paired:
    """Pair the rows by `pair_up`, and compare the partners. An odd last row is unused."""
    even = len(features) - len(features) % 2
    one, other = pair_up(features[:even]).T
    squares = np.sum((features[one] - features[other]) ** 2) / len(one)
    return Paired(float(np.mean(labels[one] != labels[other])), float(squares), even)


class Bracket(NamedTuple):
    """Two bounds on the Bayes error. Each fails with probability at most δ."""

    low: float
    high: float


def bracket(
    pairs: Paired, *, classes: int = 2, smoothness: float | None = None, delta: float = 0.05
) -> Bracket:
    """Bound the Bayes error from the disagreement of paired rows.

    With ε = √(3·ln(1/δ)/2n), the upper end is D + ε. The lower end is c·(1 - √(1 - u/c)), where
    c = 1 - 1/K and u is D - Λ²·mean(d²)/2 - ε, moved into [0, c].

    Args:
        pairs: From `paired`, on independent rows.
        classes: K.
        smoothness: Λ, a Lipschitz constant of the vector of class probabilities. It is an
            assumption that no sample can confirm. Without it the lower end is 0.
        delta: The probability that one end fails.

    Example:
        >>> low, high = bracket(Paired(0.48, 0, n=150), smoothness=1, delta=math.exp(-1))
        >>> round(low, 3), round(high, 3)
        (0.255, 0.58)
    """
    guess = 1 - 1 / arguments.count("classes", classes, least=2)
    slack = math.sqrt(-3 * math.log(arguments.open_probability("delta", delta)) / (2 * pairs.n))
    if smoothness is None:
        return Bracket(0.0, pairs.disagreement + slack)
    drift = arguments.nonnegative("smoothness", smoothness) ** 2 * pairs.mean_square / 2
    impurity = min(max(pairs.disagreement - drift - slack, 0), guess)
    return Bracket(guess * (1 - math.sqrt(1 - impurity / guess)), pairs.disagreement + slack)


class Task(NamedTuple):
    """Two classes on a line, with a known Bayes error.

    Attributes:
        place: Draws n features, given a Generator and n.
        chance: The probability of label 1 at each feature.
        smoothness: Λ, the Lipschitz constant of the two class probabilities as a vector.
        bayes_error: The least error of any classifier.
    """

    place: Callable[[np.random.Generator, int], Array]
    chance: Callable[[Array], Array]
    smoothness: float
    bayes_error: float

    def sample(self, n: int, rng: Seed) -> tuple[Array, Array]:
        """Features and labels, each of shape (n,)."""
        random = np.random.default_rng(rng)
        features = self.place(random, n)
        return features, (random.random(n) < self.chance(features)).astype(int)


def _two_intervals(left: float, right: float) -> Task:
    """Features uniform on [0, 1] and [2, 3], with one chance of label 1 on each."""
    return Task(
        lambda random, n: random.random(n) + 2 * random.integers(2, size=n),
        lambda v: np.where(v < 1.5, left, right),
        math.sqrt(2) * abs(right - left),
        (min(left, 1 - left) + min(right, 1 - right)) / 2,
    )


TASKS = {
    "even noise": _two_intervals(0.2, 0.8),
    "two Gaussians": Task(
        lambda random, n: random.normal(random.integers(2, size=n) - 0.5),
        special.expit,
        math.sqrt(2) / 4,
        float(special.ndtr(-0.5)),
    ),
    "clean or coin": _two_intervals(0, 0.5),
}
