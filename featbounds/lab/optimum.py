"""The exact least ramp risk of any Lipschitz scorer, and the matching floor under it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.spatial.distance import cdist

from featbounds._core.types import Array

__all__ = ["least_ramp_risk", "matching_floor"]


def least_ramp_risk(
    features: ArrayLike, labels: ArrayLike, *, slope: float, masses: ArrayLike | None = None
) -> float:
    """OPT, to about six decimals. The time can grow exponentially: keep to a few dozen rows.

    Each row is given up (k_i = 1, and its loss is 1) or kept (k_i = 0). Kept rows with different
    labels need ℓ_i + ℓ_j ≥ 2 - L·d_ij, and a scorer exists for any losses that satisfy this.

    Args:
        features: Shape (n, f).
        labels: Shape (n,).
        slope: L, which is βW for one score and 2βW for one score per class.
        masses: The probability of each row. Uniform by default.

    Example:
        Of three classes at one point, a scorer can serve only one.

        >>> round(least_ramp_risk([[0], [0], [0]], [0, 1, 2], slope=2), 4)
        0.6667
    """
    points, classes = np.asarray(features, float), np.asarray(labels)
    n = len(classes)
    weights = np.full(n, 1 / n) if masses is None else np.asarray(masses, float)
    gaps = 2 - slope * cdist(points, points)
    i, j = np.nonzero(np.triu((gaps > 0) & (classes[:, None] != classes)))
    each, gap = np.eye(n), gaps[i, j]
    ends = each[i] + each[j]
    # The unknowns are (ℓ, k). A row that is given up brings 1 + max(0, gap - 1) ≥ gap by itself.
    constraints = [
        LinearConstraint(np.c_[ends, np.maximum(gap - 1, 0)[:, None] * ends], lb=gap),
        LinearConstraint(np.c_[each, -each], lb=0),
    ]
    result = milp(
        np.r_[weights, np.zeros(n)],
        constraints=constraints,
        integrality=np.repeat([0, 1], n),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    if not result.success:
        raise RuntimeError(f"the integer program was not solved: {result.message}")
    return float(result.fun)


def matching_floor(distances: Array, labels: Array, *, slope: float) -> float:
    """The matching floor alone, which is quicker than `loss_floor` with its witness.

    Args:
        distances: Shape (n, n).
        labels: Shape (n,).
        slope: L, as in `least_ramp_risk`.

    Example:
        >>> matching_floor(np.array([[0, 1.5], [1.5, 0]]), np.array([0, 1]), slope=1)
        0.25
    """
    if len(np.unique(labels)) == 2:  # some best permutation only swaps, so count each swap twice
        first = labels == labels[0]
        forced = 2 * np.clip(2 - slope * distances[np.ix_(first, ~first)], 0, 1)
    else:
        forced = np.clip(2 - slope * distances, 0, 1) * (labels[:, None] != labels)
    return float(forced[linear_sum_assignment(forced, maximize=True)].sum() / (2 * len(labels)))
