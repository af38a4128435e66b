"""The website: its look, its scripts, its search and its downloads."""

from sphinx.application import Sphinx

from tools.book.site import assets, downloads, pages, sheets, sources


def setup(app: Sphinx) -> None:
    assets.setup(app)
    pages.setup(app)
    downloads.setup(app)
    sheets.setup(app)
    sources.setup(app)
