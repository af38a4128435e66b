"""The page that lists `featbounds.lab`."""

import doctest
import importlib
import pkgutil

import pytest

from featbounds import lab
from tests.book.editions import page_of


def test_the_lab_page_has_every_public_name_and_its_source(html):
    page = page_of(html, "lab")
    assert "Alias for field" not in page.text
    entries = {entry["id"]: entry for entry in page.select("dt[id]")}
    for found in pkgutil.iter_modules(lab.__path__, "featbounds.lab."):
        if "._" in found.name:
            continue
        assert page.find(id=f"module-{found.name}"), found.name
        module = importlib.import_module(found.name)
        for name in getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"]):
            thing = getattr(module, name)
            if callable(thing) and thing.__module__ == found.name:
                link = entries[f"{found.name}.{name}"].select_one("a:has(.viewcode-link)")
                assert (html / "chapters" / link["href"].partition("#")[0]).exists()


def test_the_lab_page_names_the_chapters_that_use_each_module(html):
    page = page_of(html, "lab")
    for name, chapters in lab.CHAPTERS.items():
        section = page.find(id=f"module-featbounds.lab.{name}")
        line = (section if section.name == "section" else section.parent).p
        assert [link["href"] for link in line.select("a")] == [f"{c}.html" for c in chapters]


def test_each_example_runs_as_printed(html):
    runner = doctest.DocTestRunner()
    examples = {}
    for block in page_of(html, "lab").select(".doctest pre"):
        entry = block.find_parent(["dd", "section"])
        name = entry.get("id") or entry.find_previous_sibling("dt")["id"]
        examples[name] = examples.get(name, "") + f"{block.text}\n"
    for name, text in examples.items():
        runner.run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0))
    assert len(examples) > 20 and not runner.failures


@pytest.mark.parametrize("visit", ["desktop"], indirect=True)
def test_the_copy_button_takes_the_code_alone(visit):
    page = visit("lab")
    page.context.grant_permissions(["clipboard-read"])
    block = page.locator(".doctest:has(.go)").first
    block.locator(".copybtn").click()
    examples = doctest.DocTestParser().get_examples(block.locator("pre").inner_text())
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.split() == "".join(example.source for example in examples).split()
