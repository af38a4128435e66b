"""Formulas, tables and printed results: set when they are near, and whole on any screen."""

import pytest
from playwright.sync_api import expect

from tests.book.sites import SETTLED, faults

on_a_phone = pytest.mark.parametrize("visit", ["phone"], indirect=True)

# For each line of a formula, its glyphs in rows from top to bottom, by MathJax's own line boxes.
ROWS = """(formula) => [...formula.querySelectorAll(".formula-line > mjx-container mjx-math")]
  .flatMap((line) => line.matches(":has(mjx-linebox)") ? [...line.querySelectorAll("mjx-linebox")]
                                                      : [line])
  .map((row) => row.textContent.normalize("NFKC"))"""


def rows(page, anchor):
    page.locator(anchor).scroll_into_view_if_needed()
    page.evaluate(SETTLED)
    return page.locator(anchor).evaluate(ROWS)


def test_only_formulas_near_the_window_are_set(visit):
    page = visit("wide")
    first, last = page.locator("article .math").first, page.locator("#ex-wide .math")
    expect(first).to_contain_class("set")
    assert page.locator("article .math:not(.set)").count() > 60
    last.scroll_into_view_if_needed()
    expect(last.locator("mjx-assistive-mml math")).to_have_count(1)  # for a screen reader


def test_the_site_works_from_disk(browser, sample_site):
    with browser.new_page(offline=True) as page:
        page.goto((sample_site / "chapters/wide.html").as_uri())
        page.evaluate(SETTLED)
        expect(page.locator("#equation-eq-norms mjx-math")).to_be_visible()
        assert page.evaluate("book.search('ghost')")


@on_a_phone
def test_a_wide_formula_breaks_between_statements_and_not_between_bars(visit):
    page = visit("wide")
    first, second = rows(page, "#equation-eq-statements")
    assert first.startswith("kl") and second.startswith("R−")
    for anchor, bar in (("#equation-eq-norms", "‖"), ("#equation-eq-bars", "|")):
        broken = rows(page, anchor)
        assert len(broken) > 1 and all(row.count(bar) in (2, 4, 6) for row in broken[1:])
    page.set_viewport_size({"width": 1400, "height": 900})
    expect(page.locator("#equation-eq-norms")).not_to_contain_class("in-lines")


@on_a_phone
def test_conditions_and_reasons_stay_on_the_screen(visit):
    page = visit("wide")
    for anchor, count in (("#equation-eq-cases", 2), ("#check-chain", 3)):
        rows(page, anchor)
        reasons = page.locator(f"{anchor} .formula-reason")
        expect(reasons).to_have_count(count)
        for box in (reason.bounding_box() for reason in reasons.all()):
            assert box["x"] > 0 and box["x"] + box["width"] <= 375


@on_a_phone
def test_a_wide_table_is_stacked_and_stays_so_when_a_fold_opens(visit):
    page = visit("wide", "tables-and-results")
    cell = page.locator("table.stacked td").nth(1)
    expect(cell.locator(".column-name")).to_have_text("Formula")
    before = cell.bounding_box()
    page.locator("#check-chain details").evaluate("(fold) => fold.open = true")
    assert faults(page, "phone") == []
    assert cell.bounding_box()["height"] == pytest.approx(before["height"], abs=1)
    page.set_viewport_size({"width": 1400, "height": 900})
    page.locator("table").scroll_into_view_if_needed()
    expect(page.locator("table.stacked")).to_have_count(0)


def test_a_printed_result_wraps_and_a_printed_table_keeps_its_rows(visit):
    output = visit("wide", "tables-and-results").locator(".output.stream pre")
    assert output.evaluate("(pre) => pre.scrollWidth <= pre.clientWidth")
    lines_of_header = """(pre) => {
      const range = new Range();
      range.setStart(pre.lastChild, 0);
      range.setEnd(pre.lastChild, pre.lastChild.data.indexOf("\\n"));
      return range.getClientRects().length;
    }"""
    assert output.evaluate(lines_of_header) == 1
