"""The tools that rerun a chapter, and nbval's comparison of figures, on a notebook of two cells."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from featbounds.lab.chain import RECORD, Chain, names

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
def nbval(root, pytester):
    """Run a plain `pytest --nbval` on a notebook that lies where the chapters do."""

    def run(notebook):
        for name in ("conftest.py", "nbval-sanitize.cfg"):
            shutil.copy(root / "chapters" / name, pytester.path)
        nbformat.write(notebook, pytester.path / "page.ipynb")
        return pytester.runpytest_subprocess("--nbval")

    return run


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
    environment = {**os.environ, "MPLBACKEND": "Agg", "PYTHONPATH": str(root)}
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
def test_nbval_names_the_figure_and_series_that_moved(ran, nbval, height, failures):
    notebook = nbformat.read(ran / "page.ipynb", as_version=4)
    notebook.cells[0].source = SETTINGS.replace("0, 1\n", f"0, {height}\n")
    result = nbval(notebook)
    result.assert_outcomes(passed=len(CELLS) - failures, failed=failures)
    for named in ("In fig-line: panel 1, line 1 (risk), y moved", "In fig-frames: frame 2, panel"):
        assert (named in result.stdout.str()) == bool(failures)


@pytest.mark.parametrize(("stored", "passes"), [("0.25", True), ("0.26", False)])
def test_the_sanitize_file_hides_pixels_but_no_number(nbval, stored, passes):
    frame = '<img src="data:image/webp;base64,{}"><p>loss {}</p>'
    source = f"from IPython.display import HTML\nHTML({frame.format('AAAA', '0.25')!r})"
    data = {"text/html": frame.format("BBBB", stored)}
    data["text/plain"] = "<IPython.core.display.HTML object>"
    output = nbformat.v4.new_output("execute_result", data, execution_count=1)
    cell = nbformat.v4.new_code_cell(source, execution_count=1, outputs=[output])
    result = nbval(nbformat.v4.new_notebook(cells=[cell]))
    result.assert_outcomes(passed=int(passes), failed=int(not passes))


def test_nbval_compares_what_a_chain_shows_and_what_it_derived(nbval):
    source = "Chain(names('x'), of='box').at_most(names('x') + 1, 'add one')"
    chain = Chain(names("x"), of="box").at_most(names("x") + 1, "add one")
    data = {"text/plain": repr(chain), **chain._repr_mimebundle_()}
    changed = [{}, {"text/latex": "$$x$$"}, {RECORD: {**data[RECORD], "derived": []}}]
    cells = [
        nbformat.v4.new_code_cell(
            f"from featbounds.lab.chain import Chain, names\n{source}",
            execution_count=k,
            outputs=[nbformat.v4.new_output("execute_result", data | change, execution_count=k)],
        )
        for k, change in enumerate(changed, 1)
    ]
    nbval(nbformat.v4.new_notebook(cells=cells)).assert_outcomes(passed=1, failed=2)
