"""What Sphinx cannot see when it decides which pages are out of date."""

import hashlib
from copy import deepcopy
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment


def note_tools(app: Sphinx, config: Config) -> None:
    """Read every page again if this extension changes, or a ledger or terms file comes or goes."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".html", ".css", ".js"):
            digest.update(path.read_bytes())
    for path in sorted(Path(app.srcdir).glob("chapters/*/*.toml")):
        digest.update(path.name.encode())
    config.book_tools = digest.hexdigest()


def renumbered(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Write every page again if a title, a label or a number changes, since any may cite it."""
    titles = {page: title.astext() for page, title in env.titles.items()}
    numbers = deepcopy((titles, env.toc_fignumbers, env.get_domain("std").anonlabels))
    before, env.book_numbers = getattr(env, "book_numbers", numbers), numbers
    return [] if numbers == before else sorted(env.all_docs)


def setup(app: Sphinx) -> None:
    app.add_config_value("book_tools", "", "env")
    app.connect("config-inited", note_tools)
    app.connect("env-get-updated", renumbered, priority=950)  # after the boxes have their numbers
