"""Spoil some labels on purpose, and simple ways to find them. Labels are class numbers from 0."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from featbounds._core.types import Array, Seed
from featbounds.lab.probes import logistic_probe
from featbounds.losses import margins

__all__ = ["flipped", "held_out_margins", "in_order", "neighbour_disagreement"]


def flipped(labels: Array, count: int, rng: Seed) -> Array:
    """A copy in which `count` random rows have another class, chosen uniformly.

    Example:
        >>> flipped(np.array([0, 1, 1]), 3, rng=0)
        array([1, 0, 0])
    """
    random, classes, noisy = np.random.default_rng(rng), labels.max() + 1, labels.copy()
    rows = random.choice(len(labels), count, replace=False)
    noisy[rows] = (labels[rows] + random.integers(1, classes, count)) % classes
    return noisy


def in_order(rows: Array, n: int) -> Array:
    """Scores for n rows that rank the listed ones by first mention, and tie the rest at 0.

    Example:
        >>> in_order(np.array([[2, 0], [2, 3]]), 5)
        array([2., 0., 3., 1., 0.])
    """
    listed, scores = list(dict.fromkeys(np.ravel(rows))), np.zeros(n)
    scores[listed] = np.arange(len(listed), 0, -1)
    return scores


def neighbour_disagreement(features: Array, labels: Array, *, k: int) -> Array:
    """For each row, the share of its k nearest other rows that have another label.

    Example:
        >>> neighbour_disagreement(np.array([[0.0], [1], [3], [7]]), np.array([0, 0, 1, 1]), k=1)
        array([0., 0., 1., 0.])
    """
    distances = squareform(pdist(features))
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
    return np.mean(labels[nearest] != labels[:, None], axis=1)


def held_out_margins(features: Array, labels: Array, *, folds: int, penalty: float) -> Array:
    """Each row's margin under a `logistic_probe` trained without it. Row i is in fold i % folds."""
    found = np.empty(len(labels))
    for held in np.arange(len(labels)) % folds == np.arange(folds)[:, None]:
        head = logistic_probe(features[~held], labels[~held], penalty=penalty)
        found[held] = margins(head(features[held]), labels[held])
    return found
