"""Distances between rows, a block at a time. Every count and ranking goes through here.

A matrix product gives a block of squared distances quickly, with a known bound on its rounding
error. Where that error could change an answer, the pair is recomputed directly, by SciPy's
`cdist`. So every comparison with a radius is the one that `cdist` gives in float64.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from hashlib import sha1
from typing import Any, TypeVar

import numpy as np
from scipy.spatial.distance import cdist

from featbounds._core.progress import progress
from featbounds._core.threads import one_blas_thread
from featbounds._core.types import Array

T = TypeVar("T")
U = TypeVar("U")

ALL = slice(None)
_STRIP_VALUES = 2**21
_TABLE_CELLS = 2**16
_THREADED_ROWS = 3000  # below this, threads cost more than they save


class Pairs:
    """The pairs among `features[order]`. Slices address rows in that order."""

    def __init__(self, features: Array, order: Array | None = None) -> None:
        n, f = features.shape
        self._features = features
        self._order = np.arange(n) if order is None else order
        # Work in units of a power of two: no digit changes, and no square overflows.
        self._exponent = int(np.frexp(max(features.max(), -features.min()))[1])
        # Centring shrinks the norms, and with them the rounding error of the product.
        centre = np.median(self._scaled(np.arange(0, n, -(-n // 64))), axis=0)
        # Rows (a, ‖a‖², 1): their product with (-2b, 1, ‖b‖²) is ‖a - b‖².
        self._padded = np.ones((n, f + 2))
        for rows in slices(n, _STRIP_VALUES // 16 // f):
            centred = self._scaled(rows) - centre
            self._padded[rows, :f] = centred
            self._padded[rows, f] = np.einsum("ij,ij->i", centred, centred)
        self._norms = np.sqrt(self._padded[:, f])

    def __len__(self) -> int:
        return len(self._order)

    @cached_property
    def originals(self) -> Array:
        """For each row, the first row that is equal to it."""
        return first_equal(self._features[i] for i in self._order)

    @cached_property
    def _on_grid(self) -> bool:
        """Whether the features have so few digits, as counts do, that the product is exact."""
        return not any(np.modf(self._scaled(s) * 2**12)[0].any() for s in slices(len(self), 64))

    def strips(self, n: int | None = None) -> list[slice]:
        """Runs of the rows, or of the first n, whose distances to all rows fit in memory."""
        return slices(len(self) if n is None else n, _STRIP_VALUES // len(self))

    def map(self, work: Callable[[T], U], tasks: Sequence[T], description: str) -> Iterator[U]:
        """Yield `work(task)` in order, on as many threads as BLAS is allowed."""
        if len(self) < _THREADED_ROWS:
            yield from progress(map(work, tasks), description, len(tasks))
            return
        with one_blas_thread() as threads, ThreadPoolExecutor(threads) as pool:
            yield from progress(pool.map(work, tasks), description, len(tasks))

    def distances(self, rows: slice, columns: slice = ALL) -> Array:
        """A block of distances, good to eight digits or more. Equal rows give exactly 0."""
        squares = self._squares(rows, columns)
        doubtful = squares <= 1e8 * self._slack(self._norms[rows, None], 0)
        block = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
        block[doubtful] = self._direct(rows, columns, np.flatnonzero(doubtful))
        return np.ldexp(block, self._exponent, out=block)

    def rivals(self, labels: Array, nearest: Array) -> tuple[Array, Array]:
        """The pairs (i, nearest[i]) that differ in label, each once, and their direct distances."""
        ends = np.sort(np.c_[range(len(self)), nearest])[labels != labels[nearest]]
        ends = np.unique(ends, axis=0)
        return ends, np.ldexp(self._between(*ends.T), self._exponent)

    def within(self, rows: slice, radius: float, columns: slice = ALL) -> Array:
        """Whether each of `rows` is within `radius` of each of `columns`, itself included."""
        squares, limit = self._squares(rows, columns), self._scaled_radii(radius)
        close = squares <= limit**2
        doubtful = np.abs(squares - limit**2) <= self._slack(self._norms[rows, None], limit**2)
        close[doubtful] = self._direct(rows, columns, np.flatnonzero(doubtful)) <= limit
        return close

    def neighbours(self, rows: slice) -> tuple[Array, Array]:
        """For each of `rows`: the other rows from nearest to farthest, and where ties end.

        Both have n - 1 columns. The second is True at the last of each run of equal distances.
        """
        own, first = np.arange(len(self))[rows], self.originals

        def rank(values: Array) -> tuple[Array, Array]:
            if np.any(first != np.arange(len(self))):  # make equal rows tie exactly
                values = values.take(first, axis=1)
            values[np.arange(len(own)), own] = -np.inf
            order = np.argsort(values, axis=1)[:, 1:]
            return order, np.take_along_axis(values, order, axis=1)

        squares = self._squares(rows, ALL)
        order, ranked = rank(squares)
        if not self._on_grid:
            slack = self._slack(self._norms[rows, None], ranked[:, 1:])
            i, k = np.divmod(np.flatnonzero(np.diff(ranked) <= 2 * slack), max(len(self) - 2, 1))
            twins = first[order[i, k]], first[order[i, k + 1]]
            unsure, doubtful = twins[0] != twins[1], np.zeros(squares.shape, bool)
            if unsure.any():  # a recomputed distance can pass only others that are recomputed
                doubtful[i[unsure], twins[0][unsure]] = doubtful[i[unsure], twins[1][unsure]] = True
                block = np.sqrt(np.maximum(squares, 0))
                block[doubtful] = self._direct(rows, ALL, np.flatnonzero(doubtful))
                order, ranked = rank(block)
        return order, np.diff(ranked, append=np.inf) > 0

    def counter(self, radii: Array) -> Callable[[slice, slice, Array], Array]:
        """A function that counts a block's pairs within each of the ascending `radii`.

        It takes the block's rows and columns and a boolean mark for each pair, and returns two
        rows of counts: unmarked pairs, then marked ones. A table settles nearly every pair, a
        search settles those near a radius, and the rest are recomputed.
        """
        limits = self._scaled_radii(radii)
        slack = self._slack(self._norms.max(), 0)  # no pair's norms add up to more than twice that
        table = _BinTable(limits**2, slack)

        def count(rows: slice, columns: slice, marked: Array) -> Array:
            squares = self._squares(rows, columns)
            bins = table.look_up(squares).ravel()
            near = np.flatnonzero(bins == table.unsure)
            values = squares.ravel()[near]
            bins[near] = found = np.searchsorted(limits**2 + slack, values)
            tied = near[found != np.searchsorted(limits**2 - slack, values, side="right")]
            bins[tied] = np.searchsorted(limits, self._direct(rows, columns, tied))
            bins *= 2
            bins += marked.ravel()
            counts = np.bincount(bins, minlength=2 * table.unsure)
            return counts.reshape(-1, 2).cumsum(axis=0)[:-1].T

        return count

    def _scaled(self, rows: slice | Array) -> Array:
        return np.ldexp(self._features[self._order[rows]], -self._exponent)

    def _scaled_radii(self, radii: float | Array) -> Array:
        beyond_all = 4 * np.sqrt(self._features.shape[1])
        with np.errstate(over="ignore"):
            return np.minimum(np.ldexp(radii, -self._exponent), beyond_all)

    def _squares(self, rows: slice, columns: slice) -> Array:
        """Squared scaled distances by a matrix product."""
        left = self._padded[rows] * -2
        left[:, -1], left[:, -2] = self._padded[rows, -2], 1
        return left @ self._padded[columns].T

    def _slack(self, norm: Any, square: Any) -> Any:
        """A bound on how far the product's square is from the direct one, for a row of this norm.

        The norms, the product and the direct sum each err by at most about f·u·(‖a‖ + ‖b‖)² in
        any order of summation, where u = eps/2. This allows 4(f + 4)·u. As ‖b‖ ≤ ‖a‖ + ‖a - b‖,
        one huge row need not loosen the bound for the others.
        """
        rate = 2 * (self._features.shape[1] + 4) * np.finfo(float).eps
        return 2 * rate * square + (8 * rate * norm**2 + np.finfo(float).tiny)

    def _direct(self, rows: slice, columns: slice, places: Array) -> Array:
        """The scaled `cdist` distances at the given flat positions of a block."""
        height, width = len(self._order[rows]), len(self._order[columns])
        if len(places) > height * width // 8:
            return cdist(self._scaled(rows), self._scaled(columns)).ravel()[places]
        i, j = np.divmod(places, width)
        return self._between(i + (rows.start or 0), j + (columns.start or 0))

    def _between(self, i: Array, j: Array) -> Array:
        out = np.empty(len(i))
        origin = np.zeros((1, self._features.shape[1]))
        for part in slices(len(i), _STRIP_VALUES // 16 // origin.size):
            out[part] = cdist(self._scaled(i[part]) - self._scaled(j[part]), origin)[:, 0]
        return out


class _BinTable:
    """Tells how many of the ascending `limits` lie below a value, from its leading bits.

    Positive floats are ordered as their bit patterns are, so dropping the last bits cuts the
    line into cells. A cell that comes within `slack` of a limit gives the answer `unsure`.
    """

    def __init__(self, limits: Array, slack: float) -> None:
        span = np.r_[limits[limits > 0], max(limits[-1], slack)].view(np.int64)
        self._shift = max(32, int(np.ptp(span) // _TABLE_CELLS).bit_length())
        self._first = (span.min() >> self._shift) - 1
        cells = np.arange(self._first + 1, (span.max() >> self._shift) + 2)
        edges = np.r_[-np.inf, (cells << self._shift).view(float), np.inf]
        below = np.searchsorted(limits + slack, edges[:-1])
        reached = np.searchsorted(limits - slack, edges[1:], side="right")
        self.unsure = len(limits) + 1
        dtype = np.min_scalar_type(2 * self.unsure)
        self._bins = np.where(below == reached, below, self.unsure).astype(dtype)

    def look_up(self, values: Array) -> Array:
        cells = values.view(np.int64) >> self._shift
        cells -= self._first
        return self._bins.take(cells, mode="clip")


def slices(n: int, step: int) -> list[slice]:
    """Runs of `step` positions that cover range(n)."""
    step = max(step, 1)
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def blocks(n: int, width: int) -> list[slice]:
    """Runs of rows of this width that stay in the processor's cache."""
    return slices(n, max(128, 2**17 // width))


def first_equal(rows: Iterable[Array]) -> Array:
    """For each row, the position of the first row that is equal to it."""
    first: dict[bytes, int] = {}
    digests = (sha1(row.tobytes(), usedforsecurity=False).digest() for row in rows)
    return np.array([first.setdefault(digest, i) for i, digest in enumerate(digests)])
