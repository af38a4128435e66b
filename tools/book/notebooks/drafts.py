"""A written page as Markdown and code cells, before its links and anchors are settled.

This is the slow step, and it depends on no other page. So a draft is kept until its page is
written again.
"""

import pickle
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode
from sphinx.application import Sphinx

from tools.book.notebooks.cells import code_cell, grouped
from tools.book.notebooks.markdown import BREAK, Markdown

LEFT_OUT = (
    ".solution, .headerlink, .viewcode-link, .figure-files, .toctree-wrapper, "
    ".sheet-link, form, script, style"
)
CELL = "\1"  # followed by a number, holds a code cell's place in the text
SPAN = re.compile(r"</?span\b[^>]*>")


@dataclass(frozen=True)
class Draft:
    text: str  # with the marks of `markdown`
    cells: list[NotebookNode]
    ids: set[str]


def draft_of(app: Sphinx, docname: str) -> Draft:
    html = Path(app.outdir, f"{docname}.html")
    stored = Path(app.doctreedir, f"{docname}.draft")
    if not stored.exists() or stored.stat().st_mtime <= html.stat().st_mtime:
        notebook = Path(app.env.mystnb_config.output_folder, f"{docname}.ipynb")
        stored.write_bytes(pickle.dumps(convert(html, notebook)))
    return pickle.loads(stored.read_bytes())


def convert(html: Path, notebook: Path) -> Draft:
    """A page of the site, less its solutions, and the code cells that go with it."""
    text = html.read_text(encoding="utf-8")
    text = text[text.index('<article class="bd-article"') : text.rindex("</article>")]
    # The colours of the code are most of a page's tags, and would double the time taken.
    text = re.sub(r"(?s)<pre\b.*?</pre>", lambda pre: SPAN.sub("", pre[0]), text)
    article = BeautifulSoup(text, "html.parser")
    cells = nbformat.read(notebook, as_version=4).cells if notebook.exists() else []
    kept: list[NotebookNode] = []
    for tag, group in zip(article.select("div.cell"), grouped(cells), strict=True):
        if group:
            mark(article, tag, range(len(kept), len(kept) + len(group)))
            kept += map(code_cell, group)
    for tag in article.select(LEFT_OUT):
        tag.extract()
    ids = {str(tag["id"]) for tag in article.select("[id]")}
    return Draft(Markdown().convert_soup(article), kept, ids)


def mark(article: BeautifulSoup, cell: Tag, numbers: range) -> None:
    """Leave only the anchors, the place and the caption of a cell."""
    named = [cell, *cell.select(":scope > span, figure, figure > span")]
    anchors = [str(part.attrs.pop("id")) for part in named if part.has_attr("id")]
    captions = cell.select("figcaption")
    first, *others = (f"{BREAK}{CELL}{number}{BREAK}" for number in numbers)
    cell.clear()
    cell.extend([article.new_tag("span", id=anchor) for anchor in anchors])
    cell.extend([first, *captions, *others])
