// The book's search, on its own page and in the dialog. site/search.py writes the index.
(() => {
  const ROOT = document.documentElement.dataset.content_root;
  const FORMULA = /(\\\(.*?\\\))/;
  const GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho " +
    "sigma sigma tau upsilon phi chi psi omega"
  ).split(" "); // in the order of Unicode, which has two sigmas
  const SAME = new Map(
    Object.entries({ thm: "theorem", def: "definition", fig: "figure", eq: "equation" }),
  ).set("varepsilon", "epsilon");
  const SMALL = new Set("a an and by for in is of on the to what with".split(" "));
  // Each kind's label, and what it adds to the score.
  const KINDS = {
    result: ["Result", 9],
    term: ["Term", 8],
    page: ["Page", 8],
    symbol: ["Symbol", 5],
    section: ["Section", 4],
    figure: ["Figure", 2],
    equation: ["Equation", 2],
    exercise: ["Exercise", 1],
    code: ["Python", 0],
    reference: ["Work cited", -4],
    ledger: ["Ledger", -6],
  };

  /** "β" becomes "beta" and "Δ" "Delta". Accents and the backslashes of TeX go. */
  function spelled(text) {
    const name = (letter) => {
      const word = GREEK[letter.toLowerCase().codePointAt(0) - 0x3b1];
      return letter === letter.toLowerCase() ? word : word[0].toUpperCase() + word.slice(1);
    };
    return text
      .replaceAll("ℓ", " ell ")
      .normalize("NFKD")
      .replace(/\p{M}|['’]s\b/gu, "")
      .replace(/[α-ωΑ-ΡΣ-Ω]/g, (letter) => ` ${name(letter)} `)
      .replace(/[\s\\]+/g, " ")
      .trim();
  }

  const stems = new Map();
  function stem(word) {
    if (!stems.has(word)) stems.set(word, new Stemmer().stemWord(SAME.get(word) ?? word));
    return stems.get(word);
  }

  /** Words and numbers. "9.2" is one token, so that it matches neither 9 nor 2. */
  const words = (text) => spelled(text).toLowerCase().match(/\d+(\.\d+)*|\p{L}+/gu) ?? [];
  const tokens = (text) => words(text).map(stem);
  const phrase = (text) => tokens(text.replace(/^the /i, "")).join(" ");

  const script = (path) =>
    new Promise((resolve, reject) => {
      const tag = Object.assign(document.createElement("script"), { src: ROOT + path });
      tag.onload = resolve;
      tag.onerror = () => reject(new Error(`${path} did not load`));
      document.head.append(tag);
    });

  let loading;
  function records() {
    loading ??= Promise.all([script("_static/book-index.js"), script("_static/language_data.js")])
      .then(() =>
        window.bookIndex.records.map((record) => ({
          ...record,
          exact: record.names.map(spelled),
          phrases: record.names.map(phrase),
          heading: tokens(record.title),
          passages: record.passages.map(([anchor, text]) => ({ anchor, text, has: tokens(text) })),
        })),
      )
      .catch((error) => {
        loading = undefined;
        throw error;
      });
    return loading;
  }

  /** A test for each word that counts. A last word that the book lacks may be half typed. */
  function wanted(query) {
    const all = words(query);
    const telling = all.filter((word) => !SMALL.has(word));
    return (telling.length ? telling : all).map((word, k, { length }) => {
      const whole = stem(word);
      const longer = k === length - 1 && /^\p{L}{3}/u.test(word) && !known.has(whole);
      const begun = longer ? [...stems].filter(([other]) => other.startsWith(word)) : [];
      return new Set([whole, ...begun.map(([, token]) => token)]);
    });
  }
  const known = new Set();

  /** A name beats a title, a title beats a phrase in the text, and that beats scattered words. */
  function judge(record, query, needs) {
    const count = (has, need) => has.filter((token) => need.has(token)).length;
    const missing = needs.filter((need) => !count(record.heading, need));
    let [score, passage] = [0, undefined];
    for (const candidate of record.passages) {
      if (!missing.every((need) => count(candidate.has, need))) continue;
      const uses = Math.min(...needs.map((need) => count(candidate.has, need)), 4);
      const together = ` ${candidate.has.join(" ")} `.includes(` ${query.phrase} `);
      const value = 1 + uses + 12 * together + (4 * (needs.length - missing.length)) / needs.length;
      if (value > score) [score, passage] = [value, candidate];
    }
    const named = record.phrases.includes(query.phrase);
    if (named || !missing.length) {
      passage = undefined;
      const typedAsItIs = record.exact.includes(query.exact);
      score = named ? 100 + 20 * typedAsItIs : 40 + (12 * needs.length) / record.heading.length;
    }
    return score && { record, passage, score: score + KINDS[record.kind][1] };
  }

  /** The places that match, best first and each once. */
  async function find(text) {
    const all = await records();
    if (!known.size) for (const token of stems.values()) known.add(token);
    const [query, needs] = [{ exact: spelled(text), phrase: phrase(text) }, wanted(text)];
    if (!needs.length) return [];
    const judged = all.map((record) => judge(record, query, needs)).filter(Boolean);
    const hits = new Map();
    for (const { record, passage } of judged.sort((a, b) => b.score - a.score)) {
      const [address, page] = window.bookIndex.pages[record.page];
      const url = `${address}#${passage?.anchor ?? record.anchor}`;
      const { text = "" } = passage ?? record.passages[0] ?? {};
      if (!hits.has(url)) hits.set(url, { ...record, url, page, text, needs });
    }
    return [...hits.values()];
  }

  function element(name, className, ...children) {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  }

  /** About `length` words around the first match, with matches marked and formulas kept whole. */
  function excerpt(text, needs, length = Infinity) {
    const parts = text.split(FORMULA).flatMap((part, k) => (k % 2 ? [part] : part.split(/(?<= )/)));
    const matches = (part) => tokens(part).some((token) => needs.some((need) => need.has(token)));
    const first = parts.length > length ? parts.findIndex(matches) : 0;
    const start = first > length / 2 ? first - Math.floor(length / 3) : 0;
    const shown = parts.slice(start, start + length).flatMap((part) => {
      if (FORMULA.test(part)) return element("span", "math", part);
      if (!matches(part)) return part;
      return [element("mark", "", part.trimEnd()), part.slice(part.trimEnd().length)];
    });
    return [start ? "… " : "", ...shown, start + length < parts.length ? " …" : ""];
  }

  function item({ kind, url, page, title, text, needs }) {
    const link = element("a", "", ...excerpt(title, []));
    link.href = ROOT + url;
    const where = [KINDS[kind][0], kind === "page" ? "" : page].filter(Boolean).join(" · ");
    const context = element("p", "context", ...excerpt(text, needs, 44));
    return element("li", "", link, element("p", "where", ...excerpt(where, [])), context);
  }

  /** Show the hits for whatever the form's field holds, a few at a time. */
  function attach(form, output, atOnce) {
    const field = form.querySelector("input");
    const status = element("p", "search-summary");
    status.setAttribute("role", "status");
    const list = element("ol", "hits");
    const more = element("button", "more-hits", "Show more");
    more.hidden = true;
    output.append(status, list, more);
    let rest = [];

    async function extend() {
      const items = rest.splice(0, atOnce).map(item);
      more.hidden = !rest.length;
      list.append(...items);
      await MathJax.typesetPromise(items.flatMap((li) => [...li.querySelectorAll(".math")]));
      return items;
    }

    async function update() {
      const text = field.value;
      try {
        await MathJax.startup.promise;
        const hits = text.trim() ? await find(text) : [];
        if (text !== field.value) return;
        rest = hits;
        const found = hits.length === 1 ? "One place" : `${hits.length} places`;
        const none = "Nothing found. Try fewer words, a number (Theorem 3) or a letter (beta).";
        status.textContent = hits.length ? found : text.trim() && none;
        MathJax.typesetClear([list]);
        list.replaceChildren();
        await extend();
      } catch (error) {
        status.textContent = `The search failed: ${error.message}.`;
      }
    }

    let timer;
    field.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(update, 150);
    });
    more.addEventListener("click", async () => (await extend())[0].querySelector("a").focus());
    return update;
  }

  window.bookSearch = find;
  document.addEventListener("DOMContentLoaded", () => {
    const results = document.getElementById("search-results");
    if (results) {
      const form = document.querySelector(".bd-search-container form");
      const field = form.querySelector("input");
      field.value = new URLSearchParams(location.search).get("q") ?? "";
      field.focus();
      attach(form, results, 20)();
    } else {
      const dialog = document.getElementById("pst-search-dialog");
      attach(dialog.querySelector("form"), dialog.appendChild(element("div", "live-hits")), 8);
    }
  });
})();
