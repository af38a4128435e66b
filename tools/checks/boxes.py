"""Rules that hold a chapter's boxes, its ledger rows and its checks together."""

import ast
import re

from tools.checks.cells import PROVERS
from tools.checks.chapter import Cell, Chapter, Fault, Faults
from tools.checks.ledger import EXACT, Row


def can_fail(cell: Cell) -> bool:
    """Whether a cell calls a prover, or asserts something that depends on a name."""
    tests = [statement.test for statement in cell.nodes(ast.Assert)]
    asserts = any(isinstance(part, ast.Name) for test in tests for part in ast.walk(test))
    return asserts or bool(cell.calls(*PROVERS))


def each_box_has_a_ledger_row(chapter: Chapter) -> Faults:
    for box in chapter.boxes:
        if not box.label:
            yield Fault(box.cell, "a box has no :label: on its first line")
        elif not chapter.rows_of(box):
            yield Fault(box.cell, f"no row of ledger/{chapter.name}.toml lists {box.label}")
        elif (number := re.fullmatch(r"(?:theorem|claim|definition)-(\d+)", box.label)) and (
            f":enumerator: {number[1]}\n" not in box.body
        ):
            yield Fault(box.cell, f"{box.label} needs :enumerator: {number[1]}, for JupyterLab")


def each_row_points_at_a_check(chapter: Chapter) -> Faults:
    for row in chapter.rows:
        where = f"the ledger row “{row['title']}”"
        only_observed = not row.get("boxes") or row["verdict"] == "empirical"
        for check in row["checks"]:
            if "cell" not in check:
                continue
            cells = chapter.tagged(check["cell"])
            if len(cells) != 1:
                yield Fault(where, f"{len(cells)} cells have the tag {check['cell']}")
            elif not can_fail(cells[0]) and not (only_observed and check["how"] == "simulation"):
                yield Fault(cells[0], f"{where} cites it, but it cannot fail")
        refuted = any(check.get("counterexample") for check in row["checks"])
        if row["verdict"] == "false" and not refuted:
            yield Fault(where, "a false statement needs a check with counterexample = true")


def each_proved_box_has_an_exact_check(chapter: Chapter) -> Faults:
    for box in chapter.proved_boxes:
        cells = [cell for row in chapter.rows_of(box) for cell in _exact_checks(chapter, row)]
        if not cells:
            yield Fault(box.cell, f"the ledger gives {box.label} no symbolic check or enumeration")
        elif box.in_main_line and all(cell.folded for cell in cells):
            yield Fault(box.cell, f"{box.label} is in the main line, and all its checks are folded")


def _exact_checks(chapter: Chapter, row: Row) -> list[Cell]:
    exact = [c for c in row["checks"] if c["how"] in EXACT and not c.get("counterexample")]
    return [cell for check in exact for cell in chapter.tagged(check["cell"])]
