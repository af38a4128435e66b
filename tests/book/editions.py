"""Ways to read a built site's pages and notebooks."""

import re

import nbformat
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt


def read(site, name):
    """A page's notebook, whose file may start with the chapter's number."""
    files = site.glob("notebooks/*.ipynb")
    (path,) = (path for path in files if re.fullmatch(rf"(\d+-)?{name}", path.stem))
    return nbformat.read(path, as_version=4)


def text_of(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def code_of(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def page_of(site, name):
    return BeautifulSoup((site / f"chapters/{name}.html").read_text("utf-8"), "html.parser")


def rendered(notebook):
    """The text as a plain Markdown reader shows it, with each formula left out."""
    text = re.sub(r"\$\$.*?\$\$|(?<!\\)\$.*?\$", "FORMULA", text_of(notebook))
    return BeautifulSoup(MarkdownIt().enable("table").render(text), "html.parser")
