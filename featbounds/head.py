"""A fixed linear head, with a bound on its error from held-out rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv

from featbounds import pac_bayes
from featbounds._core import arguments
from featbounds._core.inputs import read_features
from featbounds._core.labels import name_labels
from featbounds._core.results import Result, promise, round_up
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.logistic import Trainer, answer

__all__ = ["Head", "fit_head"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Head(Result):
    """What `fit_head` and `Certificate.draw` return: a fixed linear classifier and its bound.

    Attributes:
        weights: Shape (classes, f). A row v gets the class with the largest weights·v + biases.
        biases: Shape (classes,).
        classes: The sorted labels that the head can answer.
        bound: With probability 1 - `delta`, the error of `predict` on new rows is at most this.
        error: The error on the `m` rows behind the bound. A drawn head was trained on them.
        guess_error: The error of always answering the largest class.
        balanced: Whether these three are averages over classes, not over rows.
        log_ratio: For a drawn head, ln(posterior density/prior density) at it. Otherwise None.
    """

    weights: Array
    biases: Array
    classes: tuple[Any, ...]
    bound: float
    error: float
    delta: float
    m: int
    guess_error: float
    balanced: bool = False
    log_ratio: float | None = None

    def predict(self, features: ArrayLike) -> Array:
        """A label for each row. Named columns are matched by name."""
        table = read_features(features, self.normalize, self.weights.shape[1], self.columns)
        return name_labels(self.classes, answer(self.weights, self.biases, table))

    def __str__(self) -> str:
        error = "balanced error" if self.balanced else "error"
        kind = "held-out" if self.log_ratio is None else "training"
        rows = [
            (f"{error} bound", round_up(self.bound)),
            (f"{error} on {self.m:,} {kind} rows", f"{self.error:.3f}"),
        ]
        meaning = promise("this head", error, self.bound, self.delta, self.guess_error)
        return self._text(f"Linear head from {self._rows_used()}", rows, "<>", meaning)


def fit_head(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    delta: float = 0.05,
    balanced: bool = False,
    holdout: float = 0.4,
    normalize: bool = False,
    max_rows: int | None = 100_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Head:
    """Train a logistic head on some rows, and bound its error by its mistakes on the others.

    The bound is Clopper and Pearson's exact binomial limit. Use this for a head to deploy.
    `certify` is for a bound that holds out no rows, and is usually looser. The rows must be
    independent draws that did not choose the encoder. To keep the best of k calls, pass δ/k.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names, of at least two classes.
        delta: The chance that the bound fails.
        balanced: Train for, and bound, the mean of the classes' errors.
        holdout: The share of rows that is held out. More tightens the bound and weakens the head.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Example:
        >>> head = fit_head([0, 1, 10, 11] * 100, ["low", "low", "high", "high"] * 100)
        >>> round(head.bound, 4), round(1 - 0.05 ** (1 / head.m), 4), head.predict([2]).tolist()
        (0.0185, 0.0185, ['low'])
    """
    delta = arguments.open_probability("delta", delta)
    holdout = arguments.open_probability("holdout", holdout)
    sample = read_sample(features, labels, normalize, max_rows, groups, rng)
    return head_of_sample(sample, delta, balanced, holdout)


def head_of_sample(sample: Sample, delta: float, balanced: bool, holdout: float = 0.4) -> Head:
    """`fit_head`, for rows that are already checked."""
    sample.require_two_classes("a head")
    m = min(max(1, round(holdout * sample.n_rows)), sample.n_rows - 1)
    held, seen = np.split(sample.stream().permutation(sample.n_rows), [m])
    trainer = Trainer(sample.features, sample.labels, seen, balanced)
    for tolerance in (1e-3, 1e-3, 1e-6):  # the first two fits tune the penalty
        known, fitted = trainer.fit(seen, 60, tolerance)
    weights, biases = trainer.frame.unfold(fitted)
    wrong = known[answer(weights, biases, sample.features[held])] != sample.labels[held]
    strata, k = (sample.labels[held], len(sample.classes)) if balanced else (np.zeros(m, int), 1)
    mistakes, sizes = np.bincount(strata, wrong, k), np.bincount(strata, minlength=k)
    error = float(np.mean(np.divide(mistakes, sizes, out=np.ones(k), where=sizes > 0)))
    # Two bounds share δ: the mean of the classes' own limits, and Chernoff's for the mean error
    # as if every class were as small as the smallest. The first suits a rare class.
    limits = betaincinv(mistakes + 1, sizes - mistakes, 1 - delta / (2 * k if balanced else 1))
    bound = float(np.mean(np.where(mistakes < sizes, limits, 1)))
    if balanced and sizes.all():
        bound = min(bound, pac_bayes.sampling_bound(error, n=k * sizes.min(), delta=delta / 2))
    origin = sample.origin(errors=True, balanced=balanced)
    shared = {"guess_error": sample.guessing(balanced), "delta": delta, **origin}
    shared |= {"classes": tuple(sample.classes[c] for c in known), "balanced": bool(balanced)}
    return Head(weights=weights, biases=biases, bound=bound, error=error, m=m, **shared)
