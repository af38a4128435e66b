"""Every page of the built site in Chromium: on a desktop, on a phone and under axe."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.book.sites import faults

HERE = Path(__file__).resolve().parent
CHAPTERS = HERE.parents[1] / "chapters"
PAGES = sorted(path.stem for path in CHAPTERS.iterdir() if path.suffix in (".ipynb", ".md"))
# A page of each kind, since axe is slow.
SAMPLE = ["intro", "loss-floor", "your-embeddings", "glossary", "api"]
AXE_PAGES = PAGES if os.environ.get("AXE_EVERY_PAGE") else SAMPLE
DESKTOP = {"width": 1400, "height": 900}
UNFOLD = "(boxes) => document.querySelectorAll(boxes).forEach((box) => box.open = true)"
# axe takes time for each element. So put a letter for each inline formula, drop the glyphs of the
# others, and keep one plain paragraph, and one token of each colour of code, in each kind of box.
THIN_OUT = """() => {
  const all = (selector) => document.querySelectorAll(selector);
  for (const formula of all("span.math:not(.scrolls)")) {
    (formula.closest(".with-punctuation") ?? formula).replaceWith("x");
  }
  for (const glyphs of all("mjx-math, math")) glyphs.replaceChildren();
  const seen = new Set();
  for (const part of all("pre span, :is(section, details, .admonition) > p:not(:has(*))")) {
    const kind = [part.tagName, part.className, part.closest("div.admonition")?.className].join();
    if (seen.has(kind)) part.remove();
    seen.add(kind);
  }
}"""


def barriers(page, within):
    """What axe-core finds serious. Only colours differ between the themes."""
    page.evaluate(THIN_OUT)
    axe, found = Axe(), []
    colours = {"runOnly": ["color-contrast", "link-in-text-block"]}
    for theme, rules in (("light", {}), ("dark", colours)):
        page.evaluate("(theme) => document.documentElement.dataset.theme = theme", theme)
        page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
        options = {"resultTypes": ["violations"], "preload": False, **rules}
        found += [
            f"{theme}, {rule['id']}: {node['html'][:150]} {node['failureSummary']}"
            for rule in axe.run(page, within, options).response["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ]
    return found


def work_the_sliders(page):
    """Tab passes the skip link to the text, then one for each slider. Each follows the keys."""
    for k, slider in enumerate(page.locator("article .slider").all()):
        page.locator("#pst-skip-link a").focus()
        for key in ["Tab"] * (k + 1) + ["Enter"]:
            page.keyboard.press(key)
        expect(slider.locator("input")).to_be_focused()
        for key, frame in (("End", -1), ("Home", 0), ("ArrowRight", 1)):
            page.keyboard.press(key)
            expect(slider.locator(".slider-readout").nth(frame)).to_be_visible()
        expect(slider.locator("img:visible")).to_have_count(1)


@pytest.mark.parametrize("visit", ["phone"], indirect=True)
@pytest.mark.parametrize("name", PAGES)
def test_page_reads_well_everywhere(visit, name):
    """One test for all screens, since loading a page and setting its formulas takes the time."""
    page = visit(name)
    page.emulate_media(reduced_motion="reduce")
    work_the_sliders(page)
    page.evaluate(UNFOLD, "article details")
    found = faults(page, "phone")
    page.set_viewport_size(DESKTOP)
    found += faults(page, "desktop")
    if name in AXE_PAGES:
        found += barriers(page, "#main-content")
    assert not found, "\n".join(found)


@pytest.mark.parametrize("visit", ["desktop"], indirect=True)
def test_menus_and_search_have_no_barriers(visit):
    page = visit("references")
    assert barriers(page, "html") == []
    page.keyboard.press("Control+k")
    page.keyboard.type("margin")
    page.locator(".hits a").first.wait_for()
    assert barriers(page, "html") == []
    page.keyboard.press("Enter")
    page.locator("#search-results a").first.wait_for()
    assert barriers(page, "html") == []


def test_internal_links_lead_somewhere(html):
    """The pages that show the package's source, and the problem sheets, count too."""
    files = [*html.glob("chapters/*.html"), *html.glob("_modules/**/*.html")]
    pages = {f"/{file.relative_to(html)}": file.read_text(encoding="utf-8") for file in files}
    anchors = {path: set(re.findall(r' id="([^"]+)"', text)) for path, text in pages.items()}
    broken = []
    for path, text in pages.items():
        for link in set(re.findall(r'<a [^>]*href="([^"]*)"', text)):
            target = urlsplit(urljoin(path, link))
            lost = target.fragment and unquote(target.fragment) not in anchors.get(target.path, ())
            if not target.scheme and (lost or not (html / target.path.lstrip("/")).exists()):
                broken.append((path, link))
    assert broken == []
