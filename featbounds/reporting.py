"""Every measurement at once, with settings chosen from the data's own scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featbounds._core import arguments
from featbounds._core.chart import Line, chart
from featbounds._core.figures import BLUE, GREEN, GREY, RED, drawing
from featbounds._core.results import Result, Table, confidence, counted, round_up
from featbounds._core.sample import Sample, read_sources
from featbounds._core.summary import Section, Summary, plain
from featbounds._core.types import ArrayLike, Seed
from featbounds.curves import ROW_LIMIT, LearningCurve, linear_curve, nearest_curve
from featbounds.geometry import DEFAULT_SHARES, Geometry, distance_quantiles, measure_sample
from featbounds.head import Head, head_of_sample
from featbounds.suspects import LabelCheck, Suspect, check_sample

__all__ = ["Report", "report"]

_PRINTED_SUSPECTS = 5  # a saved file lists them all
_MOST_OF_THE_GAIN = 0.9  # "nine tenths" in the answer about labels
_AROUND_CHANCE = np.linspace(0.7, 1.3, 61)  # a quantile from a few hundred rows can be 30% off


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Summary):
    """What `report` returns. Row numbers are positions in the input, from 0.

    Attributes:
        n_columns: The number of columns of the features.
        classes: The sorted labels.
        linear_curve: The learning curve of a linear head.
        curve: The nearest-neighbour learning curve.
        guess_error: The error of always answering the largest class.
        head: A fixed linear head with a bound on its error. None if there is only one class.
        label_check: A score for the label of each row used. `check_labels` scores every row.
        suspect_index: For each suspect, its key in the index of the features. None unless they
            are a pandas object, and those keys are not simply the row numbers.
        radius: What "close" means here. About as many pairs are within it as share a label, so
            perfect features would have alignment 1.
        geometry: Alignment and congregation at many radii, `radius` among them.
        chance_alignment: The share of all pairs that have one label.
    """

    n_columns: int
    classes: tuple[Any, ...]
    linear_curve: LearningCurve
    curve: LearningCurve
    guess_error: float
    head: Head | None
    label_check: LabelCheck
    suspect_index: tuple[Any, ...] | None
    radius: float
    geometry: Geometry
    chance_alignment: float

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
        """The numbers that the report prints, with every suspect, ready for `json.dumps`."""
        linear, nearest, head = self.linear_curve, self.curve, self.head
        points = np.broadcast(linear.m, linear.error, np.asarray(linear.noise))
        budgets = linear.m[linear.m <= nearest.m[-1]]
        estimates = {
            "guess_error": self.guess_error,
            "linear_curve": [{"m": m, "error": e, "noise": noise} for m, e, noise in points],
            "learning_curve": [{"m": m, "error": nearest.error[m - 1]} for m in budgets],
            "radius": self.radius,
            "congregation": self.congregation,
            "alignment": self.alignment,
            "alignment_interval": self._alignment_interval(),
            "chance_alignment": self.chance_alignment,
        }
        promise = head and {
            "value": head.bound,
            "delta": head.delta,
            "about": self._new_rows,
            "error": head.error,
            "m": head.m,
        }
        keys = self.suspect_index or [None] * len(self.suspects)
        suspects = [
            {**suspect._asdict(), "index": key, "score": self.label_check.scores[suspect.row]}
            for suspect, key in zip(self.suspects, keys, strict=True)
        ]
        return plain(
            {
                **self._origin(),
                "n_columns": self.n_columns,
                "classes": self.classes,
                "estimates": estimates,
                "guarantees": {"head_bound": promise},
                "suspects": suspects,
            }
        )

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

    def _alignment_interval(self) -> tuple[float, float]:
        band = self.geometry.interval().alignment
        return band.low[self._close], band.high[self._close]

    def _title(self) -> str:
        return "How good are these features?"

    def _sections(self, *, page: bool) -> list[Section]:
        shape = f"{counted(self.n_columns, 'column')}, {counted(len(self.classes), 'class')}"
        opening = f"Report on {self._rows_used()} ({shape})."
        if page:
            opening += (
                " Each row is an example with a label. A head is a small classifier that is "
                "trained on such rows, and its error is the share of rows that it gets wrong."
            )
        return [
            Section(question="", answer=opening, cautions=self._general_cautions()),
            self._on_labels(page=page),
            self._on_promise(),
            self._on_suspects(page=page),
            self._on_geometry(),
        ]

    def _general_cautions(self) -> tuple[str, ...]:
        """Those that are about the rows themselves, and so about every answer."""
        return self.geometry.cautions

    def _cautions_of(self, part: Result) -> list[str]:
        return [caution for caution in part.cautions if caution not in self._general_cautions()]

    def _on_labels(self, *, page: bool) -> Section:
        linear, nearest, guess = self.linear_curve, self.curve, f"{self.guess_error:.3f}"
        rows = [("0", guess, guess)]
        for place, m in enumerate(linear.m):
            by_nearest = nearest._cell(m - 1) if m <= nearest.m[-1] else "-"
            rows.append((f"{m:,}", linear._cell(place), by_nearest))
        note = (
            "These errors are estimates, and ± is a 95% interval. A linear head gives each class a "
            "linear score. The nearest-neighbour rule copies the label of the most similar row."
        )
        return Section(
            question="How many labels do I need?",
            answer=self._labels_answer(),
            cautions=self._cautions_of(linear),
            table=Table("", rows, ">>>", header=("labels", "linear head", "nearest neighbour")),
            note=note if page else "",
            chart=self._chart() if page else "",
        )

    def _labels_answer(self) -> str:
        curve, guess = self.linear_curve, f"{self.guess_error:.3f}"
        gains, most = self.guess_error - curve.error, counted(curve.m[-1], "label")
        if gains[-1] <= np.asarray(curve.noise)[-1]:
            return f"With {most}, a linear head does not clearly beat guessing, which errs {guess}."
        answer = f"With {most}, a linear head brings the error from {guess} to about "
        answer += f"{curve.error[-1]:.3f}."
        enough = curve.m[np.argmax(gains >= _MOST_OF_THE_GAIN * gains[-1])]
        if enough == curve.m[-1]:
            return f"{answer} More labels may lower it further."
        return f"{answer} The first {enough:,} give nine tenths of that gain."

    def _chart(self) -> str:
        linear, nearest = self.linear_curve, self.curve
        ends, guess = np.array([1, self.n_rows]), np.full(2, self.guess_error)
        lines = [
            Line("linear head (estimate)", linear.m, linear.error, BLUE, noise=linear.noise),
            Line("nearest neighbour (estimate)", nearest.m, nearest.error, RED, dashes=(4, 2)),
            Line("guessing the largest class", ends, guess, GREY, dashes=(1, 2)),
        ]
        if self.head and self.head.bound < self.guess_error:
            bound = np.array([self.head.bound])
            lines.append(Line("the promise of the next section", ends[1:], bound, GREEN))
        return chart(lines, "error")

    def _on_promise(self) -> Section:
        question, head = "What can I promise?", self.head
        if head is None:
            return Section(question, "Nothing: one class leaves nothing to classify.")
        useless = " (no better than guessing)" if head.bound >= self.guess_error else ""
        answer = (
            f"With {confidence(head.delta)}, the linear head that was fitted here has an error of "
            f"{round_up(head.bound)} or less on {self._new_rows}{useless}. Its error on "
            f"{counted(head.m, 'held-out row')} was {head.error:.3f}. The promise assumes that "
            f"the {'sources' if self.n_sources else 'rows'} are independent, and that new ones are "
            "drawn in the same way."
        )
        return Section(question, answer, cautions=self._cautions_of(head))

    def _on_suspects(self, *, page: bool) -> Section:
        question, scores = "Which labels look wrong?", self.label_check.scores
        checked = counted(np.count_nonzero(~np.isnan(scores)), "row")
        cautions = self._cautions_of(self.label_check)
        if not self.suspects:
            return Section(question, f"None, among the {checked} checked.", cautions=cautions)
        shown = self.suspects if page else self.suspects[:_PRINTED_SUSPECTS]
        answer = (
            f"{counted(len(self.suspects), 'suspect')} among the {checked} checked, worst first."
        )
        if len(shown) < len(self.suspects):
            answer += f" Here are {len(shown)}; .suspects and a saved report hold them all."
        columns = {
            "row": [suspect.row for suspect in shown],
            "index": self.suspect_index and self.suspect_index[: len(shown)],
            "label": [suspect.label for suspect in shown],
            "suggested": [suspect.suggested for suspect in shown],
            "score": [f"{scores[suspect.row]:.3f}" for suspect in shown],
        }
        cells = {name: list(map(str, column)) for name, column in columns.items() if column}
        align = ">" + "<" * (len(cells) - 2) + ">"
        table = Table("", list(zip(*cells.values(), strict=True)), align, header=tuple(cells))
        answer += " Rows count from 0."
        if page:
            answer += (
                " A score of 0.5 is a tie between the label and the suggested one, and at 1 all "
                "the support is for the suggestion. It is not a probability: an unusual row can "
                "score high with the right label, so look before you change one."
            )
        return Section(question, answer, cautions=cautions, table=table)

    def _on_geometry(self) -> Section:
        question, within = "How do the classes lie?", f"within distance {self.radius:.3g}"
        if not self.congregation:
            return Section(question, f"No two rows are {within}, so alignment is undefined.")
        low, high = self._alignment_interval()
        answer = (
            f"Of all pairs of rows, a share of {self.congregation:.3f} lie {within} "
            f"(congregation). Of those, {self.alignment:.3f} have the same label (alignment; 95% "
            f"interval {low:.3f} to {high:.3f}). Shuffled labels would give "
            f"{self.chance_alignment:.3f}, and perfect features 1."
        )
        return Section(question, answer)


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
        groups: Shape (n,). Rows with one value share a source. By default, sources are found.
        rng: A seed or Generator for every random choice.

    Returns:
        A `Report`, which prints its answers and can be saved. :doc:`/chapters/your-embeddings`
        explains them.

    Example:
        >>> from featbounds import report
        >>> labels = ["cat"] * 100 + ["dog"] * 100
        >>> labels[7] = "dog"
        >>> result = report([*range(100), *range(200, 300)], labels)
        >>> result.suspects[0].row, result.head.bound < 0.1
        (7, True)
    """
    delta = arguments.open_probability("delta", delta)
    sample = read_sources(
        features,
        labels,
        normalize=normalize,
        max_rows=max_rows,
        groups=groups,
        rng=rng,
        limit=ROW_LIMIT,
    )
    radius, geometry, chance_alignment = _measure_near_chance(sample.as_given())
    nearest, _ = nearest_curve(sample)
    linear, _ = linear_curve(sample)
    label_check = check_sample(sample, sample.rows)
    several_classes = len(sample.classes) > 1
    head = head_of_sample(sample, delta=delta, balanced=False) if several_classes else None
    origin = sample.origin()
    parts = filter(None, (geometry, linear, head, label_check))
    origin["cautions"] = tuple(dict.fromkeys(c for part in parts for c in part.cautions))
    return Report(
        n_columns=sample.features.shape[1],
        classes=sample.classes,
        linear_curve=linear,
        curve=nearest,
        guess_error=sample.guessing(),
        head=head,
        label_check=label_check,
        suspect_index=_index_keys(sample.given.index, label_check.suspects),
        radius=radius,
        geometry=geometry,
        chance_alignment=chance_alignment,
        **origin,
    )


def _measure_near_chance(sample: Sample) -> tuple[float, Geometry, float]:
    """The radius that holds as many pairs as share a label, the geometry, and that share."""
    n, sizes = sample.n_rows, sample.sizes
    chance = float(sizes @ (sizes - 1) / (n * (n - 1)))
    shares = np.r_[DEFAULT_SHARES, np.minimum(chance * _AROUND_CHANCE, 1)]
    radii = np.unique(distance_quantiles(sample, shares, sample.stream()))
    geometry = measure_sample(sample, radii, sample.stream())
    within_chance = int(np.count_nonzero(geometry.congregation <= chance))
    return float(radii[max(within_chance - 1, 0)]), geometry, chance


def _index_keys(index: Any, suspects: tuple[Suspect, ...]) -> tuple[Any, ...] | None:
    if index is None:
        return None
    rows = [suspect.row for suspect in suspects]
    keys = index[rows].tolist()
    return None if keys == rows else tuple(keys)
