"""A page's HTML as the plain Markdown that any Jupyter shows."""

import html
import re
from typing import Any

from bs4 import Tag
from markdownify import ATX, MarkdownConverter

Parents = set[str]
BREAK = "\0"  # stands between two notebook cells
# Which anchors are needed, and where links lead, depends on other pages. These mark them meanwhile.
ANCHOR = re.compile("\2(?P<opens_cell>[+-])(?P<id>.*?)\3")
LINK = re.compile("\4(?P<address>.*?)\5(?P<text>.*?)\6", re.DOTALL)
JOINER = "&#8288;"
DIVISIBLE = {"[document]", "article", "section", "div", "dl"}  # what a cell may end inside


def classes(tag: Tag) -> list[str]:
    return tag.get_attribute_list("class")


def touches(neighbour: Any, pattern: str) -> bool:
    return isinstance(neighbour, str) and bool(re.search(pattern, neighbour.replace("\n", " ")))


def formula(tag: Tag) -> str:
    r"""The TeX between `\(` and `\)` or `\[` and `\]`, on one line so that it can be quoted."""
    source = "".join(tag.find_all(string=True, recursive=False)).strip()[2:-2]
    return " ".join(re.sub(r"(?<!\\)%.*", "", source).split())


class Markdown(MarkdownConverter):
    """Boxes become quotations, folds stay folded, and formulas keep their numbers."""

    def __init__(self) -> None:
        super().__init__(heading_style=ATX, bullets="-", autolinks=False)

    def process_tag(self, node: Tag, parent_tags: Parents | None = None) -> str:
        text = super().process_tag(node, parent_tags)  # type: ignore[misc]
        if not node.get("id"):
            return text
        boxed = node.find_parent(class_="admonition") or not (parent_tags or set()) <= DIVISIBLE
        # Another notebook can only link to the start of a cell.
        opens_cell = node.name != "span" and not boxed
        anchor = f"\2{'+' if opens_cell else '-'}{node['id']}\3"
        if node.name in ("a", "span", "p", "dt", "li", "strong", "em", "td"):
            return re.sub(r"^(\s*(?:- |\d+\. )?)", lambda start: start[0] + anchor, text)
        return re.sub(rf"^[\s{BREAK}]*", lambda start: f"{start[0]}\n\n{anchor}\n\n", text)

    def escape(self, text: str, parent_tags: Parents) -> str:
        text = re.sub(r"([\\`*_|~])", r"\\\1", text.replace("\n", " "))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace("$", r"\\$")

    def convert_a(self, el: Any, text: str, parent_tags: Parents) -> str:
        if not (el.get("href") and text.strip()) or "_noformat" in parent_tags:
            return text
        space = " " * text.startswith(" ")
        return f"{space}\4{el['href']}\5{text.strip()}\6"

    def convert_span(self, el: Tag, text: str, parent_tags: Parents) -> str:
        if "math" in classes(el):
            tex = formula(el)
            if "_inline" in parent_tags:  # a bar would end a table's cell
                tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
            # VS Code sees no formula in "$j$th". A word joiner cannot be seen, and parts the two.
            before = JOINER * touches(el.previous_sibling, r"\w$")
            after = JOINER * touches(el.next_sibling, r"^\w")
            return f"{before}${tex}${after}"
        if "caption-number" in classes(el) and "figcaption" in parent_tags:
            return f"**{text.strip()}** "
        return text

    def convert_div(self, el: Any, text: str, parent_tags: Parents) -> str:
        if "math" in classes(el):
            number = el.select_one(".eqno")
            tag = rf" \tag{{{number.text.strip('()')}}}" if number else ""
            return f"\n\n$${formula(el)}{tag}$$\n\n"
        text = text.strip()
        if {"admonition", "ledger-row"} & set(classes(el)) and "argument" not in classes(el):
            text = "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
        return f"\n\n{text}\n\n"

    def convert_details(self, el: Tag, text: str, parent_tags: Parents) -> str:
        return f"\n\n<details>{text.strip()}\n\n</details>\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: Parents) -> str:
        """Markdown has no effect on a line of HTML, but formulas do."""
        title = html.escape(re.sub(r"\\[()]", "$", " ".join(el.text.split())), quote=False)
        return f"<summary><b>{title}</b></summary>\n\n"

    def convert_p(self, el: Tag, text: str, parent_tags: Parents) -> str:
        text = text.strip()
        if "admonition-title" in classes(el) or "rubric" in classes(el):
            text = f"**{' '.join(text.split())}**"
        if "box-checks" in classes(el):
            text = f"<small>{text}</small>"
        return f" {text} " if "_inline" in parent_tags else f"\n\n{text}\n\n"

    def convert_section(self, el: Any, text: str, parent_tags: Parents) -> str:
        apart = BREAK * bool(el.find(re.compile(r"h\d"), recursive=False))
        return f"\n\n{apart}{text.strip()}\n\n"

    def convert_dt(self, el: Any, text: str, parent_tags: Parents) -> str:
        if "sig" in classes(el):
            return f"\n\n`{el.text.strip()}`\n\n"
        return f"\n\n**{text.strip().rstrip(':')}:** "

    def convert_dd(self, el: Any, text: str, parent_tags: Parents) -> str:
        starts_with_a_block = el.select_one(":scope > :is(ul, ol, div, dl):first-child")
        return "\n\n" * bool(starts_with_a_block) + text.strip() + "\n\n"

    def convert_img(self, el: Any, text: str, parent_tags: Parents) -> str:
        return f"*{el.get('alt', '')}*"  # the pictures of a chapter come with its cells
