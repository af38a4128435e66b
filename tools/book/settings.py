"""What a build is told by its environment, since `jupyter-book build` takes no overrides."""

import os
import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

ADDRESS = r"https?://[\w.:-]+(/[\w.~%/-]*)?"


def read_environment(app: Sphinx, config: Config) -> None:
    if executed := os.environ.get("BOOK_EXECUTED"):
        if not Path(executed).is_dir():
            raise ConfigError(f"BOOK_EXECUTED must be a folder of notebooks, got {executed!r}")
        config.book_executed = str(Path(executed).resolve())
        config.nb_execution_mode = "off"
    if site := os.environ.get("BOOK_SITE_URL"):
        if not re.fullmatch(ADDRESS, site):
            raise ConfigError(f"BOOK_SITE_URL must be the site's http(s) address, got {site!r}")
        config.book_site_url = site.rstrip("/") + "/"
    if package := os.environ.get("BOOK_PACKAGE_URL"):
        if not re.fullmatch(ADDRESS, package):
            raise ConfigError(f"BOOK_PACKAGE_URL must be an http(s) address, got {package!r}")
        config.book_package_url = package
    if repository := os.environ.get("BOOK_REPOSITORY"):
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
            raise ConfigError(f"BOOK_REPOSITORY must be GitHub's owner/name, got {repository!r}")
        if not site:
            raise ConfigError("BOOK_REPOSITORY needs BOOK_SITE_URL, for links in the notebooks")
        config.book_repository = repository


def executed_file(app: Sphinx, name: str) -> Path | None:
    """A file that was left with the executed chapters, if it is there."""
    path = Path(app.config.book_executed, name)
    return path if app.config.book_executed and path.exists() else None


def figure_files(app: Sphinx, name: str) -> list[Path]:
    """A figure's PDF, or those of a slider's frames. Each has an SVG beside it."""
    folder = executed_file(app, "figures")
    return sorted(
        [*folder.glob(f"{name}.pdf"), *folder.glob(f"{name}-frame-*.pdf")] if folder else []
    )


def read_executed(app: Sphinx, docname: str, source: list[str]) -> None:
    """Render a chapter's executed copy. One that has none shows its stored outputs."""
    if copy := executed_file(app, f"{Path(docname).name}.ipynb"):
        app.env.note_dependency(str(copy))
        source[0] = copy.read_text(encoding="utf-8")


def setup(app: Sphinx) -> None:
    for name in ("book_executed", "book_site_url", "book_package_url", "book_repository"):
        app.add_config_value(name, "", "env")
    app.connect("config-inited", read_environment)
    app.connect("source-read", read_executed, priority=100)
