import tracemalloc

import numpy as np
import pytest

import featbounds as fb


def clusters(n, seed=0, apart=9):
    labels = np.arange(n) % 3
    return np.random.default_rng(seed).normal(size=(n, 4)) + apart * np.eye(4)[labels], labels


def test_every_row_is_scored_though_the_judges_learn_from_a_sample():
    features, labels = clusters(3000)
    wrong = np.arange(0, 3000, 60)
    labels[wrong] = 1
    result = fb.check_labels(features, labels, max_rows=600)
    assert result.scores.shape == (3000,) and np.isfinite(result.scores).all()
    assert sorted(s[:3] for s in result.suspects) == [(row, 1, 0) for row in wrong]
    assert "50 suspects among 3,000 rows" in " ".join(str(result).split())


def test_suspects_are_the_rows_above_three_quarters_in_the_order_of_their_scores():
    result = fb.check_labels(*clusters(600, apart=2))
    rows = [s.row for s in result.suspects]
    assert len(rows) > 5 and set(rows) == set(np.flatnonzero(result.scores > 0.75))
    assert np.all(np.diff(result.scores[rows]) < 0)


def test_most_flipped_labels_of_real_images_come_first():
    encoders, truth = fb.datasets.embeddings("fashion")
    random, labels = np.random.default_rng(0), truth.copy()
    wrong = random.choice(2000, 100, replace=False)
    labels[wrong] = (truth[wrong] + random.integers(1, 10, 100)) % 10
    scores = fb.check_labels(encoders["resnet-50"], labels).scores
    assert np.isin(np.argsort(-scores)[:100], wrong).mean() > 0.75


def test_a_label_that_only_the_neighbours_can_fault_is_found():
    # No linear head separates opposite corners.
    corners = np.random.default_rng(0).integers(2, size=(400, 2))
    labels = corners.sum(axis=1) % 2
    labels[:4] ^= 1
    features = 9 * corners + np.random.default_rng(1).normal(size=(400, 2))
    assert sorted(s.row for s in fb.check_labels(features, labels).suspects) == [0, 1, 2, 3]


@pytest.mark.parametrize("apart", [0, 1, 3])
def test_a_rare_class_is_not_suspect_for_being_rare(apart):
    labels = np.arange(5000) < 100
    features = np.random.default_rng(0).normal(size=(5000, 8)) + apart * np.outer(
        labels, np.eye(8)[0]
    )
    rows = np.array([s.row for s in fb.check_labels(features, labels).suspects])
    assert np.sum(rows < 100) <= 10 and np.sum(rows >= 100) <= 10


def test_a_row_wrongly_put_in_a_rare_class_is_still_found():
    labels = np.arange(2000) < 40
    features = np.random.default_rng(0).normal(size=(2000, 8)) + 6 * np.outer(labels, np.eye(8)[0])
    labels[[500, 900]] = True
    assert {s.row for s in fb.check_labels(features, labels).suspects} == {500, 900}


def test_a_class_of_one_row_cannot_be_judged():
    features, labels = clusters(200)
    labels[5] = 9
    result = fb.check_labels(features, labels)
    assert result.scores[5] == 0.5 and result.suspects == ()


def test_tied_neighbours_all_vote():
    # Two points, each with 90 rows of one label and 10 of the other, sorted by label.
    features, labels = np.repeat([0, 1, 0, 1], [90, 10, 10, 90]), np.repeat(["a", "b"], 100)
    suspects = fb.check_labels(features, labels).suspects
    assert sorted(s.row for s in suspects) == list(range(90, 110))
    assert [s.vote for s in suspects] == pytest.approx([0.9] * 20, abs=0.04)


def test_copies_of_a_wrong_label_cannot_vouch_for_each_other_within_a_group():
    features, labels = clusters(120)
    labels[0], groups = 1, np.repeat(np.arange(120), 30)
    rows = features[groups], labels[groups]
    assert fb.check_labels(*rows, groups=range(3600)).scores[:30].max() < 0.95
    for options in ({"groups": groups}, {}, {"max_rows": 1200}):
        result = fb.check_labels(*rows, **options)
        assert sorted(s.row for s in result.suspects) == list(range(30))
        assert result.scores[:30].min() > 0.95


def test_a_memory_map_is_never_converted_whole(tmp_path):
    stored = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.float32, (30_000, 512))
    stored[:, 0] = np.arange(30_000) / 7
    tracemalloc.start()
    fb.check_labels(stored, np.arange(30_000) // 15_000, max_rows=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < stored.nbytes / 4


@pytest.mark.parametrize("classes", [2, 3])
def test_a_one_way_flow_of_labels_is_found(classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=2000)
    features = random.normal(size=(2000, 8)) + 5 * np.eye(8)[truth]
    wrong = (truth == 0) & (random.random(2000) < 0.4)
    rows = [s.row for s in fb.check_labels(features, np.where(wrong, 1, truth)).suspects]
    assert wrong[rows].sum() > 0.85 * wrong.sum() and wrong[rows].mean() > 0.98


@pytest.mark.parametrize(("share", "apart"), [(0.5, 1), (0.35, 1), (0.2, 1.5)])
def test_overlap_is_not_taken_for_a_flow(share, apart):
    random = np.random.default_rng(0)
    labels = random.random(2000) < share
    features = random.normal(size=(2000, 8)) + apart * np.outer(labels, np.eye(8)[0])
    assert len(fb.check_labels(features, labels).suspects) < 0.06 * 2000


def test_a_small_cluster_that_no_line_can_reach_is_not_suspect():
    sizes = [500, 500, 30]
    features = np.random.default_rng(0).normal(size=1030) + np.repeat([0, 10, 20], sizes)
    assert fb.check_labels(features, np.repeat([0, 1, 0], sizes)).suspects == ()


def test_renaming_the_classes_changes_no_score():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=203)
    x = rng.normal(size=(203, 5)) + 1.5 * np.eye(5)[y]
    renamed = np.array(["zebra", "ant", "mole"])[y]
    assert fb.check_labels(x, renamed).scores == pytest.approx(fb.check_labels(x, y).scores)
