"""The error of a logistic head, by training it on some sources and testing it on the rest."""

from typing import NamedTuple

import numpy as np

from featbounds._core.progress import progress
from featbounds._core.sample import Sample
from featbounds._core.types import Array
from featbounds._solvers.trainer import PILOT_ROWS, Effort, Trainer

_MOST_TRAINED = 0.8  # of the rows, or of the sources; the rest are needed for testing
_EFFORT = Effort(steps=12, tolerance=3e-3)
_ROWS_PER_BUDGET = 3000  # over all its training sets: small sets vary more, and cost less
_FEWEST_REPEATS, _MOST_REPEATS = 3, 30


class Estimate(NamedTuple):
    """The mean error at one budget.

    The length of `deviations` is its standard error. It has an entry for each source's luck as a
    test case, and one for each training set's. Two encoders with one seed and the same sources
    train on the same sets, so their vectors may be subtracted.
    """

    error: float
    deviations: Array
    tested: Array  # how many sources tested each class if balanced; otherwise one total


def default_budgets(sample: Sample) -> Array:
    """10, 30, 100, ... from about one row for each class, and then four fifths of the rows."""
    most = min(int(_MOST_TRAINED * sample.n_rows), sample.n_rows - sample.largest_source)
    steps = np.outer(10 ** np.arange(1, 9), [1, 3]).ravel()
    well_below = steps < most / 1.3  # a step nearer to the last budget would add nothing
    return np.r_[steps[(steps >= len(sample.classes)) & well_below], most]


def forecast(
    sample: Sample, budgets: Array, *, repeats: int | None, balanced: bool
) -> list[Estimate]:
    """An estimate for each budget. Its first training set chooses the penalty for all its sets.

    One pilot of random rows, tested ones among them, sets the frame for every head.
    """
    labels, random = sample.labels, sample.stream()
    pilot = random.permutation(sample.n_rows)[:PILOT_ROWS]
    trainer = Trainer.prepare(sample.features[pilot], labels[pilot], balanced=balanced)
    units, estimates = trainer.frame(sample.features), {}
    for m in progress(np.unique(budgets), "training heads"):
        count = repeats or np.clip(_ROWS_PER_BUDGET // m, _FEWEST_REPEATS, _MOST_REPEATS)
        splits = [_split(sample, m, random) for _ in range(count)]
        first, *others = (seen for seen, _ in splits)
        tuned = trainer.tune(units[first], labels[first], _EFFORT)
        fits = [trainer.fit(units[seen], labels[seen], tuned.penalty, _EFFORT) for seen in others]
        wrong = np.array([fit.answer(units) != labels for fit in (tuned, *fits)])
        held = np.array([held for _, held in splits])
        estimates[m] = _estimate(sample, wrong, held, balanced=balanced)
    return [estimates[m] for m in budgets]


def _split(sample: Sample, m: int, random: np.random.Generator) -> tuple[Array, Array]:
    """m random rows of some random sources, and whether each row is of another source."""
    order = random.permutation(sample.n_sources)
    enough = 1 + np.searchsorted(np.cumsum(np.bincount(sample.sources)[order]), m)
    spent = max(enough, min(m, int(_MOST_TRAINED * sample.n_sources)))
    held = np.ones(sample.n_sources, bool)
    held[order[:spent]] = False
    pool = np.flatnonzero(~held[sample.sources])
    return pool if len(pool) == m else random.choice(pool, m, replace=False), held[sample.sources]


def _estimate(sample: Sample, wrong: Array, held: Array, *, balanced: bool) -> Estimate:
    """Pool the repeats, so that a rare class counts fully though some test sets lack it.

    `wrong` and `held` have a row for each repeat, and a column for each row of the sample.
    """
    strata = sample.labels if balanced else np.zeros(sample.n_rows, int)
    weights = held * sample.row_weights
    totals = np.bincount(strata, weights.sum(axis=0))
    tested = np.bincount(strata, weights.max(axis=0))[totals > 0]
    totals[totals == 0] = np.inf
    rates = np.bincount(strata, (weights * wrong).sum(axis=0)) / totals
    luck = weights * (wrong - rates[strata]) / (totals[strata] * len(tested))
    by_source = np.bincount(sample.sources, luck.sum(axis=0))
    # More repeats cannot remove this share of the variance: all sets come from these sources.
    # The factor 1 - share discounts the luck of small test sets, which `by_source` has counted.
    repeats, share = len(held), 1 - np.mean(held[:, sample.delegates])
    spread = np.sqrt((1 / repeats + share) * (1 - share) / (repeats - 1))
    by_repeat = spread * repeats * luck.sum(axis=1)
    return Estimate(rates.sum() / len(tested), np.r_[by_source, by_repeat], tested)
