from itertools import combinations, compress, product

import numpy as np
import pytest

from featbounds.lab import shattering


@pytest.mark.parametrize("m", [1, 3, 6])
def test_intervals_give_the_patterns_with_one_run_of_ones(m):
    runs = [p for p in product((0, 1), repeat=m) if "0" not in "".join(map(str, p)).strip("0")]
    assert list(map(tuple, shattering.interval_patterns(m))) == runs


def vc_dimension(patterns):
    columns = range(len(patterns[0]))
    return max(
        size
        for size in range(len(columns) + 1)
        for chosen in combinations(columns, size)
        if len({tuple(row[i] for i in chosen) for row in patterns}) == 2**size
    )


def test_largest_classes_match_a_search_one_class_at_a_time():
    patterns, most = list(product((0, 1), repeat=3)), [0] * 4
    for held in list(product((0, 1), repeat=8))[1:]:
        dimension = vc_dimension(list(compress(patterns, held)))
        most[dimension] = max(most[dimension], sum(held))
    assert shattering.largest_classes(3) == most


def test_interval_gap_matches_trying_every_interval():
    labels = np.array(list(product((0, 1), repeat=7)))
    errors = (labels[:, None] != shattering.interval_patterns(7)).mean(axis=2)
    np.testing.assert_allclose(shattering.interval_gap(labels), 0.5 - errors.min(axis=1))


def test_bad_input():
    with pytest.raises(ValueError, match="at most 4"):
        shattering.largest_classes(5)
