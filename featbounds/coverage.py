"""How often a test example has no near neighbour of its own class (Theorems 3 and 4).

An example that has one loses at most ε more than the worst training example does. So the chance
of such a miss bounds the chance of a high loss, however the scorer was trained.
"""

import math
import warnings
from bisect import bisect_left, bisect_right

import numpy as np

from featbounds._core import arguments
from featbounds._core.pairs import Pairs
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed

__all__ = ["covering_bound", "fixed_scorer_bound", "miss_probability", "neighbour_radius"]


def miss_probability(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    radius: float,
    m: ArrayLike,
    normalize: bool = False,
    max_rows: int | None = 20_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> float | Array:
    """The chance that none of m training rows is within `radius` of a test row and of its class.

    If row i has k_i such neighbours among the other n - 1, this is the mean over rows of
    C(n-1-k_i, m)/C(n-1, m). It is exact for these rows, and an unbiased estimate of
    E(1 - q)^m, the bound of Theorems 3 and 4, for their population.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names.
        radius: A neighbour is at distance ≤ radius. The theorems use `neighbour_radius`.
        m: One training-set size or several, each below the number of rows used.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Returns:
        A float for one size, or an array in the order of `m`. Cautions come as warnings. The
        formula is proved in :doc:`/chapters/high-loss`.

    Example:
        Each cat has one neighbour among the two other rows, and the dog has none.

        >>> from featbounds import miss_probability
        >>> miss_probability([[0], [1], [2]], ["cat", "cat", "dog"], radius=1, m=[1, 2]).round(3)
        array([0.667, 0.333])
    """
    radius = arguments.distance("radius", radius)
    sample = read_sample(features, labels, normalize, max_rows, groups, rng)
    sizes = arguments.each(sample.budget, "m", m)
    for caution in sample.cautions:
        warnings.warn(caution, stacklevel=2)
    misses = miss_of_sample(sample, radius, sizes)
    return misses if np.ndim(m) else float(misses[0])


def miss_of_sample(sample: Sample, radius: float, m: Array) -> Array:
    """`miss_probability`, for rows and sizes that are already checked."""
    labels, pairs = np.sort(sample.labels), Pairs(sample.features, np.argsort(sample.labels))

    def count(rows: slice) -> Array:
        mates = slice(bisect_left(labels, labels[rows][0]), bisect_right(labels, labels[rows][-1]))
        return (pairs.within(rows, radius, mates) & (labels[rows, None] == labels[mates])).sum(1)

    neighbours = np.concatenate(list(pairs.map(count, pairs.strips(), "counting neighbours")))
    shares = np.bincount(neighbours - 1) / sample.n_rows  # a row is not its own neighbour
    # The ratio of binomials is the chance that the k neighbours, in turn, all stay undrawn.
    left = sample.n_rows - 1 - np.arange(len(shares) - 1)
    return np.array([np.cumprod(np.r_[1, np.maximum(1 - size / left, 0)]) @ shares for size in m])


def neighbour_radius(
    *, epsilon: float, lipschitz: float, beta: float = 1, one_score: bool
) -> float:
    """The distance within which two examples of one class differ by at most ε in ramp loss.

    It is ε/(βW) for one score (Claim 3), and ε/(2βW) for one score per class (Claim 4).

    Returns:
        The radius for `miss_probability`. It is proved in :doc:`/chapters/high-loss`.

    Example:
        >>> from featbounds.coverage import neighbour_radius
        >>> neighbour_radius(epsilon=0.5, lipschitz=2, one_score=False)
        0.125
    """
    slope = arguments.positive("beta", beta) * arguments.positive("lipschitz", lipschitz)
    return arguments.positive("epsilon", epsilon) / (slope if one_score else 2 * slope)


def covering_bound(*, cells: int, m: int) -> float:
    """J/(em), which bounds the chance of a miss. Above 1 it says nothing.

    The distribution must split into J cells, each of one class and no wider than the radius.

    Returns:
        An upper bound on `miss_probability`. It is proved in :doc:`/chapters/high-loss`.

    Example:
        >>> from featbounds.coverage import covering_bound
        >>> round(covering_bound(cells=10, m=100), 4)
        0.0368
    """
    return arguments.count("cells", cells) / (math.e * arguments.count("m", m))


def fixed_scorer_bound(m: int) -> float:
    """1/(m + 1), which bounds the chance that a test loss exceeds all m training losses.

    The scorer must be chosen before the training set is drawn.

    Returns:
        An upper bound on that chance. It is proved in :doc:`/chapters/high-loss`.

    Example:
        >>> from featbounds.coverage import fixed_scorer_bound
        >>> fixed_scorer_bound(3)
        0.25
    """
    return 1 / (arguments.count("m", m) + 1)
