from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom, binomtest, norm
from sklearn.linear_model import LogisticRegression

import featbounds as fb


def normals(random, n, columns=4):
    labels = random.integers(2, size=n)
    return random.normal(size=(n, columns)) + np.outer(2 * labels - 1, np.eye(columns)[0]), labels


def test_the_curve_falls_to_the_least_possible_error():
    curve = fb.learning_curve(*normals(np.random.default_rng(0), 3000), head="linear")
    assert curve.m.tolist() == [10, 30, 100, 300, 1000, 2400]
    assert curve.error[0] > curve.error[1] > curve.error[2]
    assert abs(curve.error[-1] - norm.cdf(-1)) < curve.noise[-1] < 0.04
    assert f"{curve.error[0]:.3f} +/- {curve.noise[0]:.3f}" in str(curve)


def test_the_forecast_is_near_the_error_of_scikit_learn_on_other_rows():
    encoders, labels = fb.datasets.embeddings("fashion")
    features = encoders["dinov2-small"]
    forecast = fb.learning_curve(features[:1000], labels[:1000], 200, head="linear").error[0]
    errors = []
    for train in np.arange(1000).reshape(5, 200):
        model = LogisticRegression(C=0.01, max_iter=500).fit(features[train], labels[train])
        errors.append(1 - model.score(features[1000:], labels[1000:]))
    assert forecast == pytest.approx(np.mean(errors), abs=0.03)


def test_a_class_between_two_others_is_not_masked_as_least_squares_would_mask_it():
    labels = np.arange(300) % 3
    features = 8 * labels + np.random.default_rng(0).normal(size=300)
    assert fb.learning_curve(features, labels, 150, head="linear").error[0] < 0.02


@pytest.mark.parametrize("m", [10, 160])
def test_the_interval_covers_the_mean_over_data_sets_and_is_not_far_too_wide(m):
    random = np.random.default_rng(0)
    curves = [
        fb.learning_curve(*normals(random, 200), m, head="linear", repeats=8, rng=random)
        for _ in range(80)
    ]
    errors, noises = np.array([(curve.error[0], curve.noise[0]) for curve in curves]).T
    assert np.sum(np.abs(errors - errors.mean()) > noises) <= binom.ppf(0.99, 80, 0.05)
    assert 0.85 < noises.mean() / (1.96 * errors.std()) < 1.6


def test_labels_needed_reads_straight_lines_against_log_m():
    curve = fb.learning_curve(*normals(np.random.default_rng(0), 200), [160, 10], head="linear")
    assert curve.error[0] < curve.error[1]
    curve = replace(curve, error=np.array([0.1, 0.3]))
    assert [curve.labels_needed(e) for e in (0.5, 0.2, 0.1, 0.09)] == [10, 40, 160, None]


def test_many_classes_with_few_rows_each_are_not_penalized_into_guessing():
    random = np.random.default_rng(0)
    labels = random.integers(60, size=1000)
    features = random.normal(size=(1000, 200)) + random.normal(size=(60, 200))[labels] / 2
    linear = fb.learning_curve(features, labels, 180, head="linear", repeats=3)
    assert linear.error[0] < fb.learning_curve(features, labels, 180).error[0]


def test_the_balanced_interval_of_a_rare_class_is_seldom_below_the_least_possible_error():
    random, below = np.random.default_rng(0), 0
    for _ in range(40):
        labels = random.random(1250) < 0.02
        features = random.normal(size=1250) + 3 * labels
        curve = fb.learning_curve(features, labels, 1000, head="linear", balanced=True, rng=random)
        below += curve.error[0] + curve.noise[0] < norm.sf(1.5)
    assert below <= binom.ppf(0.95, 40, 0.05)


def test_with_no_mistake_the_interval_is_wilsons():
    labels = np.arange(200) % 2
    features = np.random.default_rng(0).normal(size=200) + 30 * labels
    curve = fb.learning_curve(features, labels, 100, head="linear", repeats=30)
    wilson = binomtest(0, 200).proportion_ci(method="wilson").high
    assert (curve.error[0], curve.noise[0]) == (0, pytest.approx(wilson))
