"""The chapters obey the rules of docs/writing-a-chapter.md, and the book's lists are complete."""

import pytest

from featbounds import lab
from tools.checks.chapter import ROOT, Chapter
from tools.checks.lab import users
from tools.checks.links import contents
from tools.checks.quotations import unquoted_findings
from tools.checks.rules import broken_rules

CHAPTERS = [Chapter.read(path) for path in sorted(ROOT.glob("chapters/*.ipynb"))]


@pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.name)
def test_a_chapter_breaks_no_rule(page):
    faults = broken_rules(page)
    assert not faults, "\n".join(faults)


def test_each_number_among_the_readmes_findings_is_quoted_by_a_chapter():
    assert unquoted_findings(CHAPTERS) == []


def test_every_page_is_in_the_table_of_contents():
    pages = [*ROOT.glob("chapters/*.ipynb"), *ROOT.glob("chapters/*.md")]
    assert sorted(contents(ROOT / "chapters")) == sorted(page.stem for page in pages)


def test_the_reports_numbered_results_are_in_main_lines():
    boxes = {box.label for page in CHAPTERS for box in page.boxes if box.in_main_line}
    numbered = {"theorem": 7, "claim": 5, "definition": 2}
    assert {f"{kind}-{k + 1}" for kind, n in numbered.items() for k in range(n)} <= boxes


def test_each_lab_module_is_listed_with_the_chapters_that_use_it():
    found = users()
    assert found == lab.CHAPTERS, "run: .venv/bin/python -m tools.checks.lab"
    assert [module for module, chapters in found.items() if not chapters] == []
