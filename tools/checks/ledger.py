"""Read a chapter's ledger file, and refuse a row that is not well formed."""

import tomllib
from pathlib import Path
from typing import Any

Row = dict[str, Any]

SOURCES = ("report", "lecture notes")  # the two works that the book follows
ORIGINS = (*SOURCES, "textbook", "literature", "this book")
VERDICTS = (
    "holds",
    "typo",
    "needs an assumption",
    "false",
    "not established",
    "definition",
    "empirical",
)
EXACT = ("symbolic", "exact enumeration")
KINDS = (*EXACT, "package", "simulation", "cited only")


def read_rows(path: Path) -> list[Row]:
    """The rows of a ledger file, or none if there is no such file."""
    if not path.exists():
        return []
    rows = tomllib.loads(path.read_text(encoding="utf-8")).get("row", [])
    for row in rows:
        try:
            _validate(row)
        except ValueError as error:
            raise ValueError(f"{path.name}, row “{row.get('title')}”: {error}") from None
    return rows


def _validate(row: Row) -> None:
    required = {"title", "source", "verdict", "true", "checks"}
    optional = {"boxes", "untied"}
    if row.get("source") in SOURCES:
        required.add("printed")
        optional.add("printed_box")
    _keys(row, required, optional)
    _among(row["source"], ORIGINS)
    _among(row["verdict"], VERDICTS)
    for check in row["checks"]:
        _among(check.get("how"), KINDS)
        if check["how"] == "cited only":
            _keys(check, {"how", "cite"}, {"what"})
        else:
            _keys(check, {"how", "cell"}, {"counterexample"})
    for entry in row.get("untied", []):
        _keys(entry, {"formula", "why"}, set())


def _keys(table: Row, required: set[str], optional: set[str]) -> None:
    if missing := sorted(key for key in required if not table.get(key)):
        raise ValueError(f"{', '.join(missing)} must be given")
    if unknown := sorted(table.keys() - required - optional):
        raise ValueError(f"{', '.join(unknown)} is not one of {sorted(required | optional)}")


def _among(value: Any, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise ValueError(f"{value!r} is not one of {allowed}")
