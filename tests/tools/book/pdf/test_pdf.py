"""The PDF, on the sample book. `make pdf` applies the same checks of the log to the real one."""

import os
import re
import subprocess
import sys

import pytest

from tools.book.pdf import typeset


@pytest.fixture(scope="module")
def folder(build, sample, tmp_path_factory):
    into = tmp_path_factory.mktemp("latex")
    return build(sample, into, "--builder", "latex", BOOK_EXECUTED=str(sample / "run")) / "latex"


@pytest.fixture(scope="module")
def source(folder):
    return (folder / "book.tex").read_text(encoding="utf-8")


def test_numbers_are_the_sites(source):
    for number in ("Claim 3 (A square", "Theorem 2.1 (Two", "Exercise 1.1. Cubes", r"\tag{2.1}"):
        assert number in source
    assert re.findall(r"\\thefigure\}\{(.*?)\}", source) == ["1.1", "1.2"]
    assert re.findall(r"\\booknumbered\{(\d)\}", source) == ["1", "2", "3"]


def test_figures_are_vectors_and_a_slider_is_three_frames(folder, source):
    files = re.findall(r"\{(fig-[\w-]+\.\w+)\}", source)
    assert files == ["fig-squares.pdf", *(f"fig-squares-slider-frame-0{k}.pdf" for k in (1, 3, 5))]
    assert all((folder / name).exists() for name in files) and ".png" not in source


def test_solutions_are_at_the_back_and_folded_code_is_left_out(source):
    chapters = re.findall(r"\\chapter\{(.*)\}", source)
    assert chapters == [
        "Welcome",
        "Squares",
        "Means",
        "Wide and long things",
        "Teaching",
        "Glossary",
        "Notation",
        "The ledger",
        "Solutions",
        "References",
    ]
    assert source.index(r"\chapter{Solutions}") < source.index("oddness")
    assert "Try" in source and "subplots" not in source and "PYG{n}{a}" not in source


def test_the_index_has_a_term_under_one_spelling(source):
    assert set(re.findall(r"\\index\{(.*?)@", source)) == {
        "non-negative",
        "ghost sample",
        "virtual sample",
    }


def test_a_long_table_among_figures_stays_in_one_piece(source):
    squares = source[source.index(r"\chapter{Squares}") : source.index(r"\chapter{Means}")]
    assert "seventh" in squares and "longtable" not in squares


def test_a_box_holds_its_checks_and_a_short_listing_stays_whole(source):
    boxes = re.findall(r"\\begin\{booktheorem\}.*?\\end\{booktheorem\}", source, re.DOTALL)
    inside = sum(box.count(r"\begin{bookchecks}") for box in boxes)
    assert inside == source.count(r"\begin{bookchecks}") > 0
    assert re.search(r"\\begin\{booktogether\}[{}%\s]*\\begin\{bookcode\}", source)


def test_no_figure_drifts_past_the_first_exercise(source):
    assert source.index(r"\FloatBarrier") < source.index(r"\begin{bookexercise}")


def test_every_link_has_its_label(source):
    labels = re.findall(r"\\label\{(?:\\detokenize\{)?(.*?)\}", source)
    links = re.findall(r"\\(?:hyperref\[|eqref\{)(?:\\detokenize\{)?(.*?)[\]}]", source)
    assert len(links) > 20 and set(links) <= set(labels) and len(labels) == len(set(labels))


@pytest.mark.skipif(bool(typeset.missing()), reason="TeX is not installed")
def test_the_sample_is_typeset_without_a_fault(root, folder):
    command = [sys.executable, typeset.__file__, folder, folder / "copy.pdf"]
    subprocess.run(command, check=True)
    assert (folder / "copy.pdf").read_bytes().startswith(b"%PDF")
    assert "non-negative" in (folder / "book.ind").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "! Undefined control sequence.",
        "Missing character: There is no ★ (U+2605) in font lmroman10!",
        "LaTeX Warning: Hyper reference `a:b' on page 3 undefined on input line 9.",
        "LaTeX Warning: Float too large for page by 30.0pt on input line 9.",
        r"Overfull \hbox (31.5pt too wide) in paragraph at lines 8--9",
    ],
)
def test_a_fault_in_the_log_is_found(line):
    harmless = "Overfull \\hbox (0.5pt too wide) in paragraph\n\nUnderfull \\hbox (badness 900)\n"
    assert typeset.faults(harmless) == []
    assert typeset.faults(harmless + line) == [line]


def test_without_tex_the_packages_are_named_and_the_workflow_installs_them(root, tmp_path):
    command = [sys.executable, typeset.__file__]
    bare = {**os.environ, "PATH": str(tmp_path)}
    done = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert done.returncode and typeset.PACKAGES in done.stderr
    for script in (".github/workflows/book.yml", ".ci/run"):
        assert set(typeset.PACKAGES.split()) <= set(
            re.findall(r"[\w-]+", (root / script).read_text())
        )
