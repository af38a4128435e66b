"""Learning curves. The nearest-neighbour rule's is computed exactly and with no training."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from featbounds._core import arguments
from featbounds._core.figures import drawing
from featbounds._core.results import Result
from featbounds._core.sample import Sample, read_sources
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.forecast import Estimate, default_budgets, forecast
from featbounds._solvers.neighbours import errors_at, rank_neighbours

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

        Returns:
            A number of labels, or None.
        """
        target = arguments.probability("error", error) + 1e-12
        budgets, errors = np.arange(1, self.n_rows), self.error
        if self.head == "linear":
            order = np.argsort(self.m)
            budgets = np.arange(self.m.min(), self.m.max() + 1)
            errors = np.interp(np.log(budgets), np.log(self.m[order]), self.error[order])
        elif not np.array_equal(self.m, budgets):
            errors = errors_at(self.disagreement, budgets)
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
        }[self.head]
        if self.n_sources:
            meaning += f" It is about {self._new_rows}."
        if self.balanced:
            meaning += " Every class counts equally."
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
    Mullin and Sukthankar (2000) call this complete cross-validation, and
    :doc:`/chapters/error` proves it. It needs independent rows, so it uses one row of each source.
    The linear head trains on m rows of some sources, and is tested on the other sources.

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
        groups: Shape (n,). Rows with one value share a source. By default, sources are found.
        rng: A seed or Generator for every random choice.

    Returns:
        A `LearningCurve`, with the error at each budget.

    Example:
        One labelled row is of the wrong class two times in three; with three, the nearest is right.

        >>> from featbounds import learning_curve
        >>> curve = learning_curve([[0], [1], [10], [11]], ["a", "a", "b", "b"])
        >>> curve.error.round(3), curve.labels_needed(0.4)
        (array([0.667, 0.333, 0.   ]), 2)
    """
    repeats = None if repeats is None else arguments.count("repeats", repeats, least=2)
    arguments.choice("head", head, HEADS)
    sample = read_sources(
        features,
        labels,
        normalize=normalize,
        max_rows=max_rows,
        groups=groups,
        rng=rng,
        limit=ROW_LIMIT,
    )
    sample = sample if head == "linear" else sample.one_per_source()
    budgets = None if m is None else arguments.each(sample.budget, "m", m)
    if head == "linear":
        curve, _ = linear_curve(sample, m=budgets, repeats=repeats, balanced=balanced)
    else:
        curve, _ = nearest_curve(sample, m=budgets, balanced=balanced)
    return curve


def linear_curve(
    sample: Sample, *, m: Array | None = None, repeats: int | None = None, balanced: bool = False
) -> tuple[LearningCurve, list[Array]]:
    """The linear head's curve for rows that are already checked, and each budget's deviations."""
    m = default_budgets(sample) if m is None else m
    estimates = forecast(sample, m, repeats=repeats, balanced=balanced)
    error = np.array([estimate.error for estimate in estimates])
    curve = LearningCurve(
        m=m,
        error=error,
        noise=np.array([_half_width(estimate) for estimate in estimates]),
        disagreement=np.empty(0),
        head="linear",
        balanced=bool(balanced),
        **sample.origin(errors=True, balanced=balanced, lowest=error.min(), distances=False),
    )
    return curve, [estimate.deviations for estimate in estimates]


def _half_width(estimate: Estimate) -> float:
    """Z standard errors, widened for few mistakes: with none in n, it is Wilson's Z²/(n + Z²)."""
    unseen = Z**2 / (estimate.tested + Z**2) / len(estimate.tested)
    return float(np.linalg.norm(np.r_[Z * estimate.deviations, unseen]))


def nearest_curve(
    sample: Sample,
    *,
    m: Array | None = None,
    jackknife_m: int | None = None,
    balanced: bool = False,
) -> tuple[LearningCurve, Array]:
    """The nearest-neighbour curve, and its error at `jackknife_m` with each source left out."""
    sample = sample.one_per_source()
    disagreement, left_out = rank_neighbours(sample, jackknife_m=jackknife_m, balanced=balanced)
    m = np.arange(1, sample.n_rows) if m is None else m
    error = errors_at(disagreement, m)
    curve = LearningCurve(
        m=m,
        error=error,
        disagreement=disagreement,
        balanced=bool(balanced),
        **sample.origin(errors=True, balanced=balanced, lowest=error.min()),
    )
    return curve, left_out
