"""Run TeX on the book, and fail on a fault in print. Without arguments, only look for TeX."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = (
    "texlive-xetex texlive-latex-extra texlive-fonts-recommended "
    "fonts-lmodern fonts-freefont-otf latexmk"
)
PROGRAMS = ("xelatex", "latexmk", "makeindex", "kpsewhich")
FILES = ("tcolorbox.sty", "unicode-math.sty", "latinmodern-math.otf", "FreeSerif.otf")
BROKEN = re.compile(
    r"^! .*(?:\n.*){0,3}|^Missing character.*"
    r"|^.*Warning: .*(?:undefined|multiply defined|too large).*",
    re.MULTILINE,
)
SLACK = 6  # points that a line may stick into the margin, which is over 70 wide


def missing() -> list[str]:
    if programs := [name for name in PROGRAMS if not shutil.which(name)]:
        return programs
    found = subprocess.run(["kpsewhich", *FILES], capture_output=True, text=True).stdout
    return [name for name in FILES if name not in found]


def faults(log: str) -> list[str]:
    """Errors, missing glyphs, unresolved references, and what sticks out of the page."""
    overfull = re.finditer(r"^Overfull \\[hv]box \(([\d.]+)pt.*\n?.*", log, re.MULTILINE)
    found = BROKEN.findall(log) + [match[0] for match in overfull if float(match[1]) > SLACK]
    errors = [fault for fault in found if fault.startswith("!")]
    return list(dict.fromkeys(errors or found))  # after an error, no reference is resolved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="holds book.tex")
    parser.add_argument("pdf", nargs="?", type=Path, help="receives a copy if there is no fault")
    options = parser.parse_args()
    if absent := missing():
        sys.exit(
            f"The PDF needs TeX, and {', '.join(absent)} cannot be found. On Debian or Ubuntu:\n"
            f"    sudo apt-get install --no-install-recommends {PACKAGES}\n"
            "On macOS, install MacTeX."
        )
    if options.folder is None:
        return
    unwrapped = "-latexoption=-cnf-line=max_print_line=10000"
    command = ["latexmk", "-pdf", "-silent", "-interaction=nonstopmode", unwrapped, "book.tex"]
    run = subprocess.run(
        command, cwd=options.folder, capture_output=True, text=True, errors="replace"
    )
    found = faults((options.folder / "book.log").read_text(encoding="utf-8", errors="replace"))
    if run.returncode and not any(fault.startswith("!") for fault in found):
        found += [run.stdout, run.stderr]
    if found:
        advice = f"The line numbers are those of {options.folder / 'book.tex'}."
        sys.exit("\n".join([*found, advice]))
    if options.pdf:
        print("Wrote", shutil.copy(options.folder / "book.pdf", options.pdf))


if __name__ == "__main__":
    main()
