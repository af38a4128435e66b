"""Every chapter in the reader's edition."""

import re

import nbformat

from tests.book.editions import code_of, page_of, read, rendered, text_of
from tools.book.notebooks.cells import FOLDED

MYST = re.compile(r"^[> ]*:::|```\{|\{[a-z:]+\}`|^\(\S+\)=|\$\$ \(eq-|\{\{ \w+ \}\}", re.MULTILINE)
STARS = re.compile(r"\*\*")  # bold that did not take


def test_a_chapter_has_its_code_in_order_and_no_solution(html, chapter):
    expected, solving, last = [], False, ""
    for cell in chapter[1]:
        if cell.cell_type == "markdown":
            for gate in re.findall(r"\{solution-(start|end)\}", cell.source):
                solving = gate == "start"
            last = cell.source.strip(":`\n")
        elif "quoted" in cell.metadata.get("tags", []) and last.endswith("{solution-end}"):
            pass  # it quotes from the solutions
        elif not solving:
            expected.append(cell)
    _, *cells = code_of(read(html, chapter[0]))
    assert len(cells) == len(expected)
    for cell, source in zip(cells, expected, strict=True):
        assert cell.source.endswith(source.source)
        folded = FOLDED & set(source.metadata.get("tags", []))
        assert cell.metadata.get("jupyter", {}).get("source_hidden", False) == bool(folded)


def test_a_chapter_has_the_sites_numbers_and_no_markup(html, chapter):
    notebook, page = read(html, chapter[0]), page_of(html, chapter[0])
    nbformat.validate(notebook)
    text = text_of(notebook)
    assert MYST.findall(text) == [] and "Solution to" not in text
    assert all(stars.parent.name == "code" for stars in rendered(notebook)(string=STARS))
    for solution in page.select(".solution"):
        solution.extract()
    for number in page.select("article .caption-number"):
        assert f"**{number.text.strip()}" in text
    for number in page.select("article .eqno"):
        assert rf"\tag{{{number.text.strip('()#')}}}" in text
    assert text.count("<summary><b>Hint") == len(page.select("article .hint"))


def test_every_link_between_notebooks_leads_somewhere(html):
    notebooks = {path.name: read(html, path.stem) for path in html.glob("notebooks/*.ipynb")}
    pages = {name: rendered(notebook) for name, notebook in notebooks.items()}
    anchors = {name: {a["id"] for a in page.select("[id]")} for name, page in pages.items()}
    cells = {name: {"", *(f"cell-id={c.id}" for c in nb.cells)} for name, nb in notebooks.items()}
    links = [
        (name, *link["href"].partition("#")[::2])
        for name, page in pages.items()
        for link in page.select("a[href]:not([href^=http])")
    ]
    assert len(links) > 100
    for name, other, place in links:
        assert place in (cells[other] if other else anchors[name]), (name, other, place)
