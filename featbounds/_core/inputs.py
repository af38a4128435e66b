"""The one boundary between a user's features and labels and the rest of the package."""

import math
from dataclasses import dataclass
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np
from scipy import sparse

from featbounds._core.pairs import slices
from featbounds._core.progress import progress
from featbounds._core.types import Array

_CHUNK_VALUES = 2**20


@dataclass(frozen=True, eq=False)
class Given:
    """All of a user's rows, checked but not converted."""

    table: Array  # (n, f) finite numbers of any type: perhaps a memory map
    labels: Array  # (n,) positions in `classes`
    classes: tuple[Any, ...]  # the distinct labels, sorted
    groups: Array | None  # (n,) the groups, numbered from 0 with none left out
    columns: tuple[Any, ...] | None
    normalize: bool


def read_given(features: Any, labels: Any, *, groups: Any, normalize: bool) -> Given:
    """Check every row of the features, the labels and the groups."""
    table, (codes, classes) = _as_table(features), read_labels(labels)
    n = len(table)
    members = None if groups is None else read_groups(groups)
    for name, column in (("labels", codes), ("groups", members)):
        if column is not None and len(column) != n:
            shapes = f"{table.shape} and {column.shape}"
            raise ValueError(f"features and {name} differ in length: shapes {shapes}")
    if n < 2:
        raise ValueError(f"features must have at least 2 rows, got shape {table.shape}")
    if len(classes) > max(100, 0.9 * n):
        raise ValueError(f"labels look like ids: {len(classes):,} different values in {n:,} rows")
    _check_values(table, normalize)
    names = _names(features) if len(_names(features)) == table.shape[1] else None
    return Given(
        table=table,
        labels=codes,
        classes=classes,
        groups=members,
        columns=names,
        normalize=bool(normalize),
    )


def read_groups(groups: Any) -> Array:
    """Each row's group, numbered from 0."""
    return _encode("groups", groups)[0]


def count_rows(features: Any) -> int:
    return len(_as_table(features))


def read_features(features: Any, normalize: bool, width: int, columns: Any) -> Array:
    """New rows as float64, for a scorer that was fitted on `width` columns with these names."""
    table, names = _as_table(features), _names(features)
    if table.shape == (width, 1) and width > 1 and np.ndim(features) == 1:  # a single row
        table, names = table.T, tuple(getattr(features, "keys", tuple)())
    if table.shape[1] != width:
        raise ValueError(f"features must have {width} columns, got shape {np.shape(features)}")
    _check_values(table, normalize)
    if columns and len(names) == width and names != columns:
        if set(names) != set(columns) or len(set(names)) < width:
            raise ValueError(
                f"features must have the columns {brief(columns)}, got {brief(names)}; "
                "to match them by position, pass np.asarray(features)"
            )
        table = table[:, [names.index(name) for name in columns]]
    return convert(table, np.arange(len(table)), normalize)


def name_labels(classes: tuple[Any, ...], codes: Array) -> Array:
    """The user's own labels for these positions in `classes`."""
    return np.array(classes, None if len(set(map(type, classes))) == 1 else object)[codes]


def read_labels(labels: Any) -> tuple[Array, tuple[Any, ...]]:
    """Each label's position among the sorted distinct labels, and those labels."""
    codes, classes = _encode("labels", labels)
    fractional = any(isinstance(label, Real) and label % 1 for label in classes)
    if fractional and (len(classes) == len(codes) or len(classes) > max(20, len(codes) / 2)):
        raise ValueError(
            f"labels look continuous ({len(classes)} different non-integer values in "
            f"{len(codes)} rows); they must name classes"
        )
    return codes, classes


def _encode(name: str, given: Any) -> tuple[Array, tuple[Any, ...]]:
    column = _as_array(name, given)
    if column.dtype.kind in "US" and isinstance(given, list | tuple):
        column = np.array(given, object)  # or ["cat", nan] would become two strings
    if column.ndim == 0 or column.shape[1:] not in ((), (1,)):
        advice = f"; if they are one-hot, pass {name}.argmax(axis=1)" if column.ndim == 2 else ""
        raise ValueError(f"{name} must hold one value per row, got shape {column.shape}{advice}")
    values = column.ravel().tolist()
    try:
        distinct = dict.fromkeys(values)
        for label in filter(_is_missing, distinct):
            row = next(i for i, value in enumerate(values) if value is label)
            raise ValueError(f"the {name[:-1]} of row {row} is missing ({label!r})")
        classes = sorted(distinct, key=lambda c: (isinstance(c, str), isinstance(c, bytes), c))
    except TypeError as error:
        raise ValueError(f"{name} must be one number or string per row: {error}") from None
    position = {label: i for i, label in enumerate(classes)}
    plain = tuple(c.item() if isinstance(c, np.generic) else c for c in classes)
    return np.fromiter(map(position.__getitem__, values), np.intp, len(values)), plain


def _names(features: Any) -> tuple[Any, ...]:
    """The column names of an Arrow table or a data frame. Other inputs have none."""
    return tuple(getattr(features, "column_names", getattr(features, "columns", ())))


def _is_missing(value: Any) -> bool:
    """None, NaN and NaT, and pandas' NA, whose comparisons are not booleans."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def _as_array(name: str, values: Any) -> Array:
    if sparse.issparse(values):
        raise ValueError(f"{name} is a sparse matrix; pass {name}.toarray()")
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ValueError(f"in {name}, a value is masked in row {np.nonzero(values.mask)[0][0]}")
    for column in getattr(values, "itercolumns", lambda: [values])():
        if hasattr(column, "to_pylist") and column.null_count:  # NumPy may fill in Arrow's nulls
            raise ValueError(f"in {name}, row {column.to_pylist().index(None)} is missing")
    try:
        return np.asarray(values)
    except (TypeError, RuntimeError, ValueError) as error:
        if hasattr(values, "detach"):
            advice = f"pass {name}.detach().cpu().float().numpy()"
            raise ValueError(f"NumPy cannot read this tensor; {advice}") from error
        if name == "features" and isinstance(values, list | tuple):
            return _stack(values, name)
        raise ValueError(f"{name} cannot be read as an array: {error}") from error


def _as_table(features: Any) -> Array:
    """A 2-D numeric view of the features. An array or a memory map is not copied."""
    table = _as_array("features", features)
    if table.ndim not in (1, 2) or table.size == 0:
        raise ValueError(
            "features must have shape (rows, columns), with at least 2 rows and 1 column, "
            f"got a {type(features).__name__} of shape {table.shape}"
        )
    table = table[:, None] if table.ndim == 1 else table
    if table.dtype.kind in "biuf":
        return table
    cells = np.asarray(features, dtype=object).reshape(table.shape)
    if all(issubclass(kind, Real | np.bool_) for kind in set(map(type, cells.flat))):
        return cells.astype(float)  # such as a DataFrame with both float and boolean columns
    names, numbers = _names(features) or range(table.shape[1]), np.empty(table.shape)
    for (row, column), cell in np.ndenumerate(cells):
        vector = isinstance(cell, list | tuple | np.ndarray)
        if not vector and (isinstance(cell, Real | np.bool_) or _is_missing(cell)):
            numbers[row, column] = math.nan if _is_missing(cell) else cell
            continue
        where = f"features column {brief(names[column])}"
        if vector and table.shape[1] == 1:
            return _as_table(_stack(cells[:, 0], where))
        if vector:
            raise ValueError(f"{where} holds a vector in row {row}; pass that column alone")
        parse = "[np.array(t.strip('[]').replace(',', ' ').split(), float) for t in column]"
        advice = f"; to read vectors from text, pass {parse}" if len(str(cell)) > 30 else ""
        raise ValueError(f"{where} is not numeric: row {row} holds {brief(cell)}{advice}")
    return numbers


def _stack(vectors: Any, where: str) -> Array:
    """A table from one vector for each row."""
    shapes = [np.shape(np.asarray(vector, object)) for vector in vectors]
    usual = max(set(shapes), key=lambda shape: (len(shape) == 1, shapes.count(shape)))
    for row in (row for row, shape in enumerate(shapes) if shape != usual):
        found = f"has shape {shapes[row]}" if shapes[row] else f"holds {brief(vectors[row])}"
        raise ValueError(f"in {where}, row {row} {found}, but most rows have shape {usual}")
    return np.stack(list(vectors))


def _check_values(table: Array, normalize: bool) -> None:
    """Look for bad values in every row, a chunk at a time."""
    for rows in progress(slices(len(table), _CHUNK_VALUES // table.shape[1]), "checking rows"):
        if not (good := np.isfinite(table[rows]).all(axis=1)).all():
            raise ValueError(f"features row {rows.start + good.argmin()} holds NaN or infinity")
        if normalize and not (good := table[rows].any(axis=1)).all():
            row = rows.start + good.argmin()
            raise ValueError(f"features row {row} is zero, so normalize=True cannot scale it")


def convert(table: Array, rows: Array, normalize: bool) -> Array:
    """Copy out the chosen rows as float64, a chunk at a time."""
    out = np.empty((len(rows), table.shape[1]))
    for part in slices(len(rows), _CHUNK_VALUES // table.shape[1]):
        kept = out[part]
        kept[:] = table[rows[part]]
        if normalize:
            # A power of two changes no digit, and keeps the squares from overflowing.
            np.ldexp(kept, -np.frexp(np.abs(kept).max(axis=1, keepdims=True))[1], out=kept)
            kept /= np.linalg.norm(kept, axis=1, keepdims=True)
    return out
