"""Apply the rules to notebooks as they stand, without running them."""

import argparse
import sys
from pathlib import Path

from tools.checks.chapter import ROOT, Chapter
from tools.checks.quotations import unquoted_findings
from tools.checks.rules import RULES, broken_rules
from tools.checks.size import size


def main() -> None:
    stored = sorted(ROOT.glob("chapters/*.ipynb"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=stored)
    parser.add_argument("--rules", nargs="*", choices=RULES, default=RULES)
    parser.add_argument("--sizes", action="store_true", help="print each chapter's length")
    parser.add_argument("--readme", action="store_true", help="check the README's findings too")
    options = parser.parse_args()
    faults = []
    for chapter in map(Chapter.read, options.notebooks):
        try:
            faults += broken_rules(chapter, options.rules)
        except ValueError as malformed_row:
            faults.append(f"{chapter.name}: [box-row] {malformed_row}")
        if options.sizes:
            print(size(chapter))
    if options.readme:
        for context in unquoted_findings([Chapter.read(path) for path in stored]):
            faults.append(f"README.md: [decimal] no `says` covers the number in “{context}”")
    if faults:
        sys.exit("\n".join([*faults, "docs/writing-a-chapter.md explains each [rule]."]))


if __name__ == "__main__":
    main()
