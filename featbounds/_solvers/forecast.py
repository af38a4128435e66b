"""The error of a logistic head, by training it on random sets of rows and testing on the rest."""

import numpy as np

from featbounds._core.progress import progress
from featbounds._core.sample import Sample
from featbounds._core.types import Array
from featbounds._solvers.logistic import Trainer, answer


def default_budgets(sample: Sample) -> Array:
    """10, 30, 100, ... from about one row for each class, and then four fifths of the rows."""
    steps, most = np.outer(10 ** np.arange(1, 9), [1, 3]).ravel(), int(0.8 * sample.n_rows)
    return np.r_[steps[(steps >= len(sample.classes)) & (steps < most / 1.3)], most]


def forecast(
    sample: Sample, budgets: Array, repeats: int | None, balanced: bool
) -> tuple[Array, list[Array]]:
    """The mean error at each budget, and for each a vector whose length is its standard error.

    The vector has an entry for each row's luck as a test case, and one for each training set's.
    Two encoders with one seed train on the same sets, so their vectors may be subtracted.
    """
    n, labels, random = sample.n_rows, sample.labels, sample.stream()
    trainer = Trainer(sample.features, labels, random.permutation(n), balanced)
    strata, means, deviations = labels if balanced else np.zeros(n, int), {}, {}
    for m in progress(np.unique(budgets), "training heads"):
        errors, by_row = np.empty(repeats or np.clip(3000 // m, 3, 30)), np.zeros(n)
        for repeat in range(len(errors)):
            seen, held = np.split(random.permutation(n), [m])
            known, weights = trainer.fit(seen)
            wrong = known[answer(weights, 0, trainer.units)[held]] != labels[held]
            _, own, sizes = np.unique(strata[held], False, True, True)
            rates = np.bincount(own, wrong) / sizes
            errors[repeat] = rates.mean()
            by_row[held] += (wrong - rates[own]) / (sizes[own] * len(sizes) * len(errors))
        # More repeats cannot remove the share m/n of the variance: all sets come from these rows.
        # The factor 1 - m/n discounts the luck of small test sets, which `by_row` has counted.
        spread = np.sqrt((1 / len(errors) + m / n) * (1 - m / n) / (len(errors) - 1))
        means[m], deviations[m] = errors.mean(), np.r_[by_row, spread * (errors - errors.mean())]
    return np.array([means[m] for m in budgets]), [deviations[m] for m in budgets]
