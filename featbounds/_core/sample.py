"""The rows that a call works on: a uniform sample of the input, as float64.

`read_sample` is for calls that describe the rows as given. `read_sources` is for calls that speak
of new rows: it also says which rows share a source, so that no split parts them.
"""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from reprlib import repr as brief
from typing import Any, TypedDict

import numpy as np

from featbounds._core import arguments, cautions
from featbounds._core.inputs import Given, convert, read_given
from featbounds._core.sources import find_sources, merge_sources, one_row_each
from featbounds._core.types import Array, Seed

_SMALLEST, _LARGEST = 1e-300, 1e300  # beyond these, a distance or its inverse can overflow
_SPREAD = 1e120  # beside a row this many times larger, the others' squares round to 0


class Origin(TypedDict):
    """The fields of `Result`, which say what rows a result came from."""

    n_rows: int
    n_total: int
    n_groups: int | None
    n_sources: int | None
    normalize: bool
    columns: tuple[Any, ...] | None
    cautions: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Sample:
    """Checked rows, which the rest of the package trusts."""

    features: Array  # (n, f) finite float64, a private copy
    labels: Array  # (n,) positions in `classes`
    rows: Array  # (n,) each row's position in the input, ascending
    sources: Array  # (n,) each row's source, numbered from 0
    delegates: Array  # a uniformly random row of each source: these rows are independent
    shared: bool  # whether sources had several rows, even if only the delegates are left
    given: Given
    max_rows: int | None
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

    @property
    def n_groups(self) -> int | None:
        return None if self.given.groups is None else int(self.given.groups.max()) + 1

    @property
    def n_sources(self) -> int:
        return len(self.delegates)

    @property
    def largest_source(self) -> int:
        """The most rows that one source has."""
        return int(np.bincount(self.sources).max())

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels, minlength=len(self.classes))

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        """What can mislead a result that rests on distances."""
        return (*self._row_cautions, *cautions.about_distances(self.features))

    @cached_property
    def _row_cautions(self) -> tuple[str, ...]:
        spellings = cautions.about_spellings(self.given.respelled)
        return (*spellings, *cautions.about_strays(self.features, self.rows))

    def guessing(self, balanced: bool = False) -> float:
        """The error of always answering the largest class, with every source counted equally."""
        shares = np.bincount(self.labels, self.row_weights) / self.n_sources
        return float(1 - (1 / np.count_nonzero(shares) if balanced else shares.max()))

    @property
    def row_weights(self) -> Array:
        """Weights under which each source counts as one row."""
        return 1 / np.bincount(self.sources)[self.sources]

    def one_per_source(self) -> "Sample":
        """The delegates alone, for a method that needs independent rows."""
        if self.n_sources == self.n_rows:
            return self
        kept, own = np.sort(self.delegates), np.arange(self.n_sources)
        return replace(
            self,
            features=self.features[kept],
            labels=self.labels[kept],
            rows=self.rows[kept],
            sources=own,
            delegates=own,
        )

    def as_given(self) -> "Sample":
        """What `read_sample` gives: no source is found, and each group has one row."""
        if self.given.groups is not None:
            return replace(self.one_per_source(), shared=False)
        return _with_sources(self, np.arange(self.n_rows))

    def origin(
        self,
        *,
        errors: bool = False,
        balanced: bool = False,
        lowest: float | None = None,
        distances: bool = True,
    ) -> Origin:
        """The fields that every `Result` records.

        Its cautions depend on whether it holds `errors`, on the `lowest` of those, and on whether
        it rests on `distances` between the rows as they are.
        """
        notes = self.cautions if distances else self._row_cautions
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
            n_sources=self.n_sources if self.shared else None,
            normalize=self.normalize,
            columns=self.columns,
            cautions=notes,
        )

    def describe_class(self, code: Any) -> str:
        """How many rows a class has, and how many of them the sampling kept."""
        total = np.count_nonzero(self.given.labels == code)
        text = f"The label {brief(self.classes[code])} is on {total:,} of the {self.n_total:,} rows"
        if self.n_rows < self.n_total:
            cause = f"max_rows={self.n_rows}" if self.n_rows == self.max_rows else "its sources"
            text += f", and the sample for {cause} kept {self.sizes[code]}"
        return text

    def budget(self, name: str, value: Any, spare: int = 1) -> int:
        """Check a number of labelled rows, which must leave `spare` of the sources over."""
        try:
            return arguments.count(name, value, most=self.n_rows - spare * self.largest_source)
        except ValueError as error:
            if self.n_sources == self.n_total:
                raise
            cause = f"max_rows={self.n_rows}" if self.n_rows == self.max_rows else "the sources"
            raise ValueError(f"{error}; the upper limit follows {cause}") from None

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
    """Check every row, and convert only those that will be used: one of each group, if any.

    `limit` is the most rows that the caller's method can hold.
    """
    given = read_given(features, labels, groups=groups, normalize=normalize)
    random = arguments.generator(rng)
    rows = _independent_rows(given, max_rows, arguments.generator(random))
    return _sample_of(given, rows, max_rows=max_rows, limit=limit, random=random)


def read_sources(
    features: Any,
    labels: Any,
    *,
    normalize: bool,
    max_rows: int | None,
    groups: Any,
    rng: Seed,
    limit: float = math.inf,
) -> Sample:
    """As `read_sample`, but with every row of a group. Without groups, the sources are found."""
    given = read_given(features, labels, groups=groups, normalize=normalize)
    random = arguments.generator(rng)
    chooser = arguments.generator(random)
    chosen = _independent_rows(given, max_rows, chooser)
    if given.groups is None:
        sample = _sample_of(given, chosen, max_rows=max_rows, limit=limit, random=random)
        return _with_sources(sample, find_sources(sample.features, sample.labels))
    # Groups are sampled before rows, or large groups would be the likelier to be tested on.
    others = np.setdiff1d(np.flatnonzero(np.isin(given.groups, given.groups[chosen])), chosen)
    room = len(others) if max_rows is None else int(max_rows) - len(chosen)
    rows = np.union1d(chosen, chooser.permutation(others)[:room])
    sample = _sample_of(given, rows, max_rows=max_rows, limit=limit, random=random)
    numbers = np.empty(given.groups.max() + 1, np.intp)
    numbers[given.groups[chosen]] = np.arange(len(chosen))
    return replace(
        sample,
        sources=numbers[given.groups[rows]],
        delegates=np.searchsorted(rows, chosen),
        shared=len(chosen) < len(rows),
    )


def share_sources(samples: list[Sample]) -> list[Sample]:
    """Samples of the same rows under several encoders, with the sources that any of them shows."""
    if samples[0].given.groups is not None:
        return samples
    sources = merge_sources([sample.sources for sample in samples])
    return [_with_sources(sample, sources) for sample in samples]


def _with_sources(sample: Sample, sources: Array) -> Sample:
    delegates = one_row_each(sources, arguments.generator(sample.stream()))
    return replace(
        sample, sources=sources, delegates=delegates, shared=len(delegates) < sample.n_rows
    )


def _independent_rows(given: Given, max_rows: int | None, random: np.random.Generator) -> Array:
    """A uniform sample of the rows, or of the groups with a random row of each. Ascending."""
    rows = np.arange(len(given.labels))
    if given.groups is not None:
        rows = np.sort(one_row_each(given.groups, random))
        arguments.count("the number of groups", len(rows), least=2)
    if max_rows is not None and arguments.count("max_rows", max_rows, least=2) < len(rows):
        rows = np.sort(random.choice(rows, int(max_rows), replace=False))
    return rows


def _sample_of(
    given: Given, rows: Array, *, max_rows: int | None, limit: float, random: np.random.Generator
) -> Sample:
    """These rows of the input, each as a source of its own."""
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
        sources=np.arange(len(rows)),
        delegates=np.arange(len(rows)),
        shared=False,
        given=given,
        max_rows=None if max_rows is None else int(max_rows),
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
