"""Every call about new rows keeps a source on one side of each split, and says so."""

import numpy as np
import pytest
from scipy.stats import binom, norm

import featbounds as fb
from featbounds._core.sample import read_sample, read_sources
from featbounds._core.splits import training_rows


def dependent(random, sources=60, copies=5, columns=48, noise=0.1, signal=0.0):
    """Shuffled noisy copies. A source of class ±1 is standard normal about ±signal in column 0."""
    groups = random.permutation(np.repeat(np.arange(sources), copies))
    labels = random.choice([-1, 1], sources)[groups]
    features = random.normal(size=(sources, columns))[groups]
    features += noise * random.normal(size=features.shape)
    features[:, 0] += signal * labels
    return features, labels, groups


def writers(random, count=100, each=30):
    """Ten classes, to which each writer adds a style."""
    groups, labels = np.repeat(np.arange(count), each), random.integers(10, size=count * each)
    centres = 0.55 * np.random.default_rng(9).normal(size=(10, 40))
    styles = 0.6 * random.normal(size=(count, 40))
    return centres[labels] + styles[groups] + random.normal(size=(len(labels), 40)), labels, groups


def words(result):
    return " ".join(str(result).split())


ERRORS = {
    "fit_head": lambda *rows, **k: fb.fit_head(*rows, **k).bound,
    "certify": lambda *rows, **k: fb.certify(*rows, **k).draw().bound,
    "nearest": lambda *rows, **k: fb.learning_curve(*rows, **k).error[-1],
    "linear": lambda *rows, **k: fb.learning_curve(*rows, 400, head="linear", **k).error[0],
    "compare": lambda x, y, **k: fb.compare({"a": x}, y, **k).curves["a"].error[-1],
    "report": lambda *rows, **k: fb.report(*rows, **k).head.bound,
}


@pytest.mark.parametrize("call", ERRORS)
def test_copies_of_pure_noise_look_learnable_only_if_declared_independent(call):
    features, labels, groups = dependent(np.random.default_rng(0), copies=10, columns=100)
    assert ERRORS[call](features, labels, groups=range(600)) < 0.3
    assert ERRORS[call](features, labels, groups=groups) > 0.35
    assert ERRORS[call](features, labels) > 0.35


@pytest.mark.parametrize("given", [True, False])
def test_the_bound_rarely_fails_on_copies_but_would_with_less_allowance(given):
    random, delta, found = np.random.default_rng(0), 0.2, []
    for _ in range(60):
        features, labels, groups = dependent(random, columns=16, signal=1)
        head = fb.fit_head(features, labels, delta=delta, groups=groups if given else None)
        slope, bias = np.diff(head.weights, axis=0)[0], np.diff(head.biases)[0]
        spread = np.hypot(1, 0.1) * np.linalg.norm(slope)
        risk = norm.sf(np.array([slope[0] + bias, slope[0] - bias]) / spread).mean()
        found.append((head.error, head.bound, risk))
    errors, bounds, risks = np.transpose(found)
    allowed = binom.ppf(0.95, 60, delta)
    assert np.sum(bounds < risks) <= allowed < np.sum(errors + (bounds - errors) / 20 < risks)


def test_a_result_says_how_many_sources_it_found_and_what_it_promises():
    features, labels, groups = dependent(np.random.default_rng(0))
    found, given = fb.fit_head(features, labels), fb.certify(features, labels, groups=groups)
    assert (found.n_rows, found.n_sources, found.n_groups, found.m) == (300, 60, None, 24)
    assert "300 rows, with 60 sources found" in words(found)
    assert "on a row from a new source" in words(found)
    assert "300 rows in 60 groups" in words(given) and "a row from a new group" in words(given)
    assert (given.m, len(given.prior_rows)) == (30, 150)
    assert "one row each from 60 sources found" in words(fb.learning_curve(features, labels))
    declared = fb.fit_head(features, labels, groups=range(300))
    assert declared.n_sources is None and "on new rows" in words(declared)


def test_descriptions_are_of_the_rows_as_given():
    features, labels, _ = dependent(np.random.default_rng(0))
    assert fb.measure(features, labels, [2]).close_pairs.tolist() == [60 * 10]
    assert fb.report(features, labels).geometry.n_rows == 300


def test_encoders_are_compared_on_the_sources_that_any_of_them_shows():
    random = np.random.default_rng(0)
    features, labels, _ = dependent(random)
    encoders = {"hides them": random.normal(size=(300, 4)), "shows them": features}
    result = fb.compare(encoders, labels, head="linear")
    assert [curve.n_sources for curve in result.curves.values()] == [60, 60]


def test_a_head_and_its_curve_learn_from_every_row_of_a_group():
    features, labels, groups = writers(np.random.default_rng(0))
    fresh, truth, _ = writers(np.random.default_rng(1), count=3000, each=1)
    head = fb.fit_head(features, labels, groups=groups)
    error = np.mean(head.predict(fresh) != truth)
    assert head.m == 40 and error < 0.15  # with one row of each group it is 0.4
    curve = fb.learning_curve(features, labels, 1800, head="linear", groups=groups)
    assert curve.error[0] == pytest.approx(error, abs=0.03)


def test_groups_cost_the_search_for_wrong_labels_nothing():
    random = np.random.default_rng(0)
    features, labels, groups = writers(random)
    wrong = random.choice(3000, 90, replace=False)
    labels[wrong] = (labels[wrong] + random.integers(1, 10, 90)) % 10
    scores = fb.check_labels(features, labels, groups=groups).scores
    assert np.isin(np.argsort(-scores)[:90], wrong).sum() >= 70


@pytest.mark.parametrize("max_rows", [None, 300])
def test_a_large_group_counts_no_more_than_a_small_one(max_rows):
    # Twenty groups of 100 rows are pure noise, and 980 of one row are easy.
    random, groups = np.random.default_rng(0), np.r_[np.arange(2000) // 100, 20:1000]
    labels = random.integers(2, size=2980)
    features = random.normal(size=(2980, 2)) + 9 * ((groups >= 20) * (2 * labels - 1))[:, None]
    head = fb.fit_head(features, labels, groups=groups, max_rows=max_rows)
    assert head.bound < 0.08 < 0.3 < np.mean(head.predict(features) != labels)
    assert "a row from a new group" in words(head)


def test_the_head_depends_on_nothing_that_a_held_out_group_holds():
    features, labels, groups = dependent(np.random.default_rng(0))
    options = {"normalize": False, "max_rows": 150, "groups": groups, "rng": 0}
    sample = read_sources(features, labels, **options)
    held = sample.delegates[:24]
    seen = training_rows(sample, held, np.arange(24, 60))
    assert len(seen) == 150 - 24 and not set(groups[seen]) & set(groups[sample.rows[held]])
    assert np.array_equal(sample.as_given().rows, read_sample(features, labels, **options).rows)

    head = fb.fit_head(features, labels, groups=groups)
    unused = []
    for group in range(60):
        moved = features + 3 * (groups == group)[:, None]
        unused.append(
            np.array_equal(fb.fit_head(moved, labels, groups=groups).weights, head.weights)
        )
    assert sum(unused) == head.m


@pytest.mark.parametrize("seed", range(3))
def test_a_class_that_the_sample_hardly_has_is_topped_up(seed):
    random = np.random.default_rng(seed)
    labels = np.r_[np.full(30, 2), random.integers(2, size=59_970)]
    features = random.normal(size=(60_000, 8)) + 5 * np.eye(8)[labels]
    head = fb.fit_head(features, labels, max_rows=3000, rng=seed)
    rare = random.normal(size=(500, 8)) + 5 * np.eye(8)[2]
    assert head.m == 1200 and np.mean(head.predict(rare) == 2) > 0.9
