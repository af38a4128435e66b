"""What the reference pages add to the package's docstrings, and what they leave out."""

import ast
import doctest
import sys
from collections import defaultdict
from types import ModuleType
from typing import Any

from sphinx.application import Sphinx


def free_names(docstring: str) -> set[str]:
    """The names that a docstring's examples use, and neither set nor import."""
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
    used: set[str] = set()
    known: set[str] = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else known).add(node.id)
        elif isinstance(node, ast.alias):
            known.add(node.asname or node.name)
    return used - known


def imports(names: set[str], module: ModuleType) -> list[str]:
    """Statements that give a reader those of the names which doctest takes from the module."""
    statements, taken = [], defaultdict(list)
    for name in sorted(names & vars(module).keys()):
        thing = getattr(module, name)
        if isinstance(thing, ModuleType):
            package, _, last = thing.__name__.rpartition(".")
            if package and last == name:
                taken[package].append(name)
            else:
                statements.append(f"import {thing.__name__}" + f" as {name}" * (last != name))
        else:
            home = getattr(thing, "__module__", "").partition(".")[0]
            is_foreign = (
                home != "featbounds" and getattr(sys.modules.get(home), name, None) is thing
            )
            taken[home if is_foreign else module.__name__].append(name)
    return statements + [f"from {home} import {', '.join(found)}" for home, found in taken.items()]


def supply_imports(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Open an example with the imports that it needs, so that it runs as printed."""
    prompts = [k for k, line in enumerate(lines) if line.lstrip().startswith(">>>")]
    if not prompts:
        return
    module = member if kind == "module" else sys.modules[getattr(member, "fget", member).__module__]
    first = prompts[0]
    indent = lines[first].partition(">>>")[0]
    needed = imports(free_names("\n".join(lines)), module)
    lines[first:first] = [f"{indent}>>> {statement}" for statement in needed]


def skip_field(app: Sphinx, kind: str, name: str, member: object, *_: object) -> bool | None:
    """A named tuple's fields are in its signature. Python's own line about each says nothing."""
    return (getattr(member, "__doc__", None) or "").startswith("Alias for field number") or None


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.viewcode")
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", supply_imports)
    app.connect("autodoc-skip-member", skip_field)
