"""The book on paper. `typeset` runs TeX on what the other modules write."""

from sphinx.application import Sphinx

from tools.book.pdf import arrangement, blocks, translator


def setup(app: Sphinx) -> None:
    blocks.setup(app)
    arrangement.setup(app)
    translator.setup(app)
