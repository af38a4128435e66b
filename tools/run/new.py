"""Start a chapter from docs/template: its notebook, its ledger rows and its terms."""

import argparse
import re
from pathlib import Path

import jupytext
import nbformat

from tools.checks.chapter import ROOT

TEMPLATE = ROOT / "docs/template"
NEXT_PART = "  - caption: Reference\n"  # a new chapter is listed just before this part


def start(name: str, book: Path) -> None:
    def filled(file: str) -> str:
        return (TEMPLATE / file).read_text(encoding="utf-8").replace("NAME", name)

    notebook = book / f"chapters/{name}.ipynb"
    beside = {kind: book / f"chapters/{kind}/{name}.toml" for kind in ("ledger", "terms")}
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise SystemExit(f"CHAPTER takes small letters, digits and hyphens, got {name!r}")
    for path in (notebook, notebook.with_suffix(".md"), *beside.values()):
        if path.exists():
            raise SystemExit(f"{path} exists already")
    nbformat.write(jupytext.reads(filled("chapter.md"), fmt="md:myst"), notebook)
    for kind, path in beside.items():
        path.write_text(filled(f"{kind}.toml"), encoding="utf-8")
    toc = book / "_toc.yml"
    entry = f"      - file: chapters/{name}\n"
    listed = toc.read_text(encoding="utf-8").replace(NEXT_PART, entry + NEXT_PART)
    toc.write_text(listed, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    name = parser.parse_args().name
    start(name, ROOT)
    print(f"Wrote chapters/{name}.ipynb. Move its line in _toc.yml to its place, then run")
    print(f"make check CHAPTER={name}")


if __name__ == "__main__":
    main()
