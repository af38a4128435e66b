"""How long a page takes to become readable, with its scripts and without them.

A page is readable once it is loaded and drawn and, with scripts, once the formulas in the window
are set. Each load starts with an empty cache.
"""

import argparse
import shutil
import statistics
import time
from pathlib import Path

from playwright.sync_api import Browser, ViewportSize, sync_playwright

WINDOW = ViewportSize(width=1280, height=800)
FORMULAS_SET = """() => [...document.querySelectorAll("article .math")].every((formula) =>
  !formula.checkVisibility() || formula.getBoundingClientRect().top > innerHeight
    || formula.querySelector("mjx-container"))"""


def seconds(browser: Browser, path: Path, *, scripts: bool) -> float:
    with browser.new_page(java_script_enabled=scripts, viewport=WINDOW) as page:
        start = time.perf_counter()
        page.goto(path.resolve().as_uri(), timeout=0)
        if scripts:
            page.wait_for_function(FORMULAS_SET, timeout=0)
        page.screenshot(type="jpeg", timeout=0)  # waits for the fonts, and for a drawn frame
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path, help="files of _build/html/chapters")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in options.pages:
            pairs = [  # in turns, so that a busy moment slows both
                (seconds(browser, path, scripts=True), seconds(browser, path, scripts=False))
                for _ in range(options.repeats)
            ]
            full, bare = map(statistics.median, zip(*pairs, strict=True))
            print(f"{path.stem}: {full:.2f} s, against {bare:.2f} s: {full / bare:.1f} times")


if __name__ == "__main__":
    main()
