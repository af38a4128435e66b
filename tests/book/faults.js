// What test_site.py looks for on every page. Each function maps a kind of fault to its cases.
() => {
  const article = document.querySelector("article.bd-article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  const shown = (selector) => all(selector).filter((e) => e.checkVisibility());
  const name = (e) => (e.textContent.trim() || e.alt || e.outerHTML).slice(0, 80);
  const overflows = (e) => e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 2;
  const scrolls = (e) => /auto|scroll/.test(getComputedStyle(e).overflowX);
  const inScroller = (e) => e !== article && (scrolls(e) || inScroller(e.parentElement));
  const BOXES = "div, pre, span.math, table";

  function anyScreen() {
    const edge = document.documentElement.clientWidth;
    const scrollers = shown(BOXES).filter((e) => overflows(e) && scrolls(e));
    return {
      "too wide": shown("p, img, table, pre, code, span.math, mjx-math")
        .filter((e) => e.getBoundingClientRect().right > edge + 1 && !inScroller(e))
        .map(name),
      "page scrolls sideways": document.documentElement.scrollWidth > edge ? [edge] : [],
      "scrolls without a cue": scrollers
        .filter((e) => !getComputedStyle(e, "::after").content.includes("scroll"))
        .map(name),
      // Only code may scroll.
      "hides its point": scrollers.filter((e) => !e.matches("pre") || e.closest(".output")).map(name),
      "formula not set": shown(".math:not(.set)").map(name),
      "scrolls, but not by keyboard": scrollers.filter((e) => e.tabIndex < 0).map(name),
    };
  }

  function desktop() {
    const prose = article.cloneNode(true);
    prose.querySelectorAll("mjx-container, pre, code, script, style, .featbounds")
      .forEach((e) => e.remove());
    const ids = all("[id]").map((e) => e.id);
    return {
      ...anyScreen(),
      "TeX errors": all("mjx-merror, mjx-mtext[style*=red]").map(name),
      "raw markup": prose.textContent.match(/(\$|\\[a-zA-Z(\[]|:::|\{[a-z:]+\}`).{0,40}/g) ?? [],
      "warnings": all(".stderr, .traceback, .system-message").map(name),
      "no alt text": all("img").filter((e) => !/\w+ \w+/.test(e.alt)).map((e) => e.src.slice(0, 99)),
      "broken images": all("img").filter((e) => !e.naturalWidth).map(name),
      "anchor used twice": ids.filter((id, k) => ids.indexOf(id) !== k),
    };
  }

  function phone() {
    return {
      ...anyScreen(),
      "shrunk and cannot be enlarged": shown("img")
        .filter((e) => e.width < 0.6 * e.naturalWidth)
        .filter((e) => !e.closest(".figure-view")?.nextElementSibling.checkVisibility())
        .map(name),
    };
  }

  function paper() {
    const pale = (e) => {
      const [r, g, b] = getComputedStyle(e).color.match(/[\d.]+/g).map(Number);
      return 0.3 * r + 0.59 * g + 0.11 * b > 130;
    };
    const edge = article.getBoundingClientRect().right;
    return {
      "pale text": shown("h1, h2, h3, p, a, td, summary, pre, pre span").filter(pale).map(name),
      "clipped": shown("pre, table, img, mjx-math")
        .filter((e) => e.getBoundingClientRect().right > edge + 2 || (e.matches("pre") && overflows(e)))
        .map(name),
      "dead control": shown(".cell summary, button, input, .box-checks, .figure-files").map(name),
      "still folded": all(".folded:not(.hint, .solution) > details:not([open])").map(name),
      "no title": shown("h1").length ? [] : ["h1"],
    };
  }

  window.faults = { desktop, phone, paper };
}
