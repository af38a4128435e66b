"""The book's terms and symbols, read from `chapters/terms/<chapter>.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from docutils.nodes import make_id
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError

GLOSSARY, NOTATION = "chapters/glossary", "chapters/notation"
SAME_START = 3  # words that share so many first letters are neighbours in the glossary


def spelling(phrase: str) -> str:
    """A phrase without the differences of case, accent, dash and quote that a reader ignores."""
    plain = "".join(c for c in unicodedata.normalize("NFD", phrase) if not unicodedata.combining(c))
    return " ".join(plain.lower().replace("’", "'").replace("–", "-").split())


@dataclass(frozen=True)
class Term:
    docname: str
    name: str
    meaning: str
    at: str = ""
    also: list[str] = field(default_factory=list)  # other forms, which are linked in the text
    see: list[str] = field(default_factory=list)  # synonyms that only lead a reader here

    @property
    def forms(self) -> list[str]:
        return [self.name, *self.also]

    @property
    def synonyms(self) -> list[str]:
        """The other words under which to file it. A plural or a variant would stand next to it."""
        filed = {spelling(self.name)[:SAME_START]: self.name}
        for word in [*self.see, *sorted(self.also, key=len)]:
            filed.setdefault(spelling(word)[:SAME_START], word)
        return list(filed.values())[1:]

    @property
    def anchor(self) -> str:
        return make_id(f"term-{self.name}")

    @property
    def definition(self) -> str:
        """The label of the sentence that defines it."""
        return make_id(f"defined-{self.name}")


@dataclass(frozen=True)
class Symbol:
    docname: str
    tex: str
    said: str
    meaning: str
    at: str = ""

    @property
    def parts(self) -> list[str]:
        """An entry may list several symbols, between commas that stand in no bracket."""
        return re.split(r",(?![^()]*\)|[^\[\]]*\]|[^{}]*\}|.*\\rangle)(?:\\[ ,;]|\s)*", self.tex)


@dataclass(frozen=True)
class Vocabulary:
    terms: list[Term]
    symbols: list[Symbol]


def read(files: Iterable[Path]) -> Vocabulary:
    """The entries of these files, in order."""
    terms: list[Term] = []
    symbols: list[Symbol] = []
    for file in files:
        docname = f"chapters/{file.stem}"
        try:
            entries = tomllib.loads(file.read_text(encoding="utf-8"))
            terms += [Term(docname, **entry) for entry in entries.pop("term", [])]
            symbols += [Symbol(docname, **entry) for entry in entries.pop("symbol", [])]
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise ExtensionError(f"{file}: {error}") from error
        if entries:
            raise ExtensionError(f"{file}: expected [[term]] or [[symbol]], got {list(entries)}")
    return Vocabulary(terms, symbols)


def defined_twice(terms: Iterable[Term]) -> list[str]:
    """A message for each form that two terms claim."""
    owners: dict[str, Term] = {}
    return [
        f'"{form}" is defined in {first.docname} and again in {term.docname}'
        for term in terms
        for form in term.forms
        if (first := owners.setdefault(spelling(form), term)) is not term
    ]


def files_of(env: BuildEnvironment) -> list[Path]:
    """The terms files of the chapters in the table of contents, in the book's order."""
    folder = Path(env.srcdir) / "chapters/terms"
    files = (folder / f"{Path(name).stem}.toml" for name in env.config.external_site_map)
    return [file for file in files if file.exists()]


def for_page(env: BuildEnvironment) -> Vocabulary:
    """The vocabulary, for the page being read. A change to it has the page read again."""
    files = files_of(env)
    for file in files:
        env.note_dependency(str(file))
    return read(files)
