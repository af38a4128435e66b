"""The reader's edition: each page as a plain notebook."""

from sphinx.application import Sphinx

from tools.book.notebooks import edition


def setup(app: Sphinx) -> None:
    edition.setup(app)
