"""The search: the right place among the first three hits, at its anchor, and no raw TeX."""

import re
import tomllib
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.book.editions import page_of
from tests.book.sites import SETTLED

on_a_desktop = pytest.mark.parametrize("visit", ["desktop"], indirect=True)

FIRST_THREE = """(queries) => Promise.all(
  queries.map(async (query) => (await book.search(query)).slice(0, 3).map((hit) => hit.url))
)"""


def missed(page, wanted):
    """The queries whose first three hits match none of the addresses wanted for them."""
    hits = page.evaluate(FIRST_THREE, list(wanted))
    return {
        query: found
        for (query, places), found in zip(wanted.items(), hits, strict=True)
        if not any(re.search(place, url) for place in places for url in found)
    }


@pytest.fixture(scope="module")
def vocabulary(root):
    files = sorted(root.glob("chapters/terms/*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def place_of(chapter, entry, otherwise):
    at = re.escape(entry.get("at", ""))
    return (
        rf"/{chapter}\.html#((equation-)?{at}$|defined-)"
        if at
        else rf"/({otherwise}|{chapter})\.html#"
    )


@on_a_desktop
def test_every_result_is_found_by_its_number_and_by_its_title(visit, html):
    wanted = {}
    for path in html.glob("chapters/*.html"):
        for box in page_of(html, path.stem).select(".result"):
            title = box.select_one(".admonition-title")
            number, _, name = title.text.strip().removesuffix(")").partition(" (")
            for query in filter(None, (number.strip(), "" if title.select(".math") else name)):
                wanted.setdefault(query, []).append(f"#{box['id']}$")
    assert len(wanted) > 60
    assert missed(visit("references"), wanted) == {}


@on_a_desktop
def test_every_term_and_symbol_is_found_where_it_is_defined(visit, vocabulary):
    wanted = {}  # a letter with several meanings has several right places
    for chapter, entries in vocabulary.items():
        for term in entries.get("term", []):
            for form in [term["name"], *term.get("also", []), *term.get("see", [])]:
                wanted.setdefault(form, []).append(place_of(chapter, term, "glossary"))
        for symbol in entries.get("symbol", []):
            wanted.setdefault(symbol["said"], []).append(place_of(chapter, symbol, "notation"))
    for letter, name in {"β": "beta", r"\beta": "beta", "Δ": "Delta", "ε": "epsilon"}.items():
        wanted[letter] = wanted[name]
    assert missed(visit("references"), wanted) == {}


@on_a_desktop
def test_queries_as_people_type_them(visit):
    wanted = {
        "Theorem 3": "#theorem-3$",
        "thm3": "#theorem-3$",
        "claim 2": "#claim-2$",
        "Hoeffding": "#thm-hoeffding$",
        "hoeffd": "#thm-hoeffding$",
        "mcdiarmid inequality": "#thm-mcdiarmid$",
        "Holder": "#thm-holder$",
        "Rademacher": r"/rademacher\.html#",
        "Figure 1.1": "#fig-",
        "exercise 1.1": "#ex-",
        "equation (1.1)": "#equation-",
        "chapter 1": r"/concentration\.html#",
        "hoefding": "#thm-hoeffding$",
        "lipshitz": "lipschitz",
        "generalisation": "generalization",
        "nearest neighbor": "neighbour",
        "double decent": "double-descent",
        "ERM": "empirical-risk",
        "SVM": "max-margin",
        "iid": "i-i-d",
        "KKT": "kkt",
        "certificate": "pac-bayes",
        "bayes error": "bayes-error",
        "learning_curve": r"/api\.html#featbounds\.learning_curve$",
    }
    assert missed(visit("references"), {query: [url] for query, url in wanted.items()}) == {}


def test_a_search_lands_on_the_box(visit):
    page = visit("references")
    page.keyboard.press("Control+k")
    page.keyboard.type("Theorem 3")
    expect(page.locator(".live-hits a").first).to_contain_text("Theorem 3")
    page.keyboard.press("Enter")
    page.locator("#search-results a").first.click()
    page.wait_for_url("**/*.html#theorem-3")
    page.evaluate(SETTLED)
    expect(page.locator("#theorem-3 > .admonition-title")).to_be_in_viewport(ratio=1)


@on_a_desktop
def test_excerpts_show_formulas_and_no_tex(visit, address):
    page = visit("references")
    for query in ("β", "Theorem 5", "sqrt", "proof"):
        page.goto(f"{address}search.html?q={quote(query)}")
        results = page.locator("#search-results")
        results.get_by_role("button", name="Show more").click()
        expect(results.locator("li").nth(20)).to_be_visible()
        page.evaluate(SETTLED)
        page.evaluate("book.formulas.setAll()")
        expect(results).not_to_contain_text(re.compile(r"[\\$]"))
        assert results.locator("mjx-container").count() > 0
        assert results.locator("mjx-merror").count() == 0


@on_a_desktop
def test_odd_queries_get_an_answer(visit, address):
    page = visit("references")
    for query in ("<b>zzzz</b>", "(((", "\\", "constructor zzzz"):
        page.goto(f"{address}search.html?q={quote(query)}")
        expect(page.get_by_role("status")).to_contain_text("Nothing found")
        expect(page.locator(".bd-search-container input")).to_have_value(query)


@on_a_desktop
def test_every_place_in_the_index_exists(visit, html):
    page = visit("references")
    page.evaluate("book.search('risk')")
    index = page.evaluate("bookIndex")
    anchors = {
        name: set(re.findall(r' id="([^"]+)"', (html / url).read_text(encoding="utf-8")))
        for name, (url, _) in index["pages"].items()
    }
    lost = [
        (record["page"], anchor)
        for record in index["records"]
        for anchor in [record["anchor"], *(anchor for anchor, _ in record["passages"])]
        if anchor not in anchors[record["page"]]
    ]
    assert lost == []


@on_a_desktop
def test_the_books_text_comes_before_python_names(visit):
    queries = ["KKT", "certificate", "bayes error", "w*", "margins", "report"]
    hits = visit("references").evaluate(FIRST_THREE, queries)
    assert [first for first, *_ in hits if "#featbounds" in first] == []
