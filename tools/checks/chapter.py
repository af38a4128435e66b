"""A chapter as the rules see it: its cells, its boxes, its ledger rows and its main line."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode

from tools.checks.ledger import Row, read_rows

ROOT = Path(__file__).resolve().parents[2]

_BOX = re.compile(
    r"^(?P<fence>:{3,}|`{3,})\{prf:(?P<kind>theorem|lemma|proposition|corollary|definition)\}.*\n"
    r"(?::label: (?P<label>\S+))?(?P<body>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)
_PAST_THE_MAIN_LINE = re.compile(r"^## (Going further|Further reading|Exercises)", re.MULTILINE)
_FOLDED = {"hide-cell", "hide-input", "remove-cell", "remove-input"}


class Cell(NamedTuple):
    position: int
    node: NotebookNode

    @property
    def source(self) -> str:
        return self.node.source

    @property
    def tags(self) -> list[str]:
        return self.node.metadata.get("tags", [])

    @property
    def folded(self) -> bool:
        return not _FOLDED.isdisjoint(self.tags)

    @property
    def printed(self) -> str:
        return "".join(output.get("text", "") for output in self.node.outputs)

    @property
    def figure(self) -> dict[str, str]:
        return self.node.metadata.get("mystnb", {}).get("figure", {})

    def shown(self, kind: str) -> list[Any]:
        """The cell's outputs of one media type."""
        return [out.data[kind] for out in self.node.outputs if kind in out.get("data", {})]

    def nodes(self, kind: Any) -> list[Any]:
        return [node for node in ast.walk(ast.parse(self.source)) if isinstance(node, kind)]

    def calls(self, *names: str) -> list[ast.Call]:
        found = self.nodes(ast.Call)
        return [call for call in found if ast.unparse(call.func).split(".")[-1] in names]

    def __str__(self) -> str:
        opening = self.source.strip().partition("\n")[0][:50]
        return f"cell {self.position} (“{opening}”)"


class Box(NamedTuple):
    label: str | None
    kind: str
    body: str
    cell: Cell
    in_main_line: bool


class Fault(NamedTuple):
    where: object  # a cell, or the name of a row or a file
    what: str


Faults = Iterator[Fault]


@dataclass(frozen=True)
class Chapter:
    """A notebook, and the folder that holds its ledger, its terms and the other chapters."""

    name: str
    cells: list[Cell]
    folder: Path

    @classmethod
    def read(cls, path: Path, folder: Path = ROOT / "chapters") -> "Chapter":
        cells = nbformat.read(path, as_version=4).cells
        return cls(path.stem, [Cell(*pair) for pair in enumerate(cells)], folder)

    @cached_property
    def rows(self) -> list[Row]:
        return read_rows(self.folder / "ledger" / f"{self.name}.toml")

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.node.cell_type == "code"]

    @property
    def markdown(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.node.cell_type == "markdown"]

    def tagged(self, tag: str) -> list[Cell]:
        return [cell for cell in self.code if tag in cell.tags]

    def prose_of(self, cell: Cell) -> str:
        """A Markdown cell's text, or the caption of a code cell's figure."""
        return cell.source if cell.node.cell_type == "markdown" else cell.figure.get("caption", "")

    @cached_property
    def main_line_end(self) -> tuple[int, int]:
        """The cell in which the main line ends, and the place in that cell."""
        for cell in self.markdown:
            if heading := _PAST_THE_MAIN_LINE.search(cell.source):
                return cell.position, heading.start()
        return len(self.cells), 0

    def in_main_line(self, cell: Cell, place: int = 0) -> bool:
        return (cell.position, place) < self.main_line_end

    @cached_property
    def boxes(self) -> list[Box]:
        return [
            Box(box["label"], box["kind"], box["body"], cell, self.in_main_line(cell, box.start()))
            for cell in self.markdown
            for box in _BOX.finditer(cell.source)
        ]

    def rows_of(self, box: Box) -> list[Row]:
        return [row for row in self.rows if box.label in row.get("boxes", [])]

    @property
    def proved_boxes(self) -> list[Box]:
        """All boxes but definitions, and results that the ledger calls cited as a whole."""

        def cited(box: Box) -> bool:
            checks = [check for row in self.rows_of(box) for check in row["checks"]]
            return any(check["how"] == "cited only" and "what" not in check for check in checks)

        return [box for box in self.boxes if box.kind != "definition" and not cited(box)]
