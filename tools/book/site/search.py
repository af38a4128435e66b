"""The index that `static/search.js` searches: a record for each place that has an anchor.

A record has a `kind`, a `url`, a `title`, the `names` that ask for exactly this place, and
`passages`, each an anchor and a text. Formulas stay between `\\(` and `\\)`, for MathJax.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from tools.book.content import vocabulary
from tools.book.content.glossary import symbol_anchor
from tools.book.content.vocabulary import GLOSSARY, NOTATION

Record = dict[str, Any]

SECTIONS_COUNT_AS = {"chapters/api": "code", "chapters/lab": "code", "chapters/ledger": "ledger"}
LONGEST_FORMULA = 160  # characters of TeX; a longer display would not fit an excerpt
UNREAD = {
    "headerlink",
    "eqno",
    "cell_input",
    "output",
    "hide",
    "viewcode-link",
    "ledger-filter",
    "defined-at",
}
UNREAD |= {"letters", "toctree-wrapper"}  # these only point elsewhere


def classes(tag: Tag) -> set[str]:
    return set(tag.get_attribute_list("class"))


def text_of(tag: Tag | None) -> str:
    """What a reader sees, on one line."""

    def pieces(node: Tag) -> Iterator[str]:
        if classes(node) & UNREAD or node.name in ("script", "style", "pre"):
            return
        if node.name == "div" and "math" in classes(node):
            tex = re.search(r"\\\[(.*)\\\]", node.get_text(), re.DOTALL)
            short = (
                tex and len(tex[1]) <= LONGEST_FORMULA and not re.search(r"\\begin|\\tag", tex[1])
            )
            yield rf" \({tex[1]} \) " if tex and short else " … "
            return
        for child in node.children:
            yield from pieces(child) if isinstance(child, Tag) else [child.get_text()]
        if node.name in ("p", "li", "dt", "dd", "td", "th", "summary"):
            yield " "

    return " ".join("".join(pieces(tag)).split()) if tag else ""


def record(kind: str, anchor: Any, title: str, text: str = "", *names: str) -> Record:
    passages = [[anchor, text]] if text else []
    return {"kind": kind, "anchor": anchor, "title": title, "names": names, "passages": passages}


def box_record(box: Tag, kind: str) -> Record:
    """A theorem or an exercise answers to its number, to its title and to both."""
    title = text_of(box.select_one(".admonition-title"))
    number, _, name = title.rstrip("★ ").removesuffix(")").partition(" (")
    text = text_of(box).removeprefix(title).partition(" Hint ")[0].strip()
    return record(kind, box["id"], title, text, number, name)


def own_record(tag: Tag) -> Record | None:
    """The record of an element that is a place of its own, and no mere passage of its section."""
    kinds = classes(tag)
    if tag.name == "dl" and "py" in kinds and (signature := tag.select_one("dt[id]")):
        name = str(signature["id"])
        text = " ".join(map(text_of, tag.select(":scope > dd > :not(dl.py)")))
        return record("code", name, name, text, name, name.rpartition(".")[2])
    if not tag.has_attr("id"):
        return None
    if "result" in kinds:
        return box_record(tag, "result")
    if "exercise" in kinds:
        return box_record(tag, "exercise")
    if tag.name == "figure" and (number := text_of(tag.select_one(".caption-number"))):
        name = number.replace("Fig.", "Figure")
        return record("figure", tag["id"], name, text_of(tag.select_one(".caption-text")), name)
    if "math" in kinds and (eqno := tag.select_one(".eqno")):
        name = f"Equation {eqno.get_text().rstrip('#¶')}"
        return record("equation", tag["id"], name, text_of(tag), name)
    if "ledger-row" in kinds:
        title = text_of(tag.select_one("strong"))
        fields = zip(tag.select("dt"), tag.select("dd"), strict=True)
        lines = [
            f"{text_of(name).rstrip(':')}: {text_of(value).rstrip('.')}." for name, value in fields
        ]
        verdict = f"Verdict: {text_of(tag.select_one('.sd-badge'))}."
        return record("ledger", tag["id"], title, " ".join([verdict, *lines]))
    if "citation" in kinds:
        entry = text_of(tag)
        author, years = re.split(r"[,.]", entry)[0], re.findall(r"\b(\d{4})\.(?!\d)", entry)
        return record("reference", tag["id"], " ".join([author, *years[-1:]]), entry)
    return None


def passages(parent: Tag, anchor: Any) -> Iterator[list[str]]:
    """A section's own text. A part without an anchor has that of the paragraph before it."""
    for tag in parent.find_all(recursive=False):
        if tag.name in ("section", "h1", "h2", "h3", "h4") or classes(tag) & {"terms", "solution"}:
            continue
        if tag.select_one(".citation, table.symbols") or own_record(tag):
            continue
        anchor = tag.get("id", anchor)
        if "cell" not in classes(tag) and (text := text_of(tag)):
            yield [anchor, text]


def page_records(body: BeautifulSoup) -> Iterator[Record]:
    for tag in body.find_all(True):
        heading = tag.name == "section" and tag.find(re.compile(r"^h\d$"), recursive=False)
        if isinstance(heading, Tag):
            title = text_of(heading)
            names = [title]
            if numbered := re.fullmatch(r"(\d+)\. (.*)", title):
                names = [f"Chapter {numbered[1]}", numbered[2]]
            kind = "page" if heading.name == "h1" else "section"
            found = record(kind, tag["id"], title, "", *names)
            yield found | {"passages": list(passages(tag, tag["id"]))}
        elif own := own_record(tag):
            yield own


def entry_records(app: Sphinx, page: str, body: BeautifulSoup) -> Iterator[Record]:
    """Terms and symbols show their meaning, and lead to the place that defines them."""
    known = vocabulary.read(vocabulary.files_of(app.env))
    entries: list[tuple[vocabulary.Term | vocabulary.Symbol, Record]] = []
    for term in known.terms if page == GLOSSARY else []:
        entries.append((term, record("term", term.anchor, term.name, "", *term.forms, *term.see)))
    for k, symbol in enumerate(known.symbols if page == NOTATION else []):
        names = [*symbol.said.split(", "), *symbol.parts]
        title = rf"\({symbol.tex}\) ({symbol.said})"
        entries.append((symbol, record("symbol", symbol_anchor(k), title, "", *names)))
    by_anchor: dict[Any, Any] = {tag["id"]: tag for tag in body.select("[id]")}
    for entry, found in entries:
        head = by_anchor[found["anchor"]]
        meaning, link = head.find_next("p"), head.find_next(class_="defined-at").a
        found["passages"] = [[found["anchor"], text_of(meaning)]]
        if anchor := link and link["href"].partition("#")[2]:
            found |= {"page": entry.docname, "anchor": anchor}
            found["passages"][0][0] = anchor
        yield found


def stored(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir) / f"{page}.search.json"


def record_page(app: Sphinx, page: str, body: BeautifulSoup) -> None:
    """Keep a page's records beside its doctree, since a later build may not write it again."""
    records = list(page_records(body))
    for found in records:
        if found["kind"] == "section":
            found["kind"] = SECTIONS_COUNT_AS.get(page, "section")
    if page in (GLOSSARY, NOTATION):
        records += entry_records(app, page, body)
    stored(app, page).write_text(json.dumps([{"page": page} | r for r in records]))


def write_index(app: Sphinx, error: Exception | None) -> None:
    """Write a script, and no JSON file, so that the search also works from a folder on disk."""
    if error or app.builder.format != "html":
        return
    pages = app.env.collect_relations()
    records = [r for page in pages for r in json.loads(stored(app, page).read_text())]
    titles = {r["page"]: r["title"] for r in records if r["kind"] == "page"}
    index = {
        "pages": {page: [app.builder.get_target_uri(page), titles[page]] for page in pages},
        "records": records,
    }
    script = f"window.bookIndex = {json.dumps(index, ensure_ascii=False, separators=(',', ':'))};\n"
    (Path(app.outdir) / "_static/book-index.js").write_text(script, encoding="utf-8")
