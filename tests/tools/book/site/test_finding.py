"""The search's controls, the ledger's filter and the problem sheets."""

import re

import pytest
from playwright.sync_api import expect

from tests.book.editions import page_of

on_a_desktop = pytest.mark.parametrize("visit", ["desktop"], indirect=True)


@on_a_desktop
def test_misspellings_synonyms_and_symbols_lead_to_the_definition(visit):
    page = visit("references")
    for query, anchor in {
        "gost sample": "defined-ghost-sample",
        "ghost sam": "defined-ghost-sample",
        "virtual samples": "defined-ghost-sample",
        "w*": "equation-eq-cases",
        "thm 2.1": "thm-means",
    }.items():
        assert page.evaluate("(query) => book.search(query)", query)[0]["url"].endswith(anchor)
    for query in ("neighbor", "generalization"):  # the sample spells both the British way
        assert "wide.html" in page.evaluate("(query) => book.search(query)", query)[0]["url"]


@on_a_desktop
def test_back_from_a_hit_returns_to_the_query_that_was_typed(visit, address):
    page = visit("references")
    page.goto(f"{address}search.html?q=cubes")
    field, hit = page.locator(".bd-search-container input"), page.locator(".hits a").first
    expect(hit).to_contain_text("Cubes")
    icon = page.locator(".bd-search-container .fa-magnifying-glass").bounding_box()
    assert icon["x"] + icon["width"] <= field.bounding_box()["x"]
    field.fill("two means")
    expect(hit).to_contain_text("Two means")
    hit.click()
    page.wait_for_url("**/means.html#thm-means")
    page.go_back()
    expect(field).to_have_value("two means")
    expect(hit).to_contain_text("Two means")


def test_the_search_button_is_in_view_far_down_a_page(visit):
    expect(
        visit("wide", "exercises").locator(".bd-header-article .search-button")
    ).to_be_in_viewport()


@on_a_desktop
def test_the_ledger_filters_by_source_and_verdict(visit):
    page = visit("ledger")
    rows = page.locator(".ledger-row:visible")
    page.get_by_label("Source").select_option("textbook")
    expect(rows).to_have_count(2)
    page.reload()
    expect(page.locator(".ledger-filter output")).to_have_text("2 of 3")
    page.get_by_label("Verdict").select_option("typo")
    expect(rows).to_have_count(0)
    expect(page.locator("article h3:visible")).to_have_count(0)
    page.locator("table a[href='#row-squares-1']").click()  # a row that the filter hides
    expect(page.locator("#row-squares-1")).to_be_in_viewport()


@on_a_desktop
def test_a_problem_set_has_a_sheet_without_solutions(visit, sample_site):
    page = visit("teaching")
    expect(page.locator(".problem-set li").first).to_have_text("Exercise 1.1: Cubes (★)")
    page.get_by_role("link", name="The sheet to print").click()
    titles = page.locator(".exercise > .admonition-title")
    expect(titles).to_have_text([re.compile("1.1.*Cubes"), re.compile("3.1.*Norms")])
    sheet = page_of(sample_site, "sheet-week-1").article
    assert "oddness" not in sheet.text and "triangle" not in sheet.text
    assert sheet.select_one(".exercise a")["href"] == "wide.html#equation-eq-norms"
