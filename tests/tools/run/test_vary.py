import nbformat
import numpy as np
import pytest

from tools.run.vary import scaled, vary

SETTINGS = """
from featbounds.lab.settings import require
SEED = 0
N_ROWS = 10
N_TEST = N_ROWS // 2
RATE = 0.5
NAME = "shoes"
require("RATE", RATE, 0, 0.9)
"""


def outcome(folder, experiment):
    cells = [
        nbformat.v4.new_code_cell(SETTINGS, metadata={"tags": ["settings"]}),
        nbformat.v4.new_code_cell(f"used = SEED, N_ROWS, N_TEST, RATE, NAME\n{experiment}"),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "page.ipynb")
    tried, faults = vary(str(folder / "page.ipynb"), seeds=[1], factors=[0.2, 2])
    assert tried == 7
    return [fault.partition(":")[0] for fault in faults]


@pytest.mark.parametrize(
    ("experiment", "faults"),
    [
        ("assert RATE < 1", []),
        ("assert SEED == 0", ["SEED = 1"]),
        ("assert N_TEST > 1", ["N_ROWS = 2", "N_TEST = 1"]),
        ("assert N_ROWS == 10 or N_TEST == N_ROWS // 2", []),
        ("require('N_TEST', N_TEST, 2)", ["N_ROWS = 2"]),
    ],
)
def test_a_run_must_end_or_be_refused_by_the_settings_name(tmp_path, experiment, faults):
    assert outcome(tmp_path, experiment) == faults


def test_whole_numbers_stay_whole():
    assert scaled((12, 0.5, "a", True), 0.2) == (2, 0.1, "a", True)
    assert scaled(np.array([10, 21]), 0.2).tolist() == [2, 4]
