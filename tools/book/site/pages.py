"""The last step of writing a page: its HTML is parsed once, for all who change or read it."""

from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from tools.book.site import markup, search

HANDOUT = "chapters/overview"  # print.css fits it on two sides


def finish_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Mend a page's HTML, and record its text for the search."""
    if tree is None:
        return
    body = BeautifulSoup(context["body"], "html.parser")
    markup.mend(body)
    if page == HANDOUT:
        markup.name_handout(body)
    search.record_page(app, page, body)
    context["sliders"] = markup.name_sliders(body)
    context["body"] = str(body)


def setup(app: Sphinx) -> None:
    # Once any builder has a translator of its own, the theme extends only those that are set.
    app.set_translator("html", HTML5Translator, override=True)
    app.connect("html-page-context", finish_page)
    app.connect("build-finished", search.write_index)
