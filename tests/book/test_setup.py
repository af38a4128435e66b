"""The locked requirements, and notebook diffs in git."""

import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import nbformat
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version


def requirements(path):
    lines = [line.partition("#")[0].strip() for line in path.read_text().splitlines()]
    return [Requirement(line) for line in lines if line and line != "-e ."]


def locked(path):
    """The version of each package on this platform. A line that is no exact pin is an error."""
    versions = {}
    for line in requirements(path):
        (pin,) = line.specifier
        assert pin.operator == "==", line
        if line.marker is None or line.marker.evaluate():
            versions[canonicalize_name(line.name)] = Version(pin.version)
    return versions


def dependencies(root):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    return [Requirement(line) for line in project["dependencies"]]


def test_every_package_that_the_book_needs_is_locked(root):
    versions = locked(root / "requirements.txt")
    needed = [*requirements(root / "tools/requirements/book.in"), *dependencies(root)]
    needed += [Requirement(line) for name in versions for line in metadata.requires(name) or []]
    for line in needed:
        if line.marker is None or line.marker.evaluate({"extra": ""}):
            assert versions[canonicalize_name(line.name)] in line.specifier, line


def test_installing_jupyterlab_moves_no_locked_package(root):
    book = locked(root / "requirements.txt")
    jupyter = locked(root / "tools/requirements/jupyter.txt")
    assert "jupyterlab" in jupyter and book | jupyter == jupyter | book


def test_the_oldest_lock_holds_the_lower_bounds(root):
    versions = locked(root / "tools/requirements/oldest.txt")
    for line in dependencies(root):
        assert [versions[line.name]] == [Version(bound.version) for bound in line.specifier]


def test_no_lock_names_a_registry(root):
    for path in (root / "requirements.txt", *root.glob("tools/requirements/*")):
        assert not re.search(r"://|^--", path.read_text(), re.MULTILINE), path


def test_git_shows_a_notebooks_changes_as_text(root, tmp_path):
    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True
        ).stdout.decode()

    def write(number):
        picture = {"image/png": f"{number}AAA" * 500, "text/plain": "<Figure>"}
        plotted = {"plotted": {"line 1": str(number), "line 2": "0"}}
        outputs = [
            nbformat.v4.new_output("stream", text=f"the floor is {number}\n"),
            nbformat.v4.new_output("display_data", picture, metadata=plotted),
        ]
        cell = nbformat.v4.new_code_cell(f"SEED = {number}", outputs=outputs)
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")

    shutil.copy(root / ".gitattributes", tmp_path)
    (tmp_path / "tools").symlink_to(root / "tools")
    write(1)
    run("git", "init")
    run("git", "add", "a.ipynb")
    run("make", "-f", root / "Makefile", "diffs", f"PYTHON={sys.executable}")
    write(2)
    added = re.findall(r"^\+(?!\+)(.*?)(?::.*)?$", run("git", "diff", "--no-color"), re.MULTILINE)
    assert added == ["SEED = 2", "#> the floor is 2", "#> plots line 1"]


def test_make_refuses_a_python_that_has_no_wheels(root, tmp_path):
    command = ["make", "lint", "PYTHON_VERSION=3.15", f"VENV={tmp_path / 'venv'}"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode and "wheels only for 3.11" in done.stdout
    assert not (tmp_path / "venv").exists()


def test_one_page_describes_every_target_that_help_lists(root):
    command = ["make", "--no-print-directory", "help"]
    listed = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    page = (root / "docs/make.md").read_text(encoding="utf-8")
    described = re.findall(r"^\| `make ([\w-]+)", page, re.MULTILINE)
    assert sorted(described) == sorted(re.findall(r"^[\w-]+", listed, re.MULTILINE))


def test_the_citation_has_the_books_title_and_a_date(root):
    citation = yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["date-released"].year and "version" not in citation
    assert citation["title"] == yaml.safe_load((root / "_config.yml").read_text())["title"]
