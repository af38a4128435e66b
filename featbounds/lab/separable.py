"""Linear classifiers on separable data: their gradients, and the hard-margin solution.

`signed` has shape (m, k), and its row i is y_i·x_i. Labels are ±1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import expit

from featbounds import datasets
from featbounds._core.inputs import unit_rows
from featbounds._core.types import Array
from featbounds.lab.descent import Gradient

__all__ = [
    "HardMargin",
    "angle",
    "hard_margin",
    "linear_gradient",
    "signed_images",
]

# Minus the derivative of each loss: how hard an example with a given margin pulls.
_PULLS: dict[str, Callable[[Array], Array]] = {
    "exponential": lambda margins: np.exp(-margins),
    "logistic": lambda margins: expit(-margins),
}
_LEAST_MARGIN = 1e-7  # relative to the longest row; the square of a smaller one is lost in rounding
_SOLVER_TOLERANCE = _LEAST_MARGIN**2  # the solver's gradients are of the order of a squared margin


class HardMargin(NamedTuple):
    """The shortest weights with every margin at least 1, and λ ≥ 0 with w = Σ λ_i·y_i·x_i."""

    weights: Array
    multipliers: Array


def hard_margin(signed: Array) -> HardMargin:
    """Minimize ‖w‖ subject to y_i⟨w, x_i⟩ ≥ 1, with no gradient descent.

    This is Lawson and Hanson's reduction of a least-distance problem to nonnegative least squares.
    :doc:`/chapters/max-margin` proves the conditions that the answer meets.

    Returns:
        The weights, and a multiplier for each row. Only the support vectors have one above 0.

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
    return signs[signs != 0, None] * unit_rows(rows)


def linear_gradient(signed: Array, loss: str) -> Gradient:
    """The gradient of the mean "exponential" or "logistic" loss of x ↦ ⟨w, x⟩.

    Example:
        >>> linear_gradient(np.array([[1, 0], [0, 2]]), "exponential")(np.zeros(2))
        array([-0.5, -1. ])
    """
    pull, scaled = _PULLS[loss], -signed / len(signed)
    return lambda weights: pull(signed @ weights) @ scaled


def angle(weights: Array, target: Array) -> Array:
    """The angle in degrees from one w, or from each row of `weights`, to `target`.

    Example:
        >>> print(angle(np.array([3, 3]), np.array([1, 0])).round(9))
        45.0
    """
    u, v = (w / np.linalg.norm(w, axis=-1, keepdims=True) for w in (weights, target))
    half = np.arctan2(np.linalg.norm(u - v, axis=-1), np.linalg.norm(u + v, axis=-1))
    return np.degrees(2 * half)
