"""Learning curves. The nearest-neighbour rule's is computed exactly and with no training."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from featbounds._core import arguments
from featbounds._core.figures import drawing
from featbounds._core.pairs import Pairs
from featbounds._core.results import Result
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.forecast import default_budgets, forecast

__all__ = ["LearningCurve", "learning_curve"]

ROW_LIMIT = 100_000  # ranking every row's neighbours takes minutes here, and grows as n²
Z = 1.959963984540054  # standard errors in half of a 95% interval
HEADS = {"nearest": "nearest-neighbour", "linear": "linear-head"}

Kind = Literal["nearest", "linear"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LearningCurve(Result):
    """What `learning_curve` returns.

    Attributes:
        m: The label budgets.
        error: For each, the expected error of the head with m labelled rows.
        noise: For each, the half-width of an approximate 95% interval. None for "nearest".
        disagreement: Entry r is the share of rows whose (r + 1)-th nearest row has another label.
            Empty for "linear".
        head: "nearest" or "linear".
        balanced: Whether errors are averages over classes, not over rows.
    """

    m: Array
    error: Array
    disagreement: Array
    noise: Array | None = None
    head: Kind = "nearest"
    balanced: bool = False

    def labels_needed(self, error: float) -> int | None:
        """The least budget whose expected error is at most `error`; None if no budget's is.

        For "nearest", every budget up to n - 1 is tried. For "linear", the curve is read as it is
        plotted, with straight lines against log m. Nothing is extrapolated. Ask for less than the
        error of guessing the largest class, which needs no features.
        """
        target = arguments.probability("error", error) + 1e-12
        budgets, errors, order = np.arange(1, self.n_rows), self.error, np.argsort(self.m)
        if self.head == "linear":
            budgets = np.arange(self.m.min(), self.m.max() + 1)
            errors = np.interp(np.log(budgets), np.log(self.m[order]), self.error[order])
        elif not np.array_equal(self.m, budgets):
            errors = _errors(self.disagreement, budgets)
        return next((int(m) for m in budgets[errors <= target]), None)

    def plot(self, ax: Any = None, **line: Any) -> Any:
        """Draw error against budget. Keywords go to matplotlib's `plot`. Returns the axes."""
        order = np.argsort(self.m)
        with drawing(ax) as ax:
            marker = "o" if len(order) < 20 else None
            m, error = self.m[order], self.error[order]
            colour = ax.plot(m, error, **{"marker": marker, **line})[0].get_color()
            if self.noise is not None:
                low, high = np.clip([error - self.noise[order], error + self.noise[order]], 0, 1)
                ax.fill_between(m, low, high, color=colour, alpha=0.15, lw=0)
            ax.set(xscale="log", xlabel="labelled rows", ylabel=self._name)
            ax.xaxis.set_major_formatter("{x:,g}")
            ax.xaxis.set_minor_formatter("")
            ax.update_datalim([(self.m[0], 0)])
            ax.autoscale_view()
        return ax

    def __str__(self) -> str:
        shown = np.arange(len(self.m))
        if len(shown) > 12 and np.array_equal(self.m, shown + 1):  # budgets that nobody chose
            round_budgets = np.outer([1, 10, 100, 1000, 10_000], [1, 3])
            shown = shown[np.isin(self.m, round_budgets) | np.isin(shown, [0, shown[-1]])]
        rows = [("labels", "error")] + [(f"{self.m[k]:,}", self._cell(k)) for k in shown]
        meaning = {
            "nearest": "The error is the chance that a row gets the wrong label from the nearest "
            "of that many labelled rows, chosen at random from the others.",
            "linear": "The error is that of a logistic head trained on that many random rows and "
            "tested on the others, ± an approximate 95% interval.",
        }[self.head] + (" Every class counts equally." if self.balanced else "")
        return self._text(f"Learning curve of {self._rows_used()}", rows, ">>", meaning)

    def _cell(self, k: int | np.integer) -> str:
        return f"{self.error[k]:.3f}" + ("" if self.noise is None else f" ± {self.noise[k]:.3f}")

    @property
    def _name(self) -> str:
        return f"{'balanced ' if self.balanced else ''}{HEADS[self.head]} error"


def learning_curve(
    features: ArrayLike,
    labels: ArrayLike,
    m: ArrayLike | None = None,
    *,
    head: Kind = "nearest",
    balanced: bool = False,
    repeats: int | None = None,
    normalize: bool = False,
    max_rows: int | None = 10_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> LearningCurve:
    """The expected error of a head, for each budget of m labels.

    Among m rows drawn from the other n - 1, the nearest to a row is its r-th neighbour with
    probability C(n-1-r, m-1)/C(n-1, m). The curve weights label disagreement at each rank by
    that, and breaks ties at random. It is exact for these rows, and unbiased for their population.
    Mullin and Sukthankar (2000) call this complete cross-validation. It holds 100,000 rows.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names.
        m: One budget or several, each below the number of rows used. By default, all of them
            for "nearest", and 10, 30, 100, ... up to four fifths of the rows for "linear".
        head: "nearest" is the 1-nearest-neighbour rule, as above. "linear" trains a logistic head
            on random sets of m rows and tests it on the others: use it to plan for such a head.
        balanced: Count every class equally. The m rows are still drawn at random.
        repeats: The number of sets for "linear". By default 3,000/m, kept between 3 and 30.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Example:
        One labelled row is of the wrong class two times in three; with three, the nearest is right.

        >>> curve = learning_curve([[0], [1], [10], [11]], ["a", "a", "b", "b"])
        >>> curve.error.round(3), curve.labels_needed(0.4)
        (array([0.667, 0.333, 0.   ]), 2)
    """
    repeats = None if repeats is None else arguments.count("repeats", repeats, least=2)
    arguments.choice("head", head, HEADS)
    sample = read_sample(features, labels, normalize, max_rows, groups, rng, ROW_LIMIT)
    budgets = None if m is None else arguments.each(sample.budget, "m", m)
    if head == "linear":
        return linear_curve(sample, budgets, repeats, balanced)[0]
    return rank_sample(sample, budgets, balanced=balanced).curve


def linear_curve(
    sample: Sample, m: Array | None, repeats: int | None, balanced: bool
) -> tuple[LearningCurve, list[Array]]:
    """The linear head's curve for rows that are already checked, and `forecast`'s deviations."""
    m = default_budgets(sample) if m is None else m
    error, deviations = forecast(sample, m, repeats, balanced)
    noise = Z * np.array([np.linalg.norm(vector) for vector in deviations])
    shared = {"balanced": balanced, "noise": noise, **sample.origin(True, balanced, error.min())}
    curve = LearningCurve(m=m, error=error, head="linear", disagreement=np.empty(0), **shared)
    return curve, deviations


class Ranking(NamedTuple):
    """What one pass over each row's ranked neighbours yields. Indices are the sample's."""

    curve: LearningCurve
    row_errors: Array  # (n,): each row's error when all the others are labelled
    rivals: Array  # (n,): each row's nearest row of another label, if it has one
    left_out: Array  # (n,): the error at `jackknife_m` with each row left out


def rank_sample(
    sample: Sample, m: Array | None = None, jackknife_m: int | None = None, balanced: bool = False
) -> Ranking:
    """The nearest-neighbour curve, for rows that are already checked."""
    n, labels, pairs = sample.n_rows, sample.labels, Pairs(sample.features)
    # A row counts as one of `peers` in one of `strata` averages.
    peers = sample.sizes[labels] if balanced else np.full(n, n)
    strata = np.count_nonzero(sample.sizes) if balanced else 1
    row_errors, rivals = np.empty(n), np.empty(n, np.intp)

    def visit(rows: slice) -> tuple[Array, Array | float]:
        order, ends = pairs.neighbours(rows)
        wrong = labels[order] != labels[rows, None]
        shared = _average_ties(wrong, ends)
        row_errors[rows], rivals[rows] = shared[:, 0], order[range(len(order)), wrong.argmax(1)]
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
    m = np.arange(1, n) if m is None else m
    error = _errors(disagreement, m)
    shared = {"balanced": balanced, **sample.origin(True, balanced, error.min())}
    curve = LearningCurve(m=m, error=error, disagreement=disagreement, **shared)
    return Ranking(curve, row_errors, rivals, left_out)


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


def _errors(disagreement: Array, budgets: Array) -> Array:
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
