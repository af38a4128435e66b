"""A page for each problem set of the teaching page, with its exercises and no solutions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from tools.book.content.prerequisites import TEACHING


def exercise(folder: Path, address: str) -> Tag:
    """The exercise at an address, cut from its written page, with links that work beside it."""
    file, _, label = address.partition("#")
    page = (folder / file).read_text(encoding="utf-8")
    start = page.rindex("<div", 0, page.index(f'id="{label}"'))
    end = page.find('<div class="solution', start)  # parsing no further saves most of the time
    found = BeautifulSoup(page[start:end], "html.parser").select(".exercise")[0]
    for link in found.select("a[href]"):
        if str(link["href"]).startswith("#"):
            link["href"] = urljoin(file, str(link["href"]))
    for part in found.select("[id]"):
        del part["id"]
    return found


def sheets(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    if TEACHING not in app.env.all_docs:
        return
    path = Path(app.outdir, f"{TEACHING}.html")
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    for problems in page.select(".problem-set"):
        title = problems.select(".rubric")[0].decode_contents()
        links = problems.select("li > p > a:first-child")
        exercises = "".join(str(exercise(path.parent, str(link["href"]))) for link in links)
        name = Path(str(problems.select(".sheet-link a")[0]["href"])).stem
        yield f"chapters/{name}", {"title": title, "exercises": exercises}, "sheet.html"


def setup(app: Sphinx) -> None:
    app.connect("html-collect-pages", sheets)
