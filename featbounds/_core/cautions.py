"""Traits of a sample that make a result easy to misread. Every caution is found here."""

from collections.abc import Iterator, Mapping
from reprlib import repr as brief
from typing import Any

import numpy as np

from featbounds._core.results import counted
from featbounds._core.scaling import FAR, pilot_of, strays
from featbounds._core.types import Array

_RULING = 100  # times a typical column's variance
_FEW_ROWS, _FEW_EXAMPLES = 100, 10
_DOMINANT = 0.8  # the share of the rows in one class, past which guessing looks good


def about_spellings(respelled: Mapping[Any, Any]) -> Iterator[str]:
    """Labels that were read as another spelling of a class."""
    if respelled:
        spelling, name = next(iter(respelled.items()))
        others = f" ({len(respelled)} such spellings in all)" if len(respelled) > 1 else ""
        yield f"the label {brief(spelling)} was counted as {brief(name)}{others}."


def about_strays(features: Array, rows: Array) -> Iterator[str]:
    """Rows that lie far from all the others. `rows` are their positions in the input."""
    if len(far := rows[strays(features)]):
        yield (
            f"row {far[0]} is over {FAR} times as far from the centre as most rows are "
            f"({counted(len(far), 'such row')} in all). Look for a placeholder or a wrong unit."
        )


def about_distances(features: Array) -> Iterator[str]:
    """One column that rules the distances. A head that scales its own columns does not mind."""
    pilot = features[pilot_of(np.arange(len(features)))]
    pilot = pilot[~strays(pilot)]
    variances = np.var(pilot / (np.abs(pilot).max() or 1), axis=0)
    varying = sorted(variances[np.ptp(pilot, axis=0) > 0]) or [0]
    largest, typical = varying[-1], varying[(len(varying) - 1) // 2]
    if largest > max(variances.sum() / 2, _RULING * typical) and not _principal(variances):
        yield (
            f"column {variances.argmax()} holds {largest / variances.sum():.0%} of the variance, "
            "so it rules the distances. If columns have different units, standardize them, "
            "with statistics from other rows if you need the error bound."
        )


def about_errors(sizes: Array, rarest: str, *, balanced: bool, no_better: bool) -> Iterator[str]:
    """What can mislead an error rate or a vote. `rarest` describes the smallest class."""
    n = int(sizes.sum())
    if n < _FEW_ROWS:
        yield f"with only {n} rows, an estimate can be off by {n**-0.5:.1f} or more."
    rare = np.flatnonzero((sizes <= 1) | (sizes < min(_FEW_EXAMPLES, n / len(sizes) / 2)))
    if len(rare):
        many = "one example" if sizes[rare].max() <= 1 else f"{sizes[rare].max()} examples"
        yield (
            f"the rows used hold at most {many} of {counted(len(rare), 'class')}, which is too few "
            f"to learn and test, or to trust an interval. {rarest}."
        )
    if not balanced and _DOMINANT * n <= sizes.max() < n:
        yield (
            f"one class holds {sizes.max():,} of the {n:,} rows, so a low error proves little. "
            "To count every class equally, pass balanced=True to learning_curve, "
            "compare or fit_head."
        )
    if no_better and sizes.max() < n:
        yield "the lowest error is no better than guessing, so distrust rankings and suspects."


def _principal(variances: Array) -> bool:
    """Whether many columns come largest first, as principal components do. Those share a unit."""
    width = len(variances)
    return width > 15 and np.corrcoef(np.argsort(-variances), np.arange(width))[0, 1] > 0.8
