"""The linear program behind the matching floor, and its rounding to reachable losses.

Everything works on `gaps`, the n×n matrix g_ij = max(0, 2 - L·d_ij) for rows with different
labels and 0 otherwise. Two rows must lose c_ij = min(1, g_ij) between them.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from featbounds._core.types import Array

_TOLERANCE = 1e-12
_CHUNK_ROWS = 256


def solve(gaps: Array, labels: Array) -> tuple[Array, list[Array]]:
    """A maximum-weight assignment on c, and solutions of its dual.

    Returns the assigned pairs (i, j) of positive weight, and row losses that have the least sum
    subject to ℓ_i + ℓ_j ≥ c_ij and ℓ ≥ 0. The first of these treats all classes alike.
    """
    # The solver is many times slower on rows that are sorted by label.
    active = np.random.default_rng(0).permutation(np.flatnonzero(gaps.any(axis=1)))
    classes = np.unique(labels[active])
    if len(classes) == 0:
        return np.empty((0, 2), np.intp), [np.zeros(len(gaps))]
    # Two classes make the graph bipartite, and a quarter of the matrix is enough.
    bipartite = len(classes) == 2
    left, right = (active[labels[active] == c] for c in classes) if bipartite else (active, active)
    costs = gaps[np.ix_(left, right)]
    np.minimum(costs, 1, out=costs)
    # SciPy would copy the matrix in order to maximize.
    i, j = linear_sum_assignment(np.negative(costs, out=costs))
    weights = np.negative(costs, out=costs)

    def spread(on_left: Array, on_right: Array) -> Array:
        losses = np.zeros(len(gaps))
        losses[left] += on_left
        losses[right] += on_right
        return losses

    pairs = np.column_stack([left[i], right[j]])[weights[i, j] > 0]
    first = spread(*_prices(weights, i, j))
    if not bipartite:
        return pairs, [first / 2]
    second = spread(*_prices(weights.T, j, i)[::-1])
    return np.r_[pairs, pairs[:, ::-1]], [(first + second) / 2, first, second]


def _prices(weights: Array, i: Array, j: Array) -> tuple[Array, Array]:
    """Dual prices u_i + v_j ≥ weights_ij, tight on the assignment, with v as low as possible.

    SciPy returns no duals. These are longest paths, found by Bellman-Ford, and they do not
    depend on which optimal assignment was found.
    """
    u, v = np.zeros(weights.shape[0]), np.zeros(weights.shape[1])
    u[i] = weights[i, j]
    changed = np.arange(len(u))
    while len(changed):
        before = v.copy()
        for rows in np.array_split(changed, -(-len(changed) // _CHUNK_ROWS)):
            np.maximum(v, (weights[rows] - u[rows, None]).max(axis=0), out=v)
        v = np.where(v > before + _TOLERANCE, v, before)
        u[i] = weights[i, j] - v[j]
        changed = i[v[j] > before[j]]
    return np.maximum(u, 0), v


def round_losses(gaps: Array, labels: Array, solutions: list[Array]) -> Array:
    """Losses that a Lipschitz scorer can reach, with at most twice the solutions' sum.

    Losses are reachable when ℓ_i + ℓ_j ≥ g_ij for all rows that are kept, meaning ℓ < 1. Giving
    up the rows at 1/2 or more proves the factor 2. The other candidates are often better.
    """
    everything = np.ones(len(gaps))
    largest_class = np.where(labels == np.bincount(labels).argmax(), 0.0, 1.0)
    candidates = []
    for losses in solutions:
        order = np.argsort(losses.round(9), kind="stable")
        halved = np.where(losses >= 0.5 - _TOLERANCE, 1, losses)
        greedy = _lower(gaps, everything, order, least=losses)
        candidates += [_lower(gaps, start, order) for start in (halved, greedy, largest_class)]
    return min(candidates, key=lambda losses: round(losses.sum(), 9))


def _lower(gaps: Array, losses: Array, order: Array, least: Array | None = None) -> Array:
    """Give each row in turn the least loss that the other kept rows allow."""
    kept = np.where(losses < 1, losses, np.inf)
    for i in order:
        needed = max((gaps[i] - kept).max(), 0 if least is None else least[i])
        kept[i] = needed if needed < 1 - 1e-9 else np.inf
    return np.minimum(kept, 1)
