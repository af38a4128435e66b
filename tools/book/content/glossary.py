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
        entries = [(term.name, self.entry(term)) for term in terms]
        entries += [(word, self.pointer(word, term)) for term in terms for word in term.synonyms]
        groups: dict[str, nodes.Element] = defaultdict(
            lambda: nodes.definition_list(classes=["terms"])
        )
        for word, entry in sorted(entries, key=lambda entry: spelling(entry[0])):
            groups[spelling(word)[0].upper()] += entry
        return layout.by_letter(groups)

    def entry(self, term: Term) -> nodes.definition_list_item:
        for form in term.forms:
            self.env.get_domain("std").note_object("term", form, term.anchor)
        name = nodes.term("", "", *self.parse_inline(term.name)[0], ids=[term.anchor])
        meaning = nodes.paragraph("", "", *self.parse_inline(term.meaning.strip())[0])
        where = defined_at(term, self.env.docname)
        where["sentence"] = term.definition
        meaning += [nodes.Text(" "), where]
        return nodes.definition_list_item("", name, nodes.definition("", meaning))

    def pointer(self, synonym: str, term: Term) -> nodes.definition_list_item:
        name = nodes.term("", "", *self.parse_inline(synonym)[0], classes=["synonym"])
        link = layout.xref(self.env.docname, "std:term", term.name, term.name)
        stop = nodes.Text("" if term.name.endswith(".") else ".")
        line = nodes.paragraph("", "", nodes.Text("See "), link, stop)
        return nodes.definition_list_item("", name, nodes.definition("", line))


def symbol_anchor(position: int) -> str:
    return f"symbol-{position + 1}"


class Symbols(SphinxDirective):
    """A table of symbols for each chapter, in the book's order."""

    def run(self) -> list[nodes.Node]:
        page = self.env.docname
        rows = defaultdict(list)
        for k, symbol in enumerate(vocabulary.for_page(self.env).symbols):
            sign = nodes.paragraph("", "", nodes.math("", symbol.tex), ids=[symbol_anchor(k)])
            meaning = nodes.paragraph("", "", *self.parse_inline(symbol.meaning.strip())[0])
            meaning += [nodes.Text(" "), defined_at(symbol, page)]
            rows[symbol.docname].append([sign, meaning])
        body: list[nodes.Node] = []
        for chapter, symbols in rows.items():
            title = nodes.rubric("", "", layout.xref(page, "std:doc", f"/{chapter}"))
            body += [title, layout.table({"Symbol": 24, "Meaning": 76}, symbols, "symbols")]
        return body


class LinkDefinitions(SphinxPostTransform):
    """Link each entry to the sentence, box, equation, figure or heading that defines it."""

    default_priority = 3  # before Sphinx resolves references

    def run(self, **_: Any) -> None:
        for node in list(self.document.findall(nodes.inline)):
            if "defined-at" in node["classes"]:
                node += self.links(
                    node["page"], node["chapter"], node["at"], node.get("sentence", "")
                )

    def links(self, page: str, chapter: str, at: str, sentence: str) -> list[nodes.Node]:
        number = layout.chapter_number(self.env, chapter)
        name = f"Chapter\N{NO-BREAK SPACE}{number}" if number else self.env.titles[chapter].astext()
        if sentence in self.env.get_domain("std").anonlabels:
            return [layout.xref(page, "std:ref", sentence, name)]
        if boxes.home(self.env, at):
            return [layout.xref(page, boxes.ROLE, at)]
        if at in self.env.get_domain("math").equations:
            return [nodes.Text("Equation "), layout.xref(page, "math:eq", at)]
        if at in self.env.toc_fignumbers.get(chapter, {}).get("figure", {}):
            return [layout.xref(page, "std:numref", at)]
        if at:
            return [layout.xref(page, "std:ref", at, name)]
        return [layout.xref(page, "std:doc", f"/{chapter}", name)]


def setup(app: Sphinx) -> None:
    app.add_directive("book-glossary", Glossary)
    app.add_directive("book-symbols", Symbols)
    app.add_post_transform(LinkDefinitions)
