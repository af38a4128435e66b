"""Least squares with many exact solutions: the ones that training selects, and their risk."""

import numpy as np
from scipy.optimize import minimize, root

from featbounds._core import arguments
from featbounds._core.types import Array

__all__ = ["diagonal_solution", "least_norm_risk"]


def diagonal_solution(inputs: Array, targets: Array, *, scale: float) -> Array:
    """The solution of Xw = y of the form 2s²·sinh(Xᵀν), where s is `scale`.

    Gradient flow on u⊙u - v⊙v selects it from u = v = s. No training is run: ν minimizes the
    convex function 2s²·Σ cosh(Xᵀν) - ⟨y, ν⟩. See :doc:`/chapters/least-squares`.

    Returns:
        The k weights, for `inputs` of shape (m, k) and m `targets`.

    Example:
        >>> diagonal_solution(np.array([[1, 2]]), np.array([9]), scale=1).round(9)
        array([1.5 , 3.75])
    """
    size = 2 * scale**2

    def value(nu: Array) -> float:
        return size * np.cosh(nu @ inputs).sum() - targets @ nu

    def residual(nu: Array) -> Array:
        return inputs @ (size * np.sinh(nu @ inputs)) - targets

    def hessian(nu: Array) -> Array:
        return size * np.cosh(nu @ inputs) * inputs @ inputs.T

    reach = 10 / np.linalg.norm(inputs, axis=0).max()  # a longer trial step could overflow cosh
    options = {"initial_trust_radius": reach / 10, "max_trust_radius": reach, "gtol": 1e-9}
    start = np.zeros(len(targets))
    rough = minimize(
        value, start, method="trust-exact", jac=residual, hess=hessian, options=options
    )
    nu = root(residual, rough.x, jac=hessian).x  # the value flattens before the residual vanishes
    if np.linalg.norm(residual(nu)) > 1e-8 * np.linalg.norm(targets):
        raise ValueError(f"found no weights that fit these targets exactly at scale {scale}")
    return size * np.sinh(nu @ inputs)


def least_norm_risk(*, m: int, k: int, signal: float, noise: float) -> float:
    """The expected excess risk of X⁺y, for m inputs from N(0, I) in k dimensions.

    It is σ²k/(m - k - 1) for k < m - 1, and (1 - m/k)‖w‖² + σ²m/(k - m - 1) for k > m + 1.
    In between, any noise makes it infinite.

    Args:
        m: The number of examples.
        k: The number of features.
        signal: The squared length ‖w‖² of the true weights.
        noise: The variance σ² of the noise in each target.

    Example:
        >>> least_norm_risk(m=2, k=4, signal=1, noise=3)
        6.5
    """
    m, k = arguments.count("m", m), arguments.count("k", k)
    signal, noise = arguments.nonnegative("signal", signal), arguments.nonnegative("noise", noise)
    unseen, room = max(0, 1 - m / k) * signal, abs(m - k) - 1
    if noise == 0:
        return unseen
    return unseen + noise * min(m, k) / room if room > 0 else np.inf
