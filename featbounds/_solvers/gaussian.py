"""Linear heads with Gaussian weights: how they answer, and how their mean is trained.

A bound holds for every posterior, so the training here affects only how small it is.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from featbounds._core.inputs import unit_rows
from featbounds._core.pairs import blocks
from featbounds._core.types import Array
from featbounds._solvers.logistic import Objective, softmax

_SVD_VALUES = 3_000_000
_SOFTMAX_SLOPE = 1.4  # softmax(1.4·s) is close to the chance that each of s + N(0, I) is largest


@dataclass(frozen=True, eq=False)
class Narrowing:
    """The symmetric matrix A that scales each of some orthonormal `directions` by its ratio.

    A head with weights (V + Z)·A, for standard Gaussian Z, answers a row u as V + Z answers
    A·u. So we train V on the narrowed rows, where the noise is the same in every direction.
    """

    directions: Array
    ratios: Array

    @classmethod
    def fit(cls, units: Array, n_classes: int) -> "Narrowing":
        """Quieten the directions in which the rows are large: a² = 1/(1 + c·eigenvalue).

        The c makes Σ(1 - a²), the number of directions in effect narrowed, what m rows can afford.
        """
        m, width = units.shape
        rows = units[: max(1, _SVD_VALUES // width)]
        _, sizes, directions = np.linalg.svd(rows, full_matrices=False)
        logs = 2 * np.log(sizes[sizes > 1e-12 * sizes[0]])
        wanted = min(np.sqrt(m) / 2, m / (20 * n_classes), len(logs) / 2)
        log_c = brentq(lambda t: expit(t + logs).sum() - wanted, -100, 100)
        return cls(directions[: len(logs)], np.sqrt(expit(-log_c - logs)))

    def __call__(self, rows: Array) -> Array:
        return rows - (rows @ self.directions.T * (1 - self.ratios)) @ self.directions

    def narrow(self, units: Array) -> None:
        """Replace each row u by A·u, at unit length."""
        for block in blocks(*units.shape):
            units[block] = unit_rows(self(units[block]))


def draw(weights: Array, prior: Array, narrowing: Narrowing, noise: Array) -> tuple[Array, float]:
    """The head from Q for this standard Gaussian noise, and ln of Q's density over P's at it."""
    head, log_volume = narrowing(weights + noise), len(weights) * np.log(narrowing.ratios).sum()
    return head, float(np.sum((head - prior) ** 2 - noise**2) / 2 - log_volume)


def answers(
    mean: Array, units: Array, draws: int, random: np.random.Generator
) -> Iterator[tuple[slice, Array]]:
    """Blocks of rows with their (draws, rows) answers, each from a new head N(mean, I).

    On a row of unit length such a head's scores are N(mean·row, I), so only they are drawn.
    """
    for block in blocks(len(units), draws * len(mean)):
        scores = units[block] @ mean.T
        yield block, np.argmax(scores + random.standard_normal((draws, *scores.shape)), axis=2)


def bound_objective(
    units: Array,
    labels: Array,
    prior: Array,
    narrowing: Narrowing,
    bound: Callable[[float, Array], float],
) -> Objective:
    """m times the PAC-Bayes bound, with a softmax standing in for the chance of a right answer.

    `bound(q, mean)` is the p that solves m·kl(q‖p) = KL + constant, for the posterior at `mean`.
    """
    m = len(labels)

    def objective(mean: Array) -> tuple[float, Array]:
        right, gradient = 0.0, np.zeros_like(mean)
        for block, log_right, slopes in softmax(_SOFTMAX_SLOPE * mean, units, labels):
            chance = np.exp(log_right)
            right += chance.sum()
            gradient += (slopes * chance) @ units[block]
        q = float(np.clip(1 - right / m, 1e-12, 1 - 1e-12))
        p = bound(q, mean)
        p = min(p, 1 - 1e-13)
        # Differentiate m·kl(q‖p) = KL + constant, and solve for the change in p.
        pull = (logit(p) - logit(q)) * _SOFTMAX_SLOPE * gradient
        pull += narrowing(narrowing(mean) - prior)
        return m * p, p * (1 - p) / (p - q) * pull

    return objective
