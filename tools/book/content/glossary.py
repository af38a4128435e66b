"""The glossary and the tables of symbols."""

from collections import defaultdict
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from tools.book.content import boxes, layout, vocabulary
from tools.book.content.vocabulary import Symbol, Term, spelling

logger = logging.getLogger(__name__)


def defined_at(entry: Term | Symbol, page: str) -> nodes.inline:
    """An empty node for `LinkDefinitions`: what a label names is known once all pages are read."""
    return nodes.inline(classes=["defined-at"], chapter=entry.docname, at=entry.at, page=page)


class Glossary(SphinxDirective):
    """Every term, in alphabetical order. The role `term` links to its entry."""

    def run(self) -> list[nodes.Node]:
        terms = vocabulary.for_page(self.env).terms
        for message in vocabulary.defined_twice(terms):
            logger.warning(message, location=self.get_location())
        groups: dict[str, nodes.Element] = defaultdict(
            lambda: nodes.definition_list(classes=["terms"])
        )
        for term in sorted(terms, key=lambda term: spelling(term.name)):
            for form in term.forms:
                self.env.get_domain("std").note_object("term", form, term.anchor)
            name = nodes.term("", "", *self.parse_inline(term.name)[0], ids=[term.anchor])
            meaning = nodes.paragraph("", "", *self.parse_inline(term.meaning.strip())[0])
            meaning += [nodes.Text(" "), defined_at(term, self.env.docname)]
            entry = nodes.definition_list_item("", name, nodes.definition("", meaning))
            groups[spelling(term.name)[0].upper()] += entry
        return layout.by_letter(groups)


def symbol_anchor(position: int) -> str:
    return f"symbol-{position + 1}"


class Symbols(SphinxDirective):
    """The symbols of one alphabet, "Latin" or "Greek". With no argument, the other signs."""

    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        symbols = vocabulary.for_page(self.env).symbols
        alphabet = "".join(self.arguments)
        filed = sorted(
            (place, place != symbol.places[0], k)  # by letter, and then in the book's order
            for k, symbol in enumerate(symbols)
            for place in symbol.places
            if place[0] == alphabet
        )
        rows = []
        for _, repeated, k in filed:
            sign, ids = nodes.math("", symbols[k].tex), [] if repeated else [symbol_anchor(k)]
            meaning = self.parse_inline(symbols[k].meaning.strip())[0]
            where = defined_at(symbols[k], self.env.docname)
            cells = [[sign], meaning, [where]]
            rows.append([nodes.paragraph("", "", *cell) for cell in cells])
            rows[-1][0]["ids"] = ids
        columns = {"Symbol": 20, "Meaning": 54, "Defined in": 26}
        return [layout.table(columns, rows, "symbols")] if rows else []


class LinkDefinitions(SphinxPostTransform):
    """Link each entry to the box, equation, figure or heading that defines it, and its chapter."""

    default_priority = 3  # before Sphinx resolves references

    def run(self, **_: Any) -> None:
        for node in list(self.document.findall(nodes.inline)):
            if "defined-at" not in node["classes"]:
                continue
            page, chapter, at = node["page"], node["chapter"], node["at"]
            if boxes.exists(self.env, at):
                node += layout.xref(page, boxes.ROLE, at)
            elif at in self.env.get_domain("math").equations:
                node += [nodes.Text("Equation "), layout.xref(page, "math:eq", at)]
            elif at in self.env.toc_fignumbers.get(chapter, {}).get("figure", {}):
                node += layout.xref(page, "std:numref", at)
            elif at:
                node += layout.xref(page, "std:ref", at)
            number = layout.chapter_number(self.env, chapter)
            if at:
                node += nodes.Text(", ")
            name = number and f"{'chapter' if at else 'Chapter'}\N{NO-BREAK SPACE}{number}"
            node += layout.xref(page, "std:doc", f"/{chapter}", name)


def setup(app: Sphinx) -> None:
    app.add_directive("book-glossary", Glossary)
    app.add_directive("book-symbols", Symbols)
    app.add_post_transform(LinkDefinitions)
