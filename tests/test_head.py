import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import binom, binomtest, entropy, norm
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.linear_model import LogisticRegressionCV

import featbounds as fb


def two_normals(random, n, share=0.5):
    labels = (random.random(n) < share).astype(int)
    return 2 * labels - 1 + random.normal(size=n), labels


def class_risks(head):
    """The exact error of a head on each of the classes N(-1, 1) and N(1, 1)."""
    slope, bias = np.diff(head.weights[:, 0])[0], np.diff(head.biases)[0]
    return norm.cdf(np.array([bias - slope, -bias - slope]) / abs(slope))


@pytest.mark.parametrize(("mistakes", "n"), [(0, 1), (0, 30), (7, 30), (29, 30), (30, 30)])
def test_one_rates_limit_is_clopper_and_pearsons(mistakes, n):
    predicted = ["dog"] * mistakes + ["cat"] * (n - mistakes)
    result = fb.holdout_bound(predicted, ["cat"] * n, delta=0.1)
    exact = binomtest(mistakes, n, alternative="less").proportion_ci(0.9).high
    assert (result.error, result.bound, result.m) == pytest.approx((mistakes / n, exact, n))


@pytest.mark.parametrize(("sizes", "better"), [([40, 960], 0), ([100] * 10, 1)])
def test_a_balanced_limit_is_the_better_of_two_that_share_delta(sizes, better):
    k, labels = len(sizes), np.repeat(np.arange(len(sizes)), sizes)
    predicted = np.where(np.random.default_rng(0).random(1000) < 0.3, (labels + 1) % k, labels)
    head = fb.holdout_bound(predicted, labels, balanced=True, delta=0.2)
    wrong = [predicted[labels == c] != c for c in range(k)]
    q = np.mean([w.mean() for w in wrong])
    tests = [binomtest(w.sum(), len(w), alternative="less") for w in wrong]
    exact = np.mean([test.proportion_ci(1 - 0.1 / k).high for test in tests])
    budget = np.log(1 / 0.1) / (k * min(map(len, wrong)))
    chernoff = brentq(lambda p: entropy([q, 1 - q], [p, 1 - p]) - budget, q, 0.999)
    assert np.argmin([exact, chernoff]) == better
    assert (head.error, head.bound) == pytest.approx((q, min(exact, chernoff)))


def test_a_class_of_one_row_is_learned_and_counts_as_all_wrong_in_the_limit_alone():
    labels = np.r_[np.arange(400) % 2, 2]
    head = fb.fit_head(np.eye(3)[labels] + 0.5, labels, balanced=True)
    assert head.classes == (0, 1, 2) and head.error == 0
    assert head.bound == pytest.approx((2 * (1 - (0.05 / 6) ** (1 / 80)) + 1) / 3)


def test_the_bound_is_clopper_and_pearsons():
    head = fb.fit_head(*two_normals(np.random.default_rng(0), 500), delta=0.1, holdout=0.3)
    test = binomtest(round(head.error * 150), 150, alternative="less")
    assert head.m == 150 and head.bound == pytest.approx(test.proportion_ci(0.9).high)


@pytest.mark.parametrize(("balanced", "share"), [(False, 0.5), (True, 0.5), (True, 0.15)])
def test_the_bound_rarely_fails_but_would_with_less_allowance(balanced, share):
    random, delta, found = np.random.default_rng(0), 0.2, []
    for _ in range(120):
        head = fb.fit_head(
            *two_normals(random, 200, share), delta=delta, balanced=balanced, rng=random
        )
        found.append((head.error, head.bound, class_risks(head).mean()))
    errors, bounds, risks = np.transpose(found)
    allowed = binom.ppf(0.99, 120, delta)
    assert np.sum(bounds < risks) <= allowed < np.sum(errors + (bounds - errors) / 20 < risks)


def test_a_balanced_head_holds_out_some_of_every_small_class():
    random, labels = np.random.default_rng(0), np.arange(200) % 50
    features = random.normal(size=(200, 64)) + 10 * random.normal(size=(50, 64))[labels]
    head = fb.fit_head(features, labels, balanced=True)
    assert (head.error, head.m, len(head.classes)) == (0, 100, 50) and head.bound < 0.05


def test_a_balanced_head_finds_a_rare_class():
    rows = two_normals(np.random.default_rng(0), 5000, share=0.02)
    plain, balanced = fb.fit_head(*rows), fb.fit_head(*rows, balanced=True)
    assert class_risks(plain)[1] > 0.7 and "balanced=True" in plain.cautions[0]
    assert class_risks(balanced).mean() == pytest.approx(norm.cdf(-1), abs=0.01)
    assert balanced.cautions == () and "balanced error bound" in str(balanced)


def test_labels_that_can_be_memorized_are_not_certified():
    random = np.random.default_rng(0)
    head = fb.fit_head(random.normal(size=(100, 200)), random.integers(2, size=100), delta=0.001)
    assert head.bound > 0.5 and "no better than guessing" in " ".join(str(head).split())


def test_every_held_out_row_wrong_gives_a_bound_of_one():
    assert fb.fit_head(np.arange(20), np.arange(20)).bound == 1


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_head_is_as_good_as_a_tuned_logistic_regression():
    encoders, labels = fb.datasets.embeddings("subjectivity")
    features = encoders["minilm"]
    head = fb.fit_head(features[:1000], labels[:1000])
    tuned = LogisticRegressionCV(Cs=5, cv=3).fit(features[:600], labels[:600])
    answers = head.predict(features[1000:])
    assert np.mean(answers == labels[1000:]) > tuned.score(features[1000:], labels[1000:]) - 0.02
    assert np.array_equal(answers, (features[1000:] @ head.weights.T + head.biases).argmax(axis=1))


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e6), (-3, 40)])
def test_scale_and_offset_do_not_matter(scale, offset):
    features, labels = two_normals(np.random.default_rng(0), 300)
    moved = scale * features + offset
    answers = fb.fit_head(features, labels).predict(features)
    assert np.array_equal(fb.fit_head(moved, labels).predict(moved), answers)


@pytest.mark.parametrize(
    ("load", "most"), [(load_wine, 0.045), (load_breast_cancer, 0.035), (load_digits, 0.05)]
)
def test_raw_tables_need_no_preparation(load, most):
    (features, labels), errors = load(return_X_y=True), []
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(len(labels))
        fresh, given = np.split(order, [len(labels) // 3])
        head = fb.fit_head(features[given], labels[given])
        errors.append(np.mean(head.predict(features[fresh]) != labels[fresh]))
    assert np.mean(errors) < most


def test_the_other_calls_share_the_head_that_needs_no_preparation():
    features, labels = load_wine(return_X_y=True)
    assert fb.check_labels(features, labels).suspects == ()
    encoders = {"two": features[:, [0, 6]], "all": features}
    assert fb.compare(encoders, labels, head="linear").ranking == ["all", "two"]


def test_the_penalty_settles_on_a_steep_spectrum():
    random = np.random.default_rng(0)
    unscaled = random.normal(size=(5000, 256))
    labels = unscaled @ random.normal(size=256) > 0
    features = unscaled / np.arange(1, 257) @ np.linalg.qr(random.normal(size=(256, 256)))[0]
    head = fb.fit_head(features[:2500], labels[:2500])
    assert np.mean(head.predict(features[2500:]) != labels[2500:]) < 0.105


@pytest.mark.parametrize("placeholder", [-9999, 0])
def test_placeholder_rows_do_not_spoil_the_head(placeholder):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=8000)
    features = random.normal(size=(8000, 16)) + 3.3 * np.outer(labels, np.eye(16)[0])
    features[:2000:10] = placeholder
    head = fb.fit_head(features[:2000], labels[:2000])
    assert head.n_sources is None
    # The least possible error is 0.05. Zeros lie inside one class, where they act as wrong labels.
    assert np.mean(head.predict(features[2000:]) != labels[2000:]) < 0.07


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("names", [["no", "yes"], [7, 3, 5]])
def test_every_documented_use_gives_the_answers_of_predict(names, normalize):
    codes = np.arange(300) % len(names)
    features = (np.random.default_rng(0).normal(size=(300, 3)) + np.eye(3)[codes] + 2) * [1, 50, 9]
    frame = pd.DataFrame(features, columns=["a", "b", "c"])
    head = fb.fit_head(frame, np.array(names)[codes], normalize=normalize)
    answers, scores = head.predict(frame), head.scores(frame[["c", "a", "b"]])
    rows = features / np.linalg.norm(features, axis=1, keepdims=True) if normalize else features
    assert scores == pytest.approx(rows @ head.weights.T + head.biases)
    assert np.array_equal(np.array(head.classes)[scores.argmax(axis=1)], answers)
    pipeline = pickle.loads(pickle.dumps(head.to_sklearn()))
    assert np.array_equal(pipeline.predict(frame), answers)
    assert pipeline.predict_proba(frame) == pytest.approx(softmax(scores, axis=1))
    with pytest.raises(ValueError, match="feature names"):
        pipeline.predict(frame[["c", "a", "b"]])


def test_no_rows_get_no_answers():
    rows = two_normals(np.random.default_rng(0), 100)
    assert fb.fit_head(*rows).scores(np.empty((0, 1))).shape == (0, 2)
    assert fb.fit_head(*rows).predict([]).shape == fb.certify(*rows).predict([]).shape == (0,)


def test_the_holdout_bound_counts_one_row_of_each_group():
    groups = np.r_[np.zeros(900, int), 1:101]  # the one large group is all wrong
    result = fb.holdout_bound(groups == 0, np.zeros(1000, bool), groups=groups)
    assert (result.m, result.error) == (101, pytest.approx(1 / 101))
    assert "a row from a new group" in " ".join(str(result).split())


def test_the_holdout_bound_refuses_answers_that_it_cannot_pair_with_the_labels():
    labels = pd.Series(["cat", "dog", "cat"])
    for predicted, cause in [
        (["cat"], "differ in length"),
        ([0, 1, 0], "no value in predicted"),
        (labels[::-1], "index"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fb.holdout_bound(predicted, labels)
    with pytest.raises(ValueError, match="at least 1 row"):
        fb.holdout_bound([], [])
