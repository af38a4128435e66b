"""Work out which chapters use each module of featbounds.lab, and write that into its __init__."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

from featbounds import lab
from tools.checks.chapter import ROOT, Chapter
from tools.checks.links import contents

FOLDER = Path(lab.__file__).parent


def users() -> dict[str, list[str]]:
    """The chapters that import each module, themselves or through another module."""
    modules = sorted(path.stem for path in FOLDER.glob("[a-z]*.py"))
    found: dict[str, list[str]] = {name: [] for name in modules if name not in lab.MACHINERY}
    for name in contents(ROOT / "chapters"):
        if (path := ROOT / f"chapters/{name}.ipynb").exists():
            source = "\n".join(cell.source for cell in Chapter.read(path).code)
            for module in _imported(source) & found.keys():
                found[module].append(name)
    return found


def _imported(source: str) -> set[str]:
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    paths = [f"{node.module}.{alias.name}" for node in imports for alias in node.names]
    direct = {path.split(".")[2] for path in paths if path.startswith("featbounds.lab.")}
    sources = [(FOLDER / f"{module}.py").read_text(encoding="utf-8") for module in direct]
    return direct.union(*map(_imported, sources))


def main() -> None:
    rows = "".join(f'    "{module}": {json.dumps(names)},\n' for module, names in users().items())
    index = FOLDER / "__init__.py"
    old = index.read_text(encoding="utf-8")
    index.write_text(re.sub(r"(?s)CHAPTERS = .*", f"CHAPTERS = {{\n{rows}}}\n", old), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", index], check=True)


if __name__ == "__main__":
    main()
