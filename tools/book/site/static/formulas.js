// Set each formula when it comes near the window, so that a long chapter opens at once.
//
// A display that is too wide is set as the lines that content/displays.py cut from it, and MathJax
// breaks those further where it must.
(() => {
  const AHEAD = "100% 0px"; // a window's height, above and below
  const SHORT = 32; // characters of TeX: an inline formula no longer than this is never broken
  const SMALLEST = 0.7; // what cannot be broken shrinks to this share of its size, and then scrolls
  const INDENT = 1; // ems, before a line that continues another
  const RELATIONS = "=<>≤≥≈⟹⟺→";
  const X_HEIGHT = 0.442; // of MathJax's font, in ems

  const sources = new WeakMap();
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const formulasIn = (unit) => (unit.matches(".math") ? [unit] : all(".math", unit));
  const isDisplay = (formula) => formula.matches("div");

  /** Where a line may break: best at a relation, then at + or −, and never between bars. */
  function guideBreaks({ math, data }) {
    data.root.walkTree((row) => {
      if (!row.isKind("mrow") && !row.isKind("inferredMrow")) return;
      let [brackets, bar, opened] = [0, "", 0]; // the bar that is open, and its depth
      for (const part of row.childNodes.filter((part) => part?.isEmbellished)) {
        const sign = part.coreMO();
        const is = (signs) => sign.getText().length === 1 && signs.includes(sign.getText());
        let rule = "badbreak";
        if (bar || !is(`${RELATIONS}+−⋅×,`)) rule = "nobreak";
        else if (brackets <= 0 && is(RELATIONS)) rule = "goodbreak";
        else if (brackets <= 0 && is("+−")) rule = "auto";
        if (math.display || bar) sign.attributes.set("linebreak", rule);
        if (math.display) sign.attributes.set("indentshift", `${INDENT}em`);

        brackets += is("([{⟨") - is(")]}⟩");
        if (is(bar || "‖∥|")) [bar, opened] = [bar ? "" : sign.getText(), brackets];
        if (brackets < opened) bar = ""; // a lone bar, as in kl(p‖q)
      }
    });
  }

  function typeset(tex, { display, em, room = 1e6 }) {
    return MathJax.tex2chtml(tex, { display, em, ex: em * X_HEIGHT, containerWidth: room });
  }

  function element(name, className, ...children) {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  }

  /** Put `content` in place of a formula's TeX, or of what was set before. Its number stays. */
  function show(formula, content) {
    formula.replaceChildren(...all(":scope > .eqno", formula), content);
    formula.classList.add("set");
  }

  function setWhole(formula, em) {
    if (!sources.has(formula)) {
      const texts = [...formula.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
      sources.set(formula, texts.map((node) => node.data).join("").trim().slice(2, -2));
    }
    const tex = sources.get(formula);
    formula.classList.remove("in-lines");
    if (isDisplay(formula)) {
      show(formula, element("div", "formula", typeset(tex, { display: true, em })));
    } else {
      show(formula, typeset(tex.length > SHORT ? tex : `{${tex}}`, { display: false, em }));
    }
  }

  function setInLines(formula, em, width) {
    const lines = JSON.parse(formula.dataset.lines).map(({ tex, continues, reason }) => {
      const indent = continues ? INDENT * em : 0;
      const broken = (source) => typeset(source, { display: true, em, room: width - indent - 8 });
      const line = element("div", "formula-line");
      if (tex) line.append(broken(continues ? `{} ${tex}` : tex));
      line.style.paddingLeft = `${indent}px`;
      if (reason) line.append(element("div", "formula-reason", broken(reason)));
      return line;
    });
    formula.classList.add("in-lines");
    show(formula, element("div", "formula", ...lines));
  }

  // Each step measures all formulas before it changes any, so that the page is laid out once.
  function setUnits(units) {
    const formulas = units.flatMap(formulasIn).filter((f) => isDisplay(f) || !sources.has(f));
    const ems = new Map(formulas.map((f) => [f, parseFloat(getComputedStyle(f).fontSize)]));
    for (const formula of formulas) setWhole(formula, ems.get(formula));
    refreshStyles();

    const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
    const wide = formulas.filter((f) => isDisplay(f) && overflows(f.lastChild));
    const widths = wide.map((formula) => formula.clientWidth);
    wide.forEach((formula, k) => setInLines(formula, ems.get(formula), widths[k]));
    refreshStyles();

    const lines = wide.flatMap((formula) => all(".formula-line > mjx-container", formula));
    const shares = lines.map((line) => {
      const { left, width } = line.firstElementChild.getBoundingClientRect();
      return (line.closest(".formula").getBoundingClientRect().right - left - 4) / width;
    });
    lines.forEach((line, k) => {
      if (shares[k] < 1) line.style.fontSize = `${Math.max(shares[k], SMALLEST)}em`;
    });
    book.fit(units);
  }

  /** MathJax adds a rule to its style sheet for each new glyph. */
  function refreshStyles() {
    const sheet = MathJax.chtmlStylesheet();
    if (!sheet.isConnected) document.head.append(sheet);
  }

  // A table is one unit, since its layout depends on all its formulas.
  const unitsIn = (within) => [...new Set(all(".math", within).map((f) => f.closest("table") ?? f))];
  const waiting = new Set();
  const near = new IntersectionObserver(
    (entries) => set(entries.filter((entry) => entry.isIntersecting).map(({ target }) => target)),
    { rootMargin: AHEAD },
  );

  function watch(units) {
    for (const unit of units) {
      waiting.add(unit);
      near.observe(unit);
    }
  }

  function set(units) {
    const due = units.filter((unit) => waiting.delete(unit));
    for (const unit of due) near.unobserve(unit);
    if (due.length) book.steadily(() => setUnits(due));
  }

  let started;
  const ready = new Promise((resolve) => (started = resolve));
  book.formulas = {
    ready,
    /** Set the formulas of an element that a script has added to the page. */
    watch: (within) => ready.then(() => watch(unitsIn(within))),
    /** Set every formula that is not folded away, as printing needs. */
    setAll: () => set([...waiting].filter((unit) => unit.checkVisibility())),
  };

  function start() {
    watch(unitsIn(document));
    const article = document.querySelector("article.bd-article");
    let width = article.clientWidth;
    new ResizeObserver(() => {
      if (article.clientWidth === width) return;
      width = article.clientWidth;
      watch(all("div.math.set", article));
    }).observe(article);
    started();
    // Printing cannot wait for a font that no formula has needed yet.
    setTimeout(() => document.fonts.forEach((font) => /MJX/.test(font.family) && font.load()), 3000);
  }

  const libraries = new URL("libraries/mathjax", document.currentScript.src).href;
  window.MathJax = {
    loader: {
      load: ["input/tex", "[tex]/boldsymbol", "output/chtml", "a11y/assistive-mml"],
      paths: { mathjax: libraries, "mathjax-tex": `${libraries}/font` },
    },
    tex: { packages: { "[+]": ["boldsymbol"], "[-]": ["autoload", "require"] } },
    output: {
      font: "mathjax-tex",
      fontPath: `${libraries}/font`,
      matchFontHeight: false,
      displayOverflow: "linebreak",
      displayAlign: "left",
      linebreaks: { inline: true, lineleading: 0.3 },
    },
    startup: {
      typeset: false,
      pageReady() {
        MathJax.startup.input[0].postFilters.add(guideBreaks);
        start();
      },
    },
  };
})();
