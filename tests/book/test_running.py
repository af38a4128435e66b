"""The tools that rerun a chapter, and nbval's comparison of figures, on a notebook of two cells."""

import ast
import importlib
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

SETTINGS = """
import matplotlib.pyplot as plt
import featbounds as fb
from featbounds.lab import figures
from featbounds.lab.quotes import prose
fb.measure([[0], [1], [3]], [0, 0, 1]).plot()
SEED, HEIGHT = 0, 1
"""
CELLS = {
    "first": SETTINGS,
    "line": "figures.use_book_style()\nplt.plot([0, HEIGHT], label='risk')\nplt.show()",
    "frames": "figures.slider(lambda k: plt.plot([k, HEIGHT]) and 'a', [2, 3], label='k', alt='b')",
    "quoted": "with prose() as says:\n    says('the height is {1.0}', HEIGHT)",
}


@pytest.fixture
def tool(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "tools")
    return importlib.import_module


def rerun(root, folder, height):
    cells = [
        nbformat.v4.new_code_cell(
            source.replace("0, 1\n", f"0, {height}\n"),
            metadata={"mystnb": {"figure": {"name": f"fig-{name}"}}},
        )
        for name, source in CELLS.items()
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "page.ipynb")
    command = [sys.executable, "-m", "tools.run.rerun", "--into", "run", "page.ipynb"]
    environment = {**os.environ, "MPLBACKEND": "Agg"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def ran(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chapter")
    result = rerun(root, folder, 1)
    assert result.returncode == 0, result.stdout + result.stderr
    return folder / "run"


def test_every_figure_shows_whatever_the_shells_backend(ran):
    cells = nbformat.read(ran / "page.ipynb", as_version=4).cells
    assert all("image/png" in cell.outputs[-1].data for cell in cells[:2])


def test_figures_are_written_fit_for_a_paper(ran):
    names = ["fig-line", "fig-frames-frame-01", "fig-frames-frame-02"]
    written = {path.name for path in (ran / "figures").iterdir()}
    assert written == {f"{name}.{kind}" for name in names for kind in ("pdf", "svg")}
    pdf = (ran / "figures/fig-line.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_note_fails_the_build_and_names_the_sentence(root, tmp_path):
    result = rerun(root, tmp_path, 2)
    assert result.returncode == 1 and "“the height is 1.0”, but this run gives 2" in result.stdout


@pytest.mark.parametrize(("height", "failures"), [(1 + 1e-7, 0), (0.9, 3)])
def test_nbval_names_the_figure_and_series_that_moved(root, ran, pytester, height, failures):
    notebook = nbformat.read(ran / "page.ipynb", as_version=4)
    notebook.cells[0].source = SETTINGS.replace("0, 1\n", f"0, {height}\n")
    nbformat.write(notebook, pytester.path / "page.ipynb")
    shutil.copy(root / "chapters/conftest.py", pytester.path)
    sanitize = root / "tests/book/nbval-sanitize.cfg"
    result = pytester.runpytest_subprocess(
        "--nbval", "--nbval-current-env", f"--nbval-sanitize-with={sanitize}", "page.ipynb"
    )
    result.assert_outcomes(passed=len(CELLS) - failures, failed=failures)
    for named in ("In fig-line: panel 1, line 1 (risk), y moved", "In fig-frames: frame 2, panel"):
        assert (named in result.stdout.str()) == bool(failures)


def test_varying_changes_the_seed_and_the_sizes_alone(tool):
    names = {}
    exec(tool("vary").varied("SEED = 2\nN_B = (10, 1)\nBETA, N_A = 4, 9", 3, 0.5), {}, names)
    assert names == {"SEED": 5, "N_A": 4, "N_B": (5, 1), "BETA": 4}


def test_each_part_of_a_formula_is_mutated_once(tool):
    tree = ast.parse("other = 7\nbox = sqrt(2 * x[0]) <= y")
    found = tool("mutations").mutants(tree, [tree.body[1]])
    assert {ast.unparse(mutant.tree).removeprefix("other = 7\nbox = ") for mutant in found} == {
        "sqrt(2 * x[0]) >= y",
        "2 * x[0] <= y",
        "sqrt(2 / x[0]) <= y",
        "sqrt(3 * x[0]) <= y",
        "sqrt(1 * x[0]) <= y",
    }


def test_a_mutant_is_caught_only_if_its_trial_raises(root):
    script = "from mutants import outcome; print(outcome(lambda: 1 / 1), outcome(lambda: 1 / 0))"
    fates = subprocess.check_output([sys.executable, "-c", script], cwd=root / "tools", text=True)
    assert fates.split() == ["survived", "caught"]
