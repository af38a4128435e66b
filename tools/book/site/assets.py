"""The styles, scripts and templates that the pages load, and the scripts that they do not."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

HERE = Path(__file__).parent
STYLES = ("book.css", "boxes.css", "lookup.css", "print.css")
SCRIPTS = ("place.js", "reading.js", "formulas.js", "search.js", "ledger.js")
UNUSED = re.compile("thebe|toggle|design-tabs|sphinx_highlight", re.IGNORECASE)
AFTER_THE_THEME = 800  # Sphinx's priority for a project's own styles


def configure(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(HERE / "static")]
    config.templates_path = [*config.templates_path, str(HERE / "templates")]
    config.mathjax_path = "libraries/mathjax/startup.js"  # formulas.js configures it


def drop_unused(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Thebe also points at a CDN, and Sphinx's highlighter wipes the state that place.js keeps."""
    context["script_files"] = [
        script
        for script in context.get("script_files", [])
        if not UNUSED.search(f"{script.filename} {script.attributes}")
    ]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure)
    app.set_html_assets_policy("always")  # search results hold formulas, on any page
    for name in STYLES:
        app.add_css_file(name, priority=AFTER_THE_THEME)
    for name in SCRIPTS:
        app.add_js_file(name, loading_method="defer")
    app.connect("html-page-context", drop_unused, priority=900)
