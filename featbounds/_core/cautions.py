"""Traits of a sample that make a result easy to misread. Every caution is found here."""

from collections.abc import Iterator
from contextlib import suppress
from reprlib import repr as brief
from typing import Any
from unicodedata import normalize

import numpy as np

from featbounds._core.pairs import Pairs
from featbounds._core.results import counted
from featbounds._core.types import Array

_PROBES = 100  # rows that are searched for near-copies
_CURE = "errors are too low and bounds are void: pass groups= to use one row of each source."


def about_rows(
    features: Array, labels: Array, rows: Array, classes: tuple[Any, ...]
) -> Iterator[str]:
    """What can mislead any measurement: copies, respelled labels, a huge row or column."""
    n, width = features.shape
    order = np.argsort(np.arange(n) % -(-n // _PROBES), kind="stable")  # evenly spaced rows first
    pairs = Pairs(features, order)
    repeats = np.bincount(pairs.originals)
    copies = repeats[repeats > 1].sum()
    discrete = width <= 3 and np.count_nonzero(repeats) < 50  # equal rows then arise by chance
    if copies >= n / 100 and not discrete:
        yield f"{copies:,} rows have an exact copy. If they or near-copies share a source, {_CURE}"
    elif n >= 40 and not discrete and (share := _clumped(pairs, labels[order])) >= 0.08:
        yield f"about {share:.0%} of the rows have near-copies. If these share a source, {_CURE}"
    last = {_meaning(label): label for label in classes}
    if respelled := [label for label in classes if last[_meaning(label)] is not label]:
        yield (
            f"the labels {brief(respelled[0])} and {brief(last[_meaning(respelled[0])])} differ "
            "only in how they are written, but count as two classes. Spell one class one way."
        )
    pilot = features[:: 1 + n // 500]
    spreads = np.var(pilot / (np.abs(pilot).max() or 1), axis=0)
    varying = sorted(spreads[np.ptp(pilot, axis=0) > 0]) or [0]
    # Principal components share a unit, however unequal they are. They come largest first.
    principal = width > 15 and np.corrcoef(np.argsort(-spreads), np.arange(width))[0, 1] > 0.8
    typical = varying[(len(varying) - 1) // 2]
    if len(far := rows[order[pairs.outliers()]]):
        yield (
            f"row {far[0]} is over 20 times as far from the centre as most rows are "
            f"({counted(len(far), 'such row')} in all). Look for a placeholder or a wrong unit."
        )
    elif not principal and varying[-1] > max(spreads.sum() / 2, 100 * typical):
        yield (
            f"column {spreads.argmax()} holds {varying[-1] / spreads.sum():.0%} of the variance, "
            "so it rules the distances. If columns have different units, standardize them, "
            "with statistics from other rows if you need the error bound."
        )


def about_errors(sizes: Array, rarest: str, *, balanced: bool, no_better: bool) -> Iterator[str]:
    """What can mislead an error rate or a vote. `rarest` describes the smallest class."""
    n = int(sizes.sum())
    if n < 100:
        yield f"with only {n} rows, an estimate can be off by {n**-0.5:.1f} or more."
    if len(rare := np.flatnonzero((sizes <= 1) | (sizes < min(10, n / len(sizes) / 2)))):
        many = "one example" if sizes[rare].max() <= 1 else f"{sizes[rare].max()} examples"
        yield (
            f"the rows used hold at most {many} of {counted(len(rare), 'class')}, which is too few "
            f"to learn and test, or to trust an interval. {rarest}."
        )
    if not balanced and 0.8 * n <= sizes.max() < n:
        yield (
            f"one class holds {sizes.max():,} of the {n:,} rows, so a low error proves little. "
            "With balanced=True, learning_curve, compare and fit_head count every class equally."
        )
    if no_better and sizes.max() < n:
        yield "the lowest error is no better than guessing, so distrust rankings and suspects."


def _clumped(pairs: Pairs, labels: Array) -> float:
    """The share of the probed rows that lie in a clump: a few classmates, and then a wide gap.

    In D dimensions, j·ln(d_{j+1}/d_j) is exponential with mean 1/D at every rank j. So a gap must
    stand out from the row's other gaps, and clean data in few dimensions is not mistaken.
    """
    distances = pairs.distances(slice(0, min(len(pairs), _PROBES)))
    mates = (labels[:_PROBES, None] == labels) & (distances > 0)
    gaps = np.diff(np.log(np.sort(np.where(mates, distances, np.nan))[:, :300]))
    ranks, sizes = np.arange(1, gaps.shape[1] + 1), mates.sum(axis=1, keepdims=True)
    median = np.take_along_axis(np.sort(gaps * ranks), (sizes.clip(1, 300) - 1) // 2, axis=1)
    few = (ranks <= np.maximum(np.minimum(sizes // 2, 30), sizes // 12)) & (sizes > 10)
    return float(np.mean(np.any(few & (gaps > np.log(2)) & (gaps * ranks > 12 * median), axis=1)))


def _meaning(label: Any) -> str:
    """A label without its type, case, spacing or number format."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    text = " ".join(normalize("NFKC", text).casefold().split())
    with suppress(ValueError):
        text = repr(float({"true": "1", "false": "0"}.get(text, text)))
    return text
