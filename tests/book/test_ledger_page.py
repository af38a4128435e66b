"""The ledger's page, and the line of checks under each box."""

import pytest
from bs4 import BeautifulSoup

from tools.checks.ledger import read_rows


@pytest.fixture
def rows(root, chapter):
    return read_rows(root / "chapters/ledger" / f"{chapter[0]}.toml")


def test_the_page_shows_every_row_and_lists_every_counterexample(root, html):
    page = BeautifulSoup((html / "chapters/ledger.html").read_text("utf-8"), "html.parser")
    rows = {
        f"row-{file.stem}-{k}": row
        for file in root.glob("chapters/ledger/*.toml")
        for k, row in enumerate(read_rows(file), 1)
    }
    assert sorted(card["id"] for card in page.select(".ledger-row")) == sorted(rows)
    listed = page.select("#statements-with-a-counterexample td:first-child a[href^='#row']")
    assert {link["href"][1:] for link in listed} == {
        name
        for name, row in rows.items()
        if "printed" in row and any(check.get("counterexample") for check in row["checks"])
    }


def test_the_line_under_each_box_links_to_its_checks(html, chapter, rows):
    page = BeautifulSoup((html / f"chapters/{chapter[0]}.html").read_text("utf-8"), "html.parser")
    for row in rows:
        for label in row.get("boxes", []):
            if box := page.find(id=label):  # a row may also name another chapter's box
                line = box.find_next_sibling()
                assert "box-checks" in line["class"], label
                linked = {link["href"].partition("#")[2] for link in line.select("a")}
                assert {check["cell"] for check in row["checks"] if "cell" in check} <= linked
