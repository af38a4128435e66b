// Filter the ledger's rows. The choice stands in the address, so that it can be shared.
(() => {
  const form = document.querySelector(".ledger-filter");
  if (!form) return;
  const menus = [...form.querySelectorAll("select")];
  const rows = [...document.querySelectorAll(".ledger-row")];

  function filter() {
    const address = new URL(location);
    for (const { name, value } of menus) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    history.replaceState(history.state, "", address);
    const wanted = menus.filter(({ value }) => value).map(({ name, value }) => `${name}-${value}`);
    for (const row of rows) row.hidden = !wanted.every((name) => row.classList.contains(name));
    for (const chapter of new Set(rows.map((row) => row.parentElement))) {
      chapter.hidden = !chapter.querySelector(".ledger-row:not([hidden])");
    }
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${rows.length}`;
  }

  function readAddress() {
    for (const menu of menus) {
      menu.value = new URLSearchParams(location.search).get(menu.name) ?? "";
      if (menu.selectedIndex < 0) menu.value = "";
    }
    filter();
  }

  form.hidden = false;
  form.addEventListener("change", filter);
  addEventListener("popstate", readAddress, true); // before place.js looks for the reader's line
  addEventListener("reveal", ({ target }) => {
    if (!target.closest("[hidden]")) return;
    form.reset(); // a link leads to a row that the filter hides
    filter();
  });
  readAddress();
})();
