"""Real pandas, polars and Arrow objects."""

from decimal import Decimal
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import featbounds as fb
from featbounds._core.inputs import read_features, read_given

VALUES = np.random.default_rng(0).normal(size=(60, 3)).round(3)
FRAME = pd.DataFrame(VALUES, columns=list("abc"))
LABELS = pd.Series(np.where(VALUES[:, 0] > 0, "cat", "dog"))
REORDERED = FRAME[list("cab")]


def read(features, labels=LABELS, groups=None):
    return read_given(features, labels, groups=groups, normalize=False)


def read_new(features):
    return read_features(features, False, 3, ("a", "b", "c"))


@pytest.mark.parametrize(
    "features",
    [
        pl.from_pandas(FRAME),
        pa.table(FRAME),
        pl.Series(VALUES),
        pa.array(VALUES.tolist()),
        pa.table({"v": VALUES.tolist()}),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.map(lambda x: Decimal(str(x))),
        pa.table(FRAME.map(lambda x: Decimal(str(x)))),
        FRAME.astype(str),
    ],
)
def test_any_table_gives_the_same_numbers(features):
    assert np.array_equal(read(features).table, VALUES)


@pytest.mark.parametrize(
    "labels",
    [
        pl.from_pandas(LABELS),
        pl.from_pandas(LABELS).cast(pl.Categorical),
        pa.array(LABELS).dictionary_encode(),
        pa.table({"label": LABELS}),
    ],
)
def test_any_column_gives_the_same_labels(labels):
    given = read(FRAME, labels)
    assert np.array_equal(given.labels, LABELS == "dog") and given.classes == ("cat", "dog")


def test_a_null_label_is_not_read_as_another():
    labels = ["cat", "dog", None] * 20
    for column in (pl.Series(labels), pa.chunked_array([pa.array(labels).dictionary_encode()])):
        with pytest.raises(ValueError, match="row 2 is missing"):
            read(FRAME, column)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.table])
@pytest.mark.parametrize("cell", ["", "−1.5", "?"])
def test_one_bad_cell_is_named_by_row_and_column(kind, cell):
    cells = FRAME.astype(str)
    cells.loc[7, "b"] = cell
    frame = pd.read_csv(StringIO(cells.to_csv(index=False)))
    with pytest.raises(ValueError, match=r"row 7 .*column 'b'|column 'b'.* row 7"):
        read(kind(frame))


def test_indexes_in_different_orders_are_refused():
    shuffled, sources = FRAME.sample(frac=1, random_state=0), pd.Series(range(60))
    attempts = {
        "features and the index of labels": lambda: read(shuffled),
        "labels and the index of groups": lambda: read(VALUES, groups=sources[::-1]),
        "encoder 'a' and .* 'b'": lambda: fb.compare({"a": FRAME, "b": shuffled}, list(LABELS)),
        "scores and the index of labels": lambda: fb.margins(shuffled["a"], sources % 2),
    }
    for message, attempt in attempts.items():
        with pytest.raises(ValueError, match=f"index of {message}"):
            attempt()
    assert np.array_equal(read(shuffled.loc[LABELS.index]).table, VALUES)
    assert np.array_equal(read(FRAME.set_axis(range(0, 120, 2))).table, VALUES)  # other keys


@pytest.mark.parametrize(
    "rows",
    [
        REORDERED.itertuples(),
        list(REORDERED.itertuples(index=False)),
        [row for _, row in REORDERED.iterrows()],
        REORDERED.to_dict("records"),
        pd.Series(REORDERED.to_dict("records")),
        REORDERED.to_records(index=False),
        pl.from_pandas(REORDERED),
        pl.from_pandas(REORDERED).to_struct(),
        pl.from_pandas(REORDERED).to_struct("v").to_frame(),
        pa.table(REORDERED),
        pa.table(REORDERED).to_struct_array(),
    ],
)
def test_rows_that_name_their_cells_are_matched_by_name(rows):
    assert np.array_equal(read_new(rows), VALUES)


def test_a_single_row_is_matched_by_name():
    row = REORDERED.iloc[0]
    for given in (row, row.to_dict(), next(REORDERED.itertuples())):
        assert np.array_equal(read_new(given), VALUES[:1])


@pytest.mark.parametrize("rows", [[], VALUES[:0], FRAME[:0], pl.from_pandas(FRAME[:0])])
def test_no_rows_give_no_answers(rows):
    assert read_new(rows).shape == (0, 3)
    assert fb.loss_floor(FRAME, LABELS, lipschitz=1).scorer(rows).shape == (0,)


def test_an_iterator_of_rows_is_a_table():
    assert fb.rademacher.linear_complexity(FRAME.itertuples(), lipschitz=1).n_rows == 60


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("unit", ["M8[D]", "M8[ms]", "m8[ms]"])
def test_a_column_of_times_among_numbers_is_named(table, unit):
    features = table({"size": np.arange(4.0), "day": np.arange(4).astype(unit)})
    with pytest.raises(ValueError, match="column 'day' is not numeric"):
        fb.measure(features, [0, 0, 1, 1])
