"""Break each bound of the package and each conclusion of a chapter's checks, and list survivors.

docs/checks.md gives the method. mutants.toml names the bounds and the equivalent mutants.
"""

import argparse
import ast
import importlib
import inspect
import multiprocessing
import os
import signal
import sys
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import nbformat
import pytest

from tools.mutation.changes import mutants

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = tomllib.loads((ROOT / "tools/mutation/mutants.toml").read_text(encoding="utf-8"))
EXACT = {"symbolic", "exact enumeration", "package"}
CPU_SECONDS = 60

Outcomes = Iterator[tuple[str, str]]  # a mutant's name, and "survived", "caught" or "timed out"


def outcome(trial: Callable[[], object]) -> str:
    """Run a trial in a silent copy of this process. It survives unless it raises."""
    if not (child := os.fork()):
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            trial()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "survived", -signal.SIGPROF: "timed out"}.get(code, "caught")


class Nearest:
    """A pytest plugin that first runs the tests which mention a function."""

    def __init__(self, name: str) -> None:
        self.name = name

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items.sort(key=lambda item: self.name not in inspect.getsource(item.function))


def run_tests(module: ModuleType, name: str, tree: ast.Module) -> None:
    """Give a function the body that it has in `tree`, and raise if the module's tests fail."""
    code = compile(tree, inspect.getfile(module), "exec")
    for step in name.split("."):
        (code,) = (c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == step)
    attrgetter(name)(module).__code__ = code
    tests = ROOT / f"tests/test_{module.__name__.split('.')[-1].lstrip('_')}.py"
    options = ["-x", "-o", "addopts=--import-mode=importlib", "-p", "no:cacheprovider"]
    if pytest.main([*options, str(tests)], plugins=[Nearest(step)]):
        raise AssertionError


def definition(node: Any, name: str) -> ast.AST:
    for step in name.split("."):
        (node,) = (child for child in node.body if getattr(child, "name", None) == step)
    return node


def module_outcomes(stem: str) -> Outcomes:
    module = importlib.import_module(f"featbounds.{stem}")
    tree = ast.parse(inspect.getsource(module))
    names = SETTINGS["bounds"][stem]
    for name in SETTINGS["preload"]:
        importlib.import_module(name)
    if outcome(partial(run_tests, module, names[0], tree)) != "survived":
        raise RuntimeError(f"the tests of {stem} fail without a mutant")
    for name in names:
        for mutant in mutants(tree, [definition(tree, name)]):
            trial = partial(run_tests, module, name, mutant.tree)
            yield f"{stem}.{name}: {mutant.change}", outcome(trial)


def exact_cells(chapter: str) -> dict[str, ast.Module]:
    """The settings, and the checks that the ledger calls exact, by tag and in order."""
    ledger = tomllib.loads((ROOT / f"chapters/ledger/{chapter}.toml").read_text(encoding="utf-8"))
    checks = [check for row in ledger["row"] for check in row["checks"]]
    wanted = {"settings", *(check["cell"] for check in checks if check["how"] in EXACT)}
    cells = nbformat.read(ROOT / f"chapters/{chapter}.ipynb", as_version=4).cells
    tagged = [(wanted.intersection(cell.metadata.get("tags", [])), cell) for cell in cells]
    return {min(tags): ast.parse(cell.source) for tags, cell in tagged if tags}


def conclusions(cell: ast.Module) -> list[ast.AST]:
    assignments = (node for node in ast.walk(cell) if isinstance(node, ast.Assign))
    return [node for node in assignments if ast.unparse(node.targets[0]).startswith("box")]


def run_cells(cells: list[ast.Module], names: dict[str, Any]) -> None:
    for cell in cells:
        exec(compile(cell, "<cell>", "exec"), names)


def chapter_outcomes(chapter: str) -> Outcomes:
    cells, names = exact_cells(chapter), {"__name__": "__main__", "print": lambda *_, **__: None}
    for k, (tag, cell) in enumerate(cells.items(), 1):
        later = list(cells.values())[k:]
        for mutant in mutants(cell, conclusions(cell)):
            trial = partial(run_cells, [mutant.tree, *later], names)
            yield f"{tag}: {mutant.change}", outcome(trial)
        run_cells([cell], names)


def outcomes(target: str) -> list[tuple[str, str]]:
    module = target.removeprefix("featbounds.")
    return list(chapter_outcomes(target) if module == target else module_outcomes(module))


def main() -> None:
    everything = [f"featbounds.{stem}" for stem in SETTINGS["bounds"]]
    everything += sorted(path.stem for path in ROOT.glob("chapters/ledger/*.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="such as loss-floor or featbounds.floor")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    targets = options.targets or everything
    if unknown := set(targets) - set(everything):
        parser.error(f"{', '.join(unknown)} must be among {', '.join(everything)}")
    os.environ["MPLBACKEND"] = "Agg"
    unexplained = 0
    with multiprocessing.get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
        for target, results in zip(targets, pool.imap(outcomes, targets), strict=True):
            left = [(name, fate) for name, fate in results if fate != "caught"]
            print(f"{target}: {len(results) - len(left)} of {len(results)} caught", flush=True)
            for name, fate in left:
                reason = SETTINGS["equivalent"].get(name)
                print(f"    {name}\n        {f'equivalent: {reason}' if reason else fate.upper()}")
                unexplained += not reason and fate == "survived"
    sys.exit(f"{unexplained} mutants survived" if unexplained else 0)


if __name__ == "__main__":
    main()
