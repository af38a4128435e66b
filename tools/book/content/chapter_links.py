"""Write a link to a chapter as "Chapter 10". Its title would not fit into a sentence."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import docname_join
from sphinx.util.nodes import make_refnode, traverse_parent

from tools.book.content import layout


class NumberChapters(SphinxPostTransform):
    """A link keeps the title if it stands in a table, or if its page has no number."""

    default_priority = 4  # before Sphinx resolves references

    def run(self, **_: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            if link["reftype"] != "doc" or link["refexplicit"]:
                continue
            chapter = docname_join(link["refdoc"], link["reftarget"])
            number = layout.chapter_number(self.env, chapter)
            if number and not list(traverse_parent(link, nodes.table)):
                title = self.env.titles[chapter].astext()
                name = f"Chapter\N{NO-BREAK SPACE}{number}"
                is_heading = isinstance(link.parent, nodes.rubric)
                text = nodes.inline("", f"{name}. {title}" if is_heading else name)
                link.replace_self(
                    make_refnode(self.app.builder, link["refdoc"], chapter, None, text, title)
                )


def setup(app: Sphinx) -> None:
    app.add_post_transform(NumberChapters)
