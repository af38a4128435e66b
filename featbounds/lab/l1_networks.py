"""The ℓ1 networks of Theorem 6, many at a time, trained without leaving their class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from featbounds._core.types import Array, Seed

__all__ = ["RELU", "SIGMOID", "Activation", "L1Networks", "fit_signs", "project_l1"]

# For fitting signs. The best network needs one unit in each layer, so a few narrow ones suffice.
_STARTS, _WIDTH, _STEPS = 4, 4, 25


class Activation(NamedTuple):
    """σ, its derivative as a function of its output, and what Theorem 6 needs to know of it.

    Attributes:
        apply: σ.
        derivative: σ', given the value of σ.
        slope: The Lipschitz constant.
        at_zero: abs(σ(0)).
    """

    apply: Callable[[Array], Array]
    derivative: Callable[[Array], Array]
    slope: float
    at_zero: float


RELU = Activation(lambda t: np.maximum(t, 0), lambda out: out > 0, slope=1, at_zero=0)
SIGMOID = Activation(expit, lambda out: out * (1 - out), slope=1 / 4, at_zero=1 / 2)


def project_l1(rows: Array, budget: float) -> Array:
    """The nearest point of ℓ1 norm at most `budget`, along the last axis.

    Example:
        >>> project_l1(np.array([2.0, -1.5, 0.5]), 1)
        array([ 0.75, -0.25,  0.  ])
    """
    sizes = np.abs(rows)
    excess = np.cumsum(-np.sort(-sizes), axis=-1) - budget
    threshold = (excess / np.arange(1, rows.shape[-1] + 1)).max(axis=-1, keepdims=True, initial=0)
    return np.sign(rows) * np.maximum(sizes - threshold, 0)


@dataclass(eq=False)
class L1Networks:
    """Independent networks with one output. Each matrix has shape (copies, outputs, inputs).

    `limits` holds W, B_2, ..., B_N: a bound on the Euclidean norm of each row of the first
    matrix, then on the ℓ1 norm of each row of the others.
    """

    weights: list[Array]
    limits: Sequence[float]
    activation: Activation

    @classmethod
    def random(
        cls,
        inputs: int,
        limits: Sequence[float],
        activation: Activation,
        *,
        copies: int,
        width: int,
        rng: Seed,
    ) -> "L1Networks":
        """Gaussian rows, each scaled to its limit."""
        normal = np.random.default_rng(rng).standard_normal
        widths = [inputs, *[width] * (len(limits) - 1), 1]
        weights = [normal((copies, b, a)) for a, b in pairwise(widths)]
        for depth, (matrix, limit) in enumerate(zip(weights, limits, strict=True)):
            matrix *= limit / np.linalg.norm(matrix, 1 if depth else 2, axis=-1, keepdims=True)
        return cls(weights, limits, activation)

    def __call__(self, features: Array) -> Array:
        """Scores of shape (copies, rows)."""
        return self._layers(features)[-1][:, 0]

    def gradients(self, features: Array, signal: Callable[[Array], Array]) -> list[Array]:
        """An objective's gradient in each matrix. `signal` gives its gradient in the scores."""
        *below, scores = self._layers(features)
        back, gradients = signal(scores[:, 0])[:, None], []
        for depth in reversed(range(len(self.weights))):
            gradients.append(back @ below[depth].mT)
            if depth:
                back = self.weights[depth].mT @ back * self.activation.derivative(below[depth])
        return gradients[::-1]

    def climb(
        self, features: Array, signal: Callable[[Array], Array], *, steps: int, rate: float = 1
    ) -> None:
        """Projected gradient ascent, in place. A row's first step is `rate` times its limit."""
        for step in range(steps):
            gradients = self.gradients(features, signal)
            for depth, (gradient, limit) in enumerate(zip(gradients, self.limits, strict=True)):
                stride = rate * limit * (1 - step / steps)
                moved = self.weights[depth] + stride * gradient / (_lengths(gradient) + 1e-9)
                if depth:
                    self.weights[depth] = project_l1(moved, limit)
                else:
                    self.weights[depth] = moved / np.maximum(_lengths(moved) / limit, 1)

    def _layers(self, features: Array) -> list[Array]:
        values = [features.T]
        for matrix in self.weights[:-1]:
            values.append(self.activation.apply(matrix @ values[-1]))
        return [*values, self.weights[-1] @ values[-1]]


def fit_signs(
    features: Array,
    signs: Array,
    limits: Sequence[float],
    activation: Activation,
    *,
    rng: Seed = 0,
) -> Array:
    """For each row of `signs`, the largest mean of ξ_i·h(φ_i) that training reaches.

    Training may miss the supremum, so the mean estimates the sample's complexity from below.
    """
    repeated = np.tile(signs, (_STARTS, 1))
    networks = L1Networks.random(
        features.shape[1], limits, activation, copies=len(repeated), width=_WIDTH, rng=rng
    )
    networks.climb(features, lambda _: repeated, steps=_STEPS)
    return (repeated * networks(features)).mean(axis=1).reshape(_STARTS, -1).max(axis=0)


def _lengths(rows: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
