"""A page's HTML as the plain Markdown that any Jupyter shows."""

import html
import re
from collections.abc import Callable
from typing import Any

from bs4 import Tag
from markdownify import ATX, MarkdownConverter

Parents = set[str]
BREAK = "\0"  # stands between two notebook cells
DIVISIBLE = {"[document]", "article", "section", "div", "dl"}  # what a cell may end inside


def classes(tag: Tag) -> list[str]:
    return tag.get_attribute_list("class")


def formula(tag: Tag) -> str:
    r"""The TeX between `\(` and `\)` or `\[` and `\]`, on one line so that it can be quoted."""
    source = "".join(tag.find_all(string=True, recursive=False)).strip()[2:-2]
    return " ".join(re.sub(r"(?<!\\)%.*", "", source).split())


class Markdown(MarkdownConverter):
    """Boxes become quotations, what the site folds stays folded, and formulas keep their numbers.

    Args:
        relink: Gives a link's address in the notebook, or None to leave only its text.
        targets: The ids that some link leads to. Each gets an anchor.
    """

    def __init__(self, relink: Callable[[str], str | None], targets: set[str]) -> None:
        super().__init__(heading_style=ATX, bullets="-", autolinks=False)
        self.relink, self.targets = relink, targets

    def process_tag(self, node: Tag, parent_tags: Parents | None = None) -> str:
        text = super().process_tag(node, parent_tags)  # type: ignore[misc]
        if node.get("id") not in self.targets:
            return text
        anchor = f'<a id="{node["id"]}"></a>'
        boxed = node.find_parent(class_="admonition") or not (parent_tags or set()) <= DIVISIBLE
        if node.name != "span" and not boxed:
            anchor = BREAK + anchor  # another notebook can only link to the start of a cell
        if node.name in ("a", "span", "p", "dt", "li", "strong", "em", "td"):
            return re.sub(r"^(\s*(?:- |\d+\. )?)", lambda start: start[0] + anchor, text)
        return re.sub(rf"^[\s{BREAK}]*", lambda start: f"{start[0]}\n\n{anchor}\n\n", text)

    def escape(self, text: str, parent_tags: Parents) -> str:
        text = re.sub(r"([\\`*_|~])", r"\\\1", text.replace("\n", " "))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace("$", r"\\$")

    def convert_a(self, el: Any, text: str, parent_tags: Parents) -> str:
        address = self.relink(el["href"]) if el.has_attr("href") else None
        if not (address and text.strip()) or "_noformat" in parent_tags:
            return text
        space = " " * text.startswith(" ")
        return f"{space}[{text.strip()}]({address.replace('(', '%28').replace(')', '%29')})"

    def convert_span(self, el: Tag, text: str, parent_tags: Parents) -> str:
        if "math" in classes(el):
            tex = formula(el)
            if "_inline" in parent_tags:  # a bar would end a table's cell
                tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
            return f"${tex}$"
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
        address = self.relink(el["src"])
        return f"![{el.get('alt', '')}]({address})" if address else f"*{el.get('alt', '')}*"
