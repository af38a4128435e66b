"""Break each bound of the package and the TeX of each proved box, and list the survivors.

docs/checks.md gives the method. mutants.toml names the bounds and the equivalent mutants.
"""

import argparse
import ast
import importlib
import inspect
import os
import sys
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest

from tools.checks.chapter import ROOT, Chapter
from tools.checks.formulas import box_problems, formulas_of
from tools.mutation.changes import mutants, tex_mutants
from tools.run.forks import TIMED_OUT, each_in_a_fork, error_of

SETTINGS = tomllib.loads(Path(__file__).with_name("mutants.toml").read_text(encoding="utf-8"))
CPU_SECONDS = 60

Outcomes = Iterator[tuple[str, str]]  # a mutant's name, and "survived", "caught" or "timed out"


def outcome(trial: Callable[[], object]) -> str:
    """A trial survives unless it raises."""
    return {None: "survived", TIMED_OUT: TIMED_OUT}.get(error_of(trial, CPU_SECONDS), "caught")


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
    _, *folders, stem = module.__name__.split(".")
    tests = ROOT.joinpath("tests", *folders, f"test_{stem}.py")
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


def chapter_outcomes(name: str) -> Outcomes:
    chapter = Chapter.read(ROOT / f"chapters/{name}.ipynb")
    for box in chapter.proved_boxes:
        if any(box_problems(chapter, box)):
            raise RuntimeError(f"the box {box.label} fails without a mutant")
        for formula in formulas_of(box):
            for change, tex in tex_mutants(formula[0]):
                body = box.body[: formula.start()] + tex + box.body[formula.end() :]
                caught = any(box_problems(chapter, box._replace(body=body)))
                yield f"{box.label}: {change}", "caught" if caught else "survived"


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
    each_result = each_in_a_fork(outcomes, targets, options.jobs)
    for target, results in zip(targets, each_result, strict=True):
        left = [(name, fate) for name, fate in results if fate != "caught"]
        print(f"{target}: {len(results) - len(left)} of {len(results)} caught", flush=True)
        for name, fate in left:
            reason = SETTINGS["equivalent"].get(name)
            print(f"    {name}\n        {f'equivalent: {reason}' if reason else fate.upper()}")
            unexplained += not reason and fate == "survived"
    sys.exit(f"{unexplained} mutants survived" if unexplained else 0)


if __name__ == "__main__":
    main()
