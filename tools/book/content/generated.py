"""Fill the markers of a page, such as `{{ rows }}`, with text that is worked out at each build."""

from collections.abc import Callable
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment


def fill(app: Sphinx, page: str, markers: Callable[[BuildEnvironment], dict[str, str]]) -> None:
    """Sphinx reads the page again whenever `markers` gives another text, and only then."""
    last_filled = f"book_filled_{page}"  # an attribute of the environment, which Sphinx stores

    def replace(app: Sphinx, docname: str, source: list[str]) -> None:
        if docname == page:
            texts = markers(app.env)
            setattr(app.env, last_filled, texts)
            for marker, text in texts.items():
                source[0] = source[0].replace(f"{{{{ {marker} }}}}", text)

    def outdated(app: Sphinx, env: BuildEnvironment, *_: Any) -> list[str]:
        changed = page in env.all_docs and markers(env) != getattr(env, last_filled, None)
        return [page] if changed else []

    app.connect("source-read", replace)
    app.connect("env-get-outdated", outdated)
