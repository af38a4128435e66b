"""Theorem boxes and proofs. No other module knows how sphinx-proof stores them."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective
from sphinx_proof.directive import ElementDirective
from sphinx_proof.nodes import proof_node
from sphinx_proof.proof_type import PROOF_TYPES

# A box labelled like this carries the report's number. The others are numbered by chapter.
REPORT_LABEL = re.compile(r"(theorem|claim|definition)-(\d+)")
ROLE = "prf:ref"  # links to a box


@dataclass(frozen=True)
class Box:
    node: nodes.Element
    label: str
    kind: str  # what the reader sees, such as "Claim"
    counter: str  # the key under which Sphinx numbers it
    name: str  # the source of its title
    title: list[nodes.Node]  # that title, in brackets
    body: list[nodes.Node]


def find(tree: nodes.Element) -> list[Box]:
    return [
        Box(
            node=node,
            label=node["label"],
            kind=node["realtype"].title(),
            counter=node["countertype"],
            name=node["title"].strip().removeprefix("(").removesuffix(")"),
            title=node[0].children,
            body=node[1:],
        )
        for node in tree.findall(nodes.Element)
        if "realtype" in node
    ]


def home(env: BuildEnvironment, label: str) -> str | None:
    """The page of the box with this label, if there is one."""
    return getattr(env, "proof_list", {}).get(label, {}).get("docname")


def open_proofs(tree: nodes.Element) -> list[tuple[nodes.Element, list[nodes.Node]]]:
    """Take the word "Proof." out of each proof. Return each proof's node and its body."""
    proofs = list(tree.findall(proof_node))
    for proof in proofs:
        opening = next(proof.findall(nodes.Text))
        opening.parent.replace(opening, nodes.Text(opening.removeprefix("Proof.").lstrip()))
    return [(proof, proof[0].children) for proof in proofs]


def follow_each(app: Sphinx, footer: Callable[[SphinxDirective, str], list[nodes.Node]]) -> None:
    """Put after each box what `footer(directive, label)` returns."""

    class Followed(SphinxDirective):
        def run(self) -> list[nodes.Node]:
            return [*super().run(), *footer(self, self.options.get("label", ""))]

    for name, directive in PROOF_TYPES.items():
        followed = type(directive.__name__, (Followed, directive), {})
        app.add_directive_to_domain("prf", name, followed, override=True)


def mend_html(body: BeautifulSoup) -> None:
    """Leave the class "result" on each box of a page, and "argument" on each proof."""
    for content in body.select("#proof-content"):
        del content["id"]  # every box has the same one
    for box in body.select("div.proof"):
        if box.get("id") == "proof":
            del box["id"]
            _head_proof(body, box)
        else:
            box.get_attribute_list("class").append("result")


def _head_proof(body: BeautifulSoup, proof: Tag) -> None:
    """Set the word "Proof" apart, as the title of a folded proof or the start of an open one."""
    classes = proof.get_attribute_list("class")
    classes.append("argument")
    opening = proof.find(string=lambda text: text.startswith("Proof. "))
    if opening is None:
        return
    rest = body.new_string(str(opening).removeprefix("Proof."))
    opening.replace_with(rest)
    if "dropdown" in classes:
        proof.insert(0, body.new_tag("p", attrs={"class": "admonition-title"}, string="Proof"))
    else:
        rest.insert_before(body.new_tag("em", attrs={"class": "proof-word"}, string="Proof."))


def name_claims(app: Sphinx, doctree: nodes.document) -> None:
    """Neither sphinx-proof nor JupyterLab has a claim box, so a claim is written as a lemma."""
    for node in doctree.findall(nodes.Element):
        if node.get("realtype") == "lemma" and re.fullmatch(r"claim-\d+", node["label"]):
            node["realtype"] = app.env.proof_list[node["label"]]["realtype"] = "claim"


def restore_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Sphinx would take our numbers for a change to its own, and write those pages again."""
    env.toc_fignumbers = getattr(env, "book_automatic_numbers", env.toc_fignumbers)
    return []


def number_boxes(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Give the report's results their own numbers, and count the rest on without gaps."""
    env.book_automatic_numbers = deepcopy(env.toc_fignumbers)
    for kinds in env.toc_fignumbers.values():
        for kind in ("theorem", "lemma", "definition"):
            numbers, counted = kinds.get(kind, {}), 0
            for label, automatic in numbers.items():
                if match := REPORT_LABEL.fullmatch(label):
                    numbers[label] = (int(match[2]),)
                else:
                    counted += 1
                    numbers[label] = (*automatic[:-1], counted)
    return []


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx_proof")
    ElementDirective.option_spec["enumerator"] = str  # a box's number in JupyterLab
    app.connect("doctree-read", name_claims)
    app.connect("env-get-updated", restore_numbers, priority=100)
    app.connect("env-get-updated", number_boxes, priority=900)
