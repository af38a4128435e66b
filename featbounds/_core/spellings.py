"""Guards the merging of labels: "Cat" and "cat" are one class, but "CO" and "Co" may be two."""

from reprlib import repr as brief

import numpy as np
from scipy.special import bdtr

from featbounds._core.labels import Encoded
from featbounds._core.scaling import pilot_of
from featbounds._core.types import Array

_MOST_ROWS = 200  # of each spelling
_LEAST_ROWS = 10  # with fewer, not even a test without a mistake is a surprise
_FALSE_ALARM = 1e-3  # the chance of refusing, if the spellings were given at random


def refuse_false_merges(table: Array, labels: Encoded) -> None:
    """Refuse to count two spellings as one class if the features tell their rows apart."""
    number = {label: place for place, label in enumerate(labels.written)}
    for other, usual in labels.respelled.items():
        both = [np.flatnonzero(labels.spellings == number[label]) for label in (usual, other)]
        size = min(_MOST_ROWS, *map(len, both))
        if size < _LEAST_ROWS:
            continue
        rows = np.array([table[pilot_of(some, size)] for some in both], dtype=float)
        if _chance_of_telling_apart(rows) < _FALSE_ALARM / len(labels.respelled):
            raise ValueError(
                f"the labels {brief(usual)} and {brief(other)} look like two spellings of one "
                "class, but the features tell their rows apart. If they are one class, give it "
                "one spelling; if they are two, pass numbers for the labels"
            )


def _chance_of_telling_apart(rows: Array) -> float:
    """The chance that coin flips sort two sets of rows as well as the nearer of two centres does.

    `rows` has shape (2, n, f). The first half of each set gives its centre, and the rest is sorted.
    """
    rows = rows / (np.abs(rows).max() or 1)  # so that no square overflows
    spreads = rows.std(axis=(0, 1))
    seen, tested = np.array_split(rows / np.where(spreads > 0, spreads, 1), 2, axis=1)
    first, second = seen.mean(axis=1)
    nearer_second = (tested - (first + second) / 2) @ (second - first) > 0
    mistakes = np.count_nonzero(nearer_second[0]) + np.count_nonzero(~nearer_second[1])
    return float(bdtr(mistakes, nearer_second.size, 0.5))
