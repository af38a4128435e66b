"""The exact error of the nearest-neighbour rule, from one ranking of each row's neighbours."""

import numpy as np

from featbounds._core.pairs import Pairs
from featbounds._core.sample import Sample
from featbounds._core.types import Array


def rank_neighbours(
    sample: Sample, *, jackknife_m: int | None, balanced: bool
) -> tuple[Array, Array]:
    """The disagreement at each rank, and the error at `jackknife_m` with each row left out."""
    n, labels, pairs = sample.n_rows, sample.labels, Pairs(sample.features)
    # A row counts as one of `peers` in one of `strata` averages.
    peers = sample.sizes[labels] if balanced else np.full(n, n)
    strata = np.count_nonzero(sample.sizes) if balanced else 1

    def visit(rows: slice) -> tuple[Array, Array | float]:
        order, ends = pairs.neighbours(rows)
        wrong = labels[order] != labels[rows, None]
        shared = _average_ties(wrong, ends)
        by_rank = (1 / peers[rows]) @ shared if balanced else shared.sum(axis=0) / n
        if jackknife_m is None:
            return by_rank, 0.0
        without = _without_each_neighbour(wrong, shared, ends, jackknife_m)
        without /= peers[rows, None] - (~wrong if balanced else 1)
        return by_rank, np.bincount(order.ravel(), without.ravel(), n)

    disagreement, left_out = np.zeros(n - 1), np.zeros(n)
    for by_rank, by_row in pairs.map(visit, pairs.strips(), "ranking neighbours"):
        disagreement += by_rank / strata
        left_out += by_row / strata
    return disagreement, left_out


def _without_each_neighbour(wrong: Array, shared: Array, ends: Array, m: int) -> Array:
    """Each row's error with its r-th neighbour removed, so that the later ones move up a rank."""
    weights = _rank_weights(wrong.shape[1], m)
    weights = np.pad(weights, (0, wrong.shape[1] - 1 - len(weights)))
    errors = np.empty(wrong.shape)
    errors[:, 0] = shared[:, 1:] @ weights
    errors[:, 1:] = (shared[:, :-1].astype(float) - shared[:, 1:]) * weights
    np.cumsum(errors, axis=1, out=errors)
    if not ends.all():  # the removed row also leaves its tie, which changes that tie's mean
        stays = ~ends
        tie_weight = _average_ties(np.r_[weights, 0] * stays, ends)
        errors += (shared - wrong) * tie_weight / np.maximum(_average_ties(stays, ends), 0.5)
    return errors


def _rank_weights(n: int, m: int) -> Array:
    """C(n-1-r, m-1)/C(n-1, m) for r = 1, 2, ..., until the rest sum to less than e^-40."""
    r = np.arange(1, min(n - m, 40 * n // m + 1))
    return np.cumprod(np.concatenate([[m / (n - 1)], (n - r - m) / (n - 1 - r)]))


def errors_at(disagreement: Array, budgets: Array) -> Array:
    """The expected error at each budget."""
    weights = (_rank_weights(len(disagreement) + 1, m) for m in budgets)
    return np.array([np.sum(w * disagreement[: len(w)]) for w in weights]).clip(0, 1)


def _average_ties(values: Array, ends: Array) -> Array:
    """Replace each run of tied neighbours by its mean."""
    if ends.all():
        return values
    stops = np.flatnonzero(ends) + 1
    lengths = np.diff(stops, prepend=0)
    means = np.add.reduceat(values.ravel(), stops - lengths, dtype=float) / lengths
    return np.repeat(means, lengths).reshape(values.shape)
