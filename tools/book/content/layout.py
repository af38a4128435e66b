"""Standard nodes that the generated pages share, which HTML, LaTeX and notebooks all can show."""

from collections.abc import Iterable, Sequence

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment


def xref(page: str, role: str, target: str, text: str = "") -> addnodes.pending_xref:
    """What the role `domain:name` would make on `page`. Without text, the target gives its own."""
    domain, name = role.split(":")
    return addnodes.pending_xref(
        "",
        nodes.inline("", text or target),
        refdoc=page,
        refdomain=domain,
        reftype=name,
        reftarget=target,
        refexplicit=bool(text),
        refwarn=True,
    )


def chapter_number(env: BuildEnvironment, docname: str) -> str:
    """A page's number in the table of contents, or "" if it has none."""
    return ".".join(map(str, env.toc_secnumbers.get(docname, {}).get("", ())))


def table(columns: dict[str, int], rows: Iterable[Sequence[nodes.Node]], style: str) -> nodes.table:
    """A table that may run over several pages. `columns` gives each heading its share of width."""

    def row(cells: Iterable[nodes.Node]) -> nodes.row:
        return nodes.row("", *(nodes.entry("", cell) for cell in cells))

    group = nodes.tgroup(cols=len(columns))
    group += [nodes.colspec(colwidth=width) for width in columns.values()]
    group += nodes.thead("", row(nodes.paragraph("", heading) for heading in columns))
    group += nodes.tbody("", *map(row, rows))
    return nodes.table("", group, classes=["colwidths-given", "longtable", style])


def by_letter(groups: dict[str, nodes.Element]) -> list[nodes.Node]:
    """Each group under its initial. On the site, a line of links to the initials comes first."""
    links = nodes.paragraph(classes=["letters"])
    body: list[nodes.Node] = []
    for letter, group in groups.items():
        anchor = f"letter-{letter.lower()}"
        links += [nodes.reference("", letter, refid=anchor, internal=True), nodes.Text(" ")]
        body += [nodes.rubric("", letter, ids=[anchor]), group]
    return [addnodes.only("", links, expr="format_html"), *body]
