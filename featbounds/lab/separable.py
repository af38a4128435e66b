"""Classifiers on separable data: their gradients, the hard-margin solution, and KKT residuals.

`signed` has shape (m, k), and its row i is y_i·x_i. Labels are ±1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear, nnls
from scipy.special import expit, gammaln

from featbounds import datasets
from featbounds._core import arguments
from featbounds._core.types import Array
from featbounds.lab.descent import Gradient

__all__ = [
    "KKT",
    "LOSSES",
    "PULLS",
    "HardMargin",
    "angle",
    "hard_margin",
    "linear_gradient",
    "normalized_margin",
    "relu_gradient",
    "relu_kkt",
    "relu_scores",
    "signed_images",
    "support_bound",
]

LOSSES: dict[str, Callable[[Array], Array]] = {
    "exponential": lambda margins: np.exp(-margins),
    "logistic": lambda margins: np.logaddexp(0, -margins),
}
# Minus the derivative of each loss: how hard an example with a given margin pulls.
PULLS: dict[str, Callable[[Array], Array]] = {
    "exponential": lambda margins: np.exp(-margins),
    "logistic": lambda margins: expit(-margins),
}
_LEAST_MARGIN = 1e-7  # relative to the longest row; the square of a smaller one is lost in rounding
_SOLVER_TOLERANCE = _LEAST_MARGIN**2  # the solver's gradients are of the order of a squared margin


class HardMargin(NamedTuple):
    """The shortest weights with every margin at least 1, and λ ≥ 0 with w = Σ λ_i·y_i·x_i."""

    weights: Array
    multipliers: Array


class KKT(NamedTuple):
    """Parameters rescaled to a least margin of 1, and how nearly they meet the KKT conditions."""

    parameters: Array
    multipliers: Array
    residual: float


def hard_margin(signed: Array) -> HardMargin:
    """Minimize ‖w‖ subject to y_i⟨w, x_i⟩ ≥ 1, with no gradient descent.

    This is Lawson and Hanson's reduction of a least-distance problem to nonnegative least squares.

    Example:
        >>> weights, multipliers = hard_margin(np.array([[1, 0], [0, 2], [3, 3]]))
        >>> print(weights.round(9), multipliers.round(9))
        [1.  0.5] [1.   0.25 0.  ]
    """
    unit = np.linalg.norm(signed, axis=1).max() or 1.0
    system = np.vstack([signed.T / unit, np.ones(len(signed))])
    target = np.r_[np.zeros(signed.shape[1]), 1]
    # Not `nnls`, which returns wrong answers in SciPy 1.15 (SciPy issue 25389).
    fit = lsq_linear(system, target, bounds=(0, np.inf), method="bvls", tol=_SOLVER_TOLERANCE)
    distance = np.linalg.norm(fit.fun)
    if distance < _LEAST_MARGIN:
        raise ValueError("no hyperplane through the origin separates these rows")
    shares = np.where(fit.active_mask == 0, fit.x, 0)  # a share at its bound is exactly 0
    multipliers = shares / (distance * unit) ** 2
    return HardMargin(multipliers @ signed, multipliers)


def support_bound(support: int, *, m: int, delta: float = 0.05) -> float:
    """The ε with C(m, s)·(1 - ε)^(m - s) = δ/m, where s is `support`; or 1 if s = m.

    With probability 1 - δ it bounds the error of a classifier that is right on m independent
    examples and can be rebuilt from s of them, as `hard_margin` can from its support vectors.

    Example:
        >>> round(support_bound(1, m=2, delta=0.2), 9)
        0.95
    """
    s, m = arguments.count("support", support), arguments.count("m", m)
    delta = arguments.open_probability("delta", delta)
    if s > m:
        raise ValueError(f"support must be at most m = {m}, got {s}")
    log_subsets = gammaln(m + 1) - gammaln(s + 1) - gammaln(m - s + 1)
    return float(-np.expm1((np.log(delta / m) - log_subsets) / (m - s))) if s < m else 1.0


def signed_images(positive: str, negative: str, split: str = "train") -> Array:
    """The rows y·x for two classes of Fashion-MNIST, named as in `datasets.FASHION_CLASSES`.

    Each x is an image's pixels followed by a 1, which stands in for a bias, scaled to length 1.

    Example:
        >>> signed_images("trouser", "sneaker", "test").shape
        (2000, 197)
    """
    names = datasets.FASHION_CLASSES
    if positive == negative or not {positive, negative} <= set(names):
        raise ValueError(f"need two different names from {names}, got {positive!r}, {negative!r}")
    images, classes = datasets.fashion_mnist(split)
    signs = (classes == names.index(positive)).astype(int) - (classes == names.index(negative))
    rows = np.c_[images[signs != 0], np.ones(np.count_nonzero(signs))]
    return signs[signs != 0, None] * rows / np.linalg.norm(rows, axis=1, keepdims=True)


def linear_gradient(signed: Array, loss: str) -> Gradient:
    """The gradient of the mean "exponential" or "logistic" loss of x ↦ ⟨w, x⟩.

    Example:
        >>> linear_gradient(np.array([[1, 0], [0, 2]]), "exponential")(np.zeros(2))
        array([-0.5, -1. ])
    """
    pull, scaled = PULLS[loss], -signed / len(signed)
    return lambda weights: pull(signed @ weights) @ scaled


def normalized_margin(signed: Array, weights: Array) -> Array:
    """min_i y_i⟨w, x_i⟩/‖w‖, for one w or for each row of `weights`."""
    return (weights @ signed.T).min(axis=-1) / np.linalg.norm(weights, axis=-1)


def angle(weights: Array, target: Array) -> Array:
    """The angle in degrees from one w, or from each row of `weights`, to `target`.

    Example:
        >>> print(angle(np.array([3, 3]), np.array([1, 0])).round(9))
        45.0
    """
    u, v = (w / np.linalg.norm(w, axis=-1, keepdims=True) for w in (weights, target))
    half = np.arctan2(np.linalg.norm(u - v, axis=-1), np.linalg.norm(u + v, axis=-1))
    return np.degrees(2 * half)


def relu_scores(parameters: Array, inputs: Array) -> Array:
    """Σ_j a_j·relu(⟨w_j, x⟩) for each input. Row j of `parameters` is w_j followed by a_j.

    Example:
        >>> relu_scores(np.array([[1.0, 2.0], [-1.0, 5.0]]), np.array([[3.0], [-1.0]]))
        array([6., 5.])
    """
    return np.maximum(inputs @ parameters[:, :-1].T, 0) @ parameters[:, -1]


def relu_gradient(inputs: Array, labels: Array, loss: str) -> Gradient:
    """The gradient of the mean loss of `relu_scores`, taking the slope of relu at 0 to be 0."""
    pull, signs = PULLS[loss], -labels / len(labels)

    def gradient(parameters: Array) -> Array:
        signal = signs * pull(labels * relu_scores(parameters, inputs))
        return _score_gradient(parameters, inputs, signal)

    return gradient


def relu_kkt(parameters: Array, inputs: Array, labels: Array, *, slack: float = 0.01) -> KKT:
    """Rescale a network that separates the data, and fit θ = Σ λ_i·y_i·∇h(x_i) with λ ≥ 0.

    Only examples whose margin is within `slack` of 1 may have λ_i > 0. The residual is the misfit
    over ‖θ‖. At a kink of relu just one subgradient is tried, so there it can be too large.

    Example:
        >>> point = relu_kkt(np.array([[3.0, 3.0]]), np.array([[1.0]]), np.array([1]))
        >>> print(point.parameters, point.multipliers.round(9), round(point.residual, 9))
        [[1. 1.]] [1.] 0.0
    """
    margins = labels * relu_scores(parameters, inputs)
    if margins.min() <= 0:
        raise ValueError(f"every margin must be positive, got {margins.min():.3g}")
    theta = parameters / np.sqrt(margins.min())
    support = margins <= (1 + slack) * margins.min()
    columns = [_score_gradient(theta, inputs, row).ravel() for row in np.diag(labels)[support]]
    multipliers = np.zeros(len(labels))
    multipliers[support], misfit = nnls(np.transpose(columns), theta.ravel())
    return KKT(theta, multipliers, float(misfit / np.linalg.norm(theta)))


def _score_gradient(parameters: Array, inputs: Array, signal: Array) -> Array:
    """Σ_i signal_i·∇h(x_i)."""
    hidden, gradient = parameters[:, :-1] @ inputs.T, np.empty(parameters.shape)
    active = (hidden > 0) * signal
    gradient[:, :-1] = parameters[:, -1:] * (active @ inputs)
    gradient[:, -1] = (active * hidden).sum(axis=1)
    return gradient
