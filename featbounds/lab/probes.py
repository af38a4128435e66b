"""Linear classifiers trained on fixed features."""

from typing import NamedTuple

import numpy as np

from featbounds._core.types import Array
from featbounds._solvers.logistic import descend, logistic_objective
from featbounds.head import fit_head
from featbounds.lab.training import cross_entropy

__all__ = ["Linear", "bounded_head", "logistic_probe", "trained_constant"]


class Linear(NamedTuple):
    """v ↦ weights·v + bias. `weights` has shape (f,) for one score, or (K, f)."""

    weights: Array
    bias: Array | float = 0.0

    def __call__(self, features: Array) -> Array:
        return features @ self.weights.T + self.bias


def logistic_probe(features: Array, labels: Array, *, penalty: float) -> Linear:
    """Minimize mean cross-entropy + penalty·‖weights‖²/2. Labels are class numbers from 0."""
    n, width = features.shape
    penalties = np.r_[np.full(width, n * penalty), 0]
    objective = logistic_objective(np.c_[features, np.ones(n)], labels, penalties)
    table = descend(objective, np.zeros((labels.max() + 1, width + 1)), 2000, tolerance=1e-13)
    return Linear(table[:, :-1], table[:, -1])


def bounded_head(
    features: Array, labels: Array, *, lipschitz: float, beta: float = 1, steps: int = 200
) -> Linear:
    """A linear scorer with no bias and every ‖w_y‖ ≤ W, trained for a low ramp loss.

    Labels ±1 give one score, and class numbers from 0 give one score per class. The ramp is flat
    where a row is wrong, so this runs projected gradient descent on a smoothed hinge loss. The
    result is a good scorer, not the best one.
    """
    one_score = labels.min() < 0
    classes = (labels > 0).astype(int) if one_score else labels
    wrong = classes[:, None] != np.arange(2 if one_score else classes.max() + 1)
    # Two opposite scores of norm W/2 have the margins of one score of norm W.
    radius = lipschitz / 2 if one_score else lipschitz
    weights = np.zeros((wrong.shape[1], features.shape[1]))
    sharpness = 5
    for step in range(steps):
        _, signal = cross_entropy(sharpness * (beta * features @ weights.T + wrong), classes)
        gradient = signal.T @ features
        size = np.linalg.norm(gradient, axis=1).max()
        if size < 1e-12:
            break
        weights -= 0.5 * radius * (1 - step / steps) ** 2 * gradient / size
        weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True) / radius, 1)
    return Linear(weights[1] - weights[0] if one_score else weights)


def trained_constant(features: Array, labels: Array) -> float:
    """The Lipschitz constant W of the head that `fit_head` trains on these rows.

    Two classes count as one score, the difference of their two. With more, W is the length of the
    longest weight vector. Biases do not enter, since they move no slope.
    """
    weights = fit_head(features, labels).weights
    if len(weights) == 2:
        return float(np.linalg.norm(weights[1] - weights[0]))
    return float(np.linalg.norm(weights, axis=1).max())
