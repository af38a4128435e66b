"""What NumPy would lose from a user's container: names, an index, and missing values."""

from collections.abc import Iterator, Mapping
from itertools import chain, combinations
from reprlib import repr as brief
from typing import Any

import numpy as np
from scipy import sparse

from featbounds._core.types import Array

_FROM_TORCH = ".detach().cpu().to_dense().float().numpy()"
_TIME_TYPES = ("date", "time", "duration")  # how their names begin in pandas, polars and Arrow


def as_array(name: str, given: Any) -> Array:
    """NumPy's reading of the argument `name`. An array or a memory map is not copied."""
    if sparse.issparse(given):
        raise ValueError(f"{name} is a sparse matrix; pass {name}.toarray()")
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        raise ValueError(f"in {name}, a value is masked in row {np.nonzero(given.mask)[0][0]}")
    _refuse_arrow_nulls(name, given)
    try:
        return np.asarray(given)
    except (TypeError, RuntimeError, ValueError) as error:
        if hasattr(given, "detach"):
            problem = f"NumPy cannot read this tensor; pass {name}{_FROM_TORCH}"
        elif hasattr(_first(given), "detach"):
            problem = f"NumPy cannot read these tensors; pass [t{_FROM_TORCH} for t in {name}]"
        else:
            problem = f"{name} cannot be read as an array: {_odd_row(given) or error}"
        raise ValueError(problem) from error


def with_names(given: Any) -> tuple[Any, tuple[Any, ...]]:
    """The cells of a table, and the names of its columns if it has any.

    A table may name its columns once, as a data frame does, or in each row, as records do.
    """
    names = tuple(getattr(given, "column_names", getattr(given, "columns", ())))
    if names:
        _refuse_times(given, names)
    rows = _unpacked(given[names[0]] if len(names) == 1 else given)
    if not _is_record(_first(rows)):
        return (given if names else rows), names
    records = [_as_dict(row) for row in rows]
    names = tuple(dict.fromkeys(chain.from_iterable(records)))
    return [[record.get(name) for name in names] for record in records], names


def _is_record(row: Any) -> bool:
    """Whether a row names its own cells, as a dict, a named tuple or a pandas Series does."""
    return isinstance(row, Mapping) or hasattr(row, "_asdict") or _is_series(row)


def index_of(given: Any) -> Any:
    """The index of a pandas object, or None. A list's `index` is a method."""
    index = getattr(given, "index", None)
    return index if hasattr(index, "equals") else None


def check_order(given: Mapping[str, Any]) -> None:
    """Refuse arguments, given by name, that pandas would pair by key and NumPy by position."""
    indexes = {name: index_of(value) for name, value in given.items()}
    indexed = [(name, index) for name, index in indexes.items() if index is not None]
    for (name, index), (other, other_index) in combinations(indexed, 2):
        if not index.equals(other_index) and set(index) == set(other_index):
            raise ValueError(
                f"the index of {name} and the index of {other} hold the same keys in different "
                "orders. To pair the rows by key, put one in the other's order with "
                ".loc[other.index]; to pair them by position, pass .to_numpy()"
            )


def is_missing(value: Any) -> bool:
    """None, NaN and NaT, and pandas' NA, whose comparisons are not booleans."""
    if isinstance(value, tuple):
        return any(map(is_missing, value))
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def _unpacked(given: Any) -> Any:
    """Records as a list, from wherever NumPy would drop their names or fail to reach them."""
    if isinstance(given, Iterator):
        return list(given)
    if isinstance(given, Mapping) or hasattr(given, "_asdict"):  # a single record
        return [given]
    if isinstance(given, np.ndarray) and given.dtype.names:
        return [{name: row[name] for name in given.dtype.names} for row in given.flat]
    if getattr(getattr(given, "dtype", None), "fields", None):  # a polars struct
        return given.to_list()
    if hasattr(getattr(given, "type", None), "fields"):  # an Arrow struct
        return given.to_pylist()
    return given


def _is_series(given: Any) -> bool:
    return index_of(given) is not None and given.ndim == 1


def _first(given: Any) -> Any:
    """The first row of a list or of a single column. Other containers give None."""
    is_column = isinstance(given, list | tuple) or getattr(given, "ndim", None) == 1
    return next(iter(given), None) if is_column else None


def _as_dict(row: Any) -> dict[Any, Any]:
    if hasattr(row, "_asdict"):  # `itertuples` puts the frame's index first
        return {name: cell for name, cell in row._asdict().items() if name != "Index"}
    return dict(row.items()) if _is_record(row) else {}


def _refuse_times(table: Any, names: tuple[Any, ...]) -> None:
    """Beside numbers, polars would turn a column of times into counts of a unit of its own."""
    types = table.schema.types if hasattr(table, "itercolumns") else getattr(table, "dtypes", ())
    for name, kind in zip(names, types, strict=False):
        if str(kind).lower().startswith(_TIME_TYPES):
            raise ValueError(
                f"features column {brief(name)} is not numeric: it holds dates or times. "
                "Drop it, or turn it into numbers"
            )


def _refuse_arrow_nulls(name: str, given: Any) -> None:
    """NumPy may read another value in place of a null."""
    columns = {name: given}
    if hasattr(given, "itercolumns"):
        columns = {f"{name} column {brief(c)}": given[i] for i, c in enumerate(given.column_names)}
    for where, column in columns.items():
        if hasattr(column, "to_pylist") and column.null_count:
            raise ValueError(f"in {where}, row {column.to_pylist().index(None)} is missing")


def _odd_row(rows: Any) -> str | None:
    """Describe the first row of a list whose shape is not the usual one."""
    if not isinstance(rows, list | tuple):
        return None
    shapes = [np.asarray(row, object).shape for row in rows]
    usual = max(set(shapes), key=lambda shape: (len(shape) == 1, shapes.count(shape)))
    for row, shape in enumerate(shapes):
        if shape != usual:
            found = f"has shape {shape}" if shape else f"holds {brief(rows[row])}"
            return f"row {row} {found}, but most rows have shape {usual}"
    return None
