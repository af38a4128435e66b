"""The one logistic regression: its frame, its objective and its solver."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from featbounds._core.inputs import unit_rows
from featbounds._core.pairs import blocks
from featbounds._core.progress import progress
from featbounds._core.scaling import Scaling, lengths, strays
from featbounds._core.threads import one_blas_thread
from featbounds._core.types import Array

Objective = Callable[[Array], tuple[float, Array]]


@dataclass(frozen=True, eq=False)
class Frame:
    """The map v ↦ ((v - centre)/spreads, constant), scaled to unit length.

    The constant gives a head its biases. The unit length changes none of a head's answers.
    """

    centre: Array
    spreads: Array
    constant: float

    @classmethod
    def fit(cls, features: Array, *, reach: float = 0.5, standardize: bool = False) -> "Frame":
        """Centre on these rows, if any, and make the constant `reach` times a typical length."""
        width = features.shape[1]
        if not len(features):
            return cls(centre=np.zeros(width), spreads=np.ones(width), constant=0.0)
        scaling = Scaling.fit(features)
        spreads = scaling.spreads if standardize else np.ones(width)
        sizes = lengths((features[~strays(features)] - scaling.centre) / spreads)
        return cls(centre=scaling.centre, spreads=spreads, constant=reach * float(np.median(sizes)))

    def __call__(self, features: Array, rows: Array | None = None) -> Array:
        rows = np.arange(len(features)) if rows is None else rows
        units = np.full((len(rows), len(self.centre) + 1), self.constant)
        for block in blocks(*units.shape):
            part = units[block]
            part[:, :-1] = (features[rows[block]] - self.centre) / self.spreads
            part[~part.any(axis=1), -1] = 1
            units[block] = unit_rows(part)
        return units

    def unfold(self, weights: Array) -> tuple[Array, Array]:
        """The weights and biases that give the same answers on the original features."""
        if not self.constant:
            slopes = weights[:, :-1] / self.spreads
            return slopes, -slopes @ self.centre
        slopes = weights[:, :-1] / (2 * self.constant) / self.spreads
        return slopes, weights[:, -1] / 2 - slopes @ self.centre


def logistic_objective(
    units: Array, labels: Array, penalty: float | Array, shares: Array | None = None
) -> Objective:
    """The summed cross-entropy, each row's times its share, plus Σ penalty·weights²/2."""
    counts = np.ones(len(units)) if shares is None else shares

    def objective(weights: Array) -> tuple[float, Array]:
        gradient = penalty * weights
        value = np.vdot(gradient, weights) / 2
        for block, log_right, slopes in softmax(weights, units, labels):
            value -= log_right @ counts[block]
            gradient += np.multiply(slopes, counts[block], out=slopes) @ units[block]
        return float(value), gradient

    return objective


def descend(objective: Objective, start: Array, steps: int, tolerance: float = 1e-6) -> Array:
    """At most `steps` steps of L-BFGS, which stops at a relative gain below `tolerance`."""
    ticks = iter(progress(range(steps), "training the head"))

    def flat(weights: Array) -> tuple[float, Array]:
        next(ticks, None)
        value, gradient = objective(weights.reshape(start.shape))
        return value, gradient.ravel()

    options = {"maxiter": steps, "maxcor": 6, "ftol": tolerance}
    # NumPy and SciPy each bring a BLAS, and their threads fight when the two take turns.
    with one_blas_thread():
        found = minimize(flat, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(start.shape)


def softmax(weights: Array, units: Array, labels: Array) -> Iterator[tuple[slice, Array, Array]]:
    """Blocks of rows, the log-probability of each label, and minus its gradient in the scores."""
    for block in blocks(len(units), max(weights.shape)):
        scores = weights @ units[block].T
        scores -= scores.max(axis=0)
        own = labels[block], np.arange(scores.shape[1])
        slopes = np.exp(scores)
        total = slopes.sum(axis=0)
        slopes /= total
        slopes[own] -= 1
        yield block, scores[own] - np.log(total), slopes


def answer(weights: Array, biases: Array | float, rows: Array) -> Array:
    """For each row, the position of its highest score."""
    best = np.empty(len(rows), np.intp)
    for block in blocks(len(rows), len(weights)):
        best[block] = np.argmax(rows[block] @ weights.T + biases, axis=1)
    return best
