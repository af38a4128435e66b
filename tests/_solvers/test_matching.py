from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from featbounds._solvers import matching
from featbounds.lab.optimum import least_ramp_risk


@pytest.fixture(params=range(24))
def problem(request):
    """Gaps and labels: two to four unequal classes, and every other time on a grid, for ties."""
    rng = np.random.default_rng(request.param)
    n, classes = rng.integers(4, 40), 2 + request.param % 3
    points = rng.integers(4, size=(n, 2)) if request.param % 2 else 3 * rng.random((n, 2))
    labels = rng.choice(classes, n, p=rng.dirichlet(np.full(classes, 3)))
    return gaps_of(points, labels, rng.choice([0.5, 1, 1.5, 3])), labels


def gaps_of(points, labels, slope):
    return np.maximum(2 - slope * cdist(points, points), 0) * (labels[:, None] != labels)


def test_assignment_and_row_losses_both_reach_the_linear_programs_value(problem):
    gaps, labels = problem
    costs, each = np.minimum(gaps, 1), np.eye(len(gaps))
    i, j = np.triu_indices(len(gaps), 1)
    least = linprog(np.ones(len(gaps)), A_ub=-each[i] - each[j], b_ub=-costs[i, j]).fun

    pairs, solutions = matching.solve(gaps, labels)
    assert all(len(set(column)) == len(pairs) for column in pairs.T)
    assert (costs[tuple(pairs.T)] > 0).all()
    assert costs[tuple(pairs.T)].sum() / 2 == pytest.approx(least, abs=1e-7)
    for losses in solutions:
        assert losses.sum() == pytest.approx(least, abs=1e-7)
        assert (losses[:, None] + losses >= costs - 1e-9).all()


def test_rounded_losses_are_reachable_and_at_most_doubled(problem):
    gaps, labels = problem
    solutions = matching.solve(gaps, labels)[1]
    losses = matching.round_losses(gaps, labels, solutions)
    kept = losses < 1
    assert ((losses[:, None] + losses >= gaps - 1e-9)[np.ix_(kept, kept)]).all()
    assert losses.sum() <= np.where(solutions[0] < 0.5 - 1e-9, solutions[0], 1).sum() + 1e-9
    assert losses.sum() <= len(labels) - np.bincount(labels).max() + 1e-9


@pytest.mark.parametrize(
    ("points", "labels"),
    [
        pytest.param([0, 1.75, 2.5], [1, 0, 2], id="give up a row above one half"),
        pytest.param([0, 1.25, 2, 3.5], [0, 1, 0, 1], id="give up a row at one half"),
        pytest.param([0, 1, 1.25, 1.75, 1.75, 3, 4], [1, 0, 2, 2, 1, 1, 0], id="keep those below"),
        pytest.param([0, 0.5, 0.5, 0.5, 1.75], [2, 2, 0, 1, 0], id="keep rows greedily"),
    ],
)
def test_rounding_reaches_the_integer_optimum_where_one_choice_decides(points, labels):
    points, labels = np.c_[points], np.array(labels)
    gaps = gaps_of(points, labels, 1)
    losses = matching.round_losses(gaps, labels, matching.solve(gaps, labels)[1])
    assert losses.mean() == pytest.approx(least_ramp_risk(points, labels, slope=1), abs=1e-5)


def test_row_losses_do_not_depend_on_the_order_of_rows(problem):
    gaps, labels = problem
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = matching.solve(gaps[np.ix_(order, order)], labels[order])[1][0]
    assert shuffled == pytest.approx(matching.solve(gaps, labels)[1][0][order], abs=1e-9)


def test_assignment_is_the_best_of_all_permutations():
    labels = np.arange(6) % 3
    gaps = gaps_of(2 * np.random.default_rng(0).random((6, 2)), labels, 1.5)
    costs = np.minimum(gaps, 1)
    best = max(costs[range(6), partner].sum() for partner in permutations(range(6)))
    assert costs[tuple(matching.solve(gaps, labels)[0].T)].sum() == pytest.approx(best)


def test_prices_cover_a_pair_that_barely_conflicts():
    labels = np.array([0, 1, 0])
    gaps = gaps_of([[0], [2 - 1e-9], [3.5]], labels, 1)
    for losses in matching.solve(gaps, labels)[1]:
        assert (losses[:, None] + losses >= gaps - 1e-12).all()


def test_prices_travel_along_a_chain_longer_than_one_chunk():
    steps = np.linspace(1.2, 1.8, 600)
    labels = np.arange(601) % 2
    gaps = gaps_of(np.r_[0, steps.cumsum()][:, None], labels, 1)
    for losses in matching.solve(gaps, labels)[1]:
        assert losses.sum() == pytest.approx((2 - steps[::2]).sum())
        assert (losses[:-1] + losses[1:] >= 2 - steps - 1e-9).all()
