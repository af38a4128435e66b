"""Count the ways in which a class of two-valued hypotheses can label a set of points.

A class is given by its patterns: a table of zeros and ones, with a row for each hypothesis and a
column for each point.
"""

import numpy as np
from numpy.typing import ArrayLike

from featbounds._core import arguments
from featbounds._core.types import Array

__all__ = ["interval_gap", "interval_patterns", "largest_classes"]

_MOST_POINTS = 4  # five points have 2³² classes


def interval_patterns(m: int) -> Array:
    """The distinct patterns of "1 inside an interval, 0 outside" on m points of a line.

    Example:
        >>> interval_patterns(2).tolist()
        [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    points = np.arange(arguments.count("m", m))
    rows = [(a <= points) & (points < b) for a in range(m) for b in range(a, m + 1)]
    return np.unique(np.array(rows, int), axis=0)


def largest_classes(m: int) -> list[int]:
    """For V = 0, …, m, the most patterns in a class of VC dimension V on m ≤ 4 points.

    It goes through every class.

    Example:
        >>> largest_classes(2)
        [1, 3, 4]
    """
    if arguments.count("m", m) > _MOST_POINTS:
        raise ValueError(f"m must be at most {_MOST_POINTS} to list every class, got {m}")
    patterns = np.arange(2**m)  # a pattern, like a set of points, is the bits of a number
    holds = np.arange(1, 2**2**m)[:, None] >> patterns & 1 == 1
    dimensions = np.zeros(len(holds), int)
    for points in range(2**m):
        seen = patterns & points
        shown = [holds[:, seen == pattern].any(axis=1) for pattern in np.unique(seen)]
        dimensions = np.maximum(dimensions, np.all(shown, axis=0) * points.bit_count())
    return [int(holds[dimensions == v].sum(axis=1).max()) for v in range(m + 1)]


def interval_gap(labels: ArrayLike) -> Array:
    """The largest gap of any interval, when the labels are fair coins and so every risk is 1/2.

    The last axis holds one sample's labels, 0 or 1, in the order of its inputs.

    Example:
        No interval fits 1, 0, 1, so the least training error is 1/3.

        >>> print(f"{interval_gap([1, 0, 1]):.4f}")
        0.1667
    """
    table = np.asarray(labels, int)
    walk = np.cumsum(2 * table - 1, axis=-1)
    lowest = np.minimum(0, np.minimum.accumulate(walk, axis=-1))
    mistakes = table.sum(axis=-1) - (walk - lowest).max(axis=-1)
    return 0.5 - mistakes / table.shape[-1]
