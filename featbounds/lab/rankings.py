"""How good a ranking is, and how sure one can be when the tasks overlap."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import stats

from featbounds._core.types import Array

__all__ = ["Estimate", "class_jackknife", "hits_at", "regret", "untied_tau", "weighted_tau"]


class Estimate(NamedTuple):
    """A value, and the half-width of its 95% interval."""

    value: Array
    noise: Array


def weighted_tau(scores: Array, truth: Array) -> float:
    """Kendall's τ with hyperbolic weights, which favour the top. 0 if either side is all ties.

    Example:
        Among five, swapping the best two costs more than swapping the worst two.

        >>> truth = np.array([5, 4, 3, 2, 1])
        >>> swaps = truth[[1, 0, 2, 3, 4]], truth[[0, 1, 2, 4, 3]]
        >>> [round(weighted_tau(scores, truth), 2) for scores in swaps]
        [0.67, 0.9]
    """
    places = (np.unique(_tied(side), return_inverse=True)[1].tolist() for side in (scores, truth))
    return _tau_of_places(tuple(sorted(zip(*places, strict=True))))


@cache  # a handful of candidates can be ordered in only so many ways
def _tau_of_places(places: tuple[tuple[int, ...], ...]) -> float:
    scores, truth = np.transpose(places)
    if np.ptp(scores) == 0 or np.ptp(truth) == 0:
        return 0.0
    return float(stats.weightedtau(scores, truth).statistic)


def untied_tau(scores: Array, truth: Array) -> float:
    """The mean of `weighted_tau` over all ways of breaking the ties in a handful of scores.

    `weighted_tau` drops tied comparisons from part of its denominator, which flatters a score
    that declines to make the hard ones.

    Example:
        >>> scores, truth = np.array([1, 1, 0]), np.array([3, 2, 1])
        >>> round(weighted_tau(scores, truth), 2), round(untied_tau(scores, truth), 2)
        (0.77, 0.59)
    """
    places = len(scores) * stats.rankdata(_tied(scores), "dense")
    nudged = places + np.array(list(permutations(range(len(scores)))))
    orders = np.unique(stats.rankdata(nudged, axis=1), axis=0)
    return float(np.mean([weighted_tau(order, truth) for order in orders]))


def regret(scores: Array, truth: Array) -> float:
    """How far the top-scoring candidate's `truth` is below the best, with ties drawn at random.

    Example:
        >>> regret(np.array([1, 3, 3]), np.array([90, 80, 70]))
        15.0
    """
    scores = _tied(scores)
    return float(truth.max() - truth[scores == scores.max()].mean())


def hits_at(scores: Array, wanted: Array, k: int) -> float:
    """How many `wanted` rows to expect among the k highest scores, with ties drawn at random.

    Example:
        >>> hits_at(np.array([9, 5, 5, 1]), np.array([True, True, False, True]), 2)
        1.5
    """
    scores = _tied(scores)
    cut = np.sort(scores)[-k]
    above = scores > cut
    return float(wanted[above].sum() + (k - above.sum()) * wanted[scores == cut].mean())


def class_jackknife(
    statistic: Callable[[Array], Array], tasks: Sequence[Collection[int]]
) -> Estimate:
    """A statistic of tasks that share classes, with an interval that allows for the sharing.

    The classes, each with its rows, are the independent units. Each is left out in turn, along
    with every task that uses it. The interval is approximate, and tends to be too wide.

    Args:
        statistic: Takes the positions of the tasks to use.
        tasks: The classes of each task: all subsets of one size.
    """
    classes = sorted(set().union(*tasks))
    left_out = [statistic(np.flatnonzero([c not in task for task in tasks])) for c in classes]
    freedom = len(classes) - 1
    noise = stats.t.ppf(0.975, freedom) * np.sqrt(freedom) * np.std(left_out, axis=0)
    return Estimate(statistic(np.arange(len(tasks))), noise)


def _tied(values: Array) -> Array:
    """Values that differ only by rounding error must count as equal."""
    return np.round(np.asarray(values, float), 9)
