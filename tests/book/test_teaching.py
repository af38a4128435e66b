"""The lecturer's map and the citation file follow the book."""

import re

import yaml


def chapters_linked(text):
    return set(re.findall(r"\{doc\}`(?:[^`]*<)?([\w-]+)>?`", text))


def test_the_map_lists_what_each_lesson_says_that_it_needs(root, chapter):
    name, cells = chapter
    text = "\n".join(cell.source for cell in cells)
    page = (root / "chapters/teaching.md").read_text(encoding="utf-8")
    for needs in re.findall(r":class: needs\n(.*?)\n:::", text, re.DOTALL):
        (row,) = re.findall(rf"^\| \*\*.*\*\* \{{doc\}}`{name}` \|(.*)", page, re.MULTILINE)
        assert chapters_linked(needs) <= chapters_linked(row)


def test_the_citation_has_the_books_title_and_a_date(root):
    citation = yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["date-released"].year and "version" not in citation
    assert citation["title"] == yaml.safe_load((root / "_config.yml").read_text())["title"]
