import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from featbounds._core.pairs import ALL, Pairs

VALUES = st.sampled_from([0, 0.1, 0.2, 0.3, 1 / 3, 1e-9, -7.5, 1e6, 1e6 + 0.1])
TABLES = arrays(float, st.tuples(st.integers(2, 30), st.integers(1, 6)), elements=VALUES)


@given(TABLES)
def test_distances_keep_eight_digits_and_exact_zeros(table):
    np.testing.assert_allclose(Pairs(table).distances(ALL), cdist(table, table), rtol=1e-8)


@given(TABLES, st.integers(0, 899))
def test_within_agrees_with_cdist_at_a_tie(table, pick):
    direct = cdist(table, table)
    radius = direct.flat[pick % direct.size]
    rows = slice(1, len(table))
    assert np.array_equal(Pairs(table).within(rows, radius), direct[rows] <= radius)


@given(TABLES | TABLES.map(lambda table: np.sign(table - 0.25)))
def test_neighbours_are_in_cdist_order_with_its_ties(table):
    direct = cdist(table, table)
    np.fill_diagonal(direct, -1)
    order, ends = Pairs(table).neighbours(ALL)
    assert np.array_equal(np.take_along_axis(direct, order, axis=1), np.sort(direct)[:, 1:])
    assert all(len(set(row)) == len(table) - 1 for row in order)
    assert np.array_equal(ends, np.diff(np.sort(direct)[:, 1:], append=np.inf) > 0)


def test_opposite_corners_are_within_a_large_radius():
    corners = np.array([[0.999] * 4, [-0.999] * 4])
    assert Pairs(corners).within(ALL, 4).all() and Pairs(corners).within(ALL, np.inf).all()


def test_ties_survive_rounding_errors_that_add_up_over_many_columns():
    table = np.repeat(np.random.default_rng(0).random((8, 1)), 4000, axis=1)
    direct, pairs = cdist(table, table), Pairs(table)
    for radius in np.r_[direct.ravel(), np.nextafter(direct.ravel(), 0)]:
        assert np.array_equal(pairs.within(ALL, radius), direct <= radius)


@pytest.mark.parametrize("kind", ["copies", "binary", "one huge cell"])
def test_ties_and_outliers_leave_few_distances_to_recompute(kind, monkeypatch):
    table = np.random.default_rng(0).normal(size=(200, 100))
    if kind == "copies":
        table[100:] = table[:100]
    elif kind == "binary":
        table = (table > 0) * 1.0
    else:
        table[3, 3] = 1e9
    direct, recomputed, compute = cdist(table, table), [], Pairs._direct
    np.fill_diagonal(direct, -1)
    monkeypatch.setattr(Pairs, "_direct", lambda *a: recomputed.extend(a[3]) or compute(*a))
    order, ends = Pairs(table).neighbours(ALL)
    assert len(recomputed) <= 200
    assert np.array_equal(np.take_along_axis(direct, order, axis=1), np.sort(direct)[:, 1:])
    assert np.array_equal(ends, np.diff(np.sort(direct)[:, 1:], append=np.inf) > 0)
