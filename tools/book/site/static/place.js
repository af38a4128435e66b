// The reader's place. A link opens what is folded at its target. Back and reload return to the
// same line with the same folds open. And the line stays put while formulas are set above it.
(() => {
  const article = document.querySelector("article.bd-article");
  const folds = [...article.querySelectorAll("details")];
  const landmarks = [
    ...article.querySelectorAll("h1, h2, h3, p, dt, tr, pre, img, summary, div.math"),
  ];
  const top = (element) => element.getBoundingClientRect().top;

  /** The first landmark that reaches into the window, and where it starts. */
  function here() {
    const inView = (mark) => mark.checkVisibility() && mark.getBoundingClientRect().bottom > 0;
    const element = landmarks.find(inView) ?? article;
    return { element, offset: top(element) };
  }

  function returnTo({ element, offset }) {
    const moved = top(element) - offset;
    if (Math.abs(moved) >= 1) scrollBy({ top: moved, behavior: "instant" });
  }

  // After a jump, pictures, fonts and formulas still change the page. Until the reader moves on,
  // each such change is undone.
  let held;
  function hold(place = held) {
    if (!place) return;
    returnTo(place);
    held = { ...place, y: scrollY, height: article.offsetHeight };
  }
  new ResizeObserver(() => hold()).observe(article);
  addEventListener("load", () => hold());
  for (const input of ["wheel", "touchstart", "pointerdown", "keydown"]) {
    addEventListener(input, () => (held = undefined), { passive: true, capture: true });
  }
  function releaseIfMoved() {
    const steady = document.readyState === "complete" && held?.height === article.offsetHeight;
    if (steady && Math.abs(scrollY - held.y) > 2) held = undefined;
  }

  /** Make a change to the page's layout, and keep the reader's line where it is. */
  function steadily(change) {
    releaseIfMoved();
    const place = held ?? (scrollY > 0 && here());
    change();
    if (held) hold();
    else if (place) returnTo(place);
  }

  function reveal() {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target || !article.contains(target)) return;
    // A second name is an empty span, at the start of what it names.
    const named = target.matches("span:empty") ? target.parentElement : target;
    if (named.matches(".cell, .folded")) {
      named.querySelector(":scope > details")?.setAttribute("open", "");
    }
    for (let around = target; around; around = around.parentElement) {
      if (around.matches("details")) around.open = true;
    }
    target.dispatchEvent(new Event("reveal", { bubbles: true }));
    const header = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
    hold({ element: named, offset: header });
  }

  // Each entry of the browser's history gets a name, under which its place is stored.
  let entry;
  function save() {
    const { element, offset } = here();
    const open = folds.map((fold) => fold.open);
    sessionStorage.setItem(entry, JSON.stringify({ at: landmarks.indexOf(element), offset, open }));
  }

  function arrive() {
    const saved = history.state?.entry && JSON.parse(sessionStorage.getItem(history.state.entry));
    entry = history.state?.entry ?? `place-${Date.now()}-${Math.random()}`;
    history.replaceState({ entry }, "");
    history.scrollRestoration = "manual";
    held = undefined;
    if (!saved) return reveal();
    folds.forEach((fold, k) => (fold.open = Boolean(saved.open[k])));
    hold({ element: landmarks[saved.at] ?? article, offset: saved.offset });
  }

  let saving;
  function saveSoon() {
    clearTimeout(saving);
    saving = setTimeout(save, 100);
  }
  addEventListener("scroll", () => {
    releaseIfMoved();
    saveSoon();
  });
  addEventListener("toggle", saveSoon, true);
  addEventListener("pagehide", save);
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href]");
    if (link) save();
    if (link?.href === location.href) setTimeout(reveal); // the address will not change
  });
  addEventListener("popstate", () => {
    clearTimeout(saving);
    arrive();
    const place = held;
    requestAnimationFrame(() => hold(place)); // by then the browser has made its own jump
  });

  window.book = { steadily };
  // After the other scripts, since one of them may hide rows or show them again.
  addEventListener("DOMContentLoaded", arrive);
})();
