"""The reader's edition: each page as a plain notebook, beside the wheel that it installs.

The text comes from the pages as Sphinx wrote them, so every number and link is the site's.
The code cells come from the executed chapters.
"""

import posixpath
import re
import shutil
from copy import deepcopy
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from tools.book.content.layout import chapter_number
from tools.book.notebooks import package
from tools.book.notebooks.drafts import CELL, draft_of
from tools.book.notebooks.markdown import ANCHOR, BREAK, LINK

FOLDER, ARCHIVE, COLAB = "notebooks", "notebooks.zip", "colab"  # on the site
BRANCH = "notebooks"  # where the workflow pushes the notebooks, for Colab and Binder
HOW_TO_READ = (
    "*Run all cells, then change a setting and run them again. The text describes the original "
    "settings: where a sentence no longer fits your run, a folded cell says so. Click a folded "
    "cell to see its code. The solutions are on {site}.*"
)
NEIGHBOURS = " *Links to other chapters need “All notebooks”, under the site's download button.*"


def notebook_name(env: BuildEnvironment, docname: str) -> str:
    """A chapter's file starts with its number, so that a folder lists the book in order."""
    number = "0" if docname == env.config.root_doc else chapter_number(env, docname)
    prefix = f"{number:0>2}-" if number else ""
    return f"{prefix}{posixpath.basename(docname)}.ipynb"


def destination(docname: str, address: str) -> tuple[str, str]:
    """The file, from the site's root, and the anchor that a link on a page leads to."""
    path, anchor = urldefrag(address)
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(docname), path))
    return joined if path else f"{docname}.html", unquote(anchor)


class Edition:
    """The drafts of all pages, from which the links between them are settled."""

    def __init__(self, app: Sphinx) -> None:
        self.env, self.site = app.env, app.config.book_site_url
        wheel = f"{self.site}{FOLDER}/{package.wheel_name()}" if self.site else ""
        self.package = app.config.book_package_url or wheel
        self.drafts = {name: draft_of(app, name) for name in sorted(app.env.found_docs)}
        self.linked = {
            destination(name, link["address"])
            for name, draft in self.drafts.items()
            for link in LINK.finditer(draft.text)
        }

    def relink(self, docname: str, address: str) -> str | None:
        """Stay in the notebook, or else go to the site, or else to the notebook next to it."""
        if urlsplit(address).scheme:
            return address
        path, anchor = destination(docname, address)
        other = path.removesuffix(".html")
        fragment = f"#{anchor}" if anchor else ""
        kept = other in self.drafts and (not anchor or anchor in self.drafts[other].ids)
        if kept and other == docname and anchor:
            return fragment
        if self.site:
            return f"{self.site}{path}{fragment}"
        return f"{notebook_name(self.env, other)}{fragment}" if kept else None

    def text(self, docname: str) -> str:
        def anchor(mark: re.Match[str]) -> str:
            if (f"{docname}.html", mark["id"]) not in self.linked:
                return ""
            return BREAK * (mark["opens_cell"] == "+") + f'<a id="{mark["id"]}"></a>'

        def link(mark: re.Match[str]) -> str:
            if address := self.relink(docname, mark["address"]):
                return f"[{mark['text']}]({address.replace('(', '%28').replace(')', '%29')})"
            return mark["text"]

        text = LINK.sub(link, ANCHOR.sub(anchor, self.drafts[docname].text))
        return re.sub(r"\n{3,}", "\n\n", text)

    def notebook(self, docname: str) -> NotebookNode:
        text, code = self.text(docname), self.drafts[docname].cells
        cells = []
        if code:
            site = f"[the site]({self.site}{docname}.html)" if self.site else "the site"
            note = HOW_TO_READ.format(site=site) + ("" if self.site else NEIGHBOURS)
            text = re.sub(r"# .*", lambda title: f"{title[0]}\n\n{note}", text, count=1)
            cells.append(package.install_cell(self.package))
        for piece in filter(None, map(str.strip, text.split(BREAK))):
            cells.append(code[int(piece[1:])] if piece[0] == CELL else new_markdown_cell(piece))
        for k, cell in enumerate(cells):  # no random ids: an unchanged page gives the same file
            anchor = re.match(r'<a id="([A-Za-z0-9_-]{1,64})">', cell.source)
            cell.id = anchor[1] if anchor else f"cell-{k}"
        kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
        return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def link_to_cells(notebooks: dict[str, NotebookNode]) -> None:
    """Jupyter finds an anchor only in the open notebook. In another, it finds a cell by its id."""
    texts = [
        (name, cell)
        for name, written in notebooks.items()
        for cell in written.cells
        if cell.cell_type == "markdown"
    ]
    places = {
        f"]({name}#{anchor})": f"]({name}#cell-id={cell.id})"
        for name, cell in texts
        for anchor in re.findall(r'<a id="(.*?)">', cell.source)
    }
    for _, cell in texts:
        cell.source = re.sub(
            r"\]\([\w-]+\.ipynb#.*?\)", lambda link: places.get(link[0], link[0]), cell.source
        )


def for_colab(notebook: NotebookNode) -> NotebookNode:
    """Colab follows a link only to a cell's id, and folds a cell only as a form with a title."""
    copy = deepcopy(notebook)
    homes = {
        anchor: cell.id
        for cell in copy.cells
        for anchor in re.findall('<a id="(.*?)">', cell.source)
    }
    for cell in copy.cells:
        cell.metadata["id"] = cell.id
        if cell.cell_type == "markdown":
            cell.source = re.sub(
                r"\]\(#(.*?)\)", lambda link: f"](#scrollTo={homes[link[1]]})", cell.source
            )
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata["cellView"] = "form"
            cell.source = f"# @title\n{cell.source}"
    return copy


def write_folder(folder: Path, notebooks: dict[str, NotebookNode]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, notebook in notebooks.items():
        nbformat.write(notebook, folder / name)


def write_edition(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    edition, folder = Edition(app), Path(app.outdir, FOLDER)
    notebooks = {notebook_name(app.env, name): edition.notebook(name) for name in edition.drafts}
    link_to_cells(notebooks)
    write_folder(folder, notebooks)
    package.build_wheel(folder)
    shutil.make_archive(str(folder), "zip", app.outdir, FOLDER)
    if app.config.book_repository:
        write_folder(Path(app.outdir, COLAB), {k: for_colab(v) for k, v in notebooks.items()})


def setup(app: Sphinx) -> None:
    app.connect("build-finished", write_edition)
