"""Run chapters with other seeds, and with their sizes scaled. Each must reach its end."""

import argparse
import ast
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat

from tools.run.execution import execute, side_by_side, slowest_first


def varied(settings: str, seed: int, scale: float) -> str:
    """The settings cell with `seed` added to SEED, and each whole number of an N_… scaled."""
    tree = ast.parse(settings)
    for name, value in _settings(tree):
        for node in ast.walk(value):
            if isinstance(node, ast.Constant) and isinstance(node.value, int):
                if name == "SEED":
                    node.value += seed
                elif name.startswith("N_"):
                    node.value = max(1, round(node.value * scale))
    return ast.unparse(tree)


def _settings(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """Each name with its value, also where one line sets several."""
    for statement in tree.body:
        match statement:
            case ast.Assign(targets=[ast.Tuple(names), *_], value=ast.Tuple(values)):
                yield from zip(map(ast.unparse, names), values, strict=True)
            case ast.Assign(targets=[name, *_], value=value):
                yield ast.unparse(name), value


def run(job: tuple[Path, int, float]) -> list[str]:
    path, seed, scale = job
    notebook = nbformat.read(path, as_version=4)
    (settings,) = (cell for cell in notebook.cells if "settings" in cell.metadata.get("tags", []))
    settings.source = varied(settings.source, seed, scale)
    execute(notebook)
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="*", type=int, default=[1, 2, 3, 4, 5])
    parser.add_argument("--scales", nargs="*", type=float, default=[0.5, 2])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    changes = [*((seed, 1) for seed in options.seeds), *((0, scale) for scale in options.scales)]
    jobs = {
        f"{path}, seed + {seed}, sizes × {scale:g}": (path, seed, scale)
        for path in slowest_first(options.notebooks)
        for seed, scale in changes
    }
    sys.exit(not side_by_side(run, jobs, options.jobs))


if __name__ == "__main__":
    main()
