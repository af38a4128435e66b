"""Least squares with many exact solutions: gradients, and the solutions that training selects.

`inputs` has shape (m, k) and `targets` shape (m,). Parameters may have extra leading axes, which
hold independent runs.
"""

import numpy as np
from scipy.optimize import linprog, minimize, root

from featbounds._core import arguments
from featbounds._core.types import Array, Seed
from featbounds.lab.descent import Gradient

__all__ = [
    "closest_solution",
    "diagonal_gradient",
    "diagonal_penalty",
    "diagonal_solution",
    "diagonal_weights",
    "least_l1_solution",
    "least_norm_risk",
    "neuron_gradient",
    "one_row_gradient",
    "squared_gradient",
]


def squared_gradient(inputs: Array, targets: Array) -> Gradient:
    """The gradient (2/m)·Xᵀ(Xw - y) of the mean squared error.

    Example:
        >>> squared_gradient(np.array([[1, 2]]), np.array([9]))(np.zeros(2))
        array([-18., -36.])
    """
    scaled = 2 / len(targets) * inputs
    return lambda weights: (weights @ inputs.T - targets) @ scaled


def one_row_gradient(inputs: Array, targets: Array, rng: Seed) -> Gradient:
    """SGD's estimate of `squared_gradient`: each call uses one row, drawn uniformly."""
    random = np.random.default_rng(rng)

    def gradient(weights: Array) -> Array:
        row = random.integers(len(targets))
        return 2 * (weights @ inputs[row] - targets[row])[..., None] * inputs[row]

    return gradient


def diagonal_weights(parameters: Array) -> Array:
    """w = u⊙u - v⊙v, where `parameters` has shape (..., 2, k) and holds u above v."""
    return parameters[..., 0, :] ** 2 - parameters[..., 1, :] ** 2


def diagonal_gradient(gradient: Gradient) -> Gradient:
    """Turn a gradient g in w into the gradient (2u⊙g, -2v⊙g) in u and v."""
    factors = np.array([[2.0], [-2.0]])
    return lambda theta: factors * theta * gradient(diagonal_weights(theta))[..., None, :]


def neuron_gradient(inputs: Array, targets: Array) -> Gradient:
    """The gradient of ‖relu(Xw) - y‖²/2, taking the slope of relu at 0 to be 1."""

    def gradient(weights: Array) -> Array:
        scores = weights @ inputs.T
        return ((scores - targets) * (scores >= 0)) @ inputs

    return gradient


def closest_solution(inputs: Array, targets: Array, start: Array) -> Array:
    """w₀ + X⁺(y - Xw₀): the least-squares solution nearest to `start`.

    Example:
        >>> closest_solution(np.array([[1, 2]]), np.array([9]), np.zeros(2))
        array([1.8, 3.6])
    """
    return start + (targets - start @ inputs.T) @ np.linalg.pinv(inputs).T


def least_l1_solution(inputs: Array, targets: Array) -> Array:
    """A solution of Xw = y with the least ‖w‖₁, by linear programming.

    Example:
        >>> least_l1_solution(np.array([[1, 2]]), np.array([9]))
        array([0. , 4.5])
    """
    program = linprog(np.ones(2 * inputs.shape[1]), A_eq=np.c_[inputs, -inputs], b_eq=targets)
    if not program.success:
        raise ValueError("no weights fit these targets exactly")
    positive, negative = np.split(program.x, 2)
    return positive - negative


def diagonal_solution(inputs: Array, targets: Array, *, scale: float) -> Array:
    """The solution of Xw = y of the form 2s²·sinh(Xᵀν), where s is `scale`.

    Gradient flow on u⊙u - v⊙v selects it from u = v = s. No training is run: ν minimizes the
    convex function 2s²·Σ cosh(Xᵀν) - ⟨y, ν⟩.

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


def diagonal_penalty(weights: Array, *, scale: float) -> Array:
    """ψ_s(z) = z·arsinh(z/2s²) - √(z² + 4s⁴) + 2s² for each weight z, where s is `scale`.

    `diagonal_solution` is the solution with the least sum of these.

    Example:
        >>> print(diagonal_penalty(np.array([0, 1.5]), scale=1).round(4))  # 1.5·ln 2 - 0.5
        [0.     0.5397]
    """
    size = 2 * scale**2
    return weights * np.arcsinh(weights / size) - weights**2 / (np.hypot(weights, size) + size)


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
