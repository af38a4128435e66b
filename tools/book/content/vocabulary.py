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

Place = tuple[str, int | str]

GLOSSARY, NOTATION = "chapters/glossary", "chapters/notation"
GREEK = [
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
]
# Commands that dress a letter, and leave its place in the alphabet as it is.
DRESS = re.compile(
    r"\\(math\w+|text\w*|operatorname|boldsymbol|(wide)?(hat|tilde)|bar|overline|dot|vec)(?![a-z])"
)


def spelling(phrase: str) -> str:
    """A phrase without the differences of case, accent, dash and quote that a reader ignores."""
    plain = "".join(c for c in unicodedata.normalize("NFD", phrase) if not unicodedata.combining(c))
    return " ".join(plain.lower().replace("’", "'").replace("–", "-").split())


def place(tex: str) -> Place:
    """A symbol's alphabet ("Latin", "Greek" or "" for a sign), and its position there."""
    bare = DRESS.sub("", tex).lstrip("{( ").replace(r"\ell", "l")
    command = re.match(r"\\(?:var)?([A-Za-z]+)", bare)
    if command and command[1].lower() in GREEK:
        return "Greek", GREEK.index(command[1].lower())
    word = re.match(r"[A-Za-z]+", bare)
    return ("Latin", word[0].lower()) if word else ("", bare)


@dataclass(frozen=True)
class Term:
    docname: str
    name: str
    meaning: str
    at: str = ""
    also: list[str] = field(default_factory=list)

    @property
    def forms(self) -> list[str]:
        return [self.name, *self.also]

    @property
    def anchor(self) -> str:
        return make_id(f"term-{self.name}")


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

    @property
    def places(self) -> list[Place]:
        """Where a reader would look for each of its parts."""
        return list(dict.fromkeys(map(place, self.parts)))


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
