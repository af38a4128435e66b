"""The ledger's rows, shown on their own page and as a line of checks under each box."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from tools.book.content import boxes

Row = dict[str, Any]
KINDS = ("symbolic", "exact enumeration", "package", "simulation")


@lru_cache
def read_rows(folder: Path) -> list[Row]:
    """Every chapter's rows, each with its chapter and its link target."""
    return [
        {**row, "chapter": path.stem, "target": f"row-{path.stem}-{k}"}
        for path in sorted(folder.glob("*.toml"))
        for k, row in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["row"], 1)
    ]


def all_rows(env: BuildEnvironment) -> list[Row]:
    return read_rows(Path(env.srcdir, "chapters/ledger"))


def label_checks(app: Sphinx, doctree: nodes.document) -> None:
    """Label each cell tagged `check-…` as `chapter/check-…`. Within its chapter the tag will do."""
    docname, labels = app.env.docname, app.env.get_domain("std")
    chapter = Path(docname).name
    for cell in doctree.findall(nodes.container):
        for tag in cell.get("cell_metadata", {}).get("tags", []):
            if tag.startswith("check-"):
                cell["ids"].append(tag)
                labels.note_hyperlink_target(f"{chapter}/{tag}", docname, tag, tag)
    for link in doctree.findall(addnodes.pending_xref):
        if link["reftype"] == "ref" and link["reftarget"].startswith("check-"):
            link["reftarget"] = f"{chapter}/{link['reftarget']}"


def cell_links(checks: Iterable[dict[str, Any]]) -> str:
    """A link for each kind of check. Further cells of one kind are numbered."""
    cells = defaultdict(list)
    for check in checks:
        cells[check["how"]].append(f"{check['chapter']}/{check['cell']}")
    parts = []
    for kind in (kind for kind in KINDS if kind in cells):
        first, *others = dict.fromkeys(cells[kind])
        more = ", ".join(f"{{ref}}`{k} <{cell}>`" for k, cell in enumerate(others, 2))
        parts.append(f"{{ref}}`{kind} <{first}>`" + (f" (also {more})" if more else ""))
    return ", ".join(parts)


def evidence(rows: list[Row]) -> dict[str, str]:
    """What checks the true statement, what refutes the printed one, and what is only cited."""
    checks = [{**check, "chapter": row["chapter"]} for row in rows for check in row["checks"]]
    run = [check for check in checks if "cell" in check]
    cited = [
        f"{check['what']} {{cite:p}}`{check['cite']}`"
        if "what" in check
        else f"{{cite:t}}`{check['cite']}`"
        for check in checks
        if "cite" in check
    ]
    found = {
        "Checks": cell_links(check for check in run if not check.get("counterexample")),
        "Counterexample": cell_links(check for check in run if check.get("counterexample")),
        "Cited only": "; ".join(dict.fromkeys(cited)),
    }
    return {name: links for name, links in found.items() if links}


def line_under_box(rows: list[Row]) -> str:
    found = evidence(rows)
    printed = next((row["printed_box"] for row in rows if "printed_box" in row), None)
    names = {}
    if any("printed" in row for row in rows):  # the box itself is true
        form = f"{{ref}}`printed form <{printed}>`" if printed else "printed form"
        names["Counterexample"] = f"Counterexample to the {form}"
    elif "Counterexample" in found:
        names["Counterexample"] = "Counterexample to a stronger claim"
    parts = [f"{names.get(name, name)}: {links}." for name, links in found.items()]
    if printed and "Counterexample" not in found:
        parts.append(f"{{ref}}`As printed <{printed}>`.")
    return " ".join([*parts, f"{{ref}}`Ledger <{rows[0]['target']}>`."])


def checks_of_box(directive: SphinxDirective, label: str) -> list[nodes.Node]:
    rows = [row for row in all_rows(directive.env) if label in row.get("boxes", [])]
    if not rows:
        return []
    for row in rows:
        directive.env.note_dependency(f"chapters/ledger/{row['chapter']}.toml")
    (line,) = directive.parse_text_to_nodes(" ".join(line_under_box(rows).split()))
    line["classes"].append("box-checks")
    return [line]


def card(row: Row) -> str:
    printed = row.get("printed")
    if printed and "printed_box" in row:
        printed += f" {{ref}}`The printed form <{row['printed_box']}>`."
    places = [f"{{{boxes.ROLE}}}`{label}`" for label in row.get("boxes", [])]
    fields = {
        "Printed": printed,
        "What is true": row["true"],
        **evidence([row]),
        "Where": ", ".join([*places, f"{{doc}}`{row['chapter']}`"]),
    }
    body = "\n\n".join(f"{k}\n: {' '.join(v.split())}" for k, v in fields.items() if v)
    verdict = row["verdict"]
    return (
        f"({row['target']})=\n"
        f"::::{{container}} ledger-row verdict-{verdict.replace(' ', '-')}\n"
        f"**{row['title']}** ({row['source']}) {{bdg}}`{verdict}`\n\n{body}\n::::"
    )


def counterexamples(rows: list[Row]) -> str:
    """A table of the sources' statements that have a counterexample, whatever their verdict."""
    lines = ["| Statement | Source | Verdict | Counterexample |", "|---|---|---|---|"]
    for row in rows:
        if "printed" in row and (links := evidence([row]).get("Counterexample")):
            title = row["title"].replace("|", r"\|")
            source = row["source"]
            if "printed_box" in row:
                source = f"{{ref}}`{source} <{row['printed_box']}>`"
            lines.append(f"| [{title}](#{row['target']}) | {source} | {row['verdict']} | {links} |")
    return "\n".join(lines)


def counts(rows: list[Row]) -> str:
    """How many boxes, definitions aside, have a check of each kind."""
    labels = defaultdict(set)
    for row in (row for row in rows if row["verdict"] != "definition"):
        for check in (check for check in row["checks"] if not check.get("counterexample")):
            kind = "cited in part" if "what" in check else check["how"]
            labels[kind].update(row.get("boxes", []))
    kinds = (*KINDS, "cited in part", "cited only")
    numbers = [len(set().union(*labels.values())), *(len(labels[kind]) for kind in kinds)]
    cells = [["results", *kinds], ["--:"] * len(numbers), list(map(str, numbers))]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def chapter_title(env: BuildEnvironment, docname: str) -> str:
    cells = json.loads(Path(env.doc2path(docname)).read_text(encoding="utf-8"))["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    return re.findall(r"^# (.*)", text, re.MULTILINE)[0]


def fill_page(app: Sphinx, docname: str, source: list[str]) -> None:
    """Put the tables and the rows in place of the page's markers, in the order of the contents."""
    if docname != "chapters/ledger":
        return
    app.env.note_reread()
    ordered: list[Row] = []
    sections = []
    for part in app.config.external_site_map.root.subtrees:
        heading = [f"## {part.caption}"]
        for chapter in part.files():
            if rows := [row for row in all_rows(app.env) if row["chapter"] == Path(chapter).name]:
                title = f"### {chapter_title(app.env, chapter)}"
                sections += [*heading, title, *map(card, rows)]
                ordered += rows
                heading = []
    for marker, text in {
        "counts": counts(ordered),
        "counterexamples": counterexamples(ordered),
        "rows": "\n\n".join(sections),
    }.items():
        source[0] = source[0].replace(f"{{{{ {marker} }}}}", text)


def setup(app: Sphinx) -> None:
    boxes.follow_each(app, checks_of_box)
    app.connect("source-read", fill_page)
    app.connect("doctree-read", label_checks)
