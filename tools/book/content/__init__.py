"""What every edition shows: boxes, the ledger, terms, references and the lab's page."""

from sphinx.application import Sphinx

from tools.book.content import boxes, first_use, glossary, lab_page, ledger, references


def setup(app: Sphinx) -> None:
    boxes.setup(app)
    ledger.setup(app)
    glossary.setup(app)
    first_use.setup(app)
    references.setup(app)
    lab_page.setup(app)
