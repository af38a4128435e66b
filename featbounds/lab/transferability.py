"""Scores that others use to rank encoders. Higher is better; labels are class numbers from 0."""

import numpy as np
from scipy.optimize import minimize_scalar

from featbounds._core.types import Array

__all__ = ["h_score", "log_me"]


def log_me(features: Array, labels: Array) -> float:
    """LogME (You et al., 2021): the log evidence per row of a Bayesian linear regression.

    Each class's 0/1 indicator is modelled as N(0, s²(I + t·FFᵀ)), where F is `features`, with no
    intercept. The evidence is maximized over s and t, and averaged over classes.

    Example:
        Features that say nothing leave N(0, 1/2), whose mean log density is -ln(πe)/2.

        >>> round(log_me(np.array([[1.0], [-1], [1], [-1]]), np.array([0, 0, 1, 1])), 4)
        -1.0724
    """
    n = len(labels)
    spectrum, axes = np.linalg.eigh(features.T @ features)
    kept = spectrum > 1e-12 * spectrum[-1]
    indicators = labels == np.unique(labels)[:, None]
    explained = (indicators @ features @ axes[:, kept]) ** 2 / spectrum[kept]
    spectrum = spectrum[kept] / spectrum[-1]

    def surprise(log_t: Array, size: int, parts: Array) -> Array:
        """Minus the log evidence per row, at the best s for each t."""
        stretch = np.multiply.outer(np.exp(log_t), spectrum)
        variance = (size - (stretch / (1 + stretch)) @ parts) / n
        return (np.log(2 * np.pi * np.e * variance) + np.log1p(stretch).sum(axis=-1) / n) / 2

    # The evidence can have several peaks in t, so a grid chooses which one to climb.
    grid, least = np.arange(-25.0, 26), []
    for own in zip(indicators.sum(axis=1), explained, strict=True):
        start = grid[np.argmin(surprise(grid, *own))]
        least.append(minimize_scalar(surprise, bounds=(start - 1, start + 1), args=own).fun)
    return -float(np.mean(least))


def h_score(features: Array, labels: Array, *, shrinkage: float = 0) -> float:
    """The H-score (Bao et al., 2019): tr(cov(φ)⁺ · cov(E[φ | y])).

    A `shrinkage` between 0 and 1 moves cov(φ) that share of the way to the multiple of the
    identity that has the same trace.

    Example:
        The class means ±2 account for 4 of the total variance of 5.

        >>> round(h_score(np.array([[-3.0], [-1], [1], [3]]), np.array([0, 0, 1, 1])), 9)
        0.8
    """
    if not 0 <= shrinkage <= 1:
        raise ValueError(f"shrinkage must be between 0 and 1, got {shrinkage!r}")
    centred = features - features.mean(axis=0)
    members = labels == np.unique(labels)[:, None]
    sums = members @ centred
    scatter = centred.T @ centred
    sphere = np.trace(scatter) / len(scatter) * np.eye(len(scatter))
    precision = np.linalg.pinv(
        scatter + shrinkage * (sphere - scatter), rcond=1e-12, hermitian=True
    )
    return float(np.sum((sums @ precision) * sums / members.sum(axis=1, keepdims=True)))
