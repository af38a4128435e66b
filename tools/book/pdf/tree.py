"""The node that stands for a LaTeX environment, and ways to move about the joined chapters."""

from typing import Any

from docutils import nodes
from sphinx import addnodes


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
