"""Classifiers that copy a neighbour's label, and their error at equal congregation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from featbounds._core import arguments
from featbounds._core.pairs import ALL, Pairs
from featbounds._core.types import Array, Seed
from featbounds.neighbours import LearningCurve

__all__ = ["Balls", "ball_error", "ball_mistakes", "balls", "nearest_errors"]


def ball_error(alignment: ArrayLike, congregation: ArrayLike, m: ArrayLike) -> Array:
    """1 - p_a + p_a(1 - p_c)^m: the error of copying a random training label from a ball.

    Every test example's ball has probability p_c, and an empty ball counts as a mistake.

    Example:
        >>> print(ball_error(0.75, 0.5, m=1))
        0.625
    """
    aligned, close = np.asarray(alignment), np.asarray(congregation)
    return 1 - aligned + aligned * (1 - close) ** np.asarray(m)


class Balls(NamedTuple):
    """Entry k - 1 describes the balls that hold each row's k nearest other rows.

    Attributes:
        congregation: p_c, the share of the other rows in each ball.
        alignment: p_a, the mean share of a ball that has the label of its centre.
    """

    congregation: Array
    alignment: Array

    def error(self, m: int) -> Array:
        """`ball_error` for each size of ball, with m training rows drawn with replacement."""
        return ball_error(self.alignment, self.congregation, arguments.count("m", m))


def balls(curve: LearningCurve) -> Balls:
    """Alignment at every level of equal congregation, from a nearest-neighbour learning curve.

    Example:
        >>> from featbounds import learning_curve
        >>> balls(learning_curve([0, 1, 10, 11], ["a", "a", "b", "b"])).alignment.round(2)
        array([1.  , 0.5 , 0.33])
    """
    sizes = np.arange(1, len(curve.disagreement) + 1)
    return Balls(sizes / sizes[-1], 1 - np.cumsum(curve.disagreement) / sizes)


def ball_mistakes(
    features: Array, labels: Array, *, sizes: ArrayLike, m: int, trials: int, rng: Seed
) -> Array:
    """Run the ball rule, and say in which trials it erred: one column for each size of ball.

    A trial draws one test row, and m training rows from the others with replacement. The rule
    copies the first of them that lies in the ball, which is a uniform pick.
    """
    random, n = np.random.default_rng(rng), len(labels)
    sizes = arguments.each(arguments.count, "sizes", sizes, most=n - 1)
    distances = Pairs(features).distances(ALL)
    np.fill_diagonal(distances, np.inf)
    mistakes = np.empty((trials, len(sizes)), bool)
    for trial, test in enumerate(random.integers(n, size=trials)):
        shuffled = random.permutation(n)  # splits ties at random
        ranked = shuffled[np.argsort(distances[test, shuffled], kind="stable")]
        ranks = random.integers(n - 1, size=m)
        inside = ranks < sizes[:, None]
        copied = labels[ranked[ranks[inside.argmax(axis=1)]]]
        mistakes[trial] = ~inside.any(axis=1) | (copied != labels[test])
    return mistakes


def nearest_errors(
    features: Array, labels: Array, *, pool: int, budgets: ArrayLike, draws: int, rng: Seed
) -> Array:
    """Test errors of the nearest-neighbour rule, of shape (budgets, draws).

    Each training set is a random subset of the first `pool` rows, and the others are the test set.
    """
    pool = arguments.count("pool", pool, most=len(labels) - 1)
    random = np.random.default_rng(rng)
    distances = Pairs(features).distances(slice(0, pool), slice(pool, len(labels)))

    def error(m: int) -> float:
        chosen = random.choice(pool, m, replace=False)  # in random order, which splits ties
        return float(np.mean(labels[chosen[distances[chosen].argmin(axis=0)]] != labels[pool:]))

    sizes = arguments.each(arguments.count, "budgets", budgets, most=pool)
    return np.array([[error(m) for _ in range(draws)] for m in sizes])
