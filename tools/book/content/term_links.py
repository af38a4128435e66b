"""Link a chapter's first use of each term to the glossary, and mark where each is defined."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.nodes import traverse_parent

from tools.book.content import boxes, layout, vocabulary
from tools.book.content.vocabulary import Term, spelling

# A box whose title is a name that a reader would look up, such as "Hoeffding's inequality".
NAMED_RESULT = re.compile(r"(?:The )?((?:[\w'’–-]+ ){1,3}(?:inequality|lemma|theorem))")
RUNNING_TEXT = nodes.paragraph | nodes.emphasis | nodes.strong


def pattern(terms: list[Term]) -> re.Pattern[str]:
    """Match whole words only, and "margin loss" before "margin". Group 1 leaves out a plural s."""
    forms = sorted((form for term in terms for form in term.forms), key=len, reverse=True)
    loose = {" ": r"\s+", "-": "[-–]", "–": "[-–]", "'": "['’]", "’": "['’]"}
    choices = "|".join("".join(loose.get(c) or re.escape(c) for c in form) for form in forms)
    return re.compile(rf"(?<![\w–-])({choices})s?(?![\w–-])", re.IGNORECASE)


def prose(node: nodes.Element) -> Iterator[nodes.Text]:
    """The running text that a reader sees without unfolding anything, outside links and tables."""
    if {"cell", "dropdown"} & set(node["classes"]) or isinstance(node, nodes.table | nodes.figure):
        return
    for child in node.children:
        if isinstance(child, nodes.Text):
            if isinstance(node, RUNNING_TEXT):
                yield child
        elif not isinstance(child, nodes.Titular | nodes.reference | addnodes.pending_xref):
            yield from prose(child)


def position(text: nodes.Text) -> int:
    """Its place in its parent. `index` would find the first text that is equal to it."""
    return next(k for k, child in enumerate(text.parent) if child is text)


def join_lines(paragraph: nodes.Element) -> None:
    """MyST makes a node of each line and each line break, and a term may run over two lines."""
    for is_text, run in groupby(list(paragraph), lambda child: isinstance(child, nodes.Text)):
        first, *rest = run
        if is_text and rest:
            start = position(first)
            paragraph[start : start + 1 + len(rest)] = [nodes.Text("".join([first, *rest]))]


def index_mark(name: str, anchor: str, main: bool = False) -> addnodes.index:
    return addnodes.index(entries=[("single", name, anchor, "main" if main else "", None)])


def defining_paragraph(
    chapter: nodes.document, term: Term, place: nodes.Element
) -> nodes.Element | None:
    """The paragraph that defines a term, or None if the box at `place` does or none names it.

    It is the nearest one that stresses the term, or else the nearest one that names it.
    """
    uses = pattern([term])
    if any(box.node is place for box in boxes.find(chapter)) and uses.search(place.astext()):
        return None
    order = {id(node): k for k, node in enumerate(chapter.findall(nodes.Element))}

    def rank(text: nodes.Text) -> tuple[bool, int]:
        stressed = isinstance(text.parent, nodes.emphasis | nodes.strong)
        return not stressed, abs(order[id(text.parent)] - order[id(place)])

    best = min((text for text in prose(chapter) if uses.search(text)), key=rank, default=None)
    return best and next(traverse_parent(best.parent, nodes.paragraph), None)


class LinkTerms(SphinxTransform):
    default_priority = 300  # labels have reached their nodes, and the index is yet to be collected

    def apply(self, **_: Any) -> None:
        if Path(self.env.doc2path(self.env.docname)).suffix != ".ipynb":
            return
        terms = vocabulary.for_page(self.env).terms
        own = [term for term in terms if term.docname == self.env.docname]
        for paragraph in self.document.findall(nodes.TextElement):
            if isinstance(paragraph, RUNNING_TEXT):
                join_lines(paragraph)
        for term in own:
            self.mark_definition(term)
        if terms:
            self.link(terms, own)
        known = {spelling(form) for term in terms for form in term.forms}
        for box in boxes.find(self.document):
            named = NAMED_RESULT.fullmatch(box.name)
            if named and spelling(named[1]) not in known:
                self.enter(named[1], box.node, box.label)

    def link(self, terms: list[Term], own: list[Term]) -> None:
        waiting = {spelling(form): term for term in terms for form in term.forms}
        uses = pattern(terms)
        for text in list(prose(self.document)):
            parts: list[nodes.Node] = []
            done = 0
            for use in uses.finditer(text):
                if (term := waiting.get(spelling(use[1]))) is None:
                    continue
                waiting = {form: other for form, other in waiting.items() if other is not term}
                parts.append(nodes.Text(text[done : use.start()]))
                if term not in own:
                    anchor = f"use-of-{term.anchor}"
                    parts += [index_mark(term.name, anchor), nodes.target(ids=[anchor])]
                link = layout.xref(self.env.docname, "std:term", term.name, use[0])
                link[0]["classes"].append("term-link")
                parts.append(link)
                done = use.end()
            if parts:
                at = position(text)
                text.parent[at : at + 1] = [*parts, nodes.Text(text[done:])]

    def labelled(self, label: str) -> nodes.Element | None:
        wanted = {nodes.make_id(label), nodes.make_id(f"equation-{label}")}
        elements = self.document.findall(nodes.Element)
        found = (node for node in elements if not isinstance(node, nodes.target))
        return next((node for node in found if wanted.intersection(node["ids"])), None)

    def mark_definition(self, term: Term) -> None:
        place = self.labelled(term.at) if term.at else self.document.next_node(nodes.section)
        if place is None:  # the glossary reports the lost label
            return
        if sentence := defining_paragraph(self.document, term, place):
            place = sentence
            sentence.insert(0, nodes.target(ids=[term.definition]))
            labels = self.env.get_domain("std")
            labels.note_hyperlink_target(term.definition, self.env.docname, term.definition)
        self.enter(term.name, place, term.definition)
        for synonym in term.synonyms:
            entry = ("see", f"{synonym}; {term.name}", term.definition, "", None)
            self.document.append(addnodes.index(entries=[entry]))

    def enter(self, name: str, place: nodes.Element, anchor: str) -> None:
        """Enter a definition in the index, from a paragraph, so that LaTeX knows its page."""
        if paragraph := place.next_node(nodes.paragraph, include_self=True, ascend=True):
            paragraph.insert(0, index_mark(name, anchor, main=True))


def setup(app: Sphinx) -> None:
    app.add_transform(LinkTerms)
