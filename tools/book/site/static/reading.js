// Reading on any screen and on paper: scrolling, figures, drawers and print.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // What scrolls sideways says so, and is a tab stop only then.
  const SCROLLERS = "div, pre, table, span.math, mjx-container[display]";
  function markEdges(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("more-left", box.scrollLeft > 2);
    box.classList.toggle("more-right", hidden - box.scrollLeft > 2);
  }
  function markScrollers() {
    const boxes = all(`article :is(${SCROLLERS})`);
    const wide = boxes.map(
      (box) => box.scrollWidth > box.clientWidth + 2 && getComputedStyle(box).overflowX === "auto",
    );
    boxes.forEach((box, k) => {
      if (!wide[k] && !box.classList.contains("scrolls")) return;
      box.classList.toggle("scrolls", wide[k]);
      box.tabIndex = wide[k] ? 0 : -1;
    });
    all("article .scrolls").forEach(markEdges);
  }
  document.addEventListener("formulas-set", markScrollers);
  document.addEventListener(
    "scroll",
    ({ target }) => target.classList?.contains("scrolls") && markEdges(target),
    true,
  );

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

  // Paper is white, and cannot unfold a box.
  let restore;
  function printing(starts) {
    if (starts && !restore) {
      const { dataset } = document.documentElement;
      const [theme, closed] = [dataset.theme, all(".folded > details:not([open])")];
      const set = (name, open) => {
        dataset.theme = name;
        for (const details of closed) details.open = open;
      };
      set("light", true);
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
