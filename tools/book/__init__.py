"""The book's Sphinx extension. docs/site.md and docs/publishing.md describe its parts.

Imports point down this list:

1. `site` and `pdf`, the two ways to read the book;
2. `notebooks`, the edition that a reader runs, which the site offers;
3. `content`, what all three show, with `settings` and `incremental`.
"""

from sphinx.application import Sphinx

from tools.book import content, incremental, notebooks, pdf, settings, site


def setup(app: Sphinx) -> dict[str, bool]:
    for part in (settings, incremental, content, notebooks, site, pdf):
        part.setup(app)
    return {"parallel_read_safe": True}
