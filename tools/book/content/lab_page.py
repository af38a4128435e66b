"""The reference page of `featbounds.lab`: a section for each public module."""

import pkgutil

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from featbounds import lab
from tools.book.content import generated

SECTION = """
### `{name}`

{users}

```{{eval-rst}}
.. automodule:: featbounds.lab.{name}
   :members:
```
"""


def users(name: str) -> str:
    chapters = [f"{{doc}}`{chapter}`" for chapter in lab.CHAPTERS.get(name, [])]
    return f"Used in {', '.join(chapters)}." if chapters else ""


def markers(env: BuildEnvironment) -> dict[str, str]:
    modules = [module.name for module in pkgutil.iter_modules(lab.__path__)]
    others = [name for name in modules if name not in lab.MACHINERY and not name.startswith("_")]
    return {
        marker: "".join(SECTION.format(name=name, users=users(name)) for name in names)
        for marker, names in (("machinery", lab.MACHINERY), ("modules", others))
    }


def setup(app: Sphinx) -> None:
    generated.fill(app, "chapters/lab", markers)
