// Line breaks for formulas that are wider than the page. MathJax 3 has none of its own.
//
// Such a formula is cut into clauses, a clause that is still too wide into the sides of its
// relations, and those into terms. The browser fills the lines with these groups.
(() => {
  const OPENING = /\bmjx-c(28|5B|7B|27E8|230A|2308)\b/; // ( [ { ⟨ ⌊ ⌈
  const CLOSING = /\bmjx-c(29|5D|7D|27E9|230B|2309)\b/;

  /** +1 for an opening bracket and -1 for a closing one, which may carry an exponent. */
  function bracket(part) {
    while (part.matches("mjx-texatom, mjx-msup, mjx-msub, mjx-msubsup") && part.firstElementChild) {
      if (part.matches("mjx-texatom") && part.childElementCount > 1) return 0;
      part = part.firstElementChild;
    }
    const glyph = part.matches("mjx-mo") ? (part.firstElementChild?.className ?? "") : "";
    return OPENING.test(glyph) - CLOSING.test(glyph);
  }

  // MathJax notes the space before a part: 4 beside a relation, 3 beside + or −.
  const isSign = (part, space) => part.matches("mjx-mo") && part.getAttribute("space") === space;
  const isQuad = (part) => parseFloat(part?.querySelector(":scope > mjx-mspace")?.style.width) >= 1;
  const relation = (part, before) => isSign(part, "4") && !bracket(part) && !isSign(before, "4");
  const operation = (part) => isSign(part, "3") && !bracket(part);
  // Where a line may break, best first: before which part, and whether inside brackets too.
  const BREAKS = [
    [(part, before) => isQuad(before), false],
    [relation, false],
    [operation, false],
    [(part, before) => relation(part, before) || isQuad(before), true],
    [operation, true],
  ];

  /** The parts in unbreakable groups, each cut as little as lets it fit the room. */
  function grouped(parts, widths, room, level = 0) {
    const width = parts.reduce((sum, part) => sum + widths.get(part), 0);
    if (width <= room || level === BREAKS.length) {
      const group = Object.assign(document.createElement("span"), { className: "formula-group" });
      group.append(...parts);
      return [group];
    }
    const [breaksBefore, inBrackets] = BREAKS[level];
    const runs = [];
    let depth = 0;
    parts.forEach((part, k) => {
      if (k === 0 || ((inBrackets || depth <= 0) && breaksBefore(part, parts[k - 1]))) runs.push([]);
      runs.at(-1).push(part);
      depth += bracket(part);
    });
    return runs.flatMap((run) => grouped(run, widths, room, level + 1));
  }

  const widthOf = (part) =>
    part.getBoundingClientRect().width + parseFloat(getComputedStyle(part).marginLeft);

  function roomFor(formula) {
    const block = formula.closest("mjx-container[display], p, li, dd, td, summary, .output");
    const spare = block?.matches("mjx-container") ? 4 : 12; // padding, or a full stop
    return block?.clientWidth ? block.clientWidth - spare : Infinity;
  }

  function allowBreaks() {
    for (const formula of document.querySelectorAll("article mjx-math.breaks")) {
      formula.replaceChildren(...formula.querySelectorAll(".formula-group > *"));
      formula.classList.remove("breaks");
    }
    // Measure everything before changing anything, so that the page is laid out once.
    const wide = [...document.querySelectorAll("article mjx-math")]
      .filter((formula) => formula.offsetWidth > roomFor(formula))
      .map((formula) => {
        const widths = new Map([...formula.children].map((part) => [part, widthOf(part)]));
        return { formula, widths, room: roomFor(formula) };
      });
    for (const { formula, widths, room } of wide) {
      formula.append(...grouped([...widths.keys()], widths, room));
      formula.classList.add("breaks");
    }
    document.dispatchEvent(new Event("formulas-set"));
  }

  document.addEventListener("DOMContentLoaded", async () => {
    await MathJax.startup.promise;
    let width, frame;
    const soon = () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(allowBreaks);
    };
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width !== width) soon();
      width = contentRect.width;
    }).observe(document.querySelector("#main-content"));
    document.fonts.addEventListener("loadingdone", soon);
    document.addEventListener("toggle", soon, true);
    matchMedia("print").addEventListener("change", allowBreaks);
  });
})();
