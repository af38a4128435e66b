from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist

from featbounds import loss_floor
from featbounds.lab.optimum import least_ramp_risk, matching_floor


def search_over_scores(points, labels, lipschitz, beta, one_score):
    """The same optimum from the definitions alone: the unknowns are the scores themselves."""
    n, columns = len(labels), 1 if one_score else 3
    unknowns = np.eye(n * columns + 2 * n)
    score = unknowns[: n * columns].reshape(n, columns, -1)
    loss, given_up = unknowns[-2 * n : -n], unknowns[-n:]
    rules = [LinearConstraint(loss - given_up, lb=0)]
    for i, j in permutations(range(n), 2):
        reach = lipschitz * np.linalg.norm(points[i] - points[j])
        rules.append(LinearConstraint(score[i] - score[j], ub=reach))
    for i, y in enumerate(labels):
        leads = (2 * y - 1) * score[i] if one_score else score[i, y] - np.delete(score[i], y, 0)
        rules.append(LinearConstraint(loss[i] + beta * leads + 20 * given_up[i], lb=1))
    sizes = [n * columns, n, n]
    return milp(
        loss.mean(axis=0),
        constraints=rules,
        integrality=np.repeat([0, 0, 1], sizes),
        bounds=Bounds(np.repeat([-np.inf, 0, 0], sizes), np.repeat([np.inf, 1, 1], sizes)),
        options={"mip_rel_gap": 0},
    ).fun


@pytest.mark.parametrize("one_score", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_a_search_over_the_scores(seed, one_score):
    rng = np.random.default_rng(seed)
    points, labels = rng.random((6, 2)), rng.integers(2 if one_score else 3, size=6)
    lipschitz, beta = rng.uniform(0.3, 2), rng.uniform(1, 2)
    found = least_ramp_risk(points, labels, slope=lipschitz * beta * (1 if one_score else 2))
    expected = search_over_scores(points, labels, lipschitz, beta, one_score)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("distance", "lost"), [(0, 1), (1, 1), (1.25, 0.75), (2, 0), (3, 0)])
def test_the_lighter_of_two_rows_takes_the_loss(distance, lost):
    risk = least_ramp_risk([[0], [distance]], [0, 1], slope=1, masses=[0.8, 0.2])
    assert risk == pytest.approx(0.2 * lost, abs=1e-6)


def test_one_class_loses_nothing():
    assert least_ramp_risk([[0], [0]], [4, 4], slope=1) == 0


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_the_matching_floor_is_the_best_permutation(classes, seed):
    points, labels = np.random.default_rng(seed).random((5, 2)), np.arange(5) % classes
    distances = cdist(points, points)
    forced = np.clip(2 - 2.5 * distances, 0, 1) * (labels[:, None] != labels)
    best = max(forced[range(5), partners].sum() for partners in permutations(range(5))) / 10
    package = loss_floor(points, labels, lipschitz=1.25, scores="per-class").matching
    assert matching_floor(distances, labels, slope=2.5) == pytest.approx(best) == package


def test_enemies_far_apart_force_no_loss():
    assert matching_floor(np.array([[0, 5], [5, 0]]), np.array([0, 1]), slope=1) == 0
