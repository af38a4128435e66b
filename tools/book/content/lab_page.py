"""The reference page of `featbounds.lab`: a section for each public module."""

import pkgutil

from sphinx.application import Sphinx

from featbounds import lab

SECTION = """
## `{name}`

```{{eval-rst}}
.. automodule:: featbounds.lab.{name}
   :members:
```
"""


def fill_page(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == "chapters/lab":
        app.env.note_reread()
        names = [module.name for module in pkgutil.iter_modules(lab.__path__)]
        sections = [SECTION.format(name=name) for name in names if not name.startswith("_")]
        source[0] = source[0].replace("{{ modules }}", "".join(sections))


def skip_field(app: Sphinx, kind: str, name: str, member: object, *_: object) -> bool | None:
    """A named tuple's fields are in its signature. Python's own line about each says nothing."""
    return (getattr(member, "__doc__", None) or "").startswith("Alias for field number") or None


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.viewcode")
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("source-read", fill_page)
    app.connect("autodoc-skip-member", skip_field)
