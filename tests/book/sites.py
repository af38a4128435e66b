"""Fixtures that build the book or the sample book, serve it, and open it in a browser."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jupytext
import nbformat
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120_000  # milliseconds. A test waits for a state, so only one that fails waits so long.
# The scripts answer a change some frames later, and a new formula may need a new font.
SETTLED = """async () => {
  await window.book.formulas.ready;
  for (let k = 0; k < 4; k++) {
    await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    await document.fonts.ready;
  }
}"""
SCREENS = {
    "desktop": {"viewport": {"width": 1400, "height": 900}},
    "phone": {"viewport": {"width": 375, "height": 700}, "has_touch": True},
}


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    """`build(source, into, *options, **environment)` builds a book from its stored outputs."""

    def run(source, into, *options, **environment):
        command = [Path(sys.executable).with_name("jupyter-book"), "build", source, *options]
        strict = ["--warningiserror", "--nitpick", "--keep-going", "--quiet"]
        inherited = {k: value for k, value in os.environ.items() if not k.startswith("BOOK_")}
        environment = {**inherited, "BOOK_EXECUTED": str(source / "chapters"), **environment}
        subprocess.run([*command, *strict, "--path-output", into], env=environment, check=True)
        return into / "_build"

    return run


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, work)` is a folder that `work(folder)` fills, once for all of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def run(name, work):
        folder, done = shared / name, shared / f"{name}.done"
        with open(shared / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                folder.mkdir()
                work(folder)
                done.touch()
        assert done.exists(), f"an earlier test failed to make the {name}"
        return folder

    return run


@pytest.fixture(scope="session")
def html(once, build):
    """The site's folder: the one that BOOK_SITE names, or one built from the stored outputs."""
    if built := os.environ.get("BOOK_SITE"):
        return Path(built).resolve()
    return once("site", partial(build, ROOT)) / "_build/html"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def serve():
    """`serve(folder)` is the address at which the folder is served until the tests end."""
    with ExitStack() as stack:

        def start(folder):
            handler = partial(QuietHandler, directory=folder)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}/"

        yield start


@pytest.fixture(scope="module")
def address(serve, html):
    return serve(html)


def missing_browser(name):
    stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
    stop(f"{name} is not on the PATH")


def faults(page, medium):
    """What faults.js finds once every formula is set, and still finds some frames later."""
    page.evaluate((ROOT / "tests/book/faults.js").read_text(encoding="utf-8"))
    for _ in range(3):
        page.evaluate(SETTLED)
        page.evaluate("book.formulas.setAll()")
        page.evaluate(SETTLED)
        found = page.evaluate(f"faults.{medium}()")
        if not any(found.values()):
            break
    return [f"{medium}, {kind}: {case}" for kind, cases in found.items() for case in cases]


@pytest.fixture(scope="module")  # Playwright's event loop must end before nbval starts its own
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        missing_browser("Chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=SCREENS)
def visit(request, browser, address):
    """Open a page. The test fails on any script error, missing file or outside request."""
    page, problems = browser.new_page(**SCREENS[request.param]), []
    page.set_default_timeout(PATIENCE)

    def block(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(re.compile(f"^(?!{re.escape(address)})"), block)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("response", lambda response: response.status < 400 or problems.append(response.url))

    def go(name, anchor=None):
        page.goto(f"{address}chapters/{name}.html" + (f"#{anchor}" if anchor else ""))
        page.evaluate(SETTLED)
        return page

    yield go
    page.close()
    assert problems == []


@pytest.fixture(scope="session")
def sample(once):
    """The book in `sample/`, with the real configuration and its chapters executed into `run`."""

    def assemble(folder):
        shutil.copytree(ROOT / "tests/book/sample", folder, dirs_exist_ok=True)
        shutil.copy(ROOT / "chapters/ledger.md", folder / "chapters")
        config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
        config["exclude_patterns"].append("run")
        config["sphinx"]["local_extensions"] = {"tools.book": str(ROOT)}
        (folder / "_config.yml").write_text(yaml.safe_dump(config))
        for text in list(folder.glob("chapters/*.nb.md")):
            notebook = text.with_name(text.name.replace(".nb.md", ".ipynb"))
            nbformat.write(jupytext.read(text, fmt="md:myst"), notebook)
            text.unlink()
        rerun = [sys.executable, "-m", "tools.run.rerun", "--jobs", "1", "--into", folder / "run"]
        subprocess.run([*rerun, *folder.glob("chapters/*.ipynb")], check=True)

    return once("sample", assemble)


@pytest.fixture(scope="session")
def sample_site(once, build, sample):
    """The sample's site, built as `make book` does, with no address known."""
    work = partial(build, sample, BOOK_EXECUTED=str(sample / "run"))
    return once("sample-site", work) / "_build/html"
