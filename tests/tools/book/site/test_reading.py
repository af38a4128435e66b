"""What a reader does on a page: open, slide, enlarge, scroll, move about and print."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.book.sites import faults

on_a_phone = pytest.mark.parametrize("visit", ["phone"], indirect=True)
on_a_desktop = pytest.mark.parametrize("visit", ["desktop"], indirect=True)


def style(locator, name, pseudo=None):
    return locator.evaluate(
        "(e, [name, pseudo]) => getComputedStyle(e, pseudo)[name]", [name, pseudo]
    )


def test_menu_leads_to_a_chapter(visit):
    page = visit("references")
    if page.viewport_size["width"] < 600:
        page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-docs-nav a[href='glossary.html']:visible").click()
    expect(page).to_have_url(re.compile("glossary.html$"))


@on_a_phone
def test_contents_drawer_closes_at_the_chosen_heading(visit):
    page = visit("squares")
    page.locator("button.secondary-toggle").tap()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Exercises").tap()
    expect(drawer).to_be_hidden()
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


@on_a_desktop
def test_folded_boxes_open_from_any_part_of_their_title(visit):
    page = visit("squares")
    for kind in ("solution", "hint", "as-printed"):
        box = page.locator(f".{kind}.folded").first
        title, text = box.locator("summary").first, box.locator("details p").first
        expect(text).to_be_hidden()
        title.click(position={"x": 130, "y": 10})  # in a solution, on the exercise's number
        expect(text).to_be_visible()
        title.press("Enter")
        expect(text).to_be_hidden()
    assert "#" not in page.url


@on_a_desktop
def test_headings_are_ranked_and_theorems_carry_no_icon(visit):
    page = visit("squares")
    for name in ("fontSize", "fontWeight"):
        headings = [page.locator(f"article section > h{level}").first for level in (1, 2)]
        values = [float(style(heading, name).removesuffix("px")) for heading in headings]
        assert values == sorted(values, reverse=True)
    title = page.locator("#thm-squares > .admonition-title")
    assert style(title, "content", "::before") == style(title, "content", "::after") == "none"


@on_a_desktop
def test_references_go_by_surname_without_labels(visit):
    entries = visit("references").locator("div.citation").all_inner_texts()
    assert [entry.split(",")[0] for entry in entries] == ["Hardy"]


@on_a_phone
def test_figures_enlarge_and_a_slider_follows_a_finger(visit):
    page = visit("squares")
    slider = page.locator("figure:has(.slider)").first
    for figure in (page.locator("figure:not(:has(.slider))").first, slider):
        image, view = figure.locator("img:visible"), figure.locator(".figure-view")
        assert image.bounding_box()["width"] < 375
        image.tap()
        assert image.bounding_box()["width"] > 700
        expect(view).to_have_class(re.compile("more-right"))
        view.evaluate("(e) => e.scrollLeft = e.scrollWidth")
        expect(view).not_to_have_class(re.compile("more-right"))

    knob = slider.locator("input")
    knob.tap(position={"x": knob.bounding_box()["width"] - 3, "y": 15})
    last = slider.locator(".slider-readout").last
    expect(last).to_be_visible()
    assert slider.locator("img:visible").bounding_box()["width"] > 700
    slider.get_by_role("button", name="Fit the figure").tap()
    assert slider.locator("img:visible").bounding_box()["width"] < 375


@on_a_desktop
def test_printing_leaves_the_page_as_it_was(visit):
    page = visit("squares")
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.locator(".solution summary").first.click()
    page.evaluate(
        "addEventListener('beforeprint', () => window.ink = document.documentElement.dataset.theme)"
    )
    page.pdf(page_ranges="1")
    assert page.evaluate("window.ink") == "light"
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator(".folded > details[open]")).to_have_count(1)


@on_a_desktop
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_a_printed_page_has_its_proofs_and_formulas_and_only_the_solutions_opened(visit):
    def printed(page):
        command = ["pdftotext", "-", "-"]
        return subprocess.run(command, input=page.pdf(), capture_output=True).stdout.decode()

    page = visit("squares")
    text = printed(page)
    assert "It is a square" in text and "Cubes" in text
    assert not re.search("oddness|Solution|Download|Checks:", text)
    page.locator(".solution summary").click()
    assert "oddness" in printed(page)
    text = printed(visit("wide"))
    assert "Step 60" in text and r"\sum" not in text


@on_a_desktop
def test_a_page_prints_dark_and_whole_from_the_dark_theme(visit):
    page = visit("wide")
    page.evaluate("document.querySelector('.cell details').open = true")
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.set_viewport_size({"width": 665, "height": 980})  # A4 within its margins
    page.emulate_media(media="print")
    assert faults(page, "paper") == []
