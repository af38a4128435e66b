"""Trains a logistic head with no settings: the evidence of the training rows chooses them.

The evidence is the chance of the labels under a prior on the weights, so it needs no held-out
rows (MacKay, 1992). It chooses between raw and standardized columns, and then the penalty.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featbounds._core.types import Array
from featbounds._solvers.logistic import Frame, answer, descend, logistic_objective, softmax

PILOT_ROWS = 512  # set the frame and the preconditioner
_REACH = 2  # with a constant this long, the frame shrinks only the far rows
_AXES = 128  # the preconditioner's; more would cost as much as a step
_RIDGES = np.logspace(-8, 2, 41)  # spans the eigenvalues of a pilot's unit rows

_FIRST_PENALTY, _LEAST_PENALTY = 0.02, 1e-7
_SETTLED = 1.3  # a penalty that moves by a smaller factor hardly changes the error
_LONGEST_STRIDE = 4  # times the move that the rule itself asks for
_MOST_ROUNDS = 12


class Effort(NamedTuple):
    """The most steps of one fit, and the relative gain below which it stops."""

    steps: int
    tolerance: float


class Fit(NamedTuple):
    """The classes among the training rows, a row of weights for each, and their penalty."""

    classes: Array
    weights: Array
    penalty: float

    def answer(self, units: Array) -> Array:
        return self.classes[answer(self.weights, 0, units)]


@dataclass(frozen=True, eq=False)
class Trainer:
    """Fits heads to rows in one `frame`. It holds no rows, and no fit changes it."""

    frame: Frame
    spectrum: Array  # the mean square of the pilot's unit rows along each axis, largest first
    axes: Array
    evidence: float
    balanced: bool

    @classmethod
    def prepare(cls, features: Array, labels: Array, *, balanced: bool = False) -> "Trainer":
        """The trainer for raw or for standardized columns, whichever explains this pilot better."""
        candidates = []
        for standardize in (False, True):
            frame = Frame.fit(features, reach=_REACH, standardize=standardize)
            units = frame(features)
            squares, axes = _principal_axes(units)
            trainer = cls(
                frame=frame,
                spectrum=squares / len(units),
                axes=axes[:_AXES],
                evidence=_ridge_evidence(units, labels, squares, axes),
                balanced=balanced,
            )
            candidates.append(trainer)
        return max(candidates, key=lambda trainer: trainer.evidence)

    def tune(self, units: Array, labels: Array, effort: Effort) -> Fit:
        """Search for the penalty that its own fit supports, by the secant method in logarithms."""
        # With few rows for each class the rule overshoots, and the head favours the larger classes.
        most = (len(units) / max(len(np.unique(labels)), 10) / 100) ** 1.5 / 3
        fit = self.fit(units, labels, min(_FIRST_PENALTY, most), effort)
        last_pull, last_move = 0.0, 0.0
        for _ in range(_MOST_ROUNDS):
            pull = np.log(self._supported_penalty(units, labels, fit) / fit.penalty)
            eased = (last_pull - pull) / last_move if last_move else 1
            wanted = fit.penalty * np.exp(pull / np.clip(eased, 1 / _LONGEST_STRIDE, 1))
            penalty = min(max(wanted, _LEAST_PENALTY), most)
            last_pull, last_move = pull, np.log(penalty / fit.penalty)
            if abs(last_move) < np.log(_SETTLED):
                break
            fit = self.fit(units, labels, penalty, effort, start=fit.weights)
        return fit

    def fit(
        self,
        units: Array,
        labels: Array,
        penalty: float,
        effort: Effort,
        start: Array | None = None,
    ) -> Fit:
        """The head with this penalty, by descent from the weights `start` or from zero."""
        classes, codes, shares = self._coded(labels)
        objective = logistic_objective(units, codes, penalty, shares)
        origin = np.zeros((len(classes), units.shape[1])) if start is None else start
        # Step in coordinates in which the objective is about equally curved along every axis.
        # A row adds about 1/5 to the curvature, shared among the classes.
        curvature = len(units) / (5 * len(classes)) * self.spectrum[: len(self.axes)]
        scales = (curvature + penalty) ** -0.5

        def stretch(step: Array) -> Array:
            return step * scales[-1] + (step @ self.axes.T * (scales - scales[-1])) @ self.axes

        def stretched(step: Array) -> tuple[float, Array]:
            value, gradient = objective(origin + stretch(step))
            return value, stretch(gradient)

        step = descend(stretched, np.zeros_like(origin), effort.steps, effort.tolerance)
        return Fit(classes=classes, weights=origin + stretch(step), penalty=penalty)

    def _coded(self, labels: Array) -> tuple[Array, Array, Array]:
        """The classes among these labels, each label's position there, and each row's weight."""
        classes, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        shares = len(labels) / (len(classes) * sizes) if self.balanced else np.ones(len(classes))
        return classes, codes, shares[codes]

    def _supported_penalty(self, units: Array, labels: Array, fit: Fit) -> float:
        """MacKay's rule: the number of weights that the rows determine, over their squared norm."""
        free_scores, size = len(fit.classes) - 1, np.sum(fit.weights**2)
        if not free_scores or size < 1e-12:
            return fit.penalty
        _, codes, shares = self._coded(labels)
        doubt = 0.0  # the sum over rows of 1 - Σp², the trace of the loss's second derivative
        for block, log_right, slopes in softmax(fit.weights, units, codes):
            doubt += (2 - 2 * np.exp(log_right) - np.sum(slopes**2, axis=0)) @ shares[block]
        curvature = doubt / free_scores * self.spectrum
        determined = free_scores * np.sum(curvature / (curvature + fit.penalty))
        return max(determined / size, _LEAST_PENALTY)


def _principal_axes(units: Array) -> tuple[Array, Array]:
    """The rows' sum of squares along each principal axis, largest first, and those axes."""
    wide = units.shape[1] > len(units)  # the smaller Gram matrix is several times quicker than SVD
    squares, vectors = np.linalg.eigh(units @ units.T if wide else units.T @ units)
    kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]  # the rest is rounding error
    squares, vectors = squares[kept], vectors[:, kept].T
    return squares, vectors @ units / np.sqrt(squares)[:, None] if wide else vectors


def _ridge_evidence(units: Array, labels: Array, squares: Array, axes: Array) -> float:
    """The log evidence of ridge regression on the classes' indicators, at its best penalty.

    It stands in for the logistic head's, because it has a closed form: for the penalty α, it is
    -(m·ln(unexplained) + Σ ln(1 + square/α))/2 for each score, up to a constant.
    """
    targets = (labels[:, None] == np.unique(labels)).astype(float)
    targets -= targets.mean(axis=0)
    if not targets.any():
        return 0.0
    along = np.sum((axes @ (units.T @ targets)) ** 2, axis=1)
    unexplained = np.sum(targets**2) - np.sum(along / (squares + _RIDGES[:, None]), axis=1)
    complexity = np.log1p(squares / _RIDGES[:, None]).sum(axis=1)
    misfit = len(units) * np.log(np.maximum(unexplained, np.finfo(float).eps))
    return float(np.max(-(misfit + complexity) / 2))
