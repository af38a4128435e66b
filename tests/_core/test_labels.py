"""Labels and groups as people write them."""

from datetime import date
from enum import Enum, IntEnum

import numpy as np
import pandas as pd
import pytest

import featbounds as fb
from featbounds._core.labels import find_labels, read_groups, read_labels

CODES = np.arange(90) % 3
FEATURES = 9 * np.eye(3)[CODES] + np.random.default_rng(0).normal(size=(90, 3))
Pet = Enum("Pet", {"CAT": "cat", "DOG": "dog", "EMU": "emu"}, type=str)
Size = Enum("Size", "SMALL MIDDLE LARGE")
Grade = IntEnum("Grade", "LOW MIDDLE HIGH")


@pytest.mark.parametrize(
    ("labels", "codes", "classes"),
    [
        (["Cat", "cat ", "cat", "dog", "cat"], [0, 0, 0, 1, 0], ("cat", "dog")),
        (["NO", "no", "No", "No", "Yes"], [0, 0, 0, 0, 1], ("No", "Yes")),
        (["cat", "cat.", "ｃａｔ", "dog"], [0, 0, 0, 1], ("cat", "dog")),
        ([1, "1", "1", 0.0, "0"], [1, 1, 1, 0, 0], (0, 1)),
        ([True, "TRUE", False], [1, 1, 0], (False, True)),
        (["caf\xe9", "cafe\u0301", "a b", "a\xa0b"], [1, 1, 0, 0], ("a b", "caf\xe9")),
        (["cat", b"cat", "dog"], [0, 0, 1], ("cat", "dog")),
        ([(1,), (0,)], [1, 0], (0, 1)),
    ],
)
def test_spellings_of_one_label_are_one_class(labels, codes, classes):
    found = read_labels(labels)
    assert (found[0].tolist(), found[1]) == (codes, classes)


@pytest.mark.parametrize(
    "labels",
    [
        ["A", "B", "a", "b"],
        ["AA", "Aa", "aa"],
        ["1.1", "1.10", "1.2"],
        [1.0, 2**60, 2**60 + 1],
        [str(2**60), str(2**60 + 1)],
        ["NA", "none", "null"],
        [-1, 1],
        [-1, 0, 1],
        [-2, -1, 0, 1, 2, 3],
    ],
)
def test_labels_that_differ_stay_apart(labels):
    assert read_labels(labels)[1] == tuple(labels)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "b", ""], "row 2 is missing"),
        (["a", " ", "b"], "row 1 is missing"),
        (np.array(["a", np.nan, "b"]), "row 1 is missing"),
        (np.array(["2020", "NaT"], "M8[D]"), "row 1 is missing"),
        ([("a", 1), ("b", None)], "row 1 is missing"),
        ([0, 1, -1, 2], "row 2 looks unlabelled.*add 1"),
        ([0.0, 1.0, -100.0], "row 2 looks unlabelled"),
        (["0", "-1", "1", "2"], "row 1 looks unlabelled"),
    ],
)
def test_a_mark_for_no_label_is_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        read_labels(labels)


@pytest.mark.parametrize(
    "classes",
    [
        list(Pet),
        list(Size),
        list(Grade),
        [("cat", 1), ("cat", 2), ("dog", 1)],
        list(np.array(["2020", "2021", "2022"], "M8[ns]")),
        [date(2020, 1, day) for day in (1, 2, 3)],
    ],
)
def test_a_head_answers_with_the_labels_that_were_given(classes):
    labels = [classes[code] for code in CODES]
    for given in (labels, pd.Series(labels, dtype=object)):
        answers = list(fb.fit_head(FEATURES, given).predict(FEATURES))
        assert answers == labels and type(answers[0]) is type(labels[0])


def test_a_column_of_times_gives_times():
    labels = pd.Series(pd.to_datetime(["2020", "2021", "2022"]).as_unit("ns")[CODES])
    assert (fb.fit_head(FEATURES, labels).predict(FEATURES) == labels).all()


def test_two_columns_make_one_group_for_each_pair():
    pairs = [("x", 1), ("x", 2), ("y", 1), ("x", 1)]
    for groups in (pairs, pd.DataFrame(pairs), np.array(pairs)):
        assert read_groups(groups).tolist() == [0, 1, 2, 0]
    with pytest.raises(ValueError, match="group of row 1 is missing"):
        read_groups(pd.DataFrame([("x", 1), ("x", None)]))


def test_labels_are_found_among_a_models_classes():
    found = find_labels(["Dog", "cat", "Cat", "emu"], ["Cat", "cat", "dog"])
    assert found.tolist() == [2, 1, 0, -1]
    assert find_labels([-1, 0, 1, 2], range(-2, 3)).tolist() == [1, 2, 3, 4]
