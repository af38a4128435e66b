from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

import featbounds as fb
from featbounds._core.sample import read_sample
from featbounds.curves import nearest_curve


def tied_rows(seed, n=8):
    rng = np.random.default_rng(seed)
    return rng.integers(0, [3, 3, 50][seed % 3], (n, 2)), rng.integers(0, 3, n)


def enumerated_error(features, labels, m):
    distances, errors = cdist(features, features), []
    for i in range(len(labels)):
        for chosen in map(list, combinations(np.delete(np.arange(len(labels)), i), m)):
            nearest = distances[i, chosen] == distances[i, chosen].min()
            errors.append(np.mean(labels[chosen][nearest] != labels[i]))
    return np.mean(errors)


@pytest.mark.parametrize("seed", range(9))
def test_curve_equals_enumeration_of_labelled_sets(seed):
    features, labels = tied_rows(seed)
    curve = fb.learning_curve(features, labels)
    assert curve.m.tolist() == list(range(1, 8))
    assert curve.error == pytest.approx([enumerated_error(features, labels, m) for m in curve.m])


def test_ties_survive_an_offset_that_the_matrix_product_cannot_resolve():
    features, labels = tied_rows(0, n=300)
    far = np.r_[features, [[1e9, 0]]] + 1e6
    near = np.r_[features, [[1e2, 0]]]
    labels = np.r_[labels, 0]
    assert fb.learning_curve(far, labels).error[-1] == pytest.approx(
        fb.learning_curve(near, labels).error[-1], abs=1 / 300
    )


def test_curve_matches_a_trained_classifier_on_real_data():
    encoders, labels = fb.datasets.embeddings("fashion")
    features, labels = encoders["resnet-50"][:600], labels[:600]
    rng, errors = np.random.default_rng(0), []
    for _ in range(150):
        train, test = np.split(rng.permutation(600), [50])
        model = KNeighborsClassifier(1).fit(features[train], labels[train])
        errors.append(1 - model.score(features[test], labels[test]))
    noise = np.std(errors) / np.sqrt(len(errors))
    exact = fb.learning_curve(features, labels, 50).error[0]
    assert exact == pytest.approx(np.mean(errors), abs=4 * noise)


def test_budgets_come_back_in_the_order_given():
    features, labels = tied_rows(1)
    full, some = fb.learning_curve(features, labels), fb.learning_curve(features, labels, [5, 2])
    assert some.error.tolist() == full.error[[4, 1]].tolist()


def test_every_budget_that_was_asked_for_is_printed():
    rows = range(200), np.arange(200) // 100
    lines = str(fb.learning_curve(*rows, m=range(40, 160, 5))).splitlines()
    assert [int(line.split()[0]) for line in lines[2:26]] == list(range(40, 160, 5))
    assert len(str(fb.learning_curve(*rows)).splitlines()) < 12


def test_labels_needed_is_the_least_budget_even_if_it_was_not_asked_for():
    features, labels = np.r_[0:10, 100:110], np.repeat([0, 1], 10)
    # The rule errs only if all m labelled rows come from the other cluster.
    exact = np.cumprod([(10 - k) / (19 - k) for k in range(10)])
    curve = fb.learning_curve(features, labels, m=[1])
    assert curve.labels_needed(0.05) == 1 + np.argmax(exact <= 0.05)
    assert curve.labels_needed(0) == 11
    assert fb.learning_curve(range(20), [0, 1] * 10).labels_needed(0.1) is None


@pytest.mark.parametrize("seed", range(6))
def test_left_out_errors_equal_recomputing_without_each_row(seed):
    features, labels = tied_rows(seed, n=12)
    sample = read_sample(features, labels, normalize=False, max_rows=None, rng=0)
    direct = [
        fb.learning_curve(np.delete(features, i, 0), np.delete(labels, i), 4).error[0]
        for i in range(12)
    ]
    assert nearest_curve(sample, jackknife_m=4)[1] == pytest.approx(direct)


@pytest.mark.parametrize("seed", range(4))
def test_the_balanced_curve_averages_the_classes_errors(seed):
    features, labels = tied_rows(seed, n=12)[0], np.repeat([0, 1, 2], [2, 3, 7])
    distances, errors = cdist(features, features), np.zeros(12)
    for i in range(12):
        for chosen in map(list, combinations(np.delete(np.arange(12), i), 2)):
            nearest = distances[i, chosen] == distances[i, chosen].min()
            errors[i] += np.mean(labels[chosen][nearest] != labels[i]) / 55
    sample = read_sample(features, labels, normalize=False, max_rows=None)
    curve, left_out = nearest_curve(sample, jackknife_m=2, balanced=True)
    by_class = [errors[labels == c].mean() for c in range(3)]
    assert curve.error[1] == pytest.approx(np.mean(by_class))
    fewer = ((np.delete(features, i, 0), np.delete(labels, i)) for i in range(12))
    direct = [fb.learning_curve(*rows, 2, balanced=True).error[0] for rows in fewer]
    assert left_out == pytest.approx(direct)
