"""A randomized linear head, with a PAC-Bayes bound on its error."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from featbounds import pac_bayes
from featbounds._core import arguments
from featbounds._core.inputs import convert, read_features
from featbounds._core.labels import name_labels
from featbounds._core.results import Result, promise, round_up
from featbounds._core.sample import Sample, read_sources
from featbounds._core.splits import training_rows
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers import gaussian
from featbounds._solvers.logistic import Frame, Objective, answer, descend, logistic_objective
from featbounds.head import Head

__all__ = ["Certificate", "certify"]

_PRIOR_SHARE = 0.5
_PRIOR_SHARPNESS = 4  # scores this much above a logistic fit's are seldom reordered by the noise
_SIMULATION_SHARE = 0.1  # of δ
_MOST_DRAWS, _MOST_SCORES = 64, 50_000_000  # heads for each row, and scores in all
_FRAME_ROWS = 1000
# The bound holds however the head was trained, and longer training hardly lowers it.
_PRIOR_PENALTY, _PRIOR_STEPS = 0.1, 30
_START_PENALTY, _START_STEPS = 1, 6
_BOUND_STEPS = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Certificate(Result):
    """What `certify` returns: a head with Gaussian weights, and a bound on its error.

    Attributes:
        bound: With probability 1 - δ, the error of `predict` on new rows is at most this.
        train_error: The head's error on the `m` rows, estimated from `draws` heads for each.
        train_error_bound: That estimate plus its Monte Carlo allowance, which takes δ/10.
        kl: KL(posterior‖prior).
        m: The number of rows in the bound: one of each source that did not go to the prior.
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

        Returns:
            A `Head`, whose `log_ratio` is what its bound pays for.
        """
        return self._drawn

    def predict(self, features: ArrayLike, *, rng: Seed | None = None) -> Array:
        """A label for each row, from a head drawn afresh for that row.

        Calls continue one random stream, seeded by `certify`, so two calls may differ. Pass
        `rng` to repeat a call. The bound is about fresh draws: do not reuse a seed row by row.
        Named columns are matched by name.

        Returns:
            The labels as they were given, in an array of shape (n,).
        """
        random = self._random if rng is None else arguments.generator(rng)
        width = len(self._frame.centre)
        units = self._frame(read_features(features, self.normalize, width, self.columns))
        gaussian.Narrowing(self.directions, self.ratios).narrow(units)
        codes = np.empty(len(units), np.intp)
        for block, answers in gaussian.answers(self._weights, units, 1, random):
            codes[block] = answers[0]
        return name_labels(self.classes, codes)

    def __str__(self) -> str:
        prior = f"{len(self.prior_rows):,} other rows" if len(self.prior_rows) else "no data"
        rows = [
            ("error bound", round_up(self.bound)),
            (f"training error on {self.m:,} rows", f"{self.train_error:.3f}"),
            (f"KL per row, from a prior that saw {prior}", f"{self.kl / self.m:.3f}"),
        ]
        meaning = promise(
            "the randomized head behind .predict",
            "error",
            self._new_rows,
            bound=self.bound,
            delta=self.delta,
            guess=self.guess_error,
        )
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

    A random share of the sources sets the classes, the centre, the scale and the prior. The bound
    counts one row of each of the m others: it is the largest R with
    kl(R̂‖R) ≤ (KL + ln(2√m/0.9δ))/m, where R̂ is a Monte Carlo upper bound on the training error
    that fails with probability 0.1δ. A row whose class the prior never saw counts as a mistake.
    :doc:`/chapters/pac-bayes` proves it.

    The sources must be independent draws, and the encoder must not have been chosen from them.
    To keep the best of k calls, pass δ/k to each. If you can hold rows out, see `fit_head`.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names, of at least two classes.
        delta: The chance that the bound fails.
        prior_share: The share of sources that goes to the prior. At 0 the prior sees no data and
            the bound counts every source, but the head has no biases, and the bound is
            usually larger. The classes then come from the counted rows, so the bound also
            assumes that every class of the source is among them.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source. By default, sources are found.
        rng: A seed or Generator for every random choice.

    Returns:
        A `Certificate`, with `.bound`, `.predict` and `.draw()`.

    Example:
        >>> from featbounds import certify
        >>> result = certify([0, 1, 10, 11] * 100, ["low", "low", "high", "high"] * 100)
        >>> result.bound < 0.05, result.predict([0.5, 10.5]).tolist()
        (True, ['low', 'high'])
    """
    delta = arguments.open_probability("delta", delta)
    if arguments.probability("prior_share", prior_share) == 1:
        raise ValueError(f"prior_share must be below 1 to leave rows to count, got {prior_share!r}")
    sample = read_sources(
        features, labels, normalize=normalize, max_rows=max_rows, groups=groups, rng=rng
    )
    sample.require_two_classes("a certificate")
    random = sample.stream()
    order, n_spent = random.permutation(sample.n_sources), int(prior_share * sample.n_sources)
    counted = sample.delegates[order[n_spent:]]
    spent = training_rows(sample, counted, order[:n_spent]) if n_spent else np.empty(0, np.intp)
    prior = _fit_prior(sample, spent)

    units, m = prior.frame(sample.features, counted), len(counted)
    positions = np.full(len(sample.classes), -1)
    positions[prior.classes] = np.arange(len(prior.classes))
    codes, bound_delta = positions[sample.labels[counted]], (1 - _SIMULATION_SHARE) * delta
    weights, narrowing = _fit_posterior(units, codes, prior, bound_delta)

    draws = min(_MOST_DRAWS, math.ceil(_MOST_SCORES / (m * len(weights))))
    drawn = gaussian.answers(weights, units, draws, random)
    error = sum(int(np.sum(answers != codes[block])) for block, answers in drawn) / (m * draws)
    at_most = pac_bayes.sampling_bound(error, n=m * draws, delta=_SIMULATION_SHARE * delta)
    kl = _divergence(weights, prior.mean, narrowing)

    stream, noise = arguments.generator(random), random.standard_normal(weights.size)
    one, log_ratio = gaussian.draw(weights, prior.mean, narrowing, noise.reshape(weights.shape))
    head = _drawn_head(sample, counted, prior, one, log_ratio=log_ratio, delta=delta)
    return Certificate(
        bound=pac_bayes.risk_bound(at_most, kl=kl, m=m, delta=bound_delta),
        train_error=error,
        train_error_bound=at_most,
        kl=kl,
        delta=delta,
        m=m,
        draws=draws,
        prior_rows=np.sort(spent),
        guess_error=head.guess_error,
        mean=narrowing(weights),
        directions=narrowing.directions,
        ratios=narrowing.ratios,
        prior_mean=prior.mean,
        classes=head.classes,
        _frame=prior.frame,
        _weights=weights,
        _random=stream,
        _drawn=head,
        **sample.origin(errors=True),
    )


class _Prior(NamedTuple):
    """All that is fixed before the counted rows are seen."""

    frame: Frame
    classes: Array
    mean: Array
    informed: bool


def _fit_prior(sample: Sample, spent: Array) -> _Prior:
    """The prior from these rows of the input, which may be none."""
    features = convert(sample.given.table, spent, sample.normalize)
    frame, width = Frame.fit(features[:_FRAME_ROWS]), features.shape[1] + 1
    if not len(spent):
        classes = np.arange(len(sample.classes))
        return _Prior(frame, classes, mean=np.zeros((len(classes), width)), informed=False)
    classes, codes = np.unique(sample.given.labels[spent], return_inverse=True)
    objective = logistic_objective(frame(features), codes, penalty=_PRIOR_PENALTY)
    weights = descend(objective, np.zeros((len(classes), width)), steps=_PRIOR_STEPS)
    return _Prior(frame, classes, mean=_PRIOR_SHARPNESS * weights, informed=True)


def _fit_posterior(
    units: Array, codes: Array, prior: _Prior, delta: float
) -> tuple[Array, gaussian.Narrowing]:
    """Train for a small bound. `units` are narrowed in place. The code -1 is a class unknown."""
    if prior.informed:
        narrowing = gaussian.Narrowing(np.empty((0, units.shape[1])), np.empty(0))
        start = prior.mean
    else:  # near zero the bound is almost flat, so start from a convex fit
        narrowing = gaussian.Narrowing.fit(units, len(prior.classes))
        narrowing.narrow(units)
        convex = logistic_objective(units, codes, penalty=_START_PENALTY)
        start = descend(convex, prior.mean, steps=_START_STEPS)
    learnable = codes >= 0
    if not learnable.any():
        return start, narrowing
    rows = slice(None) if learnable.all() else learnable  # a slice makes no copy
    objective = _bound_objective(units[rows], codes[rows], prior.mean, narrowing, delta)
    return descend(objective, start, steps=_BOUND_STEPS), narrowing


def _drawn_head(
    sample: Sample, counted: Array, prior: _Prior, drawn: Array, *, log_ratio: float, delta: float
) -> Head:
    """The `Head` with these drawn weights, and its own bound from the counted rows."""
    weights, biases = prior.frame.unfold(drawn)
    answers = prior.classes[answer(weights, biases, sample.features)[counted]]
    error = float(np.mean(answers != sample.labels[counted]))
    return Head(
        weights=weights,
        biases=biases,
        classes=tuple(sample.classes[code] for code in prior.classes),
        bound=pac_bayes.single_draw_bound(error, log_ratio, len(counted), delta),
        error=error,
        delta=delta,
        m=len(counted),
        guess_error=sample.guessing(),
        log_ratio=log_ratio,
        **sample.origin(errors=True),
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
