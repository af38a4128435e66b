// A link opens whatever is folded at its target, and the download buttons save their files.
(() => {
  const reveal = () => {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target?.closest("article")) return;
    // A cell or box with two names has the second on an empty span.
    const named = target.matches("span:empty") ? target.parentElement : target;
    if (named.matches(".cell, .folded")) named.querySelector(":scope > details")?.setAttribute("open", "");
    for (let around = target; around; around = around.parentElement) {
      if (around.matches("details")) around.open = true;
    }
    target.scrollIntoView({ behavior: "instant" });
  };

  addEventListener("hashchange", reveal);
  addEventListener("load", async () => {
    reveal();
    await window.MathJax?.startup?.promise; // typesetting moves the target
    reveal();
  });
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.href === location.href) reveal(); // no hashchange follows
  });

  for (const link of document.querySelectorAll(".dropdown-download-buttons a")) {
    if (!link.href.endsWith(".pdf")) link.download = "";
  }
})();
