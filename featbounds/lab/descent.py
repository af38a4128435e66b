"""Gradient descent, gradient flow and Adam, for any gradient."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from featbounds._core.types import Array
from featbounds.lab.training import Adam

__all__ = ["Gradient", "adam_path", "descend", "flow"]

Gradient = Callable[[Array], Array]


def descend(gradient: Gradient, start: ArrayLike, *, rate: ArrayLike, steps: ArrayLike) -> Array:
    """Repeat θ ← θ - rate·gradient(θ).

    Args:
        gradient: Maps parameters to an array of their shape. It may be random, as in SGD.
        start: The parameters at step 0, of any shape.
        rate: The step size, or an array of them that broadcasts against `start`.
        steps: A number of steps, for the last iterate; or several in order, for those iterates
            stacked along a new first axis.

    Example:
        >>> descend(lambda w: w, 8, rate=0.5, steps=[0, 1, 3])
        array([8., 4., 1.])
    """
    gaps = np.diff(np.atleast_1d(steps), prepend=0)
    if gaps.min() < 0:
        raise ValueError(f"steps must be at least 0 and in increasing order, got {steps!r}")
    theta, rate, path = np.array(start, float), np.asarray(rate), []
    for gap in gaps:
        for _ in range(gap):
            theta = theta - rate * gradient(theta)
        path.append(theta)
    return np.array(path) if np.ndim(steps) else path[0]


def flow(gradient: Gradient, start: ArrayLike, *, times: ArrayLike) -> Array:
    """Solve dθ/dt = -gradient(θ), and return θ at one time or at several, as `descend` does.

    The solver's clock is ln(1 + t), so a flow that slows like 1/t reaches t = 1e100 cheaply.

    Example:
        With the loss exp(-w) the solution is w = ln(1 + t).

        >>> print(flow(lambda w: -np.exp(-w), 0, times=np.exp(50) - 1).round(6))
        50.0
    """
    first, clock = np.array(start, float), np.log1p(np.atleast_1d(times))

    def velocity(log_time: float, flat: Array) -> Array:
        return -np.exp(log_time) * np.ravel(gradient(flat.reshape(first.shape)))

    solution = solve_ivp(
        velocity, (0, clock[-1]), first.ravel(), "LSODA", clock, rtol=1e-10, atol=1e-13, max_step=1
    )
    if not solution.success or not np.isfinite(solution.y).all():
        raise RuntimeError("the flow could not be followed to the last time")
    path = solution.y.T.reshape(len(clock), *first.shape)
    return path if np.ndim(times) else path[0]


def adam_path(gradient: Gradient, start: ArrayLike, *, rate: float, steps: int) -> Array:
    """Every iterate of Adam, with a step size that shrinks geometrically so that the run settles.

    The step size falls from `rate` to `rate`/10,000 over the run.

    Example:
        The first step has the same length in each coordinate, whatever the gradient.

        >>> adam_path(lambda w: w, [1, 100], rate=0.5, steps=1).round(6).tolist()
        [[1.0, 100.0], [0.5, 99.5]]
    """
    theta = np.array(start, float)
    adam, path = Adam([theta], rate), [theta.copy()]
    for adam.rate in np.geomspace(rate, rate / 10_000, steps):
        adam.step([gradient(theta)])
        path.append(theta.copy())
    return np.array(path)
