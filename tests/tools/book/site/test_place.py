"""Links, Back and reload lead to the right line, with the right folds open, in two browsers."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.book.firefox import firefox
from tests.book.sites import SETTLED, missing_browser

on_a_desktop = pytest.mark.parametrize("visit", ["desktop"], indirect=True)

TOP = "(selector) => document.querySelector(selector).getBoundingClientRect().top"
SHOW = "(selector) => document.querySelector(selector).scrollIntoView({ block: 'center' })"
OPEN_FOLDS = "() => [...document.querySelectorAll('article details')].map((fold) => fold.open)"
LINK = ".solution a[href='#equation-eq-statements']"


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_page() as page:
            yield page
    else:
        program = (
            shutil.which("firefox-esr") or shutil.which("firefox") or missing_browser("Firefox")
        )
        with firefox(program, tmp_path) as page:
            yield page


def test_back_and_reload_return_to_the_same_line_and_folds(tab, address):
    def place():
        tab.evaluate(SETTLED)
        return tab.evaluate(TOP, LINK), tab.evaluate(OPEN_FOLDS)

    tab.goto(f"{address}chapters/wide.html#check-chain")
    tab.evaluate(SETTLED)
    tab.click("#check-chain summary")  # shuts what the address opened
    tab.evaluate(SHOW, ".solution")
    tab.evaluate(SETTLED)
    tab.click(".solution summary")
    tab.evaluate(SHOW, LINK)
    top, folds = place()
    assert 0 < top < 700 and folds == [False, True]
    same = (pytest.approx(top, abs=3), folds)

    tab.click(LINK)
    tab.evaluate(SETTLED)
    assert 0 < tab.evaluate(TOP, "#equation-eq-statements") < 150
    tab.go_back()
    assert place() == same
    tab.reload()
    assert place() == same
    tab.goto(f"{address}chapters/glossary.html")
    tab.go_back()
    assert place() == same


def test_a_link_lands_on_its_target_although_the_formulas_above_are_set_later(visit):
    page = visit("wide", "much-text")
    expect(page.locator("#tables-and-results table .math:not(.set)")).to_have_count(0)
    assert 0 < page.evaluate(TOP, "#much-text") < 150


@on_a_desktop
def test_a_glossary_link_lands_on_the_defining_sentence(visit):
    page = visit("glossary")
    page.locator("dt:text-is('virtual sample') + dd a").click()
    page.locator("#term-ghost-sample + dd .defined-at a").click()
    expect(page.get_by_text("drawn only in thought")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("anchor", "content"),
    [("check-square", "default_rng"), ("printed-claim-3", "fails at"), ("check-cube", "cube_of")],
)
@on_a_desktop
def test_a_link_opens_what_is_folded(visit, anchor, content):
    page = visit("squares")
    inside = page.locator(f"#{anchor}").get_by_text(content).first
    for _ in range(2):  # the second click does not change the address
        page.evaluate("document.querySelectorAll('article details').forEach(e => e.open = false)")
        expect(inside).to_be_hidden()
        page.locator(f".box-checks a[href='#{anchor}']").click()
        expect(inside).to_be_visible()
    visit("ledger").locator(f".ledger-row a[href='squares.html#{anchor}']").click()
    expect(inside).to_be_in_viewport()
