"""Boxes, exercises, figures, cells and tables as the environments of book.sty.

Each number is written out from Sphinx's own count, so that TeX counts nothing a second time.
"""

import re
import shutil
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx_exercise.nodes import is_exercise_node, solution_node

from tools.book.content import boxes
from tools.book.pdf.tree import block, docname_of, new_block, swap, tex, with_class
from tools.book.settings import figure_files

logger = logging.getLogger(__name__)

SHORT_TABLE = 6  # rows, which are kept on one page
LINE = 80  # about as many letters fit across a table
SHORT_LISTING = 26  # lines of code or of printed results, which are kept on one page


def listing(environment: str, body: list[nodes.Node]) -> nodes.Element:
    """A block of code or results. Only a long one may run over pages."""
    whole = new_block(environment, [], body, [])
    lines = sum(len(node.astext().splitlines()) for node in body)
    return new_block("booktogether", [], [whole], []) if lines <= SHORT_LISTING else whole


class Blocks(SphinxPostTransform):
    """Turn boxes, exercises, figures and cells into what paper can show."""

    formats = ("latex",)
    default_priority = 15  # after references are resolved, before sphinx-exercise writes titles

    def run(self, **_: Any) -> None:
        if "docname" not in self.document:  # Sphinx also resolves fragments, such as titles
            return
        for parent in self.document.findall(nodes.Element):
            for child in parent.children:
                child.parent = parent  # Sphinx joins the chapters without doing so
        self.cells()
        self.figures()
        self.theorems()
        self.exercises()
        self.notes()
        self.tables()
        for equation in self.document.findall(nodes.math_block):
            equation["tag"] = equation.get("label") and self.number(equation, "displaymath")

    def number(self, node: nodes.Element, kind: str) -> str:
        numbers = self.env.toc_fignumbers.get(docname_of(node), {}).get(kind, {})
        return ".".join(map(str, numbers.get(node["ids"][0], ()))) if node["ids"] else ""

    def cells(self) -> None:
        """What the site folds is left out. A link to such a cell is left as text."""
        for cell in with_class(self.document, "cell"):
            parts: list[nodes.Node] = []
            if "tag_hide-cell" not in cell["classes"]:
                for part in cell.children:
                    if "cell_output" in part["classes"]:
                        parts += self.outputs(part, under_code=bool(parts))
                    elif "tag_hide-input" not in cell["classes"]:
                        parts.append(listing("bookcode", part.children))
            swap(cell, new_block("bookcell", [], parts, cell["ids"]) if parts else [])

    def outputs(self, outputs: nodes.Element, *, under_code: bool) -> list[nodes.Node]:
        """A printed result stays with its code: on the next page it could pass for a figure's."""
        parts: list[nodes.Node] = []
        for node in outputs.children:
            if not isinstance(node, nodes.literal_block):
                parts.append(node)
                continue
            if under_code:
                parts.append(tex(r"\par\nobreak"))
            parts.append(listing("bookoutput", [node]))
        return parts

    def figures(self) -> None:
        for figure in self.document.findall(nodes.figure):
            figure["number"] = self.number(figure, "figure")
            files = [path for name in figure["names"] for path in figure_files(self.app, name)]
            for path in files:
                shutil.copy(path, self.app.outdir)
            if not files:
                if figure.parent.get("environment") == "bookcell":
                    logger.warning("this figure has no PDF: run `make pdf`", location=figure)
            elif "-frame-" not in files[0].name:
                figure[0] = tex(rf"\bookfigure{{{files[0].name}}}")
            else:  # a slider, each of whose frames shows its own value
                frames = [tex(rf"\bookframe{{{path.name}}}") for path in files]
                figure[0] = new_block("bookframes", [], frames, [])
                figure[1] += nodes.emphasis("", " The slider is on the site: here are a few stops.")

    def theorems(self) -> None:
        for box in boxes.find(self.document):
            name = f"{box.kind} {self.number(box.node, box.counter)}".strip()
            heading = [nodes.Text(name), *box.title]
            swap(box.node, new_block("booktheorem", heading, box.body, box.node["ids"]))
        for proof, body in boxes.open_proofs(self.document):
            swap(proof, new_block("bookproof", [], body, proof["ids"]))
        for line in with_class(self.document, "box-checks"):
            above = line.previous_sibling()  # its box, which takes it in so that no page parts them
            above += new_block("bookchecks", [], [nodes.inline("", "", *line.children)], [])
            swap(line, [])

    def exercises(self) -> None:
        headings = {}
        for exercise in list(self.document.findall(is_exercise_node)):
            name = nodes.Text(f"Exercise {self.number(exercise, 'exercise')}")
            title = [part for subtitle in exercise[0][1:] for part in subtitle.children]
            headings[exercise["label"]] = [name, nodes.Text(". "), *title] if title else [name]
            new = new_block(
                "bookexercise", headings[exercise["label"]], exercise[1:], exercise["ids"]
            )
            swap(exercise, new)
            section = new.parent
            if section.next_node(block) is new:  # the first: let no figure drift past it
                section.parent.insert(section.parent.index(section), tex(r"\FloatBarrier"))
        for solution in list(self.document.findall(solution_node)):
            label = solution["target_label"]
            heading = [part.deepcopy() for part in headings[label]]
            link = nodes.reference("", "", *heading, refuri=f"%{docname_of(solution)}#{label}")
            ids = list(dict.fromkeys([*solution["ids"], solution["label"]]))
            new = new_block("booksolution", [link], solution[1:], ids)
            new["exercise"] = label
            swap(solution, new)

    def notes(self) -> None:
        for note in list(self.document.findall(nodes.admonition)):
            kinds = {"hint": "bookhint", "as-printed": "bookprinted"}
            name = next((kinds[kind] for kind in note["classes"] if kind in kinds), "booknote")
            swap(note, new_block(name, note[0].children, note[1:], note["ids"]))
        for row in with_class(self.document, "ledger-row"):
            fields = [
                new_block("bookfield", item[0].children, item[1].children, [])
                for item in row.findall(nodes.definition_list_item)
            ]
            (badge,) = with_class(row[0], "sd-badge")
            swap(badge, nodes.emphasis("", f"— {badge.astext()}"))
            swap(row, new_block("bookrow", row[0].children, fields, row["ids"]))
        for entry in list(self.document.findall(nodes.citation)):
            key = tex(f"cite.{entry['docname']}:{entry['ids'][0]}")
            swap(entry, new_block("bookreference", [key], entry[1:], []))

    def tables(self) -> None:
        """Let a long table run over pages, and give a wide one's columns widths, so that they wrap.

        LaTeX's longtable overlooks a figure on its page, and runs off the paper by that figure's
        height. So among figures a table stays in one piece.
        """
        with_figures = {docname_of(figure) for figure in self.document.findall(nodes.figure)}
        for table in self.document.findall(nodes.table):
            rows = [[entry.astext() for entry in row] for row in table.findall(nodes.row)]
            columns = list(zip(*rows, strict=False))
            longest = [max(map(len, column)) for column in columns]
            if len(rows) > SHORT_TABLE and docname_of(table) not in with_figures:
                table["classes"].append("longtable")
            if sum(longest) + 3 * len(columns) > LINE and "colwidths-given" not in table["classes"]:
                table["classes"].append("colwidths-given")
                # Each column gets room for its longest word, and the rest goes by length.
                words = [max(map(len, re.findall(r"\w*", " ".join(c)))) + 3 for c in columns]
                spare = max(LINE - sum(words), 0) / sum(longest)
                specs = table.findall(nodes.colspec)
                for spec, word, length in zip(specs, words, longest, strict=True):
                    spec["colwidth"] = round(word + spare * length)


def setup(app: Sphinx) -> None:
    app.add_post_transform(Blocks)
