"""The package's wheel, and the first cell of a notebook, which installs it."""

import contextlib
import tomllib
from pathlib import Path

from flit_core import buildapi
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

PROJECT = Path(__file__).resolve().parents[3]

INSTALL = """\
# Run this cell first. It installs the book's package, unless you have it (Python 3.11 or newer).
# If pip upgrades a package that is in use, restart the kernel and run all again.
# The package is not on PyPI: never install it by name.
from importlib import metadata
from pathlib import Path

package = "./{wheel}"
if "{version}" not in [found.version for found in metadata.distributions(name="featbounds")]:
    if not Path(package).exists():
        {otherwise}
    %pip install --quiet {{package}}"""
MISSING = (
    'raise FileNotFoundError(f"Put {package} from the book\'s site beside this notebook: "\n'
    '                                "it is “Its package”, under the download button.")'
)


def version() -> str:
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def wheel_name() -> str:
    return f"featbounds-{version()}-py3-none-any.whl"


def install_cell(address: str) -> NotebookNode:
    """A cell that installs the wheel beside the notebook, or else the package at `address`."""
    otherwise = f'package = "{address}"' if address else MISSING
    return new_code_cell(INSTALL.format(wheel=wheel_name(), version=version(), otherwise=otherwise))


def build_wheel(folder: Path) -> None:
    with contextlib.chdir(PROJECT):
        buildapi.build_wheel(str(folder))
