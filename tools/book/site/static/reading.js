// Reading on any screen and on paper: scrolling, figures, drawers and print.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  const article = document.querySelector("article.bd-article");
  const overflows = (box) => box.scrollWidth > box.clientWidth + 2;

  // What scrolls sideways says so, and is a tab stop only then.
  const SCROLLERS = "pre, .output, .figure-view, .formula, .too-wide, .pst-scrollable-table-container";
  function markEdges(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("more-left", box.scrollLeft > 2);
    box.classList.toggle("more-right", hidden - box.scrollLeft > 2);
  }
  function markScrollers() {
    const boxes = all(SCROLLERS, article).filter((box) => box.checkVisibility());
    const wide = boxes.map(overflows);
    boxes.forEach((box, k) => {
      if (!wide[k] && !box.classList.contains("scrolls")) return;
      box.classList.toggle("scrolls", wide[k]);
      box.tabIndex = wide[k] ? 0 : -1;
    });
    all(".scrolls", article).forEach(markEdges);
  }
  document.addEventListener(
    "scroll",
    ({ target }) => target.classList?.contains("scrolls") && markEdges(target),
    true,
  );

  /** Head each cell with a copy of its column's name, which shows once the table is stacked. */
  function nameCells(table) {
    all(".column-name", table).forEach((name) => name.remove());
    const names = all("thead tr:last-child > *", table);
    for (const cell of all("tbody tr > *", table)) {
      const name = Object.assign(document.createElement("div"), { className: "column-name" });
      name.append(...(names[cell.cellIndex]?.cloneNode(true).childNodes ?? []));
      if (name.textContent.trim() && cell.textContent.trim()) cell.prepend(name);
    }
  }

  /** A table that is too wide gets smaller type. If that fails, each row becomes a short list. */
  function fitTables(tables) {
    const tooWide = (table) => overflows(table) || overflows(table.parentElement);
    const shown = tables.filter((table) => table.checkVisibility());
    for (const table of shown) table.classList.remove("tight", "stacked");
    const wide = shown.filter(tooWide);
    for (const table of wide) table.classList.add("tight");
    for (const table of wide.filter(tooWide)) {
      table.classList.replace("tight", "stacked");
      nameCells(table);
    }
  }

  /** An inline formula that cannot break, and is wider than its paragraph, scrolls. */
  function fitInline(formulas) {
    for (const formula of formulas) formula.classList.remove("too-wide");
    const sticksOut = (formula) => {
      const room = formula.closest("p, li, dd, dt, td, th, summary, div").getBoundingClientRect();
      return formula.getBoundingClientRect().right > room.right + 2;
    };
    for (const formula of formulas.filter(sticksOut)) formula.classList.add("too-wide");
  }

  /** Fit these parts of the page to its width. */
  book.fit = (parts) => {
    const within = (selector) =>
      parts.flatMap((part) => (part.matches(selector) ? [part] : all(selector, part)));
    fitTables(within("table:not(:has(.math:not(.set)))"));
    fitInline(within("span.math.set"));
    markScrollers();
  };
  const refit = (part) => book.steadily(() => book.fit([part]));
  let width;
  new ResizeObserver(() => {
    if (article.clientWidth !== width) requestAnimationFrame(() => refit(article));
    width = article.clientWidth;
  }).observe(article);
  document.fonts.addEventListener("loadingdone", () => refit(article));
  article.addEventListener("toggle", ({ target }) => target.open && refit(target), true);

  for (const link of all(".dropdown-download-buttons a")) {
    if (!link.href.endsWith(".pdf")) link.download = "";
  }

  // A figure that the screen has shrunk grows back on a tap. A slider's frames scroll as one.
  function offerEnlarging(pictures) {
    const view = Object.assign(document.createElement("div"), { className: "figure-view" });
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    pictures[0].before(view);
    view.append(...pictures);
    view.after(button);
    const show = (large) => {
      view.classList.toggle("enlarged", large);
      button.textContent = large ? "Fit the figure to the screen" : "Enlarge the figure";
    };
    const toggle = () => {
      show(!view.classList.contains("enlarged"));
      markScrollers();
    };
    show(false);
    button.addEventListener("click", toggle);
    view.addEventListener("click", () => button.checkVisibility() && toggle());
  }
  all("article .slider").forEach((slider) => offerEnlarging(all(".slider-frame", slider)));
  all("article :is(.cell_output, figure) img:not(.slider img, a img)").forEach((image) =>
    offerEnlarging([image]),
  );

  // A drawer or the search dialog closes once it has led somewhere.
  for (const dialog of all("dialog")) {
    dialog.addEventListener("click", ({ target }) => target.closest("a[href]") && dialog.close());
  }

  // Paper is white, and cannot unfold a box. Hints and solutions stay as the reader left them.
  let restore;
  function printing(starts) {
    if (starts && !restore) {
      const { dataset } = document.documentElement;
      const { theme } = dataset;
      const closed = all(".folded:not(.hint, .solution) > details:not([open])");
      const set = (name, open) => {
        dataset.theme = name;
        for (const details of closed) details.open = open;
      };
      set("light", true);
      book.formulas.setAll();
      restore = () => set(theme, false);
    } else if (!starts) {
      restore?.();
      restore = undefined;
    }
  }
  addEventListener("beforeprint", () => printing(true));
  addEventListener("afterprint", () => printing(false));
  matchMedia("print").addEventListener("change", ({ matches }) => printing(matches));
})();
