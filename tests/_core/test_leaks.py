"""Row numbers and labels that were left among the features."""

from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest

import featbounds as fb

NOISE = np.random.default_rng(0).normal(size=(400, 3))
FRAME = pd.DataFrame(NOISE, columns=list("abc"))
CODES = np.arange(400) // 200
LABELS = np.array(["cat", "dog"])[CODES]


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (pd.read_csv(StringIO(FRAME.to_csv())), "'Unnamed: 0' is a saved index"),
        (pd.read_csv(StringIO(FRAME[::-1].to_csv())), "'Unnamed: 0' is a saved index"),
        (pl.read_csv(StringIO(FRAME.to_csv())), "'' is a saved index"),
        (FRAME.assign(id=range(1, 401)), "'id' only numbers the rows"),
        (FRAME.assign(id=range(1000, 1400)), "'id' only numbers the rows"),
        (np.c_[range(400), NOISE], "0 only numbers the rows"),
        (FRAME.assign(target=CODES), "'target' is a copy of the labels"),
        (FRAME[["a"]].assign(is_cat=CODES == 0), "'is_cat' is a copy of the labels"),
        (np.c_[NOISE, 5 - CODES], "3 is a copy of the labels"),
    ],
)
def test_a_leaking_column_is_named(features, message):
    with pytest.raises(ValueError, match=f"column {message}"):
        fb.fit_head(features, LABELS)


@pytest.mark.parametrize(
    "features",
    [
        np.c_[NOISE, CODES + 0.5, np.arange(400) + 0.5],  # the way on that the error gives
        np.c_[NOISE, CODES ^ (np.arange(400) == 1)],
        np.c_[NOISE, np.ones(400)],
        np.c_[CODES, CODES, 1 - CODES],
        FRAME.rename(columns={"a": "index"}),
        FRAME.assign(index=np.arange(400) % 3),  # the count of a word
        pd.get_dummies(FRAME.assign(level=np.arange(400) % 3), columns=["level"]),
        np.arange(400),
    ],
)
def test_real_features_are_kept(features):
    assert fb.measure(features, LABELS).n_rows == 400


def test_a_rare_word_may_mark_a_rare_class():
    rare = np.arange(400) < 2
    assert fb.measure(np.c_[NOISE, rare], rare).n_rows == 400
