"""Re-execute chapters, in place or into a folder. Fail if the prose no longer fits one."""

import argparse
import base64
import os
import sys
from functools import partial
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from featbounds.lab.figures import EXPORT, VECTORS
from tools.run.execution import execute, notes, side_by_side, slowest_first


def write_figures(notebook: NotebookNode, folder: Path) -> None:
    """Move each figure's PDF and SVG out of its output, into files named after the figure."""
    folder.mkdir(parents=True, exist_ok=True)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            for ending, content in output.get("metadata", {}).pop(VECTORS, {}).items():
                name = cell.metadata["mystnb"]["figure"]["name"]
                (folder / f"{name}{ending}").write_bytes(base64.b64decode(content))


def rerun(path: Path, into: Path | None = None) -> list[str]:
    notebook = nbformat.read(path, as_version=4)
    execute(notebook)
    if into:
        write_figures(notebook, into / "figures")
    nbformat.write(notebook, into / path.name if into else path)
    return notes(notebook)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--into", type=Path, help="write here, with figures/ as PDF and SVG")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.into:
        os.environ[EXPORT] = "1"
    jobs = {str(path): path for path in slowest_first(options.notebooks)}
    sys.exit(not side_by_side(partial(rerun, into=options.into), jobs, options.jobs))


if __name__ == "__main__":
    main()
