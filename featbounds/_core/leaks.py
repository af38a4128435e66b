"""Columns that were left among the features by mistake, and would give the labels away."""

import re
from reprlib import repr as brief
from typing import Any

import numpy as np

from featbounds._core.types import Array

_PROBE_ROWS = 200  # only a column of whole numbers on these rows is read in full
_LEAST_ROWS = 20  # fewer rows can count upward by chance
_LEAST_IN_CLASS = 10  # with fewer, a rare word can mark exactly the rows of a class by chance
# What polars, pandas and Arrow call an index that was saved as a column.
_INDEX_NAME = re.compile(r"|Unnamed: \d.*|index|level_\d|__index_level_\d__")


def refuse_leaks(table: Array, names: tuple[Any, ...], labels: Array) -> None:
    """Refuse a column of row numbers, or a copy of the labels, that stands among other columns."""
    n, width = table.shape
    # One column, or two without names, are points that someone placed by hand.
    if n < _LEAST_ROWS or width < (2 if names else 3):
        return
    probe = np.unique(np.linspace(0, n - 1, _PROBE_ROWS).astype(int))
    is_whole = table[probe] == np.trunc(table[probe], dtype=float)
    whole = np.flatnonzero(is_whole.all(axis=0))
    called = names or range(width)
    for column in whole:
        name = called[column]
        # The count of the word "index", or a dummy called "level_1", takes few values.
        if _INDEX_NAME.fullmatch(str(name)) and len(set(table[probe, column])) > len(probe) / 2:
            raise ValueError(
                f"features column {brief(name)} is a saved index, which can give away how the rows "
                "were sorted. Drop it or, if it is a real feature, rename it"
            )
        if _counts_rows(table[:, column], probe):
            raise _refusal(name, "only numbers the rows, which can give away how they were sorted")
    copies = _copies_of_labels(table, labels, probe, whole)
    if 0 < len(copies) < width:  # if every column is one, the classes are simply points
        raise _refusal(called[copies[0]], "is a copy of the labels")


def _refusal(name: Any, reason: str) -> ValueError:
    way_on = "Drop it or, if it is a real feature, add 0.5 to it"
    return ValueError(f"features column {brief(name)} {reason}. {way_on}")


def _counts_rows(column: Array, probe: Array) -> bool:
    """Whether the column goes up by one from each row to the next, from any start."""
    start = float(column[0])
    if not np.array_equal(column[probe].astype(float) - start, probe):
        return False
    return np.array_equal(column.astype(float) - start, np.arange(len(column)))


def _copies_of_labels(table: Array, labels: Array, probe: Array, columns: Array) -> list[int]:
    """Those of the columns that hold one value for each class, and another for each other."""
    _, first_rows, sizes = np.unique(labels, return_index=True, return_counts=True)
    if np.count_nonzero(sizes >= _LEAST_IN_CLASS) < 2:
        return []
    of_class = table[np.ix_(first_rows, columns)]
    likely = np.all(table[np.ix_(probe, columns)] == of_class[labels[probe]], axis=0)
    return [
        column
        for column, values in zip(columns[likely], of_class.T[likely], strict=True)
        if len(set(values)) == len(values) and np.array_equal(table[:, column], values[labels])
    ]
