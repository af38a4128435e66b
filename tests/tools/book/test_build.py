"""What the build adds to the pages: executed outputs, figure files, checks, the lab's source."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from sphinx.errors import ConfigError

from tests.book.editions import page_of
from tools.book.settings import read_environment


def test_the_site_shows_the_executed_copies(sample, sample_site):
    assert "by 1" not in (sample / "chapters/squares.ipynb").read_text("utf-8")
    assert "by 1" in page_of(sample_site, "squares").select_one(".cell_output").text


def test_a_plain_build_executes_the_chapters(sample, tmp_path):
    source = shutil.copytree(sample, tmp_path / "book")
    command = [Path(sys.executable).with_name("jupyter-book"), "build", ".", "-W", "-n", "-q"]
    plain = {name: value for name, value in os.environ.items() if not name.startswith("BOOK_")}
    subprocess.run(command, cwd=source, env=plain, check=True)
    site = source / "_build/html"
    assert "by 1" in page_of(site, "squares").select_one(".cell_output").text
    assert "by 1" in (site / "notebooks/01-squares.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("BOOK_EXECUTED", "no/such/folder", "folder of notebooks"),
        ("BOOK_SITE_URL", "example.org/book", "http"),
        ("BOOK_PACKAGE_URL", "featbounds", "http"),
        ("BOOK_REPOSITORY", "a-book", "owner/name"),
        ("BOOK_REPOSITORY", "an-owner/a-book", "needs BOOK_SITE_URL"),
    ],
)
def test_a_bad_setting_is_refused(monkeypatch, name, value, message):
    monkeypatch.setattr(os, "environ", {name: value})
    with pytest.raises(ConfigError, match=message):
        read_environment(None, SimpleNamespace())


def test_each_figure_links_to_its_files(sample_site):
    figures = page_of(sample_site, "squares").select("figure")
    links = [[link["href"] for link in figure.select(".figure-files a")] for figure in figures]
    stems = [["squares"], [f"squares-slider-frame-0{k}" for k in (1, 3, 5)]]
    assert links == [
        [f"../figures/fig-{stem}.{kind}" for stem in group for kind in ("pdf", "svg")]
        for group in stems
    ]
    assert figures[1].select(".figure-files")[1].text == "Download “the power is 3”: PDF, SVG."
    assert all(link.has_attr("download") for link in figures[0].select(".figure-files a"))
    for link in links[0] + links[1]:
        assert (sample_site / "chapters" / link).read_bytes().startswith((b"%PDF", b"<?xml"))


def test_the_line_under_a_box_names_each_kind_and_what_is_cited(sample_site):
    lines = page_of(sample_site, "squares").select(".box-checks")
    assert [line.text for line in lines] == [
        "Checks: simulation 1, simulation 2. "
        "Counterexample to the printed form: exact enumeration. "
        "Cited only: the case of equality [Hardy et al., 1934]. Ledger.",
        "Cited only: Hardy et al. [1934]. Ledger.",
    ]


def test_two_chapters_may_use_one_tag(sample_site):
    links = page_of(sample_site, "means").select("article a[href*='check-square']")
    assert [link["href"] for link in links] == ["#check-square"] * 2


def test_the_ledger_follows_the_contents_and_counts_the_kinds(sample_site):
    page = page_of(sample_site, "ledger")
    assert [title.text.rstrip("#") for title in page.select("article h3")] == ["Squares", "Means"]
    counts, refuted = page.select("article table")[-2:]
    assert [cell.text for cell in counts.select("td")] == ["3", "0", "1", "0", "1", "1", "1"]
    assert [link["href"] for link in refuted.select("a")] == [
        "#row-squares-1",
        "squares.html#printed-claim-3",
        "squares.html#check-square-printed",
    ]


def test_the_ledger_says_why_a_formula_is_not_tied(sample_site):
    page = page_of(sample_site, "ledger")
    assert "Only one case is tried" in page.select_one("#row-means-1").text
    assert "The book has 1." in page.text


def test_a_link_to_a_chapter_gives_its_number(sample_site):
    link = page_of(sample_site, "wide").select_one("article p a[href='squares.html']")
    assert (link.text, link["title"]) == ("Chapter\N{NO-BREAK SPACE}1", "Squares")


def test_the_teaching_page_finds_the_chapters_that_each_one_needs(sample_site):
    rows = page_of(sample_site, "teaching").select(".needs-table tbody tr")
    assert [[cell.text for cell in row.select("td")] for row in rows] == [
        ["1. Squares", ""],
        ["2. Means", ""],
        ["3. Wide and long things", "1, 2"],
    ]
