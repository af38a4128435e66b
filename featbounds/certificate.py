"""A randomized linear head, with a PAC-Bayes bound on its error."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from featbounds import pac_bayes
from featbounds._core import arguments
from featbounds._core.inputs import read_features
from featbounds._core.labels import name_labels
from featbounds._core.results import Result, promise, round_up
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers import gaussian
from featbounds._solvers.logistic import Frame, Objective, answer, descend, logistic_objective
from featbounds.head import Head

__all__ = ["Certificate", "certify"]

_PRIOR_SHARE = 0.5
_PRIOR_SHARPNESS = 4  # scores this much above a logistic fit's are seldom reordered by the noise
_SIMULATION_SHARE = 0.1  # of δ
_MOST_DRAWS, _MOST_SCORES = 64, 50_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Certificate(Result):
    """What `certify` returns: a head with Gaussian weights, and a bound on its error.

    Attributes:
        bound: With probability 1 - δ, the error of `predict` on new rows is at most this.
        train_error: The head's error on the `m` rows, estimated from `draws` heads for each.
        train_error_bound: That estimate plus its Monte Carlo allowance, which takes δ/10.
        kl: KL(posterior‖prior).
        m: The number of rows in the bound. The other rows used went to the prior.
        prior_rows: The input positions of the rows that went to the prior.
        guess_error: The error of always answering the largest class, on the rows used.
        mean: Shape (classes, f + 1). It acts on a row less a centre, with a constant appended.
        directions: Orthonormal rows of length f + 1. Along each of them, a class's weights have
            the standard deviation in `ratios`. In every other direction it is 1.
        prior_mean: The prior is N(prior_mean, I). Zero when no row went to the prior.
        classes: The sorted labels that the head can answer, in the order of the rows of `mean`.
    """

    bound: float
    train_error: float
    train_error_bound: float
    kl: float
    delta: float
    m: int
    draws: int
    prior_rows: Array
    guess_error: float
    mean: Array
    directions: Array
    ratios: Array
    prior_mean: Array
    classes: tuple[Any, ...]
    _frame: Frame
    _weights: Array
    _random: np.random.Generator
    _drawn: Head

    @property
    def vacuous(self) -> bool:
        """Whether the bound is no better than always answering the largest class."""
        return self.bound >= self.guess_error

    def draw(self) -> Head:
        """One fixed head from the posterior, with its own bound, `pac_bayes.single_draw_bound`.

        Every call returns the same head, since the best of k draws would need δ/k. Its bound and
        the certificate's each fail with probability at most δ.
        """
        return self._drawn

    def predict(self, features: ArrayLike, *, rng: Seed | None = None) -> Array:
        """A label for each row, from a head drawn afresh for that row.

        Calls continue one random stream, seeded by `certify`, so two calls may differ. Pass
        `rng` to repeat a call. The bound is about fresh draws: do not reuse a seed row by row.
        Named columns are matched by name.
        """
        random = self._random if rng is None else arguments.generator(rng)
        width = len(self._frame.centre)
        units = self._frame(read_features(features, self.normalize, width, self.columns))
        gaussian.Narrowing(self.directions, self.ratios).narrow(units)
        drawn = gaussian.answers(self._weights, units, 1, random)
        return name_labels(self.classes, np.concatenate([codes[0] for _, codes in drawn]))

    def __str__(self) -> str:
        prior = f"{len(self.prior_rows):,} other rows" if len(self.prior_rows) else "no data"
        rows = [
            ("error bound", round_up(self.bound)),
            (f"training error on {self.m:,} rows", f"{self.train_error:.3f}"),
            (f"KL per row, from a prior that saw {prior}", f"{self.kl / self.m:.3f}"),
        ]
        head = "the randomized head behind .predict"
        meaning = promise(head, "error", self.bound, self.delta, self.guess_error)
        title = f"Certificate for a linear head on {self._rows_used()}"
        return self._text(title, rows, "<>", meaning)


def certify(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    delta: float = 0.05,
    prior_share: float = _PRIOR_SHARE,
    normalize: bool = False,
    max_rows: int | None = 100_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Certificate:
    """Train a randomized linear head, and bound its error on new rows.

    A random share of the rows sets the classes, the centre, the scale and the prior. The bound
    counts only the m others: it is the largest R with kl(R̂‖R) ≤ (KL + ln(2√m/0.9δ))/m, where R̂
    is a Monte Carlo upper bound on the training error that fails with probability 0.1δ. A row
    whose class the prior never saw counts as a mistake.

    The rows must be independent draws, and the encoder must not have been chosen from them.
    To keep the best of k calls, pass δ/k to each. If you can hold rows out, see `fit_head`.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names, of at least two classes.
        delta: The chance that the bound fails.
        prior_share: The share of rows that goes to the prior. At 0 the prior sees no data and
            the bound counts every row, but the head has no biases, and the bound is
            usually larger. The classes then come from the counted rows, so the bound also
            assumes that every class of the source is among them.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Example:
        >>> result = certify([0, 1, 10, 11] * 100, ["low", "low", "high", "high"] * 100)
        >>> result.bound < 0.05, result.predict([0.5, 10.5]).tolist()
        (True, ['low', 'high'])
    """
    delta = arguments.open_probability("delta", delta)
    if arguments.probability("prior_share", prior_share) == 1:
        raise ValueError(f"prior_share must be below 1 to leave rows to count, got {prior_share!r}")
    sample = read_sample(features, labels, normalize, max_rows, groups, rng)
    return certify_sample(sample, delta, prior_share)


def certify_sample(sample: Sample, delta: float, prior_share: float = _PRIOR_SHARE) -> Certificate:
    """`certify`, for rows that are already checked."""
    sample.require_two_classes("a certificate")
    random = sample.stream()
    spent, counted = np.split(random.permutation(sample.n_rows), [int(prior_share * sample.n_rows)])
    frame = Frame.fit(sample.features[spent[:1000]])
    known = np.unique(sample.labels[spent]) if len(spent) else np.arange(len(sample.classes))
    codes = np.where(np.isin(sample.labels, known), np.searchsorted(known, sample.labels), -1)
    prior = np.zeros((len(known), sample.features.shape[1] + 1))
    if len(spent):
        objective = logistic_objective(frame(sample.features, spent), codes[spent], penalty=0.1)
        prior = _PRIOR_SHARPNESS * descend(objective, prior, steps=30)

    units, labels, m = frame(sample.features, counted), codes[counted], len(counted)
    if len(spent):
        narrowing, start = gaussian.Narrowing(np.empty((0, units.shape[1])), np.empty(0)), prior
    else:  # near zero the bound is almost flat, so start from a convex fit
        narrowing = gaussian.Narrowing.fit(units, len(prior))
        narrowing.narrow(units)
        start = descend(logistic_objective(units, labels, penalty=1), prior, steps=6)
    weights, learnable, bound_delta = start, labels >= 0, (1 - _SIMULATION_SHARE) * delta
    if learnable.any():
        rows = slice(None) if learnable.all() else learnable
        objective = _bound_objective(units[rows], labels[rows], prior, narrowing, bound_delta)
        weights = descend(objective, start, steps=20)

    draws = min(_MOST_DRAWS, math.ceil(_MOST_SCORES / (m * len(weights))))
    drawn = gaussian.answers(weights, units, draws, random)
    error = sum(int(np.sum(answers != labels[block])) for block, answers in drawn) / (m * draws)
    at_most = pac_bayes.sampling_bound(error, n=m * draws, delta=_SIMULATION_SHARE * delta)
    kl = _divergence(weights, prior, narrowing)
    shared = {"delta": delta, "m": m, "guess_error": sample.guessing(), **sample.origin(True)}
    shared["classes"] = tuple(sample.classes[code] for code in known)

    stream, noise = arguments.generator(random), random.standard_normal(prior.size)
    one, ratio = gaussian.draw(weights, prior, narrowing, noise.reshape(prior.shape))
    slopes, biases = frame.unfold(one)
    wrong = float(np.mean(answer(slopes, biases, sample.features)[counted] != labels))
    own = pac_bayes.single_draw_bound(wrong, ratio, m, delta)
    head = Head(weights=slopes, biases=biases, bound=own, error=wrong, log_ratio=ratio, **shared)
    return Certificate(
        bound=pac_bayes.risk_bound(at_most, kl=kl, m=m, delta=bound_delta),
        train_error=error,
        train_error_bound=at_most,
        kl=kl,
        draws=draws,
        prior_rows=sample.rows[np.sort(spent)],
        mean=narrowing(weights),
        directions=narrowing.directions,
        ratios=narrowing.ratios,
        prior_mean=prior,
        _frame=frame,
        _weights=weights,
        _random=stream,
        _drawn=head,
        **shared,
    )


def _divergence(weights: Array, prior: Array, narrowing: gaussian.Narrowing) -> float:
    """KL(Q‖P), where Q draws (weights + Z)·A and P draws prior + Z."""
    each_class = pac_bayes.narrowing_kl(narrowing.ratios) if len(narrowing.ratios) else 0.0
    return pac_bayes.gaussian_kl(narrowing(weights) - prior) + len(weights) * each_class


def _bound_objective(
    units: Array, labels: Array, prior: Array, narrowing: gaussian.Narrowing, delta: float
) -> Objective:
    """A smooth stand-in for the bound on these rows, as a function of the posterior's mean."""

    def bound(error: float, mean: Array) -> float:
        kl = _divergence(mean, prior, narrowing)
        return pac_bayes.risk_bound(error, kl=kl, m=len(labels), delta=delta)

    return gaussian.bound_objective(units, labels, prior, narrowing, bound)
