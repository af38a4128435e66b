"""The one boundary between a user's features and labels and the rest of the package."""

from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

import numpy as np

from featbounds._core.containers import (
    as_array,
    check_order,
    index_of,
    is_missing,
    with_names,
)
from featbounds._core.labels import encode_labels, read_groups
from featbounds._core.leaks import refuse_leaks
from featbounds._core.pairs import slices
from featbounds._core.progress import progress
from featbounds._core.spellings import refuse_false_merges
from featbounds._core.types import Array

_CHUNK_VALUES = 2**20  # 8 MB as float64, so that a memory map is never read whole
_MANY_CLASSES, _ID_SHARE = 100, 0.9  # more classes than this, and than this share of the rows
_LONGEST_NUMBER = 30  # characters; a longer text is probably a vector
_PARSE_VECTORS = "[np.array(t.strip('[]').replace(',', ' ').split(), float) for t in column]"


@dataclass(frozen=True, eq=False)
class Given:
    """All of a user's rows, checked but not converted."""

    table: Array  # (n, f) finite numbers of any type: perhaps a memory map
    labels: Array  # (n,) positions in `classes`
    classes: tuple[Any, ...]  # the distinct labels, sorted
    respelled: dict[Any, Any]  # each other spelling of a label, and the class that it stands for
    groups: Array | None  # (n,) the groups, numbered from 0 with none left out
    columns: tuple[Any, ...] | None
    index: Any  # of the features, if they are a pandas object; otherwise None
    normalize: bool


def read_given(features: Any, labels: Any, *, groups: Any, normalize: bool) -> Given:
    """Check every row of the features, the labels and the groups."""
    table, names = read_table(features)
    n = len(table)
    if n < 2:
        raise ValueError(f"features must have at least 2 rows, got shape {table.shape}")
    encoded = encode_labels(labels)
    codes, classes = encoded.codes, encoded.classes
    members = None if groups is None else read_groups(groups)
    for name, column in (("labels", codes), ("groups", members)):
        if column is not None and len(column) != n:
            shapes = f"{table.shape} and {column.shape}"
            raise ValueError(f"features and {name} differ in length: shapes {shapes}")
    if len(classes) > max(_MANY_CLASSES, _ID_SHARE * n):
        raise ValueError(f"labels look like ids: {len(classes):,} different values in {n:,} rows")
    check_order({"features": features, "labels": labels, "groups": groups})
    _check_values(table, names, normalize)
    refuse_leaks(table, names, codes)
    refuse_false_merges(table, encoded)
    return Given(
        table=table,
        labels=codes,
        classes=classes,
        respelled=encoded.respelled,
        groups=members,
        columns=names or None,
        index=index_of(features),
        normalize=bool(normalize),
    )


def read_features(features: Any, normalize: bool, width: int, columns: Any) -> Array:
    """New rows as float64, for a scorer that was fitted on `width` columns with these names."""
    table, names = read_table(features)
    if not len(table):
        return np.empty((0, width))
    if width > 1 and table.shape == (width, 1) and np.ndim(features) == 1:  # a single row
        table, names = read_table([features])
    if table.shape[1] != width:
        got = np.shape(features) or table.shape
        raise ValueError(f"features must have {width} columns, got shape {got}")
    _check_values(table, names, normalize)
    if columns and names and names != columns:
        if set(names) != set(columns) or len(set(names)) < width:
            raise ValueError(
                f"features must have the columns {brief(columns)}, got {brief(names)}; "
                "to match them by position, pass a NumPy array"
            )
        table = table[:, [names.index(name) for name in columns]]
    return convert(table, np.arange(len(table)), normalize)


def read_table(features: Any) -> tuple[Array, tuple[Any, ...]]:
    """A 2-D numeric view of the features, and the names of its columns if they have any."""
    cells, names = with_names(features)
    table = as_array("features", cells)
    if table.ndim not in (1, 2) or table.shape[1:] == (0,):
        raise ValueError(
            "features must have shape (rows, columns), with at least 1 column, "
            f"got a {type(features).__name__} of shape {table.shape}"
        )
    table = table[:, None] if table.ndim == 1 else table
    if table.dtype.kind in "biuf":
        return table, names if len(names) == table.shape[1] else ()
    objects = np.asarray(cells, dtype=object).reshape(table.shape)
    if table.shape[1] == 1 and any(map(_is_vector, objects.flat)):
        where = f"features column {brief(names[0])}" if names else "features"
        return read_table(as_array(where, objects[:, 0].tolist()))
    try:
        return objects.astype(float), names
    except (TypeError, ValueError, OverflowError):
        raise ValueError(_describe_bad_cell(objects, names)) from None


def convert(table: Array, rows: Array, normalize: bool) -> Array:
    """Copy out the chosen rows as float64, a chunk at a time."""
    out = np.empty((len(rows), table.shape[1]))
    for part in slices(len(rows), _CHUNK_VALUES // table.shape[1]):
        out[part] = table[rows[part]]
        if normalize:
            out[part] = unit_rows(out[part])
    return out


def unit_rows(rows: Array) -> Array:
    """The rows scaled to length 1, however large or small they are. A zero row stays zero."""
    # A power of two changes no digit, and keeps the squares from overflowing.
    _, exponents = np.frexp(np.abs(rows).max(axis=-1, keepdims=True))
    scaled = np.ldexp(rows, -exponents)
    lengths = np.linalg.norm(scaled, axis=-1, keepdims=True)
    return np.divide(scaled, lengths, out=scaled, where=lengths > 0)


def _is_vector(cell: Any) -> bool:
    return hasattr(cell, "__len__") and not isinstance(cell, str | bytes)


def _describe_bad_cell(cells: Array, names: tuple[Any, ...]) -> str:
    row, column = next(place for place, cell in np.ndenumerate(cells) if not _is_number(cell))
    cell = cells[row, column]
    where = f"features column {brief(names[column]) if names else column}"
    if _is_vector(cell):
        return f"{where} holds a vector in row {row}; pass that column alone"
    if is_missing(cell):
        return f"in {where}, row {row} is missing"
    advice = f"; to read vectors from text, pass {_PARSE_VECTORS}"
    is_long = len(str(cell)) > _LONGEST_NUMBER
    return f"{where} is not numeric: row {row} holds {brief(cell)}{advice if is_long else ''}"


def _is_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _check_values(table: Array, names: tuple[Any, ...], normalize: bool) -> None:
    """Look for bad values in every row, a chunk at a time."""
    for rows in progress(slices(len(table), _CHUNK_VALUES // table.shape[1]), "checking rows"):
        finite = np.isfinite(table[rows])
        if not finite.all():
            row, column = np.argwhere(~finite)[0]
            raise ValueError(
                f"features row {rows.start + row} holds NaN or infinity, or an empty cell, "
                f"in column {brief(names[column]) if names else column}"
            )
        if normalize and not (nonzero := table[rows].any(axis=1)).all():
            row = rows.start + nonzero.argmin()
            raise ValueError(f"features row {row} is zero, so normalize=True cannot scale it")
