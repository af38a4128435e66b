"""Run chapters with other seeds, and with each setting in turn made smaller and larger.

A run must reach the chapter's end, or stop at a `require` that names the changed setting. To
save time, a changed run branches off an ordinary one just before the setting is first used, and
figures are built but not rendered.
"""

import argparse
import ast
import io
import os
import sys
import warnings
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from featbounds.lab.settings import SettingError
from tools.checks.chapter import Cell, Chapter
from tools.run.execution import slowest_first
from tools.run.forks import each_in_a_fork, error_of

FACTORS = (0.2, 2)
CPU_SECONDS = 900

Names = dict[str, Any]


class Statement(NamedTuple):
    cell: Cell
    tree: ast.stmt

    def mentions(self, name: str) -> bool:
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, ast.Name)]
        return any(node.id == name and isinstance(node.ctx, ast.Load) for node in nodes)

    @property
    def is_requirement(self) -> bool:
        return ast.unparse(self.tree).startswith("require(")

    def run(self, names: Names) -> None:
        try:
            exec(compile(ast.Module([self.tree], []), "<cell>", "exec"), names)
        except Exception as error:
            error.add_note(f"in {self.cell}, line {self.tree.lineno}")
            raise


def scaled(value: Any, factor: float) -> Any:
    """A number, or each number of a list or array, times the factor. Whole numbers stay whole."""
    if isinstance(value, list | tuple):
        return type(value)(scaled(item, factor) for item in value)
    if isinstance(value, np.ndarray):
        return np.array(scaled(value.tolist(), factor))
    if isinstance(value, int) and not isinstance(value, bool):
        return round(value * factor)
    return value * factor if isinstance(value, float) else value


def other_values(name: str, value: Any, seeds: list[int], factors: list[float]) -> list[Any]:
    if name == "SEED":
        return [value + seed for seed in seeds]
    return [new for new in (scaled(value, f) for f in factors) if repr(new) != repr(value)]


def finish(statements: list[Statement], names: Names, setting: str, value: Any) -> None:
    names[setting] = value
    try:
        for statement in statements:
            statement.run(names)
    except SettingError as error:
        if setting not in str(error):
            raise


def vary(path: str, seeds: list[int], factors: list[float]) -> tuple[int, list[str]]:
    """How many changes were tried on a chapter, and what went wrong."""
    chapter = Chapter.read(Path(path))
    cells = [cell for cell in chapter.code if "quoted" not in cell.tags]
    statements = [Statement(cell, tree) for cell in cells for tree in ast.parse(cell.source).body]
    (settings,) = chapter.tagged("settings")
    assigned = [node.id for node in settings.nodes(ast.Name) if isinstance(node.ctx, ast.Store)]
    untried = [name for name in assigned if name == "SEED" or (factors and name.isupper())]
    names: Names = {"__name__": "__main__", "display": lambda *_: None}
    tried, faults = 0, []
    for k, statement in enumerate(statements):
        due = [name for name in untried if name in names and statement.mentions(name)]
        for name in [] if statement.is_requirement else due:
            untried.remove(name)
            rest = [*(s for s in statements[:k] if s.is_requirement), *statements[k:]]
            for value in other_values(name, names[name], seeds, factors):
                tried += 1
                if error := error_of(partial(finish, rest, names, name, value), CPU_SECONDS):
                    faults.append(f"{name} = {value}: {error}")
        if not untried:
            break
        with redirect_stdout(io.StringIO()):
            statement.run(names)
    return tried, faults


def skip_rendering() -> None:
    plt.switch_backend("agg")
    Figure.savefig = lambda *_, **__: None  # type: ignore[method-assign]
    plt.show = partial(plt.close, "all")
    warnings.simplefilter("ignore")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="*", type=int, default=[1, 2], help="added to SEED")
    parser.add_argument("--settings", nargs="*", type=float, default=FACTORS, help="factors")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    skip_rendering()
    paths = [str(path) for path in slowest_first(options.notebooks)]
    work = partial(vary, seeds=options.seeds, factors=options.settings)
    failed = False
    for path, (tried, faults) in zip(paths, each_in_a_fork(work, paths, options.jobs), strict=True):
        print(f"{path}: {tried - len(faults)} of {tried} changes ok", *faults, sep="\n", flush=True)
        failed = failed or bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
