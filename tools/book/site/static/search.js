// The book's search, on its own page and in the dialog. site/search.py writes the index.
(() => {
  const ROOT = document.documentElement.dataset.content_root;
  const FORMULA = /(\\\(.*?\\\))/;
  const GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho " +
    "sigma sigma tau upsilon phi chi psi omega"
  ).split(" "); // in the order of Unicode, which has two sigmas
  // What a query may shorten. The glossary's synonyms need no entry here.
  const IN_FULL = new Map(
    Object.entries({
      thm: "theorem",
      lem: "lemma",
      prop: "proposition",
      cor: "corollary",
      def: "definition",
      fig: "figure",
      eq: "equation",
      ex: "exercise",
      ch: "chapter",
      varepsilon: "epsilon",
      erm: "empirical risk minimization",
      svm: "support vector",
      iid: "independent identically distributed",
      gd: "gradient descent",
      knn: "nearest neighbour",
      lp: "linear program",
      mlp: "hidden layer network",
      ntk: "tangent kernel",
      svd: "singular value",
    }),
  );
  const SMALL = new Set("a an and by for in is of on the to what with".split(" "));
  // Each kind's label, and the factor on its score: the book's own text comes before its code.
  const KINDS = {
    term: ["Term", 2],
    result: ["Result", 1.8],
    page: ["Page", 1.5],
    section: ["Section", 1.2],
    symbol: ["Symbol", 0.7],
    figure: ["Figure", 0.7],
    equation: ["Equation", 0.7],
    exercise: ["Exercise", 0.6],
    ledger: ["Ledger", 0.3],
    reference: ["Work cited", 0.2],
    code: ["Python", 0.15],
  };
  const MAX_EDITS = 2;
  const RARE = 3; // places: "decent" is a word of the book, and more likely means "descent"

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

  /** Words, numbers and stars. "9.2" is one token, so that it matches neither 9 nor 2. */
  function words(text) {
    const plain = spelled(text).toLowerCase();
    const joined = plain.replace(/\b(\p{L})\.(\p{L})\.(\p{L})\b/gu, "$1$2$3"); // i.i.d.
    return joined.replace(/\b(star|ast)\b/g, "*").match(/\d+(\.\d+)*|\p{L}+|\*/gu) ?? [];
  }

  /** One form for singular and plural, and for British and American spelling. */
  const usual = (word) =>
    word
      .replace(/(?<=..)ies$/, "y")
      .replace(/(?<=..[^su])s$/, "")
      .replace(/(?<=...[iy])s(?=e$|ed$|er$|ing$|ation$)/, "z")
      .replace(/(?<=...)our/, "or")
      .replace(/(?<=...)tre$/, "ter")
      .replace(/(?<=..e)ll(?=ed|ing)/, "l");
  const tokens = (text) => words(text).map(usual);
  const phrase = (text) => tokens(text.replace(/^the /i, "")).join(" ");

  const script = (path) =>
    new Promise((resolve, reject) => {
      const tag = Object.assign(document.createElement("script"), { src: ROOT + path });
      tag.onload = resolve;
      tag.onerror = () => reject(new Error(`${path} did not load`));
      document.head.append(tag);
    });

  /** A record is one document, with its first passage. Each later passage is another. */
  function buildIndex() {
    const places = window.bookIndex.records.flatMap((record) => {
      const [first = [], ...later] = record.passages;
      const { title, names, anchor } = record;
      return [
        { record, anchor, title, names: names.join(" ; "), text: first[1] ?? "" },
        ...later.map(([at, text]) => ({ record, anchor: at, text })),
      ];
    });
    const index = new MiniSearch({ fields: ["names", "title", "text"], tokenize: tokens });
    index.addAll(places.map((place, id) => ({ ...place, id })));
    return { index, places };
  }

  let loading;
  function load() {
    const files = ["_static/book-index.js", "_static/libraries/minisearch/index.js"];
    loading ??= Promise.all(files.map(script))
      .then(buildIndex)
      .catch((error) => {
        loading = undefined;
        throw error;
      });
    return loading;
  }

  /** MiniSearch's hits. Only a word that the book hardly has may be misspelt or half typed. */
  function ranked({ index, places }, text) {
    const all = tokens(text);
    const telling = all.filter((word) => !SMALL.has(word));
    const unknown = (word) => /^\p{L}{3}/u.test(word) && index.search(word).length < RARE;
    return index.search((telling.length ? telling : all).join(" "), {
      combineWith: "AND",
      boost: { names: 3, title: 2 },
      boostDocument: (id) => KINDS[places[id].record.kind][1],
      fuzzy: (word) => unknown(word) && Math.min(Math.floor(word.length / 4), MAX_EDITS),
      prefix: (word, k, { length }) => k === length - 1 && unknown(word),
    });
  }

  /** 2 if a place has the query as its name letter for letter, 1 if nearly so, and otherwise 0. */
  function naming({ record, names }, text, matched) {
    // A Python name goes first only if it is typed as one: "certify" is also a word of the book.
    if (!names || (record.kind === "code" && !/[_.]/.test(text))) return 0;
    if (record.names.some((name) => spelled(name) === spelled(text))) return 2;
    const wanted = tokens(text).length;
    const isMatched = (name) => {
      const parts = phrase(name).split(" ");
      const found = (part) => matched.includes(part) || SMALL.has(part);
      return phrase(name) === phrase(text) || (parts.length === wanted && parts.every(found));
    };
    return Number(record.names.some(isMatched));
  }

  /** The places that match, best first and each once. */
  async function find(typed) {
    const loaded = await load();
    const inFull = words(typed).map((word) => IN_FULL.get(word) ?? word);
    const readings = inFull.join() === words(typed).join() ? [typed] : [typed, inFull.join(" ")];
    const results = readings.flatMap((text) =>
      ranked(loaded, text).map(({ id, score, terms }) => {
        const place = loaded.places[id];
        return { place, score, terms, named: naming(place, text, terms) };
      }),
    );
    results.sort((a, b) => b.named - a.named || b.score - a.score);
    const hits = new Map();
    for (const { place, terms } of results) {
      const [address, page] = window.bookIndex.pages[place.record.page];
      const url = `${address}#${place.anchor}`;
      if (!hits.has(url)) hits.set(url, { ...place.record, url, page, text: place.text, terms });
    }
    return [...hits.values()];
  }

  function element(name, className, ...children) {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  }

  /** About `length` words around the first match, with matches marked and formulas kept whole. */
  function excerpt(text, terms, length = Infinity) {
    const parts = text.split(FORMULA).flatMap((part, k) => (k % 2 ? [part] : part.split(/(?<= )/)));
    const matches = (part) => tokens(part).some((token) => terms.includes(token));
    const first = parts.length > length ? parts.findIndex(matches) : 0;
    const start = first > length / 2 ? first - Math.floor(length / 3) : 0;
    const shown = parts.slice(start, start + length).flatMap((part) => {
      if (FORMULA.test(part)) return element("span", "math", part);
      if (!matches(part)) return part;
      return [element("mark", "", part.trimEnd()), part.slice(part.trimEnd().length)];
    });
    return [start ? "… " : "", ...shown, start + length < parts.length ? " …" : ""];
  }

  function item({ kind, url, page, title, text, terms }) {
    const link = element("a", "", ...excerpt(title, []));
    link.href = ROOT + url;
    const where = [KINDS[kind][0], kind === "page" ? "" : page].filter(Boolean).join(" · ");
    const context = element("p", "context", ...excerpt(text, terms, 44));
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

    function extend() {
      const items = rest.splice(0, atOnce).map(item);
      more.hidden = !rest.length;
      list.append(...items);
      for (const added of items) book.formulas.watch(added);
      return items;
    }

    async function update() {
      const text = field.value;
      try {
        const hits = text.trim() ? await find(text) : [];
        if (text !== field.value) return;
        rest = hits;
        const found = hits.length === 1 ? "One place" : `${hits.length} places`;
        const none = "Nothing found. Try fewer words, a number (Theorem 3) or a letter (beta).";
        status.textContent = hits.length ? found : text.trim() && none;
        list.replaceChildren();
        extend();
      } catch (error) {
        status.textContent = `The search failed: ${error.message}.`;
      }
    }

    let timer;
    field.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(update, 150);
    });
    more.addEventListener("click", () => extend()[0].querySelector("a").focus());
    return update;
  }

  book.search = find;
  document.addEventListener("DOMContentLoaded", () => {
    const results = document.getElementById("search-results");
    if (results) {
      const form = document.querySelector(".bd-search-container form");
      const field = form.querySelector("input");
      field.value = new URLSearchParams(location.search).get("q") ?? "";
      field.focus();
      field.addEventListener("input", () => {
        history.replaceState(history.state, "", `?${new URLSearchParams({ q: field.value })}`);
      });
      attach(form, results, 20)();
    } else {
      const dialog = document.getElementById("pst-search-dialog");
      attach(dialog.querySelector("form"), dialog.appendChild(element("div", "live-hits")), 8);
    }
  });
})();
