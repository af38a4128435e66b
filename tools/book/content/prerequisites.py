"""The table of which chapter needs which, from the links in each chapter's "Before you start"."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import docname_join
from sphinx.util.docutils import SphinxDirective

from tools.book.content import boxes, layout

TEACHING = "chapters/teaching"


class Prerequisites(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return [nodes.container(classes=["prerequisites"])]


def note_needs(app: Sphinx, doctree: nodes.document) -> None:
    notes = [note for note in doctree.findall(nodes.admonition) if "needs" in note["classes"]]
    app.env.metadata[app.env.docname]["needs"] = [
        (link["reftype"], link["reftarget"])
        for note in notes
        for link in note.findall(addnodes.pending_xref)
    ]


def needed_by(env: BuildEnvironment, chapter: str) -> set[str | None]:
    """The pages that hold what a chapter asks for. A link to anything else gives None."""
    places = env.get_domain("std").anonlabels | env.get_domain("math").equations
    return {
        docname_join(chapter, target)
        if kind == "doc"
        else boxes.home(env, target) or places.get(target, [None])[0]
        for kind, target in env.metadata[chapter].get("needs", [])
    }


class FillTable(SphinxPostTransform):
    default_priority = 3  # before Sphinx resolves references

    def run(self, **_: Any) -> None:
        for node in list(self.document.findall(nodes.container)):
            if "prerequisites" in node["classes"]:
                pages = self.env.collect_relations()
                chapters = [page for page in pages if layout.chapter_number(self.env, page)]
                rows = [self.row(chapter, chapters) for chapter in chapters]
                node.replace_self(layout.table({"Chapter": 70, "Needs": 30}, rows, "needs-table"))

    def row(self, chapter: str, chapters: list[str]) -> list[nodes.Node]:
        number = nodes.Text(f"{layout.chapter_number(self.env, chapter)}. ")
        title = nodes.paragraph("", "", number, layout.xref(TEACHING, "std:doc", f"/{chapter}"))
        needs, needed = nodes.paragraph(), needed_by(self.env, chapter)
        for other in (other for other in chapters if other in needed):
            text = layout.chapter_number(self.env, other)
            link = layout.xref(TEACHING, "std:doc", f"/{other}", text)
            needs += [nodes.Text(", "), link] if needs.children else [link]
        return [title, needs]


def rewrite(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Any chapter may have changed what the teaching page shows of it."""
    return [TEACHING] if TEACHING in env.all_docs else []


def setup(app: Sphinx) -> None:
    app.add_directive("book-prerequisites", Prerequisites)
    app.connect("doctree-read", note_needs, priority=600)  # after Sphinx's own metadata
    app.add_post_transform(FillTable)
    app.connect("env-get-updated", rewrite)
