"""Awkward inputs, through every public function that reads features and labels."""

import io
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import featbounds as fb

CALLS = {
    "measure": lambda x, y, **k: fb.measure(x, y, [2, 5], **k).aligned_pairs.tolist(),
    "loss_floor": lambda x, y, **k: fb.loss_floor(x, y, lipschitz=0.4, **k).row_losses.tolist(),
    "miss_probability": lambda x, y, **k: fb.miss_probability(x, y, radius=4, m=1, **k),
    "learning_curve": lambda x, y, **k: fb.learning_curve(x, y, **k).error.tolist(),
    "certify": lambda x, y, **k: fb.certify(x, y, **k).train_error,
    "report": lambda x, y, **k: json.dumps(fb.report(x, y, **k).to_dict()["estimates"]),
    "fit_head": lambda x, y, **k: fb.fit_head(x, y, **k).weights.tolist(),
    "check_labels": lambda x, y, **k: fb.check_labels(x, y, **k).scores.tolist(),
    "compare": lambda x, y, **k: fb.compare({"a": x}, y, **k).errors["a"],
}
X = np.array([[1.0, 1], [4, 5], [2, 1], [7, 3]])
Y = [0, 0, 1, 1]


@pytest.fixture(params=CALLS)
def call(request):
    return CALLS[request.param]


def with_value(row, value):
    changed = X.copy()
    changed[row:] = value
    return changed


class TensorThatRequiresGrad:
    def detach(self): ...

    def __array__(self, *args, **kwargs):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")


@pytest.mark.parametrize(
    ("rows", "dtype", "radii", "close"),
    [
        ([[700001], [700051], [0]], np.float32, [49, 50], [0, 1]),
        ([[900], [-900]], np.float16, [1800], [1]),
        ([[120], [-120]], np.int8, [100], [0]),
        ([[5], [250]], np.uint8, [100], [0]),
        ([[0.1, 0.7], [0.1, 0.7], [0.1, 0.8]], float, [0], [1]),
        ([[0, 0], [3, 4]], int, [5], [1]),
        ([[True, False], [False, False]], bool, [0.9, 1], [0, 1]),
    ],
)
def test_narrow_types_and_ties_are_counted_exactly(rows, dtype, radii, close):
    assert fb.measure(np.array(rows, dtype), [0] * len(rows), radii).close_pairs.tolist() == close


def test_no_close_pair_leaves_alignment_undefined():
    geometry = fb.measure(X, Y, [0.5])
    assert geometry.congregation[0] == 0 and np.isnan(geometry.alignment[0])
    assert "undefined" in str(geometry)
    assert fb.loss_floor(X, Y, lipschitz=2).pairwise == 0


@pytest.mark.filterwarnings("ignore:.*(one class|was counted as)")
def test_any_spelling_of_the_labels_gives_one_result(call):
    spellings = [
        [0, 0, 7, 7],
        [-1, -1, 1, 1],
        ["cat", "cat", "dog", "dog"],
        np.array([b"a", b"a", b"b", b"b"]),
        [False, False, True, True],
        np.array([1.0, 1.0, 2.0, 2.0]),
        [0.5, 0.5, 1.5, 1.5],
        [0, "0", "1", 1],
        ["cat", "Cat ", "dog", "dog"],
        [np.array(label) for label in Y],
        np.array(Y)[:, None],
        pd.Categorical(["a", "a", "b", "b"], categories=["unused", "b", "a"]),
        pd.Series(Y, index=[9, 8, 7, 6], dtype="Int64"),
        pd.DataFrame({"label": Y}),
    ]
    assert [call(X, labels) for labels in spellings] == [call(X, Y)] * len(spellings)


def test_any_container_gives_one_result_and_is_left_unchanged(call, tmp_path):
    frozen = X.copy()
    frozen.flags.writeable = False
    np.save(tmp_path / "x.npy", X.astype(np.float32))
    containers = [
        X.copy(),
        X.tolist(),
        pd.DataFrame(X, columns=["a", "b"], index=[3, 2, 1, 0]),
        pd.DataFrame(X).astype("Float64"),
        X.astype(object),
        np.asfortranarray(X),
        X.astype(">f2"),
        frozen,
        np.load(tmp_path / "x.npy", mmap_mode="r+"),
    ]
    for options in ({}, {"normalize": True}):
        expected = call(X, Y, **options)
        for features in containers:
            assert call(features, Y, **options) == expected
            assert np.array_equal(np.asarray(features, float), X)


@pytest.mark.parametrize(
    ("features", "labels"),
    [(X, [0, 0, 0, 1]), (X, [0, 1, 2, 3]), (np.tile(X, 5), Y), (np.c_[X, [3] * 4], Y), (X * 0, Y)],
    ids=["class of one", "all classes of one", "wide", "constant column", "all rows equal"],
)
def test_unusual_shapes_give_a_normal_result(call, features, labels):
    assert "nan" not in str(call(features, labels)).lower()


def test_a_frame_may_mix_numbers_and_booleans(call):
    frame = pd.DataFrame({"a": X[:, 0], "b": [1, 5, 1, 3], "c": [True, False, True, True]})
    assert call(frame, Y) == call(frame.astype(float), Y)


def test_one_class_works_where_it_can():
    assert fb.measure(X, [1] * 4, [9]).alignment[0] == 1
    floor = fb.loss_floor(X, [1] * 4, lipschitz=1)
    assert floor.matching == floor.witness == 0
    assert "one class" in str(fb.report(X, [1] * 4))
    for name in ("certify", "compare", "fit_head"):
        with pytest.raises(ValueError, match="needs at least two classes"):
            CALLS[name](X, [1] * 4)


@pytest.mark.parametrize(
    ("features", "labels", "options", "message"),
    [
        (X, np.eye(2)[Y], {}, "one-hot"),
        (X, [0.1, 0.2, 0.3, 0.4], {}, "continuous"),
        (X, [0, 0, np.nan, 1], {}, "row 2 is missing"),
        (X, ["a", np.nan, "b", "b"], {}, "row 1 is missing"),
        (X, [0, 0, 1, None], {}, "row 3 is missing"),
        (X, pd.Series(["a", pd.NA, "b", "b"], dtype="string"), {}, "row 1 is missing"),
        (X, np.ma.masked_equal(Y, 1), {}, "masked.* row 2"),
        (X, [[0], [0, 1], [1], [1]], {}, "labels cannot be read"),
        (X, [{0}, {0}, {1}, {1}], {}, "one number or string per row"),
        (with_value(2, np.nan), Y, {}, "row 2 holds NaN"),
        (with_value(3, np.inf), Y, {"max_rows": 3}, "row 3 holds NaN or infinity"),
        (
            pd.DataFrame(with_value(1, np.nan)).astype("Float64"),
            Y,
            {},
            "0, row 1 is missing",
        ),
        (np.nan_to_num(with_value(3, -np.inf)), Y, {}, r"row 3, has size 1.8e\+308"),
        (with_value(3, 1e200), Y, {}, r"row 3 has size 1e\+200"),
        (X * 1e-310, Y, {}, "row 3, has size 7e-310"),
        (with_value(1, 0), Y, {"normalize": True}, "row 1 is zero"),
        (X, Y[:3], {}, r"\(4, 2\) and \(3,\)"),
        (X[:1], Y[:1], {}, r"2 rows.*\(1, 2\)"),
        (X[:0], [], {}, r"\(0, 2\)"),
        (X[:, :, None], Y, {}, r"\(4, 2, 1\)"),
        (pd.DataFrame({"a": Y, "title": list("wxyz")}), Y, {}, "column 'title'"),
        ([[1, "two"]] * 4, Y, {}, "column 1 "),
        (X * 1j, Y, {}, "column 0 "),
        (pd.DataFrame({"v": [X[0], None, X[2], X[3]]}), Y, {}, "column 'v' .* row 1 holds None"),
        (pd.DataFrame({"v": [None, X[1], X[2], X[3]]}), Y, {}, "column 'v' .* row 0 holds None"),
        ([X[0], X[1], None, X[3]], Y, {}, "row 2 holds None"),
        ([[1, 2], [1, 2], [1, 2], [1]], Y, {}, r"row 3 has shape \(1,\)"),
        (pd.DataFrame({"id": Y, "v": list(X)}), Y, {}, "column 'v' .* pass that column alone"),
        (np.zeros(200), np.arange(200), {}, "look like ids"),
        (X, Y, {"groups": [0, 1, 2]}, r"groups differ in length.*\(3,\)"),
        (X, Y, {"groups": [0, 1, None, 2]}, "group of row 2 is missing"),
        (X, Y, {"groups": [7] * 4}, "number of groups .* got 1"),
        (sparse.csr_matrix(X), Y, {}, r"features.toarray\(\)"),
        (TensorThatRequiresGrad(), Y, {}, r"pass features.detach\(\)"),
        ([TensorThatRequiresGrad()] * 4, Y, {}, r"pass \[t.detach\(\).* for t in features\]"),
        (X, Y, {"max_rows": 1}, "max_rows .* got 1"),
        (X, Y, {"rng": "seed"}, "rng .* got 'seed'"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(call, features, labels, options, message):
    with pytest.raises(ValueError, match=message):
        call(features, labels, **options)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: fb.measure(X, Y, [1, -2]), "radii .* got -2"),
        (lambda: fb.measure(X, Y, [np.nan]), "radii .* got nan"),
        (lambda: fb.measure(X, Y).interval(95), "confidence .* got 95"),
        (lambda: fb.miss_probability(X, Y, radius=-1, m=1), "radius .* got -1"),
        (lambda: fb.miss_probability(X, Y, radius=1, m=4), "m .* got 4"),
        (lambda: fb.learning_curve(X, Y, m=[1, 4]), "m .* got 4"),
        (lambda: fb.learning_curve(X, Y, m=1.5), "m .* got 1.5"),
        (lambda: fb.compare({"a": X}, Y, m=4), "m .* got 4$"),
        (lambda: fb.compare({"a": X}, Y, m=2, max_rows=3), "m .* got 2.*max_rows=3"),
        (lambda: fb.learning_curve(X, Y, m=3, max_rows=3), "m .* got 3.*max_rows=3"),
        (lambda: fb.miss_probability(X, Y, radius=1, m=3, max_rows=3), "got 3.*max_rows=3"),
        (lambda: fb.rademacher.linear_complexity([[0], [0, 1]], lipschitz=1), "row . has shape"),
        (lambda: fb.loss_floor(X, Y, lipschitz=0), "lipschitz .* got 0"),
        (lambda: fb.loss_floor(X, Y, lipschitz=1, beta=-1), "beta .* got -1"),
        (lambda: fb.loss_floor(X, Y, lipschitz=1).population(1), "delta .* got 1"),
        (lambda: fb.certify(X, Y, delta=0), "delta .* got 0"),
        (lambda: fb.fit_head(X, Y, holdout=1), "holdout .* got 1"),
        (lambda: fb.learning_curve(X, Y, head="svm"), "head .* got 'svm'"),
        (lambda: fb.learning_curve(X, Y, head="linear", repeats=1), "repeats .* got 1"),
        (lambda: fb.compare({"a": X}, Y, head=None), "head .* got None"),
        (lambda: fb.report(X, Y, delta=2), "delta .* got 2"),
    ],
)
def test_a_bad_argument_is_named_with_its_value(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.parametrize("name", ["loss_floor", "learning_curve", "report", "compare"])
def test_too_many_rows_are_refused_with_the_limit(name):
    with pytest.raises(ValueError, match=r"at most 10+,000 rows"):
        CALLS[name](np.zeros((200_000, 1)), np.arange(200_000) % 2, max_rows=None)


def test_a_sample_of_rows_follows_the_seed(call):
    features, labels = np.random.default_rng(0).standard_normal((400, 2)) * 3, np.arange(400) % 2
    first = call(features, labels, max_rows=60, rng=1)
    assert first == call(features, labels, max_rows=60, rng=np.random.default_rng(1))
    assert first != call(features, labels, max_rows=60, rng=2)


def test_results_are_frozen_and_say_which_rows_they_used():
    geometry = fb.measure(X, Y, max_rows=3)
    assert "sample of 3 of the 4 rows" in repr(geometry)
    with pytest.raises(AttributeError):
        geometry.n_pairs = 0
    with pytest.raises(ValueError, match="read-only"):
        geometry.close_pairs[0] = 0


def test_an_outlier_does_not_set_the_scale_of_a_plot():
    rows = np.r_[np.linspace(0, 1, 99), 1e6]
    assert 0.5 < fb.measure(rows, np.arange(100) % 2).plot().get_xlim()[1] < 2


def test_a_tiny_delta_is_not_printed_as_certainty():
    for result in (fb.certify(X, Y, delta=1e-9), fb.report(X, Y, delta=1e-9)):
        assert "99.99% confidence" in str(result)


def test_a_column_of_vectors_is_a_table(call):
    for column in (pd.Series(list(X)), pd.DataFrame({"v": X.tolist()})):
        assert call(column, Y) == call(X, Y)


@pytest.mark.parametrize("write", [lambda v: str(v.tolist()), str])
def test_vectors_saved_as_text_get_a_short_error_whose_advice_works(write):
    vectors = np.arange(4 * 768).reshape(4, 768) / 4
    frame = pd.DataFrame({"v": [write(vector) for vector in vectors]})
    with pytest.raises(ValueError, match=r"column 'v' .* row 0") as error:
        fb.measure(frame, Y)
    assert len(str(error.value)) < 250
    advice = str(error.value).split("pass ")[1]
    assert np.array_equal(eval(advice, {"np": np, "column": frame["v"]}), vectors)


@pytest.mark.parametrize(
    "fit",
    [
        lambda *rows: fb.fit_head(*rows).predict,
        lambda *rows: fb.certify(*rows).draw().predict,
        lambda *rows: partial(fb.certify(*rows).predict, rng=0),
        lambda *rows: fb.loss_floor(*rows, lipschitz=1).scorer,
    ],
)
def test_new_rows_are_matched_by_name_and_may_come_one_at_a_time(fit):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    predict = fit(frame, frame["a"] > frame["c"])
    assert np.array_equal(predict(frame[list("cab")]), predict(frame.to_numpy()))
    for row in (frame.to_numpy()[0], frame[list("cab")].iloc[0], frame.iloc[0].tolist()):
        assert np.array_equal(predict(row), predict(frame[:1]))
    with pytest.raises(ValueError, match=r"columns \('a', 'b', 'c'\), got \('a', 'b', 'z'\)"):
        predict(frame.rename(columns={"c": "z"}))
    with pytest.raises(ValueError, match=r"got shape \(8,\)"):
        predict(np.ones(8))


def test_the_sample_and_the_split_are_independent_of_a_users_stream_with_the_same_seed():
    labels = np.zeros(6000, int)
    labels[np.random.default_rng(0).choice(6000, 180, replace=False)] = 1
    rows = fb.loss_floor(np.arange(6000), labels, lipschitz=9, max_rows=1000).rows
    assert 15 < labels[rows].sum() < 45
    mine = np.random.default_rng(0).permutation(400)[:200]
    prior = fb.certify(np.arange(400), np.arange(400) % 2).prior_rows
    assert 80 < np.isin(mine, prior).sum() < 120


def test_every_result_prints_to_a_stream_that_takes_only_ascii():
    stream, rows = io.TextIOWrapper(io.BytesIO(), "ascii"), (np.arange(40), np.arange(40) % 2)
    result, comparison = fb.report(*rows), fb.compare({"a": rows[0], "b": rows[1]}, rows[1])
    complexity = fb.rademacher.linear_complexity(X, lipschitz=1)
    print(result, *vars(result).values(), comparison, complexity, file=stream)
    assert "+/-" in str(result) and "±" in result._repr_html_()
