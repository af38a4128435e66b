"""Run chapters in fresh kernels, side by side."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from featbounds.lab.quotes import NOTE

T = TypeVar("T")

# Nothing here depends on the machine, as a kernel's own `language_info` would.
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}
# The slowest chapters start first, so that the cores finish together.
SLOW = ("generalization", "pillars", "probes", "real-encoders", "error", "pac-bayes")


def slowest_first(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: SLOW.index(path.stem) if path.stem in SLOW else len(SLOW))


def execute(notebook: NotebookNode) -> None:
    """Replace the notebook's outputs. Unchanged results give the same bytes."""
    notebook.metadata = nbformat.from_dict(METADATA)
    # A shell's MPLBACKEND would take the figures out of the notebook.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    with TemporaryDirectory() as folder:  # sockets of its own, so kernels cannot race for a port
        sockets = Config(KernelManager={"transport": "ipc", "ip": f"{folder}/kernel"})
        NotebookClient(
            notebook, config=sockets, timeout=1800, record_timing=False, coalesce_streams=True
        ).execute(env=environment, cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)


def notes(notebook: NotebookNode) -> list[str]:
    """The sentences that no longer fit what the cells computed."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    lines = [line for output in outputs for line in output.get("text", "").splitlines()]
    return [line for line in lines if line.startswith(NOTE)]


def side_by_side(work: Callable[[T], list[str]], jobs: dict[str, T], workers: int) -> bool:
    """Do the named jobs, each of which returns its faults. Print these; true if there are none."""

    def timed(name: str) -> bool:
        start = time.perf_counter()
        try:
            faults = work(jobs[name])
        except CellExecutionError as error:
            faults = [str(error)]
        verdict = "FAILED" if faults else "ok"
        took = f"{name}: {verdict}, {time.perf_counter() - start:.0f} s"
        print("\n".join([took, *faults]), flush=True)
        return not faults

    with ThreadPoolExecutor(workers) as pool:
        return all(list(pool.map(timed, jobs)))
