"""The book as LaTeX: the site's numbers, vector figures, and the solutions at the back.

Each number is written out from Sphinx's own count, so that TeX counts nothing a second time.
"""

import re
import shutil
from pathlib import Path
from typing import Any

import matplotlib
from docutils import nodes
from matplotlib.ft2font import FT2Font
from publishing.settings import figure_files
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.writers.latex import LaTeXTranslator
from sphinx_exercise.nodes import is_exercise_node, solution_node
from sphinx_proof.nodes import proof_node

logger = logging.getLogger(__name__)

FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
CODE_FONT = FT2Font(str(FONTS / "DejaVuSansMono.ttf"))
LINE = 80  # about as many letters fit across a table
NOT_LATIN = re.compile(r"[^\0-\u017f\u2013\u2014\u2018\u2019\u201c\u201d\u2026]+")


class block(nodes.General, nodes.Element):
    """A LaTeX environment of book.sty. Its first child is its heading, and its ids are labels."""


def tex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def new_block(
    name: str, heading: list[nodes.Node], body: list[nodes.Node], ids: list[str]
) -> block:
    flat = [part for node in body for part in (node if isinstance(node, nodes.section) else [node])]
    return block("", nodes.inline("", "", *heading), *flat, environment=name, ids=ids)


def swap(old: nodes.Element, new: Any) -> None:
    old.parent.replace(old, new)  # `replace_self` would hand on the classes and ids


def with_class(tree: nodes.Element, name: str) -> list[nodes.Element]:
    return [node for node in tree.findall(nodes.Element) if name in node.get("classes", [])]


def docname_of(node: nodes.Element) -> str:
    while not isinstance(node, addnodes.start_of_file | nodes.document):
        node = node.parent
    return node["docname"]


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
        self.boxes()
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
            parts = []
            if "tag_hide-cell" not in cell["classes"]:
                for part in cell.children:
                    if "cell_output" in part["classes"]:
                        parts += self.outputs(part)
                    elif "tag_hide-input" not in cell["classes"]:
                        parts.append(new_block("bookcode", [], part.children, []))
            swap(cell, new_block("bookcell", [], parts, cell["ids"]) if parts else [])

    def outputs(self, outputs: nodes.Element) -> list[nodes.Node]:
        return [
            new_block("bookoutput", [], [node], [])
            if isinstance(node, nodes.literal_block)
            else node
            for node in outputs.children
        ]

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
            else:  # a slider, whose text is its name and then a line for each frame
                readouts = figure[0].astext().splitlines()
                frames = [
                    new_block(
                        "bookframe",
                        [tex(path.name)],
                        [nodes.inline("", readouts[int(path.stem.rpartition("-")[2])])],
                        [],
                    )
                    for path in files
                ]
                figure[0] = new_block("bookframes", [], frames, [])
                figure[1] += nodes.emphasis("", " The slider is on the site: here are a few stops.")

    def boxes(self) -> None:
        for box in [node for node in self.document.findall(nodes.Element) if "realtype" in node]:
            name = f"{box['realtype'].title()} {self.number(box, box['countertype'])}".strip()
            heading = [nodes.Text(name), *box[0].children]
            swap(box, new_block("booktheorem", heading, box[1:], box["ids"]))
        for proof in list(self.document.findall(proof_node)):
            opening = next(proof.findall(nodes.Text))
            opening.parent.replace(opening, nodes.Text(opening.removeprefix("Proof.").lstrip()))
            swap(proof, new_block("bookproof", [], proof[0].children, proof["ids"]))
        for line in with_class(self.document, "box-checks"):
            swap(line, new_block("bookchecks", [], [nodes.inline("", "", *line.children)], []))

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
        """Let a long table run over pages. Its columns then need widths, or they would not wrap."""
        for table in self.document.findall(nodes.table):
            rows = [[entry.astext() for entry in row] for row in table.findall(nodes.row)]
            columns = list(zip(*rows, strict=False))
            longest = [max(map(len, column)) for column in columns]
            if len(rows) > 6:
                table["classes"].append("longtable")
            if sum(longest) + 3 * len(columns) > LINE and "colwidths-given" not in table["classes"]:
                table["classes"].append("colwidths-given")
                # Each column gets room for its longest word, and the rest goes by length.
                words = [max(map(len, re.findall(r"\w*", " ".join(c)))) + 3 for c in columns]
                spare = max(LINE - sum(words), 0) / sum(longest)
                specs = table.findall(nodes.colspec)
                for spec, word, length in zip(specs, words, longest, strict=True):
                    spec["colwidth"] = round(word + spare * length)


class Arrangement(SphinxPostTransform):
    """Lay out the introduction, the parts, their chapters and the solutions."""

    formats = ("latex",)
    default_priority = 450  # after Sphinx has labelled each chapter

    def run(self, **_: Any) -> None:
        if "docname" not in self.document:
            return
        chapters = {node["docname"]: node for node in self.document.findall(addnodes.start_of_file)}
        for wrapper in with_class(self.document, "toctree-wrapper"):
            swap(wrapper, [])
        book = nodes.section("", nodes.title("", self.config.project))
        book += [tex(r"\bookunnumbered"), *self.document.children]
        self.document.children = []
        self.document += book
        for part in self.config.external_site_map.root.subtrees:
            book += tex(rf"\bookpart{{{part.caption}}}")
            if not part.numbered:
                book += tex(r"\bookreferencepart")
            for name in part.files():
                number = self.env.toc_secnumbers.get(name, {}).get("")
                book += tex(rf"\booknumbered{{{number[0]}}}" if number else r"\bookunnumbered")
                book += chapters[name]
        last = max(k for k, node in enumerate(book) if isinstance(node, addnodes.start_of_file))
        book[last - 1 : last - 1] = [tex(r"\bookunnumbered"), *self.solutions()]
        self.unlink_what_is_left_out()
        self.index_only_the_chapters()

    def solutions(self) -> list[nodes.section]:
        """Take the solutions out of their chapters, into a chapter of their own."""
        sections: dict[str, nodes.section] = {}
        for solution in [node for node in self.document.findall(block) if "exercise" in node]:
            name = docname_of(solution)
            title = nodes.title("", "", *self.env.titles[name].deepcopy().children)
            sections.setdefault(name, nodes.section("", title))
            swap(solution, [])
            sections[name] += solution
        files = [addnodes.start_of_file("", part, docname=name) for name, part in sections.items()]
        return [nodes.section("", nodes.title("", "Solutions"), *files)] if files else []

    def index_only_the_chapters(self) -> None:
        """Python's names would crowd out the terms."""
        for mark in list(self.document.findall(addnodes.index)):
            if Path(self.env.doc2path(docname_of(mark))).suffix != ".ipynb":
                swap(mark, [])

    def unlink_what_is_left_out(self) -> None:
        """A link to a folded cell leads to the site, if its address is known."""
        present = {(docname_of(n), name) for n in self.document.findall(block) for name in n["ids"]}
        for link in list(self.document.findall(nodes.reference)):
            address = link.get("refuri") or f"%{docname_of(link)}#{link.get('refid', '')}"
            name, _, anchor = address[1:].partition("#")
            if address.startswith("%") and anchor.startswith("check-"):
                if (name, anchor) in present:
                    continue
                if site := self.config.book_site_url:
                    link["refuri"] = f"{site}{name}.html#{anchor}"
                else:
                    swap(link, link.children)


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
            self.body.append(f"\n\\bookdisplay{{{formula}\n}}{{{tag}}}\n")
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

    def encode(self, text: str) -> str:
        """Greek letters and signs come from a second font, since Latin Modern has few."""
        return NOT_LATIN.sub(r"\\booksigns{\g<0>}", super().encode(text))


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
    app.add_post_transform(Blocks)
    app.add_post_transform(Arrangement)
