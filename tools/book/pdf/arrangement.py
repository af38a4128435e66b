"""The order of the book on paper, and what its index and its links leave out."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from tools.book.pdf.tree import block, docname_of, swap, tex, with_class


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


def setup(app: Sphinx) -> None:
    app.add_post_transform(Arrangement)
