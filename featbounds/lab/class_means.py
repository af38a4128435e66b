"""The few-shot error of the nearest class mean, from moments and by simulation.

A class is an array of rows, which stands for the uniform distribution on them. The lead of a
test example is its squared distance to the other class's estimated mean, less that to its own.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from featbounds import datasets
from featbounds._core import arguments
from featbounds._core.types import Array, Seed

__all__ = ["Lead", "Prediction", "lead", "predict", "shipped_tasks", "simulate", "unit_embeddings"]


class Lead(NamedTuple):
    """The mean and variance of the lead, for each number of shots."""

    mean: Array
    variance: Array

    @property
    def bound(self) -> Array:
        """Cantelli's bound on the chance of a lead of 0 or less; 1 unless the mean is positive."""
        total = self.variance + self.mean**2
        return np.divide(self.variance, total, out=np.ones_like(total), where=self.mean > 0)

    @property
    def forecast(self) -> Array:
        """That chance, if the lead were Gaussian."""
        certain = np.where(self.mean > 0, np.inf, -np.inf)
        spread = np.sqrt(self.variance)
        return special.ndtr(-np.divide(self.mean, spread, out=certain, where=spread > 0))


def lead(own: Array, other: Array, shots: ArrayLike) -> Lead:
    """The lead of a test example of class `own`, when each mean comes from `shots` draws.

    Example:
        >>> lead(np.array([[0.0]]), np.array([[0.0], [2.0]]), shots=1)
        Lead(mean=array([2.]), variance=array([4.]))
    """
    k = arguments.each(arguments.count, "shots", shots).astype(float)
    apart = own.mean(axis=0) - other.mean(axis=0)
    u, v = own - own.mean(axis=0), other - other.mean(axis=0)
    own_cov, other_cov = u.T @ u / len(u), v.T @ v / len(v)
    u_square, v_square = np.sum(u**2, axis=1), np.sum(v**2, axis=1)
    variance = (
        4 * apart @ own_cov @ apart
        + 4 * (apart @ other_cov @ apart + np.sum(own_cov * (own_cov + other_cov))) / k
        - 4 * np.mean(v_square * (v @ apart)) / k**2
        + (u_square.var() + v_square.var()) / k**3
        + 2 * (k - 1) * np.sum(own_cov**2 + other_cov**2) / k**3
    )
    mean = apart @ apart + (v_square.mean() - u_square.mean()) / k
    return Lead(mean, np.maximum(variance, 0))  # rounding can take a variance of 0 below it


class Prediction(NamedTuple):
    """`Lead.forecast` and `Lead.bound`, averaged over the two classes."""

    forecast: Array
    bound: Array


def predict(first: Array, second: Array, shots: ArrayLike) -> Prediction:
    """Forecast and bound the error on two equally likely classes, for each number of shots."""
    one, two = lead(first, second, shots), lead(second, first, shots)
    return Prediction((one.forecast + two.forecast) / 2, (one.bound + two.bound) / 2)


def simulate(
    first: Array,
    second: Array,
    shots: ArrayLike,
    *,
    draws: int,
    rng: Seed,
    test: tuple[Array, Array] | None = None,
) -> Array:
    """Errors of the nearest class mean, of shape (shots, draws).

    Shots are drawn with replacement. The classes count equally, and a tie is a mistake.

    Args:
        first: The rows of one class.
        second: The rows of the other.
        shots: How many examples of each class the means are taken over.
        draws: How many training sets to try.
        rng: A seed or Generator.
        test: Test rows of the two classes. By default, the same rows.
    """
    random, errors = np.random.default_rng(rng), []
    first_test, second_test = test or (first, second)
    for k in arguments.each(arguments.count, "shots", shots):
        a, b = (
            rows[random.integers(len(rows), size=(k, draws))].mean(axis=0)
            for rows in (first, second)
        )
        normal, middle = (a - b).T, np.sum(a**2 - b**2, axis=1) / 2
        wrong = first_test @ normal <= middle, second_test @ normal >= middle
        errors.append((wrong[0].mean(axis=0) + wrong[1].mean(axis=0)) / 2)
    return np.array(errors)


def unit_embeddings() -> dict[tuple[str, str], datasets.Labelled]:
    """Every shipped embedding with its rows scaled to unit length, by task and encoder."""
    return {
        (task, encoder): datasets.Labelled(rows / np.linalg.norm(rows, axis=1)[:, None], labels)
        for task in datasets.TASK_CLASSES
        for encoders, labels in [datasets.embeddings(task)]
        for encoder, rows in encoders.items()
    }


def shipped_tasks() -> Iterator[tuple[str, Array, Array]]:
    """The task's name and the rows of two classes, for each pair in `unit_embeddings`."""
    for (task, _), (rows, labels) in unit_embeddings().items():
        for first, second in combinations([rows[labels == c] for c in np.unique(labels)], 2):
            yield task, first, second
