"""Many small logistic probes, trained side by side."""

from collections.abc import Sequence

import numpy as np

from featbounds._core.types import Array, Seed
from featbounds.lab.probes import Linear

__all__ = ["accuracy", "balanced_draws", "logistic_probes"]


def balanced_draws(labels: Array, *, shots: int, draws: int, rng: Seed) -> Array:
    """Training sets with `shots` distinct rows of each class, as row numbers: one set to a row.

    Example:
        >>> labels = np.array([1, 0, 1, 0, 1, 0])
        >>> labels[balanced_draws(labels, shots=2, draws=1, rng=0)]
        array([[0, 0, 1, 1]])
    """
    random = np.random.default_rng(rng)
    members = (np.tile(np.flatnonzero(labels == c), (draws, 1)) for c in np.unique(labels))
    return np.hstack([random.permuted(rows, axis=1)[:, :shots] for rows in members])


def logistic_probes(features: Array, labels: Array, sets: Array, *, penalty: float) -> list[Linear]:
    """`probes.logistic_probe` on each row of `sets`, far faster than one at a time.

    The best weights are combinations of the training rows, so Nesterov's method runs on their
    coefficients. Labels are class numbers from 0, and each set must hold every class.
    """
    centres = features[sets].mean(axis=1, keepdims=True)
    rows = features[sets] - centres
    gram = rows @ rows.transpose(0, 2, 1)
    targets = np.eye(labels.max() + 1)[labels[sets]].transpose(2, 0, 1)  # class, set, row
    spread = max(np.linalg.eigvalsh(gram).max() / sets.shape[1], penalty)
    curvature = spread / 2 + penalty  # the cross-entropy's, in the scores, is at most 1/2
    root = np.sqrt(curvature / penalty)
    # The last column holds the biases, which step as if their feature had variance `spread`.
    point = ahead = np.zeros((*targets.shape[:2], sets.shape[1] + 1))
    for _ in range(int(14 * root)):
        scores = (ahead[..., :-1].swapaxes(0, 1) @ gram).swapaxes(0, 1) + ahead[..., -1:]
        odds = np.exp(scores - scores.max(axis=0))
        signal = (odds / odds.sum(axis=0) - targets) / sets.shape[1]
        gradient = np.dstack([signal + penalty * ahead[..., :-1], spread * signal.sum(axis=2)])
        previous, point = point, ahead - gradient / curvature
        ahead = point + (root - 1) / (root + 1) * (point - previous)
    weights = point[..., :-1].swapaxes(0, 1) @ rows
    biases = point[..., -1].T - (weights * centres).sum(axis=2)
    return [Linear(*head) for head in zip(weights, biases, strict=True)]


def accuracy(
    heads: Sequence[Linear], features: Array, labels: Array, *, skip: Array | None = None
) -> float:
    """The mean accuracy of several heads. Row k of `skip` lists rows that head k is not tested on.

    Example:
        >>> heads = [Linear(np.array([[-1.0], [1]]))]
        >>> features, labels = np.array([[-1.0], [1], [2]]), np.array([0, 1, 0])
        >>> accuracy(heads, features, labels, skip=np.array([[0]]))
        0.5
    """
    right = np.array([head(features).argmax(axis=1) == labels for head in heads])
    tested = np.ones_like(right)
    if skip is not None:
        np.put_along_axis(tested, skip, False, axis=1)
    return float(right[tested].mean())
