"""Rank several encoders on the same labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from featbounds._core import arguments
from featbounds._core.chart import Line, chart
from featbounds._core.containers import check_order
from featbounds._core.figures import GREY, PALETTE, drawing, literal
from featbounds._core.results import Table, counted
from featbounds._core.sample import Sample, read_sources, share_sources
from featbounds._core.summary import Section, Summary, plain
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.forecast import default_budgets
from featbounds.curves import HEADS, ROW_LIMIT, Kind, LearningCurve, Z, linear_curve, nearest_curve

__all__ = ["Comparison", "Difference", "compare"]

_LABELS_PER_CLASS = 10
_ROUNDING = 12  # decimals; errors that agree this far are equal
_DASHES = ((), (4, 2), (6, 2, 1, 2), (1, 2), (5, 1, 1, 1, 1, 1))  # tell lines apart without colour
_LEGEND_WIDTH = 22  # letters; a longer name is wrapped, and leaves the plot its room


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
        return sorted(errors, key=lambda name: round(errors[name], _ROUNDING))

    def difference(self, first: Any, second: Any) -> Difference:
        """How much higher the first encoder's error is, and how much of that could be noise.

        The interval is paired, and counts each row both as a test case and as a possible label:
        for "nearest", by a jackknife. It is approximate, and holds for one comparison at a time.
        It is too wide when m is a large share of the rows: about twice when m is nearly n.

        Returns:
            A `Difference`.
        """
        for name in (first, second):
            if name not in self.curves:
                raise ValueError(f"no encoder is named {name!r}; the names are {self.ranking}")
        noise = Z * np.linalg.norm(self._deviations[first] - self._deviations[second])
        return Difference(self.errors[first] - self.errors[second], float(noise))

    def within_noise(self, first: Any, second: Any) -> bool:
        """Whether these rows are too few to tell the two encoders apart."""
        error, noise = self.difference(first, second)
        return abs(error) <= noise + 10**-_ROUNDING

    def to_dict(self) -> dict[str, Any]:
        """The ranking and its numbers, ready for `json.dumps`."""
        encoders = [
            {
                "name": name,
                "error": self.errors[name],
                "error_with_all_labels": self.curves[name].error[-1],
                "behind_best": self.difference(name, self.ranking[0])._asdict(),
                "within_noise_of": self._tied_with(name),
            }
            for name in self.ranking
        ]
        return plain(
            {
                **self._origin(),
                "m": self.m,
                "head": self.head,
                "balanced": self.balanced,
                "guess_error": self.guess_error,
                "ranking": self.ranking,
                "encoders": encoders,
            }
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw the learning curves together. Returns the axes."""
        with drawing(ax) as ax:
            handles, names = [], []
            for name, line in zip(self.ranking, self._lines(), strict=True):
                self.curves[name].plot(ax, color=line.colour, linestyle=(0, line.dashes))
                handles.append(ax.lines[-1])
                names.append(literal(fill(line.name, _LEGEND_WIDTH)))
            handles.append(ax.axvline(self.m, color=GREY, linewidth=1))
            names.append(f"ranked at {self.m:,}")
            ax.legend(handles, names, loc="center left", bbox_to_anchor=(1, 0.5))
        return ax

    def _lines(self) -> list[Line]:
        return [
            Line(
                name=str(name),
                m=self.curves[name].m,
                error=self.curves[name].error,
                noise=self.curves[name].noise,
                colour=PALETTE[place % len(PALETTE)],
                dashes=_DASHES[place % len(_DASHES)],
            )
            for place, name in enumerate(self.ranking)
        ]

    def _tied_with(self, name: Any) -> list[Any]:
        return [other for other in self.ranking if other != name and self.within_noise(name, other)]

    def _title(self) -> str:
        return "A comparison of encoders"

    def _sections(self, *, page: bool) -> list[Section]:
        curve = self.curves[self.ranking[0]]
        opening = (
            f"{curve._name.capitalize()} on {self._new_rows} with {counted(self.m, 'label')}, "
            f"estimated from {self._rows_used()}."
        )
        if page:
            opening += (
                " An encoder turns examples into features. The error is the share of rows "
                "that a simple classifier gets wrong, when it is trained on those features."
            )
        note = (
            f"Guessing the largest class has error {self.guess_error:.3f}. Errors are estimates, "
            "and ± is a 95% interval. An encoder is tied with the places listed: the interval for "
            f"their difference includes 0. The last column is for {curve.m[-1]:,} labels."
        )
        ranking = Section(
            question="Which encoder is best?",
            answer=self._answer(),
            cautions=self.cautions,
            table=self._table(),
            note=note,
            chart=self._chart() if page else "",
        )
        return [Section(question="", answer=opening), ranking]

    def _answer(self) -> str:
        best, *others = self.ranking
        answer = f"With {counted(self.m, 'label')}, {best} has the lowest error"
        if tied := list(map(str, self._tied_with(best))):
            names = " or ".join(filter(None, [", ".join(tied[:-1]), tied[-1]]))
            answer += f", but these rows cannot tell it from {names}. Treat them as tied."
        else:
            answer += ", by more than noise." if others else "."
        leader = min(self.ranking, key=lambda name: round(self.curves[name].error[-1], _ROUNDING))
        if leader != best:
            most = counted(self.curves[leader].m[-1], "label")
            answer += f" With {most}, {leader} is lowest, so compare at the number you will have."
        return answer

    def _table(self) -> Table:
        ranking, rows = self.ranking, []
        for place, name in enumerate(ranking):
            behind = self.difference(name, ranking[0])
            gap = f"{behind.error:.3f} ± {behind.noise:.3f}" if place else ""
            ties = _ranges([ranking.index(other) + 1 for other in self._tied_with(name)])
            at_m, at_end = f"{self.errors[name]:.3f}", f"{self.curves[name].error[-1]:.3f}"
            rows.append((str(place + 1), str(name), at_m, gap, ties, at_end))
        most = f"at {self.curves[ranking[0]].m[-1]:,}"
        header = ("#", "encoder", "error", "behind the best", "tied with", most)
        return Table("", rows, "><>><>", header=header)

    def _chart(self) -> str:
        lines = self._lines()
        height = np.array([0, max(line.error.max() for line in lines)])
        budget = Line(f"ranked at {self.m:,}", np.full(2, self.m), height, GREY)
        return chart([*lines, budget], self.curves[self.ranking[0]]._name)


def _ranges(places: list[int]) -> str:
    """Ascending numbers, with each run shortened: "1, 3-7"."""
    runs = []
    for _, members in groupby(enumerate(places), key=lambda pair: pair[1] - pair[0]):
        run = [place for _, place in members]
        runs.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
    return ", ".join(runs)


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
        groups: Shape (n,). Rows with one value share a source. By default, sources are found.
        rng: A seed or Generator for every random choice.

    Returns:
        A `Comparison`, which prints the ranking and can be saved. See
        :doc:`/chapters/your-embeddings`.

    Example:
        >>> from featbounds import compare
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
    samples, seed = [], int(arguments.generator(rng).integers(2**63))
    for name, table in features.items():
        try:
            sample = read_sources(
                table,
                labels,
                normalize=normalize,
                max_rows=max_rows,
                groups=groups,
                rng=seed,
                limit=ROW_LIMIT,
            )
        except ValueError as error:
            raise ValueError(f"encoder {name!r}: {error}") from None
        samples.append(sample)
    samples = share_sources(samples)
    if head == "nearest":
        samples = [sample.one_per_source() for sample in samples]
    first = samples[0]  # all have the same rows, labels and sources
    first.require_two_classes("compare")
    if first.n_sources < 3:
        raise ValueError(f"compare needs at least 3 rows to judge noise, got {first.n_sources}")
    budget = _few_labels(first, balanced=balanced) if m is None else first.budget("m", m, spare=2)
    curves, deviations = {}, {}
    for name, sample in zip(features, samples, strict=True):
        curves[name], deviations[name] = _measure(sample, budget, head=head, balanced=balanced)
    origin = first.origin()
    origin["cautions"] = _joint_cautions(curves)
    origin["columns"] = None  # each encoder has its own
    return Comparison(
        m=budget,
        guess_error=first.guessing(balanced),
        curves=curves,
        head=head,
        balanced=bool(balanced),
        _deviations=deviations,
        **origin,
    )


def _few_labels(sample: Sample, *, balanced: bool) -> int:
    """The default label budget: ten for each class, or half the rows if that is less."""
    sizes = sample.sizes[sample.sizes > 0]
    one_each = sample.n_rows // int(sizes.min()) if balanced else len(sample.classes)
    most = min(sample.n_rows // 2, sample.n_rows - sample.largest_source)
    return min(_LABELS_PER_CLASS * one_each, most)


def _measure(sample: Sample, m: int, *, head: Kind, balanced: bool) -> tuple[LearningCurve, Array]:
    """One encoder's curve, and the deviations that give the noise of its error with m labels."""
    if head == "linear":
        budgets = np.union1d(default_budgets(sample), [m])
        curve, deviations = linear_curve(sample, m=budgets, balanced=balanced)
        return curve, deviations[np.searchsorted(budgets, m)]
    curve, left_out = nearest_curve(sample, jackknife_m=m, balanced=balanced)
    return curve, (left_out - left_out.mean()) * np.sqrt(1 - 1 / sample.n_sources)


def _joint_cautions(curves: Mapping[Any, LearningCurve]) -> tuple[str, ...]:
    """Each caution once, with the encoders that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for name, curve in curves.items():
        for caution in curve.cautions:
            about.setdefault(caution, []).append(str(name))
    return tuple(
        caution if len(names) == len(curves) else f"for {', '.join(names)}, {caution}"
        for caution, names in about.items()
    )
