import numpy as np
import pandas as pd
import pytest

from featbounds.lab.quotes import NOTE, compare_with_text, prose
from featbounds.lab.settings import SettingError, own_or, require


@pytest.fixture(autouse=True)
def compare_again():
    yield
    compare_with_text(True)


@pytest.mark.parametrize("value", [1, 11, [3, 12], np.nan])
def test_a_value_out_of_range_is_refused_by_name(value):
    require("N_ROWS", [2, 10], 2, 10)
    with pytest.raises(SettingError, match="N_ROWS must be from 2 to 10, got"):
        require("N_ROWS", value, 2, 10)


def test_own_rows_keep_their_labels_which_count_from_zero():
    vectors = pd.Series([np.array([k / 2, 0.5]) for k in range(8)])
    features, labels = own_or((vectors, [1, 1, 1, 1, 2, 2, 2, 2]), None, None)
    assert sorted(features[:, 0]) == [k / 2 for k in range(8)]
    assert np.array_equal(labels, features[:, 0] >= 2)


def test_own_data_gets_one_note_and_the_shipped_data_its_comparisons_back(capsys):
    for own, expected in [(([[0], [1]], [0, 1]), "describes the shipped"), (None, "gives 2")]:
        own_or(own, None, None)
        with prose() as says:
            says("it is {1}", 2)
        (line,) = capsys.readouterr().out.splitlines()
        assert line.startswith(NOTE) and expected in line
