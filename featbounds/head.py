"""A fixed linear head, and the bound that held-out rows give on any classifier's error."""

from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

import numpy as np
from scipy.special import betaincinv

from featbounds import pac_bayes
from featbounds._core import arguments
from featbounds._core.containers import check_order
from featbounds._core.inputs import convert, read_features
from featbounds._core.labels import find_labels, name_labels, read_groups, read_labels
from featbounds._core.results import Result, promise, round_up
from featbounds._core.sample import Sample, read_sources
from featbounds._core.sources import one_row_each
from featbounds._core.splits import training_rows
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.logistic import answer
from featbounds._solvers.trainer import PILOT_ROWS, Effort, Trainer

__all__ = ["Head", "HoldoutBound", "fit_head", "holdout_bound"]

_HOLDOUT = 0.4
_TUNING, _FINISH = Effort(steps=60, tolerance=3e-4), Effort(steps=60, tolerance=1e-6)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Head(Result):
    """What `fit_head` and `Certificate.draw` return: a fixed linear classifier and its bound.

    Attributes:
        weights: Shape (classes, f). A row v gets the class with the largest weights·v + biases,
            where v has been scaled to unit length if `normalize` is true. `scores` does both.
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

    def scores(self, features: ArrayLike) -> Array:
        """The score of each class for each row. Named columns are matched by name.

        Returns:
            Shape (n, classes), in the order of `classes`. `predict` answers the largest.
        """
        return self._read(features) @ self.weights.T + self.biases

    def predict(self, features: ArrayLike) -> Array:
        """A label for each row. Named columns are matched by name.

        Returns:
            The labels as they were given, in an array of shape (n,).
        """
        return name_labels(self.classes, answer(self.weights, self.biases, self._read(features)))

    def to_sklearn(self) -> Any:
        """The same classifier for scikit-learn, which must be installed.

        It answers as `predict` does, and needs no featbounds to load. It takes columns by
        position, and checks their names if they are text. Its probabilities are not calibrated.

        Returns:
            A fitted pipeline of a logistic regression, behind a normalizer if `normalize` is true.
        """
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import Normalizer

        model, width = LogisticRegression(), self.weights.shape[1]
        weights, biases = np.array(self.weights), np.array(self.biases)
        if len(self.classes) == 2:  # scikit-learn keeps one score: the second less the first
            weights, biases = np.diff(weights, axis=0), np.diff(biases)
        elif len(self.classes) == 1:
            weights, biases = np.zeros_like(weights), np.zeros_like(biases)
        model.coef_, model.intercept_, model.n_features_in_ = weights, biases, width
        model.classes_ = name_labels(self.classes, np.arange(len(self.classes)))
        steps = [Normalizer().fit(np.ones((1, width))), model] if self.normalize else [model]
        if self.columns and all(isinstance(name, str) for name in self.columns):
            steps[0].feature_names_in_ = np.array(self.columns, dtype=object)
        return make_pipeline(*steps)

    def _read(self, features: ArrayLike) -> Array:
        return read_features(features, self.normalize, self.weights.shape[1], self.columns)

    def __str__(self) -> str:
        kind = "held-out" if self.log_ratio is None else "training"
        return _describe(self, title="Linear head from", subject="this head", kind=kind)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HoldoutBound(Result):
    """What `holdout_bound` returns.

    Attributes:
        bound: With probability 1 - `delta`, the classifier's error on new rows is at most this.
        error: Its error on the `m` rows behind the bound: all of them, or one of each group.
        guess_error: The error of always answering the largest class.
        balanced: Whether these three are averages over classes, not over rows.
    """

    bound: float
    error: float
    delta: float
    m: int
    guess_error: float
    balanced: bool

    def __str__(self) -> str:
        return _describe(self, title="Bound from", subject="the classifier", kind="held-out")


def _describe(result: Head | HoldoutBound, *, title: str, subject: str, kind: str) -> str:
    error = "balanced error" if result.balanced else "error"
    rows = [
        (f"{error} bound", round_up(result.bound)),
        (f"{error} on {result.m:,} {kind} rows", f"{result.error:.3f}"),
    ]
    meaning = promise(
        subject,
        error,
        result._new_rows,
        bound=result.bound,
        delta=result.delta,
        guess=result.guess_error,
    )
    return result._text(f"{title} {result._rows_used()}", rows, "<>", meaning)


def fit_head(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    delta: float = 0.05,
    balanced: bool = False,
    holdout: float = _HOLDOUT,
    normalize: bool = False,
    max_rows: int | None = 100_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Head:
    """Train a logistic head on some sources, and bound its error by its mistakes on the others.

    The head needs no preparation: its training rows choose its penalty, and whether to standardize
    the columns. It learns from every row of its sources, and is tested on one random row of each
    held-out source. The bound is Clopper and Pearson's exact binomial limit
    (:doc:`/chapters/your-embeddings`). It assumes that the sources are independent draws that did
    not choose the encoder. To keep the best of k calls, pass δ/k.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names, of at least two classes.
        delta: The chance that the bound fails.
        balanced: Train for, and bound, the mean of the classes' errors.
        holdout: The share of sources to hold out. More tightens the bound and weakens the head.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source. By default, sources are found.
        rng: A seed or Generator for every random choice.

    Returns:
        A `Head`, with `.predict` and `.bound`.

    Example:
        >>> from featbounds import fit_head
        >>> head = fit_head([0, 1, 10, 11] * 100, ["low", "low", "high", "high"] * 100)
        >>> round(head.bound, 4), round(1 - 0.05 ** (1 / head.m), 4), head.predict([2]).tolist()
        (0.0185, 0.0185, ['low'])
    """
    delta = arguments.open_probability("delta", delta)
    holdout = arguments.open_probability("holdout", holdout)
    sample = read_sources(
        features, labels, normalize=normalize, max_rows=max_rows, groups=groups, rng=rng
    )
    return head_of_sample(sample, delta=delta, balanced=balanced, holdout=holdout)


def head_of_sample(
    sample: Sample, *, delta: float, balanced: bool = False, holdout: float = _HOLDOUT
) -> Head:
    """`fit_head`, for rows that are already checked."""
    if len(sample.classes) < 2:
        sample.require_two_classes("a head")
    held, seen = _hold_out(sample, holdout, balanced=balanced)
    known, weights, biases = _train(sample, seen, balanced=balanced)
    labels = sample.labels[held]
    wrong = known[answer(weights, biases, sample.features)[held]] != labels
    strata = len(sample.classes) if balanced else 1
    error, bound = _error_and_bound(wrong, labels, strata=strata, delta=delta)
    return Head(
        weights=weights,
        biases=biases,
        classes=tuple(sample.classes[code] for code in known),
        bound=bound,
        error=error,
        delta=delta,
        m=len(held),
        guess_error=sample.guessing(balanced),
        balanced=bool(balanced),
        **sample.origin(errors=True, balanced=balanced, distances=False),
    )


def _hold_out(sample: Sample, share: float, *, balanced: bool) -> tuple[Array, Array]:
    """The sample's rows to test on, and the input's rows to train on.

    A balanced bound is about each class apart, so it may hold out a share of each.
    """
    order = sample.stream().permutation(sample.n_sources)
    strata = sample.labels[sample.delegates[order]] if balanced else np.zeros(len(order), int)
    is_held = np.zeros(len(order), bool)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        count = min(max(1, round(share * len(members))), len(members) - 1)
        is_held[members[:count]] = True
    held = sample.delegates[order[is_held]]
    return held, training_rows(sample, held, order[~is_held])


def _train(sample: Sample, seen: Array, *, balanced: bool) -> tuple[Array, Array, Array]:
    """The classes among these rows of the input, and their weights and biases."""
    features, labels = (
        convert(sample.given.table, seen, sample.normalize),
        sample.given.labels[seen],
    )
    trainer = Trainer.prepare(features[:PILOT_ROWS], labels[:PILOT_ROWS], balanced=balanced)
    units = trainer.frame(features)
    tuned = trainer.tune(units, labels, _TUNING)
    fit = trainer.fit(units, labels, tuned.penalty, _FINISH, start=tuned.weights)
    return fit.classes, *trainer.frame.unfold(fit.weights)


def holdout_bound(
    predicted: ArrayLike,
    labels: ArrayLike,
    *,
    delta: float = 0.05,
    balanced: bool = False,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> HoldoutBound:
    """Bound the error of any classifier, from its answers on rows that it never saw.

    The bound is Clopper and Pearson's exact binomial limit (:doc:`/chapters/your-embeddings`).
    The rows must be independent draws that chose nothing about the classifier. This call sees no
    features, so it finds no sources: pass `groups` if rows share them.

    Args:
        predicted: Shape (n,), the classifier's answers.
        labels: Shape (n,), the right answers.
        delta: The chance that the bound fails.
        balanced: Bound the mean of the errors on the classes in `labels`.
        groups: Shape (n,). Rows with one value share a source, so one random row of each counts.
        rng: A seed or Generator, which chooses those rows.

    Returns:
        A `HoldoutBound`, with `.error` and `.bound`.

    Example:
        With no mistake in n rows, the bound p solves (1 - p)ⁿ = δ.

        >>> from featbounds import holdout_bound
        >>> round(holdout_bound(["cat", "dog"], ["cat", "dog"], delta=0.25).bound, 12)
        0.5
    """
    delta, random = arguments.open_probability("delta", delta), arguments.generator(rng)
    check_order({"predicted": predicted, "labels": labels, "groups": groups})
    codes, classes = read_labels(labels)
    answers = _read_answers(predicted, classes)
    members = np.arange(len(codes)) if groups is None else read_groups(groups)
    for name, column in (("predicted", answers), ("groups", members)):
        if len(column) != len(codes):
            raise ValueError(f"{name} and labels differ in length: {len(column)} and {len(codes)}")
    rows = one_row_each(members, random)
    wrong, strata = answers[rows] != codes[rows], len(classes) if balanced else 1
    error, bound = _error_and_bound(wrong, codes[rows], strata=strata, delta=delta)
    guess_right = 1 / len(classes) if balanced else np.bincount(codes[rows]).max() / len(rows)
    return HoldoutBound(
        bound=bound,
        error=error,
        delta=delta,
        m=len(rows),
        guess_error=float(1 - guess_right),
        balanced=bool(balanced),
        n_rows=len(rows),
        n_total=len(codes),
        n_groups=None if groups is None else len(rows),
        normalize=False,
    )


def _read_answers(predicted: ArrayLike, classes: tuple[Any, ...]) -> Array:
    """Each answer's position among the classes, or -1. Some answer must be a class."""
    if not classes:
        raise ValueError("labels must have at least 1 row, got none")
    answers = find_labels(predicted, classes)
    if len(answers) and answers.max() < 0 and len(classes) > 1:
        raise ValueError(
            f"no value in predicted is one of the labels {brief(classes)}; "
            "pass the classifier's answers as labels, not as scores or positions"
        )
    return answers


def _error_and_bound(
    wrong: Array, labels: Array, *, strata: int, delta: float
) -> tuple[float, float]:
    """The error on held-out rows and its bound, over all rows or over `strata` classes."""
    codes = labels if strata > 1 else np.zeros(len(labels), int)
    mistakes = np.bincount(codes, weights=wrong, minlength=strata)
    sizes = np.bincount(codes, minlength=strata)
    rates = mistakes[sizes > 0] / sizes[sizes > 0]
    error = float(rates.mean()) if len(rates) else 1.0
    return error, _limit(mistakes, sizes, delta)


def _limit(mistakes: Array, sizes: Array, delta: float) -> float:
    """An upper limit on the mean of some error rates, from so many mistakes in so many rows each.

    One rate gets Clopper and Pearson's limit. For several, two bounds share δ: the mean of their
    own limits, which suits a rare class, and Chernoff's as if each had as few rows as the rarest.
    For one rate, Chernoff's is never the smaller.
    """
    k = len(sizes)
    each = delta if k == 1 else delta / (2 * k)
    limits = betaincinv(mistakes + 1, sizes - mistakes, 1 - each)
    exact = float(np.mean(np.where(mistakes < sizes, limits, 1)))
    if not sizes.all():
        return exact
    mean = float(np.mean(mistakes / sizes))
    return min(exact, pac_bayes.sampling_bound(mean, n=k * sizes.min(), delta=delta / 2))
