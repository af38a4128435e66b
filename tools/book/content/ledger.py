"""The ledger's rows, shown on their own page and as a line of checks under each box."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from tools.book.content import boxes, generated
from tools.checks import ledger
from tools.checks.ledger import Row

KINDS = tuple(kind for kind in ledger.KINDS if kind != "cited only")  # those that run in a cell


@cache  # each box asks for them
def book_rows(folder: Path) -> list[Row]:
    """Every chapter's rows, each with its chapter and its link target."""
    return [
        {**row, "chapter": path.stem, "target": f"row-{path.stem}-{k}"}
        for path in sorted(folder.glob("*.toml"))
        for k, row in enumerate(ledger.read_rows(path), 1)
    ]


def all_rows(env: BuildEnvironment) -> list[Row]:
    return book_rows(Path(env.srcdir, "chapters/ledger"))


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
    """A link for each check, named by its kind. Several of one kind are numbered."""
    cells = defaultdict(list)
    for check in checks:
        cells[check["how"]].append(f"{check['chapter']}/{check['cell']}")
    parts = []
    for kind in (kind for kind in KINDS if kind in cells):
        distinct = dict.fromkeys(cells[kind])
        for k, cell in enumerate(distinct, 1):
            name = f"{kind} {k}" if len(distinct) > 1 else kind
            parts.append(f"{{ref}}`{name} <{cell}>`")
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
    untied = [
        f"${entry['formula'].strip()}$: {entry['why'].rstrip('.')}."
        for entry in row.get("untied", [])
    ]
    fields = {
        "Printed": printed,
        "What is true": row["true"],
        **evidence([row]),
        "Not tied": " ".join(untied),
        "Where": ", ".join([*places, f"{{doc}}`{row['chapter']}`"]),
    }
    body = "\n\n".join(f"{k}\n: {' '.join(v.split())}" for k, v in fields.items() if v)
    verdict, source = row["verdict"], row["source"]
    classes = f"verdict-{nodes.make_id(verdict)} source-{nodes.make_id(source)}"
    return (
        f"({row['target']})=\n"
        f"::::{{container}} ledger-row {classes}\n"
        f"**{row['title']}** ({source}) {{bdg}}`{verdict}`\n\n{body}\n::::"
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


def filters(rows: list[Row]) -> str:
    """The form by which `static/ledger.js` hides rows. Each value is the end of a row's class."""
    menus = []
    for name, values in (("source", ledger.ORIGINS), ("verdict", ledger.VERDICTS)):
        used = [value for value in values if any(row[name] == value for row in rows)]
        options = "".join(f'<option value="{nodes.make_id(v)}">{v}</option>' for v in used)
        menu = f'<select name="{name}"><option value="">any</option>{options}</select>'
        menus.append(f"<label>{name.title()} {menu}</label>")
    form = f'<form class="ledger-filter" hidden>{"".join(menus)}<output></output></form>'
    return f"```{{raw}} html\n{form}\n```"


def markers(env: BuildEnvironment) -> dict[str, str]:
    """The tables and the rows of the page, in the order of the contents."""
    ordered: list[Row] = []
    sections = []
    for part in env.config.external_site_map.root.subtrees:
        for chapter in part.files():
            if rows := [row for row in all_rows(env) if row["chapter"] == Path(chapter).name]:
                sections += [f"### {chapter_title(env, chapter)}", *map(card, rows)]
                ordered += rows
    return {
        "counts": counts(ordered),
        "untied": str(sum(len(row.get("untied", [])) for row in ordered) or "none"),
        "counterexamples": counterexamples(ordered),
        "rows": "\n\n".join([filters(ordered), *sections]),
    }


def setup(app: Sphinx) -> None:
    boxes.follow_each(app, checks_of_box)
    generated.fill(app, "chapters/ledger", markers)
    app.connect("doctree-read", label_checks)
