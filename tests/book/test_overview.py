"""The overview repeats the true formulas of Theorems 1-6, which only their boxes tie to a check."""

import re

import pytest

from tools.checks.chapter import ROOT, Chapter

HOMES = {1: "loss-floor", 2: "loss-floor", 3: "high-loss", 4: "high-loss"}
HOMES |= {5: "rademacher", 6: "networks"}
DISPLAY = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
AS_PRINTED = re.compile(r"^:class: as-printed$.*?^:::$", re.DOTALL | re.MULTILINE)


def read(name):
    return Chapter.read(ROOT / "chapters" / f"{name}.ipynb", ROOT / "chapters")


def text_of(name):
    return "\n".join(cell.source for cell in read(name).markdown)


def first_formula(number):
    (box,) = [box for box in read(HOMES[number]).boxes if box.label == f"theorem-{number}"]
    return DISPLAY.findall(box.body)[0]


def test_its_true_formulas_are_those_of_the_boxes_in_order():
    shown = DISPLAY.findall(AS_PRINTED.sub("", text_of("overview")))
    assert shown == [first_formula(number) for number in HOMES]


@pytest.mark.parametrize("home", sorted(set(HOMES.values())))
def test_it_links_to_each_theorems_chapter_which_links_back(home):
    assert f"<{home}>`" in text_of("overview")
    assert re.search(r"[`<]overview>?`", text_of(home))


def test_it_shows_no_code():
    assert all({"remove-cell", "remove-input"} & set(cell.tags) for cell in read("overview").code)
