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


def jittered(sources=60, copies=5, columns=16, jitter=0.09, classes=2):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(sources), copies)
    features = random.normal(size=(sources, columns))[groups]
    return features + jitter * random.normal(size=features.shape), groups % classes, groups


@pytest.mark.parametrize("call", CALLS)
def test_every_call_prints_the_caution_on_near_copies_and_groups_cure_it(call):
    features, labels, groups = jittered(120, 3)
    result = CALLS[call](features, labels)
    assert "near-copies" in result.cautions[0] and "groups=" in result.cautions[0]
    assert "Caution: about" in str(result)
    cured = CALLS[call](features, labels, groups=groups.astype(str))
    assert (cured.n_rows, cured.n_groups, cured.n_total) == (120, 120, 360)
    assert "copies" not in str(cured) and "one row each from 120 groups" in " ".join(
        str(cured).split()
    )


def test_a_plain_number_gives_its_cautions_as_warnings():
    with pytest.warns(UserWarning, match="near-copies"):
        fb.miss_probability(*jittered()[:2], radius=1, m=9)


def test_groups_restore_a_bound_that_copies_had_broken():
    features, labels, groups = jittered(150, 10, columns=200)  # the true error is 1/2
    for call in (fb.fit_head, fb.certify):
        assert (
            call(features, labels).bound < 0.3 < 0.5 < call(features, labels, groups=groups).bound
        )


def test_the_row_of_each_group_is_a_random_one():
    rows = read_sample(np.arange(900), np.zeros(900), False, None, np.arange(900) // 3).rows
    assert np.array_equal(rows // 3, np.arange(300))
    assert np.bincount(rows % 3) == pytest.approx([100] * 3, abs=30)


@pytest.mark.parametrize(
    "shape",
    [
        {"copies": 2, "jitter": 0},
        {"copies": 2, "jitter": 1e-7},
        {"copies": 2, "jitter": 0.2},
        {"sources": 300, "copies": 10, "classes": 10},
        {"sources": 300, "copies": 10, "classes": 100},
        {"copies": 60},
        {"columns": 2, "jitter": 1e-4},
    ],
    ids=str,
)
def test_copies_are_found_in_many_shapes(shape):
    assert "near-copies" in cautions(*jittered(**shape)[:2])


@pytest.mark.parametrize("task", fb.datasets.TASK_CLASSES)
def test_the_shipped_embeddings_raise_no_alarm(task):
    encoders, labels = fb.datasets.embeddings(task)
    for features in encoders.values():
        for normalize in (False, True):
            assert read_sample(features, labels, normalize, None).origin(True)["cautions"] == ()


@pytest.mark.parametrize("split", ["train", "test", "full-size"])
def test_the_shipped_images_raise_no_alarm(split):
    sample = read_sample(*fb.datasets.fashion_mnist(split), False, 20_000)
    assert sample.origin(True)["cautions"] == ()


@pytest.mark.parametrize("columns", [1, 2, 5, 50])
@pytest.mark.parametrize(("n", "classes"), [(100, 2), (1000, 3), (1000, 50), (1000, 200)])
def test_clean_classes_raise_no_alarm_however_far_apart(columns, n, classes):
    random, labels = np.random.default_rng(0), np.arange(n) % classes
    centres = random.normal(size=(classes, columns))
    for apart in (0, 1e3):
        assert "cop" not in cautions(
            random.normal(size=(n, columns)) + apart * centres[labels], labels
        )


def test_other_clean_data_raises_no_alarm():
    dice = np.random.default_rng(0).integers(6, size=(500, 2))
    for rows in (
        load_digits(return_X_y=True),
        make_moons(500, noise=0.05, random_state=0),
        (dice, dice[:, 0]),
    ):
        assert cautions(*rows) == ""


@pytest.mark.parametrize(
    "pair",
    [(1, "1"), ("1", "1.0"), ("cat", "Cat "), (True, "TRUE"), (b"a", "a"), ("é", "e\u0301")],
    ids=ascii,
)
def test_labels_that_differ_only_in_spelling_are_named(pair):
    found = cautions([0, 1, 2], [*pair, "other"])
    assert "differ only in how they are written" in found and all(
        repr(label) in found for label in pair
    )
    assert cautions([0, 1, 2], [pair[0], "other", 2]) == ""


@pytest.mark.parametrize("call", RATES)
def test_every_error_rate_warns_of_a_rare_class(call):
    features, labels = np.random.default_rng(0).normal(size=(100, 4)), np.arange(100) < 5
    found = " ".join(RATES[call](features, labels).cautions)
    assert "95 of the 100 rows" in found and "to trust an interval" in found


def test_a_class_lost_to_sampling_is_named_with_the_cause():
    features, labels = np.arange(100_000), np.where(np.arange(100_000) < 3, "fraud", "fine")
    cause = "'fraud' is on 3 of the 100,000 rows, and the sample for max_rows=200 kept 0"
    assert cause in " ".join(fb.report(features, labels, max_rows=200).cautions)
    for call in ("certify", "fit_head", "compare"):
        with pytest.raises(ValueError, match=cause):
            CALLS[call](features, labels, max_rows=200)
