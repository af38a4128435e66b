from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from featbounds import datasets
from featbounds.lab import contest

PAIRS = list(combinations(range(6), 2))


def test_a_split_is_scaled_by_its_scoring_rows_alone():
    rng = np.random.default_rng(0)
    features, labels, scoring = rng.normal(size=(60, 3)), np.arange(60) % 3, np.arange(60) < 30
    task = contest.split(features, labels, (2, 0), scoring)
    moved = contest.split(features + 5 * ~scoring[:, None], labels, (2, 0), scoring)
    assert task.x.mean(axis=0) == pytest.approx(0)
    assert np.sum(task.x**2) == pytest.approx(20)
    assert np.array_equal(task.x, moved.x) and not np.allclose(task.x_test, moved.x_test)
    assert task.y.tolist() == task.y_test.tolist() == [0, 1] * 10


@pytest.mark.parametrize("scoring_rows", [1, 4])
def test_a_split_needs_every_class_and_a_test_row(scoring_rows):
    with pytest.raises(ValueError, match="scoring rows of each class"):
        contest.split(np.eye(4), np.arange(4) % 2, [0, 1], np.arange(4) < scoring_rows)


def test_a_table_has_tasks_down_encoders_across_and_no_rounding_error():
    rng = np.random.default_rng(0)
    encoders = {"wide": rng.random((12, 5)), "narrow": rng.random((12, 2))}
    data = datasets.Embedded(encoders, np.arange(12) % 3)

    def measure(task):
        return {"size": task.x.size, "scale": np.sum(task.x**2) / len(task.y) / 3}

    table = contest.tabulate(measure, data, [(0, 1), (0, 1, 2)], np.arange(12) < 6)
    assert table["size"].tolist() == [[20, 8], [30, 12]]
    assert np.ptp(table["scale"]) == 0


def test_the_record_uses_no_task_that_shares_a_class_or_is_left_out():
    has_zero = np.array([0 in pair for pair in PAIRS])
    accuracy = has_zero[:, None] * 1.0
    record = contest.by_record(accuracy, PAIRS, np.arange(len(PAIRS)))
    assert np.array_equal(record[:, 0], np.where(has_zero, 0, 3 / 6))
    assert not contest.by_record(accuracy, PAIRS, np.flatnonzero(~has_zero)).any()


def test_a_sum_of_class_effects_gets_students_interval_for_the_classes():
    effects = np.random.default_rng(0).normal(size=6)
    values = effects[np.array(PAIRS)].mean(axis=1)
    value, noise = contest.class_jackknife(lambda kept: values[kept].mean(), PAIRS)
    expected = stats.ttest_1samp(effects, 0).confidence_interval()
    assert (value - noise, value + noise) == pytest.approx(tuple(expected))


def test_the_interval_covers_where_independent_tasks_would_not():
    rng, tasks = np.random.default_rng(0), list(combinations(range(10), 2))
    trials = rng.normal(size=(500, 10))[:, tasks].sum(axis=2) + rng.normal(size=(500, 45))
    value, noise = np.transpose(
        [contest.class_jackknife(lambda kept, row=row: row[kept].mean(), tasks) for row in trials]
    )
    assert 0.93 < np.mean(np.abs(value) <= noise) < 0.985
    assert np.mean(np.abs(value) <= stats.t.ppf(0.975, 44) * stats.sem(trials, axis=1)) < 0.7


def test_an_estimate_prints_no_negative_zero():
    assert str(contest.Estimate(-1e-17, 0.251)) == "0.00 ± 0.25"
