"""A small encoder trained on the spectral contrastive loss, and a probe to judge it by."""

from collections.abc import Callable

import numpy as np

from featbounds._core.types import Array, Seed
from featbounds.lab.training import Adam, Network

__all__ = ["batch_loss", "pairings", "ridge_error", "train"]

Partners = Callable[[Array, np.random.Generator], Array]  # from row numbers to paired images

SIDE = 14  # of an image, in pixels
GREY_STEPS = 15  # a pixel times this is a whole number
NEIGHBOURS = 10  # nearest images, among which a partner is drawn
WIDTHS = (128, 32)  # hidden units, and features
BATCH = 128  # pairs in one step
RATE = 0.003  # Adam's step size
PENALTIES = (0.01, 0.1, 1, 10)  # against the summed loss, on rows of mean squared length 1
TRAINING_SETS = 10  # behind each error of a probe


def batch_loss(features: Array, _: Array) -> tuple[float, Array]:
    """The contrastive loss of a batch, and its gradient in the features.

    Row i of the first half and row i of the second are a positive pair. Every other row of the
    second half is a stranger to it. The second argument stands where a loss takes labels.

    Example:
        >>> batch_loss(np.array([[1.0, 0], [0, 1], [1, 0], [0, 1]]), np.empty(0))[0]
        -2.0
    """
    first, second = np.split(features, 2)
    inner, paired = first @ second.T, np.eye(len(first), dtype=bool)
    loss = -2 * inner[paired].mean() + np.mean(inner[~paired] ** 2)
    slope = np.where(paired, -2 / paired.sum(), 2 * inner / (~paired).sum())
    return float(loss), np.vstack([slope @ second, slope.T @ first])


def pairings(images: Array, labels: Array) -> dict[str, Partners]:
    """Four ways to draw a partner for a Fashion-MNIST image, by name. Only the last uses labels."""
    n = len(images)
    # Whole numbers, with the row's number to break ties, give every machine the same neighbours.
    levels = np.round(GREY_STEPS * images)
    apart = np.sum(levels**2, axis=1) - 2 * levels @ levels.T + np.arange(n) / n
    np.fill_diagonal(apart, np.inf)
    nearest = np.sort(np.argpartition(apart, NEIGHBOURS)[:, :NEIGHBOURS])
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts = np.cumsum(sizes) - sizes

    def stranger(rows: Array, random: np.random.Generator) -> Array:
        return images[random.integers(n, size=len(rows))]

    def neighbour(rows: Array, random: np.random.Generator) -> Array:
        return images[nearest[rows, random.integers(NEIGHBOURS, size=len(rows))]]

    def moved(rows: Array, random: np.random.Generator) -> Array:
        padded = np.pad(images[rows].reshape(-1, SIDE, SIDE), ((0, 0), (1, 1), (1, 1)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (SIDE, SIDE), axis=(1, 2))
        down, across = random.integers(3, size=(2, len(rows)))
        shifted = windows[np.arange(len(rows)), down, across]
        mirror = random.random((len(rows), 1, 1)) < 0.5
        return np.where(mirror, shifted[:, :, ::-1], shifted).reshape(len(rows), -1)

    def classmate(rows: Array, random: np.random.Generator) -> Array:
        return images[by_class[starts[labels[rows]] + random.integers(sizes[labels[rows]])]]

    return {
        "strangers": stranger,
        "near neighbours": neighbour,
        "shifted, mirrored": moved,
        "classmates": classmate,
    }


def train(images: Array, partners: Partners, *, steps: int, rng: Seed) -> Callable[[Array], Array]:
    """Train a network with one hidden layer on `batch_loss`, and return it as an encoder."""
    random, standard = np.random.default_rng(rng), _standardizer(images)
    network = Network.random([images.shape[1], *WIDTHS], random)
    adam = Adam(network.weights, RATE)
    for _ in range(steps):
        rows = random.integers(len(images), size=BATCH)
        batch = standard(np.vstack([images[rows], partners(rows, random)]))
        adam.step(network.gradients(batch, rows, batch_loss)[1])
    return lambda new: network(standard(new))


def ridge_error(
    pool: tuple[Array, Array], test: tuple[Array, Array], *, m: int, rng: Seed
) -> float:
    """The mean test error of penalized least-squares probes, each on m random rows of the pool.

    It is taken at the best of `PENALTIES` in hindsight, so it serves to compare features and is
    no forecast. Both arguments are features and class numbers.
    """
    random, standard = np.random.default_rng(rng), _standardizer(pool[0])
    rows, test_rows = standard(pool[0]), standard(test[0])
    targets = np.eye(pool[1].max() + 1)[pool[1]]
    errors = np.empty((TRAINING_SETS, len(PENALTIES)))
    for draw in range(TRAINING_SETS):
        chosen = random.choice(len(rows), m, replace=False)
        centre, shares = rows[chosen].mean(axis=0), targets[chosen].mean(axis=0)
        x = rows[chosen] - centre
        scatter, leaning = x.T @ x, x.T @ targets[chosen]
        for k, penalty in enumerate(PENALTIES):
            weights = np.linalg.solve(scatter + penalty * np.eye(len(scatter)), leaning)
            scores = test_rows @ weights + (shares - centre @ weights)
            errors[draw, k] = np.mean(scores.argmax(axis=1) != test[1])
    return float(errors.mean(axis=0).min())


def _standardizer(rows: Array) -> Callable[[Array], Array]:
    """The shift and the one scale that give these rows mean 0 and a mean squared length of 1."""
    centre, scale = rows.mean(axis=0), np.sqrt(rows.var(axis=0).sum())
    return lambda new: (new - centre) / scale
