"""Find broken references without building the book, and keep main lines self-contained."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from tools.checks.chapter import Chapter, Fault, Faults

_LABEL = re.compile(r"^\s*:(?:label|name): (\S+)|^\((\S+)\)=|\$\$ \((\S+)\)$", re.MULTILINE)
_REFERENCE = re.compile(r"\{(prf:ref|eq|numref|ref|doc|term|cite:\w+)\}`(?:[^`]*<)?([^`<>]+)>?`")
_PROOF = re.compile(r"^(:{3,})\{prf:proof\}.*?^\1$", re.MULTILINE | re.DOTALL)


def each_reference_has_a_target(chapter: Chapter) -> Faults:
    texts: list[tuple[object, str]] = [(cell, chapter.prose_of(cell)) for cell in chapter.cells]
    for row in chapter.rows:
        labels = [*row.get("boxes", []), *filter(None, [row.get("printed_box")])]
        cited = [check["cite"] for check in row["checks"] if "cite" in check]
        roles = [f"{{ref}}`{label}`" for label in labels] + [f"{{cite:p}}`{key}`" for key in cited]
        texts.append((f"the ledger row “{row['title']}”", " ".join([row["true"], *roles])))
    for entry in _entries(chapter.folder / "terms" / f"{chapter.name}.toml"):
        at = f"{{ref}}`{entry['at']}`" if "at" in entry else ""
        texts.append((f"the entry for {entry.get('name') or entry['tex']}", entry["meaning"] + at))
    for where, text in texts:
        for role, target in _REFERENCE.findall(text):
            if not _exists(chapter, role, target):
                yield Fault(where, f"{target} does not exist")


def each_term_is_defined_once(chapter: Chapter) -> Faults:
    terms = _terms(chapter.folder)
    for name, home in terms:
        homes = [other_home for other, other_home in terms if other == name]
        if home == chapter.name and len(homes) > 1:
            yield Fault(f"terms/{home}.toml", f"“{name}” is defined in {' and '.join(homes)}")


def a_main_line_proof_leans_on_main_lines(chapter: Chapter) -> Faults:
    labels = _labels(chapter.folder)
    for cell in chapter.markdown:
        for proof in _PROOF.finditer(cell.source):
            for _, target in _REFERENCE.findall(proof[0]):
                if chapter.in_main_line(cell, proof.start()) and labels.get(target) is False:
                    yield Fault(cell, f"the proof uses {target}, which is in no main line")


def the_chapter_is_in_the_contents(chapter: Chapter) -> Faults:
    if chapter.name not in contents(chapter.folder):
        yield Fault("_toc.yml", f"chapters/{chapter.name} is not listed")


def contents(folder: Path) -> list[str]:
    """The names of the book's pages, in order."""
    toc = yaml.safe_load((folder.parent / "_toc.yml").read_text(encoding="utf-8"))
    files = [toc["root"], *(entry["file"] for part in toc["parts"] for entry in part["chapters"])]
    return [Path(file).name for file in files]


def _exists(chapter: Chapter, role: str, target: str) -> bool:
    if role == "doc":
        return Path(target).name in contents(chapter.folder)
    if role == "term":
        return target.lower() in dict(_terms(chapter.folder))
    if role.startswith("cite"):
        bibliography = (chapter.folder / "references.bib").read_text(encoding="utf-8")
        return all(f"{{{key.strip()}," in bibliography for key in target.split(","))
    labels = _labels(chapter.folder)
    return target in labels or f"{chapter.name}/{target}" in labels


def _entries(path: Path) -> list[dict[str, str]]:
    tables = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return [*tables.get("term", []), *tables.get("symbol", [])]


@cache
def _terms(folder: Path) -> list[tuple[str, str]]:
    """Each term of the glossary, with the chapter that defines it."""
    files = sorted(folder.glob("terms/*.toml"))
    return [(e["name"].lower(), file.stem) for file in files for e in _entries(file) if "name" in e]


@cache
def _labels(folder: Path) -> dict[str, bool]:
    """Every label of the book, and whether it lies in a main line."""
    pages = "\n".join(page.read_text(encoding="utf-8") for page in folder.glob("*.md"))
    labels = {"".join(groups): True for groups in _LABEL.findall(pages)}
    for path in folder.glob("*.ipynb"):
        labels.update(_labels_in(Chapter.read(path, folder)))
    return labels


def _labels_in(chapter: Chapter) -> Iterator[tuple[str, bool]]:
    for cell in chapter.markdown:
        for label in _LABEL.finditer(cell.source):
            yield "".join(label.groups("")), chapter.in_main_line(cell, label.start())
    for cell in chapter.code:
        checks = [f"{chapter.name}/{tag}" for tag in cell.tags if tag.startswith("check-")]
        for name in filter(None, [cell.figure.get("name"), *checks]):
            yield name, chapter.in_main_line(cell)
