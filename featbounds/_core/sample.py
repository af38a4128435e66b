"""The rows that a call works on: a uniform sample of the input, as float64."""

import math
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from reprlib import repr as brief
from typing import Any, TypedDict

import numpy as np

from featbounds._core import arguments, cautions
from featbounds._core.inputs import Given, convert, read_given
from featbounds._core.types import Array, Seed

_SMALLEST, _LARGEST = 1e-300, 1e300  # beyond these, a distance or its inverse can overflow
_SPREAD = 1e120  # beside a row this many times larger, the others' squares round to 0


class Origin(TypedDict):
    """The fields of `Result`, which say what rows a result came from."""

    n_rows: int
    n_total: int
    n_groups: int | None
    normalize: bool
    columns: tuple[Any, ...] | None
    cautions: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Sample:
    """Checked rows, which the rest of the package trusts."""

    features: Array  # (n, f) finite float64, a private copy
    labels: Array  # (n,) positions in `classes`
    rows: Array  # (n,) each row's position in the input, ascending
    given: Given
    n_groups: int | None
    _random: np.random.Generator

    def stream(self) -> np.random.Generator:
        """The same stream at each call, so that a report's parts equal the single calls."""
        return deepcopy(self._random)

    @property
    def classes(self) -> tuple[Any, ...]:
        """The distinct labels of all the input's rows, sorted."""
        return self.given.classes

    @property
    def columns(self) -> tuple[Any, ...] | None:
        return self.given.columns

    @property
    def normalize(self) -> bool:
        return self.given.normalize

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    @property
    def n_total(self) -> int:
        return len(self.given.labels)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels, minlength=len(self.classes))

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        return tuple(cautions.about_rows(self.features, self.labels, self.rows, self.classes))

    def guessing(self, balanced: bool = False) -> float:
        """The error of always answering the largest class."""
        right = 1 / np.count_nonzero(self.sizes) if balanced else self.sizes.max() / self.n_rows
        return float(1 - right)

    def origin(
        self, errors: bool = False, balanced: bool = False, lowest: float | None = None
    ) -> Origin:
        """The fields that every `Result` records. One that holds `errors` needs more cautions."""
        notes = self.cautions
        if errors:
            rarest = self.describe_class(self.sizes.argmin())
            no_better = lowest is not None and lowest >= self.guessing(balanced) - 1e-12
            notes += tuple(
                cautions.about_errors(self.sizes, rarest, balanced=balanced, no_better=no_better)
            )
        return Origin(
            n_rows=self.n_rows,
            n_total=self.n_total,
            n_groups=self.n_groups,
            normalize=self.normalize,
            columns=self.columns,
            cautions=notes,
        )

    def describe_class(self, code: Any) -> str:
        """How many rows a class has, and how many of them the sampling kept."""
        total = np.count_nonzero(self.given.labels == code)
        text = f"The label {brief(self.classes[code])} is on {total:,} of the {self.n_total:,} rows"
        if self.n_rows < self.n_total:
            cause = "groups" if self.n_rows == self.n_groups else f"max_rows={self.n_rows}"
            text += f", and the sample for {cause} kept {self.sizes[code]}"
        return text

    def budget(self, name: str, value: Any, spare: int = 1) -> int:
        """Check a number of labelled rows, which must leave `spare` of the rows over."""
        try:
            return arguments.count(name, value, most=self.n_rows - spare)
        except ValueError as error:
            if self.n_rows in (self.n_total, self.n_groups):
                raise
            raise ValueError(f"{error}; the upper limit follows max_rows={self.n_rows}") from None

    def require_two_classes(self, purpose: str) -> None:
        if np.ptp(self.labels) == 0:
            only, lost = brief(self.classes[self.labels[0]]), self.sizes.argmin()
            raise ValueError(
                f"{purpose} needs at least two classes, but every row used has the label {only}"
                + (f". {self.describe_class(lost)}" if len(self.classes) > 1 else "")
            )


def read_sample(
    features: Any,
    labels: Any,
    normalize: bool,
    max_rows: int | None,
    groups: Any = None,
    rng: Seed = 0,
    limit: float = math.inf,
) -> Sample:
    """Check every row, and convert only those that will be used.

    `limit` is the most rows that the caller's method can hold.
    """
    given = read_given(features, labels, groups=groups, normalize=normalize)
    random = arguments.generator(rng)
    chooser = arguments.generator(random)
    rows, n_groups = np.arange(len(given.labels)), None
    if given.groups is not None:
        rows = chooser.permutation(len(rows))
        rows = np.sort(rows[np.unique(given.groups[rows], return_index=True)[1]])
        n_groups = arguments.count("the number of groups", len(rows), least=2)
    if max_rows is not None and arguments.count("max_rows", max_rows, least=2) < len(rows):
        rows = np.sort(chooser.choice(rows, int(max_rows), replace=False))
    if len(rows) > limit:
        raise ValueError(
            f"this method holds at most {limit:,} rows, but max_rows={max_rows} asks for "
            f"{len(rows):,}; pass max_rows={limit} or less to use a uniform sample"
        )
    values = convert(given.table, rows, given.normalize)
    _check_sizes(values, rows)
    return Sample(
        features=values,
        labels=given.labels[rows],
        rows=rows,
        given=given,
        n_groups=n_groups,
        _random=random,
    )


def _check_sizes(values: Array, rows: Array) -> None:
    """Refuse rows between which float64 cannot measure distances."""
    sizes = np.maximum(values.max(axis=1), -values.min(axis=1))
    if sizes.max() > _LARGEST or 0 < sizes.max() < _SMALLEST:
        raise ValueError(
            f"the largest feature, in row {rows[sizes.argmax()]}, has size {sizes.max():.3g}, but "
            f"distances need it between {_SMALLEST:g} and {_LARGEST:g}; rescale or drop such rows"
        )
    if sizes.any() and sizes.max() / _SPREAD > np.median(sizes[sizes > 0]):
        raise ValueError(
            f"features row {rows[sizes.argmax()]} has size {sizes.max():.3g}, over {_SPREAD:g} "
            "times a typical row's, so the other distances would round to 0; drop such rows"
        )
