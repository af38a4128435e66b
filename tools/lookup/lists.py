"""The list of results and the index of terms, which are filled once every chapter is read."""

import re
from collections import defaultdict
from typing import Any

from docutils import nodes
from lookup import layout
from lookup.vocabulary import spelling
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

RESULTS, INDEX = "chapters/results", "chapters/term-index"
REPORT_LABEL = re.compile(r"(theorem|claim|definition)-(\d+)")


class Results(SphinxDirective):
    """The boxes of every chapter or, with the argument "report", those with a report's number."""

    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        kind = "report" if self.arguments == ["report"] else "results"
        return [nodes.container(list_of=kind, page=self.env.docname)]


class TermIndex(SphinxDirective):
    """Each term with the chapters that use it."""

    def run(self) -> list[nodes.Node]:
        return [nodes.container(list_of="terms", page=self.env.docname)]


def pages_to_rewrite(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Any chapter may have changed what the lists hold."""
    return [page for page in (RESULTS, INDEX) if page in env.all_docs]


def box_title(box: nodes.Element) -> list[nodes.Node]:
    """A copy of a box's title, without the brackets that sphinx-proof puts around it."""
    parts = [part.deepcopy() for part in box[0].children]
    if parts:
        parts[0] = nodes.Text(parts[0].astext().lstrip().removeprefix("("))
        parts[-1] = nodes.Text(parts[-1].astext().removesuffix(")"))
    return parts


class FillLists(SphinxPostTransform):
    default_priority = 3  # before Sphinx resolves references

    def run(self, **_: Any) -> None:
        fill = {"report": self.report, "results": self.results, "terms": self.terms}
        for node in list(self.document.findall(nodes.container)):
            if "list_of" in node:
                node.replace_self(fill[node["list_of"]](node["page"]))

    def chapters(self) -> list[str]:
        pages = self.env.collect_relations()
        return [page for page in pages if str(self.env.doc2path(page)).endswith(".ipynb")]

    def boxes(self, chapter: str) -> list[nodes.Element]:
        tree = self.env.get_doctree(chapter)
        return [node for node in tree.findall(nodes.Element) if "realtype" in node]

    def item(self, page: str, box: nodes.Element, *after: nodes.Node) -> nodes.list_item:
        link = layout.xref(page, "prf:ref", box["label"])
        line = nodes.paragraph("", "", link, nodes.Text(" "), nodes.inline("", "", *box_title(box)))
        line[-1].extend(after)
        return nodes.list_item("", line)

    def report(self, page: str) -> list[nodes.Node]:
        items = {}
        for chapter in self.chapters():
            where = f" (chapter\N{NO-BREAK SPACE}{layout.chapter_number(self.env, chapter)})"
            for box in self.boxes(chapter):
                if label := REPORT_LABEL.fullmatch(box["label"]):
                    items[label[1], int(label[2])] = self.item(page, box, nodes.Text(where))
        return [nodes.bullet_list("", *(items[key] for key in sorted(items)), classes=["results"])]

    def results(self, page: str) -> list[nodes.Node]:
        body: list[nodes.Node] = []
        for chapter in self.chapters():
            if items := [self.item(page, box) for box in self.boxes(chapter)]:
                number = layout.chapter_number(self.env, chapter)
                title = f"{number}. {self.env.titles[chapter].astext()}".removeprefix(". ")
                body += [
                    nodes.rubric("", title),
                    nodes.bullet_list("", *items, classes=["results"]),
                ]
        return body

    def terms(self, page: str) -> list[nodes.Node]:
        places: dict[str, list[nodes.Node]] = defaultdict(list)
        marks = self.env.get_domain("index").entries
        for chapter in self.chapters():
            text = layout.chapter_number(self.env, chapter) or "introduction"
            for _, name, anchor, main, _ in marks.get(chapter, []):
                number = nodes.strong("", text) if main else nodes.Text(text)
                title = self.env.titles[chapter].astext()
                link = make_refnode(self.app.builder, page, chapter, anchor, number, title)
                places[name] += [nodes.Text(", "), link]
        groups: dict[str, nodes.Element] = defaultdict(
            lambda: nodes.bullet_list(classes=["term-index"])
        )
        for name in sorted(places, key=spelling):
            line = nodes.paragraph("", "", nodes.Text(name.replace("'", "’")), *places[name])
            groups[spelling(name)[0].upper()] += nodes.list_item("", line)
        return layout.by_letter(groups)


class LeaveIndexToTeX(SphinxPostTransform):
    """The PDF ends with an index of the same marks by page, so it needs none by chapter."""

    formats = ("latex",)
    default_priority = 900  # after the chapters have been arranged

    def run(self, **_: Any) -> None:
        for page in list(self.document.findall(addnodes.start_of_file)):
            if page["docname"] == INDEX:
                page.parent.remove(page)
        for link in list(self.document.findall(nodes.reference)):
            if link.get("refuri", "").partition("#")[0] == f"%{INDEX}":
                link.parent.replace(link, link.children)
