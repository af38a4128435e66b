"""The template passes every rule, and each rule catches the mistake that it is there for."""

import re
import shutil

import pytest

from tools.checks.chapter import ROOT, Chapter
from tools.checks.ledger import read_rows
from tools.checks.quotations import unquoted_findings
from tools.checks.rules import RULES, broken_rules
from tools.run.new import start
from tools.run.rerun import rerun

NOTEBOOK, LEDGER, TERMS = (
    f"chapters/{f}" for f in ("coin.ipynb", "ledger/coin.toml", "terms/coin.toml")
)
TERM = "[[term]]\nname = 'coin'\nmeaning = 'A toss.'\n"
MISTAKES = [
    ("imports", NOTEBOOK, "import numpy as np", "import pandas"),
    ("seed", NOTEBOOK, "default_rng(SEED)", "default_rng(1)"),
    ("named-failure", NOTEBOOK, r", \"the variance of a coin\"", ""),
    ("folded-check", NOTEBOOK, '"check-coin-variance"', '"check-coin-variance", "hide-cell"'),
    ("open-check", NOTEBOOK, "half = sp.Rational(1, 2)", "half = P_HEADS"),
    ("figure", NOTEBOOK, '"caption"', '"legend"'),
    ("clean-run", NOTEBOOK, '"execution_count": 2', '"execution_count": 7'),
    ("exercise", NOTEBOOK, " (★)", ""),
    ("box-row", LEDGER, 'boxes = ["prop-coin-variance"]', "boxes = []"),
    ("row-check", NOTEBOOK, "assert tosses.var()", "assert 0"),
    ("row-check", LEDGER, "check-coin-tosses", "check-coin-throws"),
    ("exact-check", LEDGER, '"symbolic"', '"simulation"'),
    ("formula", NOTEBOOK, r"Z \\le \\tfrac14", r"Z \\le \\tfrac15"),
    ("quotation", NOTEBOOK, '"variance 0.20, bound', '"Note: the text'),
    ("phrase", NOTEBOOK, "variance of 0.20, which", "variance of 0.21, unlike 0.20, which"),
    ("phrase", NOTEBOOK, "which is not far", "and has a variance of 0.20, not far"),
    ("decimal", NOTEBOOK, "not far below", "0.05 below"),
    ("decimal", LEDGER, "It is at most", "It is 0.21, and at most"),
    ("reference", NOTEBOOK, "<concentration>", "<nowhere>"),
    ("reference", TERMS, 'at = "prop-coin-variance"', 'at = "prop-coin"'),
    ("term", TERMS, "[[symbol]]", 2 * TERM + "[[symbol]]"),
    ("main-line", NOTEBOOK, "Completing the square", "By {prf:ref}`ex-coin-equality`, that"),
    ("contents", "_toc.yml", "chapters/coin", "chapters/toss"),
]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    book = tmp_path_factory.mktemp("book")
    for folder in ("ledger", "terms"):
        (book / "chapters" / folder).mkdir(parents=True)
    shutil.copy(ROOT / "_toc.yml", book)
    (book / "README.md").write_text("## What the book finds\nA coin.\n\n## Limits\n")
    start("coin", book)
    assert rerun(book / NOTEBOOK) == []
    return book


@pytest.fixture
def book(started, tmp_path):
    return shutil.copytree(started, tmp_path / "book")


def read(book):
    return Chapter.read(book / NOTEBOOK, book / "chapters")


def change(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_template_passes_as_it_is(book):
    assert broken_rules(read(book)) == []


def test_a_second_run_changes_no_byte(book, started):
    rerun(book / NOTEBOOK)
    assert (book / NOTEBOOK).read_bytes() == (started / NOTEBOOK).read_bytes()


def test_a_new_chapter_overwrites_nothing(book):
    with pytest.raises(SystemExit, match="exists already"):
        start("coin", book)


@pytest.mark.parametrize(("rule", "file", "old", "new"), MISTAKES)
def test_a_mistake_is_named_by_its_rule(book, rule, file, old, new):
    change(book / file, old, new)
    faults = broken_rules(read(book), [rule])
    assert faults and all(fault.startswith(f"coin: [{rule}] ") for fault in faults)


def test_each_rule_is_tried_here_and_explained_in_the_docs():
    page = (ROOT / "docs/writing-a-chapter.md").read_text(encoding="utf-8")
    table = page.partition("## The rules")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `([\w-]+)`", table, re.MULTILINE) == list(RULES)
    assert {rule for rule, *_ in MISTAKES} == set(RULES)


@pytest.mark.parametrize(("number", "faults"), [("0.20", 0), ("0.02", 1), ("0.201", 1)])
def test_the_readmes_findings_are_quoted(book, number, faults):
    change(book / "README.md", "A coin.", f"One coin has a variance of {number}.")
    assert len(unquoted_findings([read(book)])) == faults


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("boxes =", "box ="),
        ('"holds"', '"true"'),
        ('how = "symbolic"', 'how = "symbolic", counter = 1'),
    ],
)
def test_a_misspelt_row_is_refused(book, old, new):
    change(book / LEDGER, old, new)
    with pytest.raises(ValueError, match="row “The variance of a coin”"):
        read_rows(book / LEDGER)
