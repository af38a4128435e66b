"""The one logistic regression: its objective, its solver, and a trainer that needs no settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from featbounds._core.pairs import Pairs, slices
from featbounds._core.progress import progress
from featbounds._core.threads import one_blas_thread
from featbounds._core.types import Array

Objective = Callable[[Array], tuple[float, Array]]


@dataclass(frozen=True, eq=False)
class Frame:
    """The map v ↦ (v - centre, constant), scaled to unit length.

    The constant gives a head its biases. The scaling changes none of a head's answers.
    """

    centre: Array
    constant: float

    @classmethod
    def fit(cls, features: Array, reach: float = 0.5) -> "Frame":
        """Centre on these rows, if any, and make the constant `reach` times a typical length."""
        if not len(features):
            return cls(np.zeros(features.shape[1]), 0.0)
        features = np.delete(features, Pairs(features).outliers(), axis=0)
        centre = np.sum(features / len(features), axis=0)
        lengths = np.hypot.reduce(features - centre, axis=1, initial=0)
        return cls(centre, reach * float(np.median(lengths)))

    def __call__(self, features: Array, rows: Array | None = None) -> Array:
        rows = np.arange(len(features)) if rows is None else rows
        units = np.full((len(rows), len(self.centre) + 1), self.constant)
        for block in blocks(*units.shape):
            part = units[block]
            part[:, :-1] = features[rows[block]] - self.centre
            part[~part.any(axis=1), -1] = 1
            part /= np.abs(part).max(axis=1, keepdims=True)  # keeps the squares in range
            part /= np.linalg.norm(part, axis=1, keepdims=True)
        return units

    def unfold(self, weights: Array) -> tuple[Array, Array]:
        """The weights and biases that give the same answers on the original features."""
        slopes = weights[:, :-1] / (2 * self.constant or 1)
        return slopes, weights[:, -1] * (self.constant > 0) / 2 - slopes @ self.centre


class Trainer:
    """Fits heads to subsets of some rows. The rows `seen` set the frame and the preconditioner.

    Each fit leaves a better penalty for the next, by MacKay's evidence rule: the number of weights
    that the data determines, over their squared norm. So no rows are spent on tuning.
    """

    def __init__(self, features: Array, labels: Array, seen: Array, balanced: bool = False) -> None:
        self.frame = Frame.fit(features[seen[:512]], reach=2)  # it then shrinks only far rows
        self.units, self._labels, self._balanced = self.frame(features), labels, balanced
        _, sizes, axes = np.linalg.svd(self.units[seen[:512]], full_matrices=False)
        self._spectrum, self._axes, self._penalty = sizes**2 / len(seen[:512]), axes[:128], 0.02

    def fit(self, rows: Array, steps: int = 12, tolerance: float = 3e-3) -> tuple[Array, Array]:
        """The classes among `rows`, and a row of weights for each."""
        known, labels, sizes = np.unique(self._labels[rows], False, True, True)
        units, m, axes = self.units[rows], len(rows), self._axes
        shares = m / (len(known) * sizes[labels]) if self._balanced else np.ones(m)
        # With few rows for each class the rule overshoots, and the head favours the larger classes.
        penalty = min(self._penalty, (m / max(len(known), 10) / 100) ** 1.5 / 3)
        objective = logistic_objective(units, labels, penalty, shares)
        # Step in coordinates in which the objective is about equally curved along every axis.
        scales = (m / (5 * len(known)) * self._spectrum[: len(axes)] + penalty) ** -0.5

        def stretch(weights: Array) -> Array:
            return weights * scales[-1] + (weights @ axes.T * (scales - scales[-1])) @ axes

        def stretched(point: Array) -> tuple[float, Array]:
            value, gradient = objective(stretch(point))
            return value, stretch(gradient)

        start = np.zeros((len(known), units.shape[1]))
        weights = stretch(descend(stretched, start, steps, tolerance))
        if len(known) > 1 and (size := np.sum(weights**2)) > 1e-12:
            doubt = sum(
                (2 - 2 * np.exp(right) - np.sum(slopes**2, axis=0)) @ shares[block]
                for block, right, slopes in softmax(weights, units, labels)
            )
            curvature = doubt / (len(known) - 1) * self._spectrum
            determined = (len(known) - 1) * np.sum(curvature / (curvature + penalty))
            self._penalty = max(determined / size, 1e-7)
        return known, weights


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
    scores = (rows[block] @ weights.T + biases for block in blocks(len(rows), len(weights)))
    return np.concatenate([block.argmax(axis=1) for block in scores])


def blocks(n: int, width: int) -> list[slice]:
    """Runs of rows that stay in the processor's cache."""
    return slices(n, max(128, 2**17 // width))
