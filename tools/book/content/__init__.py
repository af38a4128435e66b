"""What every edition shows: boxes, the ledger, terms, references and the lab's page."""

from sphinx.application import Sphinx

from tools.book.content import (
    boxes,
    chapter_links,
    docstrings,
    glossary,
    lab_page,
    ledger,
    prerequisites,
    problem_sets,
    references,
    term_links,
)


def setup(app: Sphinx) -> None:
    boxes.setup(app)
    ledger.setup(app)
    glossary.setup(app)
    term_links.setup(app)
    chapter_links.setup(app)
    problem_sets.setup(app)
    prerequisites.setup(app)
    references.setup(app)
    docstrings.setup(app)
    lab_page.setup(app)
