"""Rank several encoders on the same labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from featbounds import neighbours
from featbounds._core import arguments
from featbounds._core.containers import check_order
from featbounds._core.figures import PALETTE, drawing, literal
from featbounds._core.results import ORIGIN, Summary, Table, counted, pick, plain
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.forecast import default_budgets
from featbounds.neighbours import HEADS, ROW_LIMIT, Kind, LearningCurve, Z

__all__ = ["Comparison", "Difference", "compare"]

LABELS_PER_CLASS = 10


class Difference(NamedTuple):
    """One encoder's error minus another's, and the half-width of its 95% interval."""

    error: float
    noise: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Summary):
    """What `compare` returns.

    Attributes:
        m: The label budget at which the encoders are ranked.
        curves: Each encoder's learning curve, by name.
        guess_error: The error of always answering the largest class.
        head: "nearest" or "linear".
        balanced: Whether errors are averages over classes, not over rows.
    """

    m: int
    guess_error: float
    curves: Mapping[Any, LearningCurve]
    head: Kind
    balanced: bool
    _deviations: Mapping[Any, Array]  # the length of a difference of two is its standard error

    @property
    def errors(self) -> dict[Any, float]:
        """Each encoder's expected error with m labels."""
        return {name: float(c.error[c.m == self.m][0]) for name, c in self.curves.items()}

    @property
    def ranking(self) -> list[Any]:
        """The names, lowest error first. Ties keep the order given."""
        errors = self.errors
        return sorted(errors, key=lambda name: round(errors[name], 12))

    def difference(self, first: Any, second: Any) -> Difference:
        """How much higher the first encoder's error is, and how much of that could be noise.

        The interval is paired, and counts each row both as a test case and as a possible label:
        for "nearest", by a jackknife. It is approximate, and holds for one comparison at a time.
        It is too wide when m is a large share of the rows: about twice when m is nearly n.
        """
        for name in (first, second):
            if name not in self.curves:
                raise ValueError(f"no encoder is named {name!r}; the names are {self.ranking}")
        noise = Z * np.linalg.norm(self._deviations[first] - self._deviations[second])
        return Difference(self.errors[first] - self.errors[second], float(noise))

    def within_noise(self, first: Any, second: Any) -> bool:
        """Whether these rows are too few to tell the two encoders apart."""
        error, noise = self.difference(first, second)
        return abs(error) <= noise + 1e-12

    def to_dict(self) -> dict[str, Any]:
        """The ranking and its numbers, ready for `json.dumps`."""
        encoders = [
            {
                "name": name,
                "error": self.errors[name],
                "error_with_all_labels": self.curves[name].error[-1],
                "behind_best": self.difference(name, self.ranking[0]),
                "within_noise_of": self._tied_with(name),
            }
            for name in self.ranking
        ]
        names = f"{ORIGIN} cautions m head balanced guess_error ranking"
        return plain(pick(self, names, encoders=encoders))

    def plot(self, ax: Any = None) -> Any:
        """Draw the learning curves together. Returns the axes."""
        with drawing(ax) as ax:
            lines = []
            for place, name in enumerate(self.ranking):
                style = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))[place % 5]
                self.curves[name].plot(ax, color=PALETTE[place % len(PALETTE)], linestyle=style)
                lines.append(ax.lines[-1])
            lines.append(ax.axvline(self.m, color="grey", linewidth=1))
            names = [*map(literal, self.ranking), f"ranked at {self.m:,}"]
            ax.legend(lines, names, loc="center left", bbox_to_anchor=(1, 0.5))
        return ax

    def _tied_with(self, name: Any) -> list[Any]:
        return [other for other in self.ranking if other != name and self.within_noise(name, other)]

    def _parts(self) -> list[str | Table]:
        ranking, rows = self.ranking, []
        for place, name in enumerate(ranking):
            behind = self.difference(name, ranking[0])
            gap = f"{behind.error:.3f} ± {behind.noise:.3f}" if place else ""
            ties = _ranges([ranking.index(other) + 1 for other in self._tied_with(name)])
            at_m, at_end = f"{self.errors[name]:.3f}", f"{self.curves[name].error[-1]:.3f}"
            rows.append((str(place + 1), str(name), at_m, gap, ties, at_end))
        curve = self.curves[ranking[0]]
        last = "all labels" if self.head == "nearest" else "most labels"
        header = ("", "encoder", "error", "behind the best", "within noise of", last)
        title = f"{curve._name} with {counted(self.m, 'label')}, on {self._rows_used()}"
        note = (
            f"Guessing the largest class has error {self.guess_error:.3f}. Errors are estimates, "
            "and ± is a 95% interval. An encoder is within noise of the places listed: the "
            "interval for their difference includes 0, so these rows cannot tell them apart. "
            f"The last column is for {curve.m[-1]:,} labels."
        )
        leader = min(ranking, key=lambda name: round(self.curves[name].error[-1], 12))
        if leader != ranking[0]:
            note += f" There {leader} is lowest, so pass the budget you will have as m."
        return [Table(title.capitalize(), rows, "><>><>", header), note]


def _ranges(places: list[int]) -> str:
    """Ascending numbers, with each run shortened: "1, 3-7"."""
    runs = [[p for _, p in run] for _, run in groupby(enumerate(places), lambda x: x[1] - x[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def few_labels(sample: Sample, balanced: bool = False) -> int:
    """The default label budget: ten for each class, or half the rows if that is less."""
    sizes = sample.sizes[sample.sizes > 0]
    one_each = sample.n_rows // int(sizes.min()) if balanced else len(sample.classes)
    return min(LABELS_PER_CLASS * one_each, sample.n_rows // 2)


def compare(
    features: Mapping[Any, ArrayLike],
    labels: ArrayLike,
    *,
    m: int | None = None,
    head: Kind = "nearest",
    balanced: bool = False,
    normalize: bool = False,
    max_rows: int | None = 5_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Comparison:
    """Rank encoders by their expected error with m labels, as `learning_curve` finds it.

    Encoders may differ in width and scale. All of them get the same rows and training sets.

    Args:
        features: Each encoder's features for the same rows in the same order, by name.
        labels: Shape (n,), any class names.
        m: The label budget, at most n - 2. By default ten for each class, or n/2 if that is less.
        head: "nearest" or "linear". Choose "linear" if you will train a linear head.
        balanced: Count every class equally. The default m then holds about ten of the rarest.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Example:
        >>> labels = [0, 0, 0, 1, 1, 1]
        >>> compare({"mixed": [0, 2, 4, 1, 3, 5], "sorted": [0, 1, 2, 7, 8, 9]}, labels).ranking
        ['sorted', 'mixed']
    """
    if not isinstance(features, Mapping) or not features:
        raise ValueError(
            "features must be a dict with at least one entry, such as {'name': array}, "
            f"got {'an empty' if isinstance(features, Mapping) else 'a'} {type(features).__name__}"
        )
    check_order({f"encoder {name!r}": table for name, table in features.items()})
    arguments.choice("head", head, HEADS)
    curves, deviations, seed = {}, {}, int(arguments.generator(rng).integers(2**63))
    own: dict[str, list[str]] = {}  # the encoders that each caution is about
    for name, table in features.items():
        try:
            sample = read_sample(table, labels, normalize, max_rows, groups, seed, ROW_LIMIT)
        except ValueError as error:
            raise ValueError(f"encoder {name!r}: {error}") from None
        sample.require_two_classes("compare")
        n = sample.n_rows
        if n < 3:
            raise ValueError(f"compare needs at least 3 rows to judge noise, got {n}")
        budget = few_labels(sample, balanced) if m is None else sample.budget("m", m, spare=2)
        if head == "linear":
            budgets = np.union1d(default_budgets(sample), [budget])
            curves[name], vectors = neighbours.linear_curve(sample, budgets, None, balanced)
            deviations[name] = vectors[np.searchsorted(budgets, budget)]
        else:
            curves[name], *_, left_out = neighbours.rank_sample(sample, None, budget, balanced)
            deviations[name] = (left_out - left_out.mean()) * np.sqrt(1 - 1 / n)
        for caution in curves[name].cautions:
            own.setdefault(caution, []).append(str(name))
    notes = (c if len(v) == len(curves) else f"for {', '.join(v)}, {c}" for c, v in own.items())
    shared = pick(sample, ORIGIN, cautions=tuple(notes), guess_error=sample.guessing(balanced))
    shared |= {"head": head, "balanced": bool(balanced)}
    return Comparison(m=budget, curves=curves, _deviations=deviations, **shared)
