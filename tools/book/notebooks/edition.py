"""The reader's edition: each page as a plain notebook, beside the wheel that it installs.

The text comes from the pages as Sphinx wrote them, so every number and link is the site's.
The code cells come from the executed chapters.
"""

import base64
import contextlib
import io
import posixpath
import re
import shutil
import tomllib
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import nbformat
from bs4 import BeautifulSoup, Tag
from flit_core import buildapi
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from sphinx.application import Sphinx

from tools.book.notebooks.markdown import BREAK, Markdown

PROJECT = Path(__file__).resolve().parents[3]
FOLDER, ARCHIVE = "notebooks", "notebooks.zip"  # on the site
BRANCH = "notebooks"  # where the workflow pushes that folder, for Colab and Binder
LEFT_OUT = ".solution, .headerlink, .viewcode-link, .figure-files, .toctree-wrapper, script, style"
CELL = "\1"  # followed by a number, holds a code cell's place in the text
SPAN = re.compile(r"</?span\b[^>]*>")
FOLDED = {"hide-input", "hide-cell", "remove-cell"}

INSTALL = """\
# Run this cell first. It installs the book's package, unless you have it (Python 3.11 or newer).
{where}
from importlib import metadata{imports}

wheel = "{wheel}"
if "{version}" not in [found.version for found in metadata.distributions(name="featbounds")]:{guard}
    %pip install --quiet {{wheel}}"""
WITH_ADDRESS = {
    "where": "# If pip upgrades a package that is in use, restart the kernel and run all again.",
    "imports": "",
    "guard": "",
}
WITHOUT_ADDRESS = {
    "where": "# On the book's site, choose “Its package” under the download button, and put that\n"
    "# file beside this notebook. The package is not on PyPI: never install it by name.",
    "imports": "\nfrom pathlib import Path",
    "guard": "\n    if not Path(wheel).exists():"
    '\n        raise FileNotFoundError(f"Put {wheel} from the book\'s site beside this notebook.")',
}
HOW_TO_READ = (
    "*Run all cells, then change a setting and run them again. The text describes the original "
    "settings: where a sentence no longer fits your run, a folded cell says so. Click a folded "
    "cell to see its code. The solutions are on {site}.*"
)
NEIGHBOURS = " *Links to other chapters need “All notebooks”, under the site's download button.*"


def version() -> str:
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def wheel_name() -> str:
    return f"featbounds-{version()}-py3-none-any.whl"


def notebook_name(docname: str) -> str:
    return f"{posixpath.basename(docname)}.ipynb"


def install_cell(site: str) -> NotebookNode:
    wheel = f"{site}{FOLDER}/{wheel_name()}" if site else f"./{wheel_name()}"
    wording = WITH_ADDRESS if site else WITHOUT_ADDRESS
    return new_code_cell(INSTALL.format(wheel=wheel, version=version(), **wording))


def still(slider: str) -> list[NotebookNode]:
    """A slider's first picture. Until it is run, Jupyter would show all its frames at once."""
    frame = BeautifulSoup(slider, "html.parser").select(".slider-frame:not([hidden])")[0]
    picture, png = str(frame.select("img")[0]["src"]).partition(",")[2], io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(picture))).save(png, "png", compress_level=3)
    data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": "<Slider>"}
    note = f"{frame.text}\nRun the notebook to get a slider here.\n"
    return [new_output("display_data", data), new_output("stream", text=note)]


def code_cell(cell: NotebookNode) -> NotebookNode:
    tags = cell.metadata.get("tags", [])
    source = cell.source
    if "quoted" in tags:  # a folded cell shows its first line
        source = f"# Does the text still fit this run?\n{source}"
    plain = new_code_cell(source)
    plain.metadata["tags"] = [tag for tag in tags if tag not in FOLDED]
    if FOLDED.intersection(tags):
        plain.metadata["jupyter"] = {"source_hidden": True}
    for output in cell.outputs:
        html = output.get("data", {}).get("text/html", "")
        if 'class="slider"' in html:
            plain.outputs += still(html)
        elif "data" in output:
            shown = {kind: about for kind, about in output.metadata.items() if kind in output.data}
            plain.outputs.append(new_output("display_data", output.data, metadata=shown))
        else:
            plain.outputs.append(output)
    return plain


def grouped(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    """For each cell on the site, what a reader gets: it and the omitted cells after it.

    They get nothing of a solution, nor an omitted cell right after one, which quotes from it.
    """
    groups: list[list[NotebookNode]] = []
    inside = just_after = False
    for cell in cells:
        if cell.cell_type == "markdown":
            for gate in re.findall(r"\{solution-(start|end)\}", cell.source):
                inside = gate == "start"
            just_after = bool(re.search(r"\{solution-end\}[\s:`]*$", cell.source))
        elif "remove-cell" not in cell.metadata.get("tags", []):
            groups.append([] if inside else [cell])
            just_after = False
        elif not (inside or just_after):
            next(group for group in reversed(groups) if group).append(cell)
    return groups


class Page:
    """A page of the site, less its solutions, and the code cells that go with it."""

    def __init__(self, html: Path, notebook: Path) -> None:
        text = html.read_text(encoding="utf-8")
        start = text.index('<article class="bd-article"')
        article = text[start : text.rindex("</article>")]
        # The colours of the code are most of a page's tags, and would double the time taken.
        article = re.sub(r"(?s)<pre>.*?</pre>", lambda pre: SPAN.sub("", pre[0]), article)
        self.article = BeautifulSoup(article, "html.parser")
        cells = nbformat.read(notebook, as_version=4).cells if notebook.exists() else []
        self.cells = self._place(cells)
        for tag in self.article.select(LEFT_OUT):
            tag.extract()
        self.ids = {str(tag["id"]) for tag in self.article.select("[id]")}

    def _place(self, cells: list[NotebookNode]) -> list[NotebookNode]:
        """Leave only a mark and a caption of each cell in the text. Return the cells marked."""
        kept: list[NotebookNode] = []
        for tag, group in zip(self.article.select("div.cell"), grouped(cells), strict=True):
            if group:
                self._mark(tag, range(len(kept), len(kept) + len(group)))
                kept += group
        return kept

    def _mark(self, tag: Tag, numbers: range) -> None:
        named = [tag, *tag.select(":scope > span, figure, figure > span")]
        anchors = [str(part.attrs.pop("id")) for part in named if part.has_attr("id")]
        captions = tag.select("figcaption")
        first, *others = (f"{BREAK}{CELL}{number}{BREAK}" for number in numbers)
        tag.clear()
        tag.extend([self.article.new_tag("span", id=anchor) for anchor in anchors])
        tag.extend([first, *captions, *others])


def destination(docname: str, address: str) -> tuple[str, str]:
    """The file, from the site's root, and the anchor that a link on a page leads to."""
    path, anchor = urldefrag(address)
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(docname), path))
    return joined if path else f"{docname}.html", unquote(anchor)


def relink(pages: dict[str, Page], site: str, docname: str, address: str) -> str | None:
    """Stay in the notebook, or else go to the site, or else to the notebook next to this one."""
    if urlsplit(address).scheme:
        return address
    path, anchor = destination(docname, address)
    other = path.removesuffix(".html")
    fragment = f"#{anchor}" if anchor else ""
    kept = other in pages and (not anchor or anchor in pages[other].ids)
    if kept and other == docname and anchor:
        return fragment
    if site:
        return f"{site}{path}{fragment}"
    return f"{notebook_name(other)}{fragment}" if kept else None


def notebook(pages: dict[str, Page], targets: set[str], site: str, docname: str) -> NotebookNode:
    page = pages[docname]
    text = Markdown(partial(relink, pages, site, docname), targets).convert_soup(page.article)
    if page.cells:
        note = HOW_TO_READ.format(site=f"[the site]({site}{docname}.html)" if site else "the site")
        note += "" if site else NEIGHBOURS
        text = re.sub(r"# .*", lambda title: f"{title[0]}\n\n{note}", text, count=1)
    cells = [install_cell(site)] if page.cells else []
    for piece in filter(None, map(str.strip, text.split(BREAK))):
        if piece.startswith(CELL):
            cells.append(code_cell(page.cells[int(piece[1:])]))
        else:
            cells.append(new_markdown_cell(piece))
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


def write_edition(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    executed, folder = Path(app.env.mystnb_config.output_folder), Path(app.outdir, FOLDER)
    pages = {
        name: Page(Path(app.outdir, f"{name}.html"), executed / f"{name}.ipynb")
        for name in sorted(app.env.found_docs)
    }
    linked = {
        destination(name, str(link["href"]))
        for name, page in pages.items()
        for link in page.article.select("a[href]")
    }
    notebooks = {}
    for name in pages:
        targets = {anchor for path, anchor in linked if path == f"{name}.html"}
        notebooks[notebook_name(name)] = notebook(pages, targets, app.config.book_site_url, name)
    link_to_cells(notebooks)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, written in notebooks.items():
        nbformat.write(written, folder / name)
    with contextlib.chdir(PROJECT):
        buildapi.build_wheel(str(folder))
    shutil.make_archive(str(folder), "zip", app.outdir, FOLDER)


def setup(app: Sphinx) -> None:
    app.connect("build-finished", write_edition)
