"""Each trait is flagged by every call that it can mislead, and clean data by none."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_moons

import featbounds as fb
from featbounds._core.sample import read_sample

RATES = {
    "report": fb.report,
    "certify": fb.certify,
    "draw": lambda *rows, **k: fb.certify(*rows, **k).draw(),
    "fit_head": fb.fit_head,
    "check_labels": fb.check_labels,
    "learning_curve": fb.learning_curve,
    "linear": lambda *rows, **k: fb.learning_curve(*rows, 40, head="linear", repeats=2, **k),
    "compare": lambda x, y, **k: fb.compare({"a": x}, y, **k),
}
CALLS = {
    **RATES,
    "measure": fb.measure,
    "floor": lambda *r, **k: fb.loss_floor(*r, lipschitz=1, **k),
}


def cautions(features, labels):
    return " ".join(read_sample(features, labels, False, None).cautions)


def with_a_ruling_column():
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    return (random.normal(size=(200, 4)) + labels[:, None]) * [1, 1000, 1, 1], labels


@pytest.mark.parametrize("call", CALLS)
def test_a_ruling_column_is_named_only_where_it_rules(call):
    found = " ".join(CALLS[call](*with_a_ruling_column()).cautions)
    assert ("column 1 holds" in found) == (call not in ("fit_head", "check_labels", "linear"))


def test_a_plain_number_gives_its_cautions_as_warnings():
    with pytest.warns(UserWarning, match="column 1 holds"):
        fb.miss_probability(*with_a_ruling_column(), radius=1, m=9)


def test_placeholders_are_named_though_they_are_a_tenth_of_the_rows():
    features = np.random.default_rng(0).normal(size=(2000, 4))
    features[3::10] = -9999
    found = cautions(features, np.arange(2000) // 1000)
    assert found.startswith("row 3 is over 20 times") and "200 such rows" in found


@pytest.mark.parametrize("task", fb.datasets.TASK_CLASSES)
def test_the_shipped_embeddings_raise_no_alarm(task):
    encoders, labels = fb.datasets.embeddings(task)
    for features in encoders.values():
        for normalize in (False, True):
            assert (
                read_sample(features, labels, normalize, None).origin(errors=True)["cautions"] == ()
            )


def test_other_clean_data_raises_no_alarm():
    dice = np.random.default_rng(0).integers(6, size=(500, 2))
    for rows in (
        load_digits(return_X_y=True),
        make_moons(500, noise=0.05, random_state=0),
        (dice, dice[:, 0]),
    ):
        assert cautions(*rows) == ""


def test_a_respelled_label_is_named():
    assert (
        cautions(range(40), ["cat"] * 19 + ["Cat "] + ["dog"] * 20)
        == "the label 'Cat ' was counted as 'cat'."
    )


@pytest.mark.parametrize("call", RATES)
def test_every_error_rate_warns_of_a_rare_class(call):
    features, labels = np.random.default_rng(0).normal(size=(100, 4)), np.arange(100) < 5
    found = " ".join(RATES[call](features, labels).cautions)
    assert "95 of the 100 rows" in found and "to trust an interval" in found


def test_a_class_lost_to_sampling_is_named_with_the_cause():
    features, labels = np.arange(100_000), np.where(np.arange(100_000) < 3, "fraud", "fine")
    cause = "'fraud' is on 3 of the 100,000 rows, and the sample for max_rows=200 kept 0"
    assert cause in " ".join(fb.report(features, labels, max_rows=200).cautions)
    for call in ("certify", "compare"):
        with pytest.raises(ValueError, match=cause):
            CALLS[call](features, labels, max_rows=200)
