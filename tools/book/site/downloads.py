"""What a page offers besides its text: figure files, the header's buttons, the PDF."""

import shutil
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

from tools.book.notebooks.edition import ARCHIVE, BRANCH, COLAB, FOLDER, notebook_name
from tools.book.notebooks.package import wheel_name
from tools.book.settings import executed_file, figure_files

PDF = "book.pdf"


def link_figures(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Follow each caption with links to the figure as PDF and SVG."""
    if app.builder.format != "html":
        return
    page = app.builder.get_target_uri(docname)
    for figure in doctree.findall(nodes.figure):
        files = [path for name in figure["names"] for path in figure_files(app, name)]
        lines = []
        for path in files:
            readout = frame_readout(figure, path)
            line = nodes.paragraph(classes=["figure-files"])
            line += nodes.Text(f"Download “{readout}”: " if readout else "Download: ")
            for kind, then in (("pdf", ", "), ("svg", ".")):
                address = relative_uri(page, f"figures/{path.stem}.{kind}")
                line += nodes.reference("", kind.upper(), refuri=address, internal=True)
                line += nodes.Text(then)
            lines.append(line)
        if lines:
            figure += nodes.legend("", *lines)


def frame_readout(figure: nodes.figure, path: Path) -> str:
    """The line under the slider's frame that a file holds, or "" for a plain figure's file."""
    _, framed, frame = path.stem.rpartition("-frame-")
    if not framed:
        return ""
    readouts = BeautifulSoup(figure[0].astext(), "html.parser").select(".slider-readout")
    return readouts[int(frame) - 1].get_text()


def button(text: str, url: str, icon: str, label: str) -> dict[str, str]:
    return {"type": "link", "text": text, "url": url, "icon": f"fas fa-{icon}", "label": label}


def set_buttons(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Offer the reader's edition in place of the source, and a place to run it if there is one."""
    groups = {group.get("label"): group for group in context.get("header_buttons", [])}
    if "download-buttons" not in groups or page not in app.env.all_docs:
        return
    notebook = notebook_name(app.env, page)
    runs = Path(app.env.doc2path(page)).suffix == ".ipynb"
    files = [
        ("This notebook", f"{FOLDER}/{notebook}", "code", "download-source-button"),
        ("Its package", f"{FOLDER}/{wheel_name()}", "box", "download-wheel-button"),
    ] * runs
    files.append(("All notebooks", ARCHIVE, "file-zipper", "download-archive-button"))
    if executed_file(app, PDF):
        files.append(("The book as PDF", PDF, "book", "download-book-button"))
    *_, printing = groups["download-buttons"]["buttons"]
    groups["download-buttons"]["buttons"] = [
        *(button(text, context["pathto"](path, 1), *rest) for text, path, *rest in files),
        {**printing, "text": "Print this page", "icon": "fas fa-print"},
    ]
    if runs and (repository := app.config.book_repository):
        colab = f"https://colab.research.google.com/github/{repository}/blob/{BRANCH}/{COLAB}/{notebook}"
        binder = f"https://mybinder.org/v2/gh/{repository}/{BRANCH}?urlpath=lab/tree/{notebook}"
        places = [
            button("Colab", colab, "play", "launch-colab"),
            button("Binder", binder, "play", "launch-binder"),
        ]
        group = {"type": "group", "tooltip": "Run this notebook", "icon": "fas fa-rocket"}
        context["header_buttons"].insert(0, {**group, "label": "launch-buttons", "buttons": places})


def copy_files(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    if figures := executed_file(app, "figures"):
        shutil.copytree(figures, Path(app.outdir, "figures"), dirs_exist_ok=True)
    if pdf := executed_file(app, PDF):
        shutil.copy(pdf, app.outdir)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_figures)
    app.connect("html-page-context", set_buttons, priority=600)
    app.connect("build-finished", copy_files)
