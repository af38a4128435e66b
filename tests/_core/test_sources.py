"""Rows that share a source are found, and independent rows are left alone."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_moons

import featbounds as fb
from featbounds._core.sources import find_sources, merge_sources, one_row_each


def copied(sources=60, copies=5, columns=16, noise=0.09, classes=2, shuffled=True):
    random, truth = np.random.default_rng(0), np.repeat(np.arange(sources), copies)
    truth = random.permutation(truth) if shuffled else truth
    features = random.normal(size=(sources, columns))[truth]
    return features + noise * random.normal(size=features.shape), truth % classes, truth


def assert_found(features, labels, truth):
    """Hardly any source is split, and few are merged."""
    found, n_sources = find_sources(features, labels), len(set(truth))
    split = sum(len(set(found[truth == source])) > 1 for source in set(truth))
    assert split <= 0.03 * n_sources and len(set(found)) >= 0.75 * n_sources


def assert_independent(features, labels):
    found = find_sources(np.asarray(features, float), labels)
    assert found.tolist() == list(range(len(labels)))


@pytest.mark.parametrize(
    "shape",
    [
        {"copies": 2, "noise": 0},
        {"copies": 2, "noise": 1e-7},
        {"copies": 2, "noise": 0.2, "columns": 32},
        {"noise": 0.5, "columns": 96},
        {"sources": 300, "copies": 10, "classes": 10},
        {"sources": 60, "copies": 10, "classes": 20},
        {"sources": 30, "copies": 60},
        {"columns": 2, "noise": 1e-4},
        {"sources": 150, "copies": 8, "columns": 96, "noise": 1, "shuffled": False},
    ],
    ids=str,
)
def test_copies_and_runs_are_found_in_many_shapes(shape):
    assert_found(*copied(**shape))


@pytest.mark.parametrize(("noise", "shuffled"), [(0.1, True), (0.5, False)])
def test_noisy_copies_of_real_images_are_found(noise, shuffled):
    encoders, labels = fb.datasets.embeddings("fashion")
    images, random = encoders["resnet-50"], np.random.default_rng(0)
    truth = random.permutation(1000) // 5 if shuffled else np.arange(1000) // 5
    features = images[truth] + noise * images.std(axis=0) * random.normal(size=(1000, 96))
    assert_found(features, labels[truth], truth)


@pytest.mark.parametrize("labels", [np.arange(20) % 2, np.arange(20) // 10])
def test_overlapping_windows_are_joined_into_their_recordings(labels):
    signals, truth = np.random.default_rng(0).normal(size=(20, 69, 32)), np.arange(1000) // 50
    windows = np.lib.stride_tricks.sliding_window_view(signals, 20, axis=1).mean(axis=-1)
    assert_found(windows.reshape(1000, 32), labels[truth], truth)


def test_one_long_recording_is_cut_so_that_some_of_it_can_be_held_out():
    walk = np.random.default_rng(0).normal(size=(1000, 16)).cumsum(axis=0)
    found = find_sources(walk, np.zeros(1000, int))
    assert 10 <= len(set(found)) <= 20


def test_the_units_of_the_columns_do_not_hide_copies():
    features, labels, truth = copied()
    assert_found(features * np.logspace(-100, -92, 16), labels, truth)


def test_equal_rows_share_a_source_though_their_labels_differ():
    features, _, truth = copied(copies=2, noise=0)
    assert_found(features, np.random.default_rng(1).integers(2, size=120), truth)


@pytest.mark.parametrize("task", fb.datasets.TASK_CLASSES)
def test_the_shipped_embeddings_are_independent_even_sorted_by_label(task):
    encoders, labels = fb.datasets.embeddings(task)
    order = np.argsort(labels, kind="stable")
    for features in encoders.values():
        assert_independent(features, labels)
        assert_independent(features[order], labels[order])


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer, load_digits])
def test_the_tables_of_scikit_learn_are_independent(load):
    assert_independent(*load(return_X_y=True))


@pytest.mark.parametrize("columns", [1, 2, 5, 50])
@pytest.mark.parametrize(("n", "classes"), [(100, 2), (1000, 3), (1000, 50), (200, 50)])
@pytest.mark.parametrize("apart", [0, 1e3])
def test_a_class_is_not_a_source_however_tight(columns, n, classes, apart):
    random, labels = np.random.default_rng(0), np.arange(n) % classes
    centres = random.normal(size=(classes, columns))
    assert_independent(random.normal(size=(n, columns)) + apart * centres[labels], labels)


@pytest.mark.parametrize(("variables", "levels"), [(1, 20), (2, 30), (3, 10), (5, 10)])
def test_one_hot_rows_are_equal_by_chance(variables, levels):
    values = np.random.default_rng(0).integers(levels, size=(1000, variables))
    assert_independent(np.eye(levels)[values].reshape(1000, -1), values[:, 0] % 2)


@pytest.mark.parametrize("placeholder", [0, -9999])
def test_placeholders_are_not_copies(placeholder):
    features = np.random.default_rng(0).normal(size=(500, 8))
    features[100:150] = placeholder
    assert_independent(features, np.arange(500) % 2)


def test_other_independent_rows_are_left_alone():
    random = np.random.default_rng(0)
    dice, labels = random.integers(6, size=(500, 2)), random.integers(2, size=500)
    assert_independent(dice, dice[:, 0])
    assert_independent(*make_moons(500, noise=0.05, random_state=0))
    assert_independent(np.sort(random.normal(size=(500, 1)), axis=0), labels)
    assert_independent(np.c_[np.eye(6)[dice[:, 1]], random.normal(size=(500, 3))], labels)


def test_partitions_are_merged_through_shared_rows():
    merged = merge_sources([np.array([0, 0, 1, 2, 3]), np.array([0, 1, 1, 2, 3])])
    assert merged.tolist() == [0, 0, 0, 1, 2]


def test_the_row_of_each_source_is_a_random_one():
    rows = one_row_each(np.arange(900) // 3, np.random.default_rng(0))
    assert np.array_equal(rows // 3, np.arange(300))
    assert np.bincount(rows % 3) == pytest.approx([100] * 3, abs=30)
