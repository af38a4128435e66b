"""What a reader does on a page: open, slide, enlarge, scroll, move about and print."""

import re

import pytest
from playwright.sync_api import expect

on_a_phone = pytest.mark.parametrize("visit", ["phone"], indirect=True)
on_a_desktop = pytest.mark.parametrize("visit", ["desktop"], indirect=True)

SET_FORMULA = """async (tex) => {
  const box = Object.assign(document.createElement("div"), { className: "math", id: "trial" });
  box.textContent = `\\\\[${tex}\\\\]`;
  document.querySelector("article h1").after(box);
  await MathJax.typesetPromise([box]);
  document.dispatchEvent(new Event("toggle"));
}"""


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
    page = visit("setup")
    page.locator("button.secondary-toggle").tap()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Exercises").tap()
    expect(drawer).to_be_hidden()
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


@on_a_desktop
def test_folded_boxes_open_from_any_part_of_their_title(visit):
    page = visit("loss-floor")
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
    page = visit("loss-floor")
    for name in ("fontSize", "fontWeight"):
        headings = [page.locator(f"article section > h{level}").first for level in (1, 2, 3)]
        values = [float(style(heading, name).removesuffix("px")) for heading in headings]
        assert values == sorted(values, reverse=True)
    title = page.locator("#theorem-1 > .admonition-title")
    assert style(title, "content", "::before") == style(title, "content", "::after") == "none"


@on_a_desktop
def test_references_go_by_surname_without_labels(visit):
    entries = visit("references").locator("div.citation").all_inner_texts()
    assert [entry for entry in entries if not re.match(r"\w", entry)] == []
    assert any(re.match(r"Halpin\sGregorio,\sR", entry) for entry in entries)


@on_a_phone
def test_figures_enlarge_and_a_slider_follows_a_finger(visit):
    page = visit("setup")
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


@on_a_phone
def test_a_formula_breaks_only_where_the_width_needs_it(visit):
    page = visit("references")
    tex = r"R \le (a + b + c + d) + (e + f + g + h) + (i + j + k + l), \qquad x = y"
    page.evaluate(SET_FORMULA, tex)
    formula = page.locator("#trial mjx-container")
    groups = formula.locator(".formula-group")
    expect(groups).to_have_count(5)  # R, a term for each bracket, and the clause x = y whole
    assert formula.evaluate("(e) => e.scrollWidth <= e.clientWidth")
    broken = formula.bounding_box()["height"]
    page.set_viewport_size({"width": 1400, "height": 900})
    expect(groups).to_have_count(0)
    assert formula.bounding_box()["height"] < 0.7 * broken


@on_a_phone
def test_a_formula_that_cannot_break_says_that_it_scrolls(visit):
    page = visit("references")
    page.evaluate(SET_FORMULA, rf"\sqrt{{{' + '.join('abcdefghijklmnop')}}}")
    formula = page.locator("#trial mjx-container")
    expect(formula).to_have_attribute("tabindex", "0")
    assert "scroll" in style(formula, "content", "::after")


@on_a_desktop
def test_printing_leaves_the_page_as_it_was(visit):
    page = visit("setup")
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.locator(".solution summary").first.click()
    page.evaluate(
        "addEventListener('beforeprint', () => window.ink = document.documentElement.dataset.theme)"
    )
    page.pdf(page_ranges="1")
    assert page.evaluate("window.ink") == "light"
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator(".folded > details[open]")).to_have_count(1)
