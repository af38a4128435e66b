"""Every measurement at once, with settings chosen from the data's own scale."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featbounds._core import arguments
from featbounds._core.figures import BLUE, GREEN, GREY, RED, drawing
from featbounds._core.results import (
    ORIGIN,
    Summary,
    Table,
    confidence,
    counted,
    pick,
    plain,
    round_up,
)
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds.certificate import Certificate, certify_sample
from featbounds.comparison import LABELS_PER_CLASS, few_labels
from featbounds.coverage import miss_of_sample
from featbounds.floor import Floor, floor_of_sample
from featbounds.geometry import DEFAULT_SHARES, Geometry, distance_quantiles, measure_sample
from featbounds.head import Head, head_of_sample
from featbounds.neighbours import ROW_LIMIT, LearningCurve, linear_curve, rank_sample
from featbounds.suspects import Conflict, LabelCheck, Suspect, check_sample, find_conflicts

__all__ = ["Report", "report"]

_FLOOR_ROWS = 2_000  # the matching's time grows faster than n²
_KEPT_CONFLICTS = 100


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Summary):
    """What `report` returns. Row numbers are positions in the input, from 0.

    Attributes:
        linear_curve: The learning curve of a linear head.
        head: A fixed linear head with a bound on its error. None if there is only one class.
        label_check: A score for the label of each row used. `check_labels` scores every row.
        curve: The nearest-neighbour learning curve.
        guess_error: The error of always answering the largest class.
        balanced_error: The nearest-neighbour error with all labels, averaged over classes.
        m: A small label budget: ten for each class, or half the rows if that is less.
        radius: What "close" means here. About as many pairs are within it as share a label, so
            perfect features would have alignment 1.
        geometry: Alignment and congregation at many radii, `radius` among them.
        chance_alignment: The share of all pairs that have one label.
        miss_probability: The chance that a row has no close classmate among m labelled rows.
        floor: The ramp-loss floor, on at most 2,000 rows, for scorers whose margin needs `radius`
            to swing from +1 to -1. That W comes from the data: `floor.population` does not apply.
        certificate: A randomized head with a PAC-Bayes bound. None if there is only one class.
        conflicts: Up to 100 close pairs with different labels, closest first.
    """

    n_columns: int
    classes: tuple[Any, ...]
    linear_curve: LearningCurve
    head: Head | None
    label_check: LabelCheck
    curve: LearningCurve
    guess_error: float
    balanced_error: float
    m: int
    radius: float
    geometry: Geometry
    chance_alignment: float
    miss_probability: float
    floor: Floor
    certificate: Certificate | None
    conflicts: tuple[Conflict, ...]

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        """The rows used whose labels look wrong, worst first."""
        return self.label_check.suspects

    @property
    def alignment(self) -> float:
        """The share of the pairs within `radius` that have one label. NaN if there is no pair."""
        return float(self.geometry.alignment[self._close])

    @property
    def congregation(self) -> float:
        """The share of all pairs that are within `radius`."""
        return float(self.geometry.congregation[self._close])

    def to_dict(self) -> dict[str, Any]:
        """The report's numbers, ready for `json.dumps`."""
        band, linear, floor = self.geometry.interval().alignment, self.linear_curve, self.floor
        steps = {self.m // LABELS_PER_CLASS, self.m, 10 * self.m}
        budgets = [*sorted(m for m in steps if 1 < m < self.n_rows / 1.5), self.n_rows - 1]
        points = np.broadcast(linear.m, linear.error, np.asarray(linear.noise))
        estimates = {
            **pick(self, "guess_error balanced_error radius congregation alignment"),
            "linear_curve": [{"m": m, "error": e, "noise": noise} for m, e, noise in points],
            "learning_curve": [{"m": m, "error": self.curve.error[m - 1]} for m in budgets],
            "alignment_interval": [band.low[self._close], band.high[self._close]],
            "chance_alignment": self.chance_alignment,
            "miss_probability": {"m": self.m, "value": self.miss_probability},
        }
        guarantees = {
            "head_bound": self.head and pick(self.head, "delta error m", value=self.head.bound),
            "error_bound": self.certificate
            and pick(self.certificate, "delta vacuous", value=self.certificate.bound),
            "ramp_loss_floor": {
                **pick(floor, "witness lipschitz scores n_rows", value=floor.matching),
                "vacuous": floor.matching < 0.001,  # rounded down to three decimals, it is 0
            },
        }
        suspects = [{**s._asdict(), "score": self.label_check.scores[s.row]} for s in self.suspects]
        parts = {"estimates": estimates, "guarantees": guarantees, "suspects": suspects}
        return plain(pick(self, f"{ORIGIN} n_columns classes cautions conflicts", **parts))

    def plot(self, ax: Any = None) -> Any:
        """Draw both learning curves beside guessing and the head's bound. Returns the axes."""
        with drawing(ax) as ax:
            self.curve.plot(ax, color=RED, linestyle="--", label="nearest neighbour (estimate)")
            self.linear_curve.plot(ax, color=BLUE, label="linear head (estimate)")
            ax.axhline(self.guess_error, color=GREY, linestyle=":", label="guess the largest class")
            if self.head and self.head.bound < self.guess_error:
                label = "fitted head, at most (guarantee)"
                ax.plot(self.n_rows, self.head.bound, "v", color=GREEN, ms=9, label=label)
            ax.set_ylabel("error")
            ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
        return ax

    @property
    def _close(self) -> int:
        return int(np.searchsorted(self.geometry.radii, self.radius))

    def _parts(self) -> list[str | Table]:
        shape = f"{counted(self.n_columns, 'column')}, {counted(len(self.classes), 'class')}"
        warning = f". Read the {counted(len(self.cautions), 'caution')} at the end."
        curves = [("0", *2 * [f"{self.guess_error:.3f}"])] + [
            (f"{m:,}", self.linear_curve._cell(k), self.curve._cell(m - 1))
            for k, m in enumerate(self.linear_curve.m)
        ]
        promised = [("none", "one class leaves nothing to classify")]
        if head := self.head:
            useless = " (no better than guessing)" if head.bound >= self.guess_error else ""
            promised = [
                (
                    round_up(head.bound),
                    f"or less on new rows, with {confidence(head.delta)}{useless}",
                ),
                (f"{head.error:.3f}", f"on {counted(head.m, 'held-out row')}"),
            ]
        alignment = f"{self.alignment:.3f}" if self.congregation else "undefined"
        shuffled = f"shuffled labels give {self.chance_alignment:.3f}"
        geometry = [
            (alignment, f"alignment: close pairs that share a label; {shuffled}"),
            (f"{self.congregation:.3f}", "congregation: pairs that are close"),
        ]
        header = ("labels", "linear head", "nearest neighbour")
        return [
            f"Report on {self._rows_used()} ({shape}){warning if self.cautions else ''}",
            Table("How many labels do I need? Expected error, ± at 95%", curves, ">>>", header),
            Table("What can I promise? The error of the fitted head, .head", promised, "><"),
            self.label_check._table("Which labels look wrong?"),
            Table(f"How do the classes lie? Close means within {self.radius:.3g}", geometry, "><"),
        ]


def report(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    delta: float = 0.05,
    normalize: bool = False,
    max_rows: int | None = 10_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Report:
    """Say how many labels these features need, what error to promise, and which rows look wrong.

    Rescaling the features changes only the distances that the report quotes. It holds at most
    100,000 rows. `learning_curve`, `fit_head` and `check_labels` give its answers one at a time.

    Args:
        features: Shape (n, f). A memory map is read in pieces, and never converted whole.
        labels: Shape (n,), any class names.
        delta: The chance that an error bound fails.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Example:
        >>> labels = ["cat"] * 100 + ["dog"] * 100
        >>> labels[7] = "dog"
        >>> result = report([*range(100), *range(200, 300)], labels)
        >>> result.suspects[0].row, result.head.bound < 0.1
        (7, True)
    """
    delta = arguments.open_probability("delta", delta)
    sample = read_sample(features, labels, normalize, max_rows, groups, rng, ROW_LIMIT)
    n, sizes = sample.n_rows, sample.sizes
    m = few_labels(sample)
    chance = float(sizes @ (sizes - 1) / (n * (n - 1)))
    shares = np.r_[DEFAULT_SHARES, np.minimum(chance * np.linspace(0.7, 1.3, 61), 1)]
    radii = np.unique(distance_quantiles(sample, shares, sample.stream()))
    geometry = measure_sample(sample, radii, sample.stream())
    within_chance = int(np.count_nonzero(geometry.congregation <= chance))
    radius = float(radii[max(within_chance - 1, 0)])
    ranking, linear = rank_sample(sample), linear_curve(sample, None, None, False)[0]
    class_errors = ranking.row_errors / sizes[sample.labels] / np.count_nonzero(sizes)
    return Report(
        n_columns=sample.features.shape[1],
        classes=sample.classes,
        linear_curve=linear,
        head=head_of_sample(sample, delta, False) if sizes.max() < n else None,
        label_check=check_sample(sample, sample.rows),
        curve=ranking.curve,
        guess_error=sample.guessing(),
        balanced_error=float(class_errors.sum()),
        m=m,
        radius=radius,
        geometry=geometry,
        chance_alignment=chance,
        miss_probability=float(miss_of_sample(sample, radius, np.array([m]))[0]),
        floor=_floor(sample, radii[radii >= radius]),
        certificate=certify_sample(sample, delta) if sizes.max() < n else None,
        conflicts=find_conflicts(sample, ranking.rivals, radius, _KEPT_CONFLICTS),
        **sample.origin(errors=True, lowest=min(linear.error[-1], ranking.curve.error[-1])),
    )


def _floor(sample: Sample, radii: Array) -> Floor:
    """The floor for margins that swing by 2 over the first of `radii` that is not 0."""
    swing = next((float(radius) for radius in radii if radius > 0), 1.0)
    lipschitz = (2 if len(sample.classes) <= 2 else 1) / swing
    kept = np.sort(sample.stream().permutation(sample.n_rows)[:_FLOOR_ROWS])
    fewer = replace(sample, **{k: v[kept] for k, v in pick(sample, "features labels rows").items()})
    return replace(floor_of_sample(fewer, lipschitz, 1.0, "auto"), _chosen_from_rows=True)
