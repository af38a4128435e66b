"""How each node is written as LaTeX, and the settings of the page."""

import re
from pathlib import Path
from typing import Any

import matplotlib
from docutils import nodes
from matplotlib.ft2font import FT2Font
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.writers.latex import LaTeXTranslator

from tools.book.content import displays
from tools.book.pdf.tree import block

FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
CODE_FONT = FT2Font(str(FONTS / "DejaVuSansMono.ttf"))
NOT_LATIN = re.compile(r"[^\0-\u017f\u2013\u2014\u2018\u2019\u201c\u201d\u2026]+")
WITH_HAT = re.compile(r"([A-Za-z])\u0302")  # a hat from the second font would miss its letter


def in_code(letter: str) -> str:
    known = letter.isascii() or CODE_FONT.get_char_index(ord(letter))
    return letter if known else rf"\booksigns{{{letter}}}"


class Translator(LaTeXTranslator):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.labelled: set[tuple[str, str]] = set()

    def hypertarget(self, id: str, withdoc: bool = True, anchor: bool = True) -> str:
        """A target and the node after it share an id, which TeX must see only once."""
        place = (self.curfilestack[-1], id)
        label = "" if place in self.labelled else super().hypertarget(id, withdoc, anchor)
        self.labelled.add(place)
        return label

    def visit_block(self, node: block) -> None:
        labels = self.hypertarget_to(node, anchor=True) if node["ids"] else ""
        if node["environment"] == "bookexercise":  # the label that sphinx-exercise's links use
            labels += rf"\label{{exercise:{node['ids'][0]}}}"
        self.body.append(f"%\n\\begin{{{node['environment']}}}{{{labels}}}{{")
        for part in node[0].children:
            if isinstance(part, nodes.raw):
                self.body.append(part.astext())
            else:
                part.walkabout(self)
        self.body.append("}%\n")
        floats = node["environment"] == "bookcell"
        self.no_latex_floats += not floats
        for child in node[1:]:
            child.walkabout(self)
        self.no_latex_floats -= not floats
        self.body.append(f"%\n\\end{{{node['environment']}}}%\n")
        raise nodes.SkipNode

    def visit_paragraph(self, node: nodes.paragraph) -> None:
        """The first paragraph of a block runs on from its heading."""
        if not (isinstance(node.parent, block) and node.parent[1] is node):
            super().visit_paragraph(node)
        if node["ids"]:
            self.body.append(self.hypertarget_to(node, anchor=True) + "{}")

    def visit_figure(self, node: nodes.figure) -> None:
        super().visit_figure(node)
        self.body.append(rf"\renewcommand{{\thefigure}}{{{node['number']}}}")

    def visit_number_reference(self, node: nodes.reference) -> None:
        self.visit_reference(node)

    def depart_number_reference(self, node: nodes.reference) -> None:
        self.depart_reference(node)

    def visit_math_block(self, node: nodes.math_block) -> None:
        formula = re.sub(r"\n\s*\n", "\n", node.astext().strip())
        if node.get("nowrap"):
            self.body.append(f"\n{formula}\n")
        else:
            label = f"equation:{node.get('docname')}:{node.get('label')}"
            tag = rf"\tag{{{node['tag']}}}\label{{{label}}}" if node.get("tag") else ""
            if self.body[-1] == "\n":
                self.body.pop()
            lines = "".join(
                f"\\bookline{{{int(line.continues)}}}{{{line.tex}\n}}{{{line.reason}}}%\n"
                for line in displays.lines(formula)
            )
            self.body.append(f"\n\\bookdisplay{{{formula}\n}}{{{tag}}}{{%\n{lines}}}\n")
        raise nodes.SkipNode

    def visit_literal_block(self, node: nodes.literal_block) -> None:
        start = len(self.body)
        try:
            super().visit_literal_block(node)
        finally:  # Sphinx leaves by raising SkipNode
            self.body[start:] = ["".join(map(in_code, part)) for part in self.body[start:]]

    visit_doctest_block = visit_literal_block

    def visit_index(self, node: addnodes.index) -> None:
        """No macro in an entry: TeX spaces it in two ways, and would list the entry twice."""
        start = len(self.body)
        try:
            super().visit_index(node)
        finally:
            marks = "".join(self.body[start:])
            marks = marks.replace(r"\sphinxhyphen{}", "-").replace(r"\textquotesingle{}", "'")
            self.body[start:] = [marks]

    def visit_Text(self, node: nodes.Text) -> None:
        """In a default value quotes stay straight: TeX would join the two of an empty string."""
        super().visit_Text(node)
        if "default_value" in node.parent["classes"]:
            self.body[-1] = self.body[-1].replace("'", r"\textquotesingle{}")

    def encode(self, text: str) -> str:
        """Greek letters and signs come from a second font, since Latin Modern has few."""
        text = WITH_HAT.sub(r"\\ensuremath{\\hat{\\mathrm{\1}}}", super().encode(text))
        return NOT_LATIN.sub(r"\\booksigns{\g<0>}", text)


def configure(app: Sphinx, config: Any) -> None:
    config.latex_additional_files = [str(Path(__file__).with_name("book.sty"))]
    config.latex_additional_files += [
        str(path) for path in (FONTS / "DejaVuSansMono.ttf", FONTS / "DejaVuSansMono-Bold.ttf")
    ]
    config.latex_domain_indices = False
    config.latex_use_xindy = False
    config.latex_toplevel_sectioning = "chapter"
    config.latex_table_style = ["booktabs"]
    config.latex_elements = {
        "papersize": "a4paper",
        "pointsize": "11pt",
        "extraclassoptions": "oneside",
        "fontpkg": "",
        "fncychap": "",
        "figure_align": "!htbp",
        "sphinxsetup": "hmargin=2.6cm, vmargin=2.6cm, verbatimforcewraps, verbatimmaxoverfull=0",
        "preamble": r"\usepackage{book}",
        "printindex": r"\bookindex",
    }


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure)
    app.set_translator("latex", Translator)
