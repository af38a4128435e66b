"""Imports point one way: see docs/architecture.md."""

import ast
import importlib
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import featbounds

PACKAGE = Path(featbounds.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
PRACTITIONER = {"__init__", "reporting", "comparison", "suspects", "theorems"}
FOLDERS = {"_core": 0, "_solvers": 1, "lab": 4}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts)


def layer(module):
    top = module.split(".")[0]
    return FOLDERS.get(top, 3 if top in PRACTITIONER else 2)


def imported_by(path):
    """The package's own modules that a file imports, even if only for type checking."""
    known, found = set(map(name_of, MODULES)), set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
    return {name for name in known if f"featbounds.{name}" in found}


@pytest.mark.parametrize("path", MODULES, ids=name_of)
def test_a_module_imports_nothing_above_it(path):
    assert [name for name in imported_by(path) if layer(name) > layer(name_of(path))] == []


def test_no_imports_form_a_circle():
    TopologicalSorter({name_of(path): imported_by(path) for path in MODULES}).prepare()


def test_importing_the_package_loads_neither_matplotlib_nor_sympy():
    script = "import sys, featbounds; print({'matplotlib', 'sympy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("path", sorted(PACKAGE.glob("[a-z]*.py")), ids=lambda path: path.stem)
def test_a_public_module_lists_its_names(path):
    module = importlib.import_module(f"featbounds.{path.stem}")
    assert module.__all__ and all(hasattr(module, name) for name in module.__all__)


def test_the_version_has_three_numbers():
    assert len([int(part) for part in featbounds.__version__.split(".")]) == 3
