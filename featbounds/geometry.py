"""Local alignment and congregation (Definitions 1 and 2), measured on a sample."""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from featbounds._core import arguments
from featbounds._core.figures import BLUE, RED, drawing
from featbounds._core.pairs import ALL, Pairs
from featbounds._core.results import Result
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed

__all__ = ["Band", "Geometry", "Intervals", "measure"]

_BLOCK_ROWS = 512  # a block of pairs then stays in the processor's cache
_LEAST_GROUPS = 20  # with fewer, the jackknife's own variance is too noisy
_PILOT_ROWS = 512  # their 130,000 pairs place the default radii
_PRINTED_RADII = 10
# Shares of the pairs: finely spaced among the closest, where alignment changes most.
DEFAULT_SHARES = np.r_[0, np.geomspace(1e-4, 0.05, 25), np.linspace(0.075, 1, 38)]


class Band(NamedTuple):
    """The two ends of an interval, at each radius."""

    low: Array
    high: Array


class Intervals(NamedTuple):
    """Confidence intervals for the two properties."""

    congregation: Band
    alignment: Band


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Geometry(Result):
    """What `measure` returns. Arrays have one entry per radius.

    Attributes:
        radii: The radii, in the order given.
        n_pairs: The number of unordered pairs of distinct rows.
        close_pairs: How many of them are at distance ≤ radius.
        aligned_pairs: How many of the close pairs share a label.
    """

    radii: Array
    n_pairs: int
    close_pairs: Array
    aligned_pairs: Array
    # Row g of each holds the same three counts with the g-th random group of rows left out.
    _left_out: tuple[Array, Array, Array] = field(repr=False)

    @property
    def congregation(self) -> Array:
        """The share of all pairs that are close."""
        return self.close_pairs / self.n_pairs

    @property
    def alignment(self) -> Array:
        """The share of close pairs that have one label. NaN where no pair is close."""
        return _ratio(self.aligned_pairs, self.close_pairs)

    @property
    def conflict(self) -> Array:
        """The share of all pairs that are close and differ in label, (1 - p_a)·p_c."""
        return (self.close_pairs - self.aligned_pairs) / self.n_pairs

    def alignment_at(self, congregation: float) -> float:
        """The alignment among the closest `congregation` share of pairs, free of any scale.

        Counts are interpolated between the measured radii. NaN beyond the largest of them.
        """
        wanted = arguments.open_probability("congregation", congregation) * self.n_pairs
        close, aligned = (np.sort(np.r_[0, c]) for c in (self.close_pairs, self.aligned_pairs))
        return float(np.interp(wanted, close, aligned, right=np.nan) / wanted)

    def interval(self, confidence: float = 0.95) -> Intervals:
        """Approximate intervals for the population's values, at each radius separately.

        Pairs that share a row are dependent, so n rows are worth far fewer than `n_pairs`
        trials. A jackknife over random groups of rows estimates how many, and the result is the
        Clopper-Pearson interval for that many. Rows are taken to be independent draws.

        Returns:
            `Intervals`, with a band for each of the two properties.
        """
        tail = (1 - arguments.open_probability("confidence", confidence)) / 2
        pairs, close, aligned = self._left_out
        total = np.full(len(self.radii), self.n_pairs)
        return Intervals(
            _jackknife_band(self.close_pairs, total, _ratio(close, pairs), tail),
            _jackknife_band(self.aligned_pairs, self.close_pairs, _ratio(aligned, close), tail),
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw both curves against the radius, with 95% intervals. Returns the axes."""
        order = np.argsort(self.radii)
        radii, bands = self.radii[order], self.interval()
        with drawing(ax) as ax:
            for name, values, (low, high), colour, style in (
                ("alignment", self.alignment, bands.alignment, BLUE, ".-"),
                ("congregation", self.congregation, bands.congregation, RED, ".--"),
            ):
                ax.plot(radii, values[order], style, color=colour, label=name)
                ax.fill_between(radii, low[order], high[order], color=colour, alpha=0.18, lw=0)
            ax.set(xlabel="radius", ylabel="share of pairs", ylim=(-0.02, 1.02))
            bulk = radii[self.congregation[order] >= 0.9]
            if len(bulk) and 0 < 10 * bulk[0] < radii[-1]:  # a few outliers must not set the scale
                ax.set_xlim(0, 1.5 * bulk[0])
            ax.legend()
        return ax

    def __str__(self) -> str:
        shown = np.unique(np.linspace(0, len(self.radii) - 1, _PRINTED_RADII).round().astype(int))
        rows = [("radius", "close pairs", "congregation", "alignment")]
        for k in shown:
            close = f"{self.close_pairs[k]:,}", f"{self.congregation[k]:.3g}"
            aligned = f"{self.alignment[k]:.3f}" if self.close_pairs[k] else "undefined"
            rows.append((f"{self.radii[k]:.4g}", *close, aligned))
        some = f" ({len(shown)} of {len(self.radii)} radii)" if len(shown) < len(self.radii) else ""
        meaning = (
            "Congregation is the share of pairs within the radius; alignment is the share of "
            "those that have the same label."
        )
        return self._text(f"Geometry of {self._rows_used()}{some}", rows, ">>>>", meaning)


def measure(
    features: ArrayLike,
    labels: ArrayLike,
    radii: ArrayLike | None = None,
    *,
    normalize: bool = False,
    max_rows: int | None = 20_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Geometry:
    """Measure alignment and congregation at many radii, in one pass over blocks of pairs.

    The counts are those of a direct float64 computation, ties and duplicates included.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names.
        radii: One radius or several. By default, up to 64 quantiles of the data's distances.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Returns:
        A `Geometry`, with the two properties as :doc:`/chapters/properties` defines them.

    Example:
        >>> from featbounds import measure
        >>> geometry = measure([[0], [1], [3]], ["cat", "cat", "dog"], radii=[1, 2])
        >>> geometry.close_pairs, geometry.alignment
        (array([1, 2]), array([1. , 0.5]))
    """
    checked = None if radii is None else arguments.each(arguments.distance, "radii", radii)
    sample = read_sample(features, labels, normalize, max_rows, groups, rng)
    return measure_sample(sample, checked, sample.stream())


def measure_sample(sample: Sample, radii: Array | None, random: np.random.Generator) -> Geometry:
    """`measure`, for rows that are already checked."""
    n = sample.n_rows
    n_groups = min(n, max(_LEAST_GROUPS, -(-n // _BLOCK_ROWS)))
    group_of = random.permutation(n) % n_groups
    sizes = np.bincount(group_of)
    groups = [slice(a, b) for a, b in pairwise(np.r_[0, np.cumsum(sizes)])]
    order = np.argsort(group_of, kind="stable")
    pairs, labels = Pairs(sample.features, order), sample.labels[order].astype(np.int32)
    if radii is None:
        radii = np.unique(distance_quantiles(sample, DEFAULT_SHARES, random))
    ascending, as_given = np.unique(radii, return_inverse=True)
    count = pairs.counter(ascending)

    def count_block(block: tuple[int, int]) -> Array:
        rows, columns = groups[block[0]], groups[block[1]]
        counts = count(rows, columns, labels[rows, None] == labels[columns])[:, as_given]
        if rows == columns:  # each row met itself, and each pair was met twice
            counts[1] -= sizes[block[0]]
            counts //= 2
        return counts

    blocks = list(combinations_with_replacement(range(n_groups), 2))
    total = np.zeros((2, len(radii)), np.int64)  # different labels, same label
    touching = np.zeros((n_groups, *total.shape), np.int64)
    for counts, block in zip(pairs.map(count_block, blocks, "counting pairs"), blocks, strict=True):
        total += counts
        for group in set(block):
            touching[group] += counts
    rest, left_out = (n - sizes)[:, None], total - touching
    return Geometry(
        radii=radii,
        n_pairs=n * (n - 1) // 2,
        close_pairs=total.sum(axis=0),
        aligned_pairs=total[1],
        _left_out=(rest * (rest - 1) // 2, left_out.sum(axis=1), left_out[:, 1]),
        **sample.origin(),
    )


def distance_quantiles(sample: Sample, shares: ArrayLike, random: np.random.Generator) -> Array:
    """Radii that hold about the given shares of the pairs, judged from a few hundred rows."""
    pilot = sample.features[random.permutation(sample.n_rows)[:_PILOT_ROWS]]
    distances = Pairs(pilot).distances(ALL)[np.triu_indices(len(pilot), 1)]
    # A quantile can be one pair's own distance; the margin keeps that pair inside it.
    return np.quantile(distances, np.asarray(shares)) * (1 + 1e-8)


def _ratio(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


def _jackknife_band(hits: Array, trials: Array, replicates: Array, tail: float) -> Band:
    """A Clopper-Pearson interval for hits/trials, at the effective number of trials."""
    share, groups = _ratio(hits, trials), len(replicates)
    widening = (special.stdtrit(groups - 1, tail) / special.ndtri(tail)) ** 2
    variance = (groups - 1) * replicates.var(axis=0) * widening
    # With no spread to go by, count only disjoint pairs: k pairs span at least √(2k) rows.
    least = np.sqrt(trials / 2)
    effective = np.divide(share * (1 - share), variance, out=least, where=variance > 1e-24)
    effective = np.minimum(effective, trials)
    seen, unseen = share * effective, (1 - share) * effective
    return Band(
        np.where(share == 0, 0, special.betaincinv(seen, unseen + 1, tail)),
        np.where(share == 1, 1, special.betaincinv(seen + 1, unseen, 1 - tail)),
    )
