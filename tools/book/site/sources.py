"""Mend the "[docs]" links on the pages that show the package's source."""

import re
from typing import Any

from sphinx.application import Sphinx

BACK_LINK = re.compile(r'(id="(?P<name>[\w.]+)">\s*<a class="viewcode-back" href="[^"#]*#)[^"]*')


def link_back(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Sphinx assumes that all of a module's names are documented under one import path."""
    if not page.startswith("_modules/") or "body" not in context:
        return
    module = page.removeprefix("_modules/").replace("/", ".")
    documented = app.env.get_domain("py").objects

    def mended(link: re.Match[str]) -> str:
        name = link["name"]
        entry = documented.get(f"{module}.{name}") or documented.get(f"featbounds.{name}")
        return link[1] + entry.node_id if entry else link[0]

    context["body"] = BACK_LINK.sub(mended, context["body"])


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", link_back)
