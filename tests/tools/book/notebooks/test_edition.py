"""The reader's edition: plain notebooks that read as the site does, and run from nothing."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest

from featbounds.lab.quotes import NOTE
from tests.book.editions import code_of, page_of, read, rendered, text_of
from tools.book.notebooks.deliver import deliver
from tools.book.notebooks.package import wheel_name

REPOSITORY = "an-owner/a-book"


@pytest.fixture(scope="module")
def published(root, build, sample, serve, tmp_path_factory):
    """The sample as the workflow builds it: its folder and its address."""
    folder = tmp_path_factory.mktemp("published")
    address = serve(folder / "_build/html")
    run = shutil.copytree(sample / "run", folder / "run")
    (run / "book.pdf").write_bytes(b"%PDF")
    build(
        sample,
        folder,
        BOOK_EXECUTED=str(run),
        BOOK_SITE_URL=address,
        BOOK_REPOSITORY=REPOSITORY,
        BOOK_PACKAGE_URL=f"{address}commit.zip",
    )
    site = folder / "_build/html"
    archive = ["git", "archive", "--prefix=a-book-commit/", "--output", site / "commit.zip", "HEAD"]
    subprocess.run(archive, cwd=root, check=True)  # as GitHub serves a commit
    return site, address


def test_boxes_captions_and_citations_read_as_on_the_site(sample_site):
    notebook = read(sample_site, "squares")
    text = text_of(notebook)
    assert "> **Claim 3 (A square is positive)**" in text
    assert r"> $$2ab \le a^2 + b^2, \qquad |a| \ge 0. \tag{1.1}$$" in text
    assert "**Fig. 1.1** The pairs of [Claim 3](#claim-3), with $a$ across." in text
    (cell,) = (cell for cell in read(sample_site, "means").cells if "**Theorem 2.1" in cell.source)
    assert f"[Theorem 2.1](02-means.ipynb#cell-id={cell.id})" in text
    page = rendered(notebook)
    assert "Hardy et al. [1934]" in page.text and "a_b * 2 <b holds" in page.text
    assert [fold.summary.text for fold in page.select("details:not([open])")][-1] == "Hint"
    assert "oddness" not in json.dumps(notebook) and "cube_of" not in json.dumps(notebook)


def test_the_folder_lists_the_chapters_in_order(sample_site):
    names = sorted(path.stem for path in sample_site.glob("notebooks/*.ipynb"))
    assert names[:5] == ["00-intro", "01-squares", "02-means", "03-wide", "glossary"]


def test_a_formula_is_parted_from_a_word_that_touches_it(sample_site):
    assert "$j$&#8288;th" in text_of(read(sample_site, "wide"))


def test_colab_gets_links_to_cells_and_its_own_folds(published):
    cells = nbformat.read(published[0] / "colab/01-squares.ipynb", as_version=4).cells
    links = re.findall(r"\]\(#(.*?)\)", "".join(cell.source for cell in cells))
    assert links and set(links) <= {f"scrollTo={cell.metadata.id}" for cell in cells}
    folded = [cell for cell in cells if "jupyter" in cell.metadata]
    assert folded and all(cell.metadata.cellView == "form" for cell in folded)


def test_a_slider_is_one_picture_until_it_is_run(sample_site):
    picture, note = code_of(read(sample_site, "squares"))[-1].outputs
    assert set(picture.data) == {"image/png", "text/plain"}
    assert note.text.startswith("the power is 2\nRun")


def test_with_an_address_links_out_of_the_notebook_lead_to_the_site(published):
    site, address = published
    text = text_of(read(site, "squares"))
    assert f"[Theorem 2.1]({address}chapters/means.html#thm-means)" in text
    assert f"({address}chapters/squares.html#check-cube)" in text  # a check in a solution
    assert "[Claim 3](#claim-3)" in text and ".ipynb" not in text


def test_colab_binder_and_the_pdf_are_linked_only_if_they_exist(sample_site, published):
    def links(site, name):
        found = page_of(site, name).select(".article-header-buttons a")
        return [link["href"] for link in found if not link["href"].startswith("../notebooks")]

    assert links(sample_site, "squares") == []
    assert links(published[0], "ledger") == ["../book.pdf"]
    assert links(published[0], "squares") == [
        f"https://colab.research.google.com/github/{REPOSITORY}/blob/notebooks/colab/01-squares.ipynb",
        f"https://mybinder.org/v2/gh/{REPOSITORY}/notebooks?urlpath=lab/tree/01-squares.ipynb",
        "../book.pdf",
    ]
    assert (published[0] / "book.pdf").exists()


def test_the_download_buttons_give_the_edition(browser, serve, sample_site):
    page = browser.new_page()
    page.goto(f"{serve(sample_site)}chapters/squares.html")
    files = {}
    for text in ("This notebook", "Its package", "All notebooks"):
        page.locator(".dropdown-download-buttons > button").click()
        with page.expect_download() as download:
            page.locator(".dropdown-download-buttons").get_by_text(text).click()
        files[download.value.suggested_filename] = download.value.path()
    assert nbformat.read(files["01-squares.ipynb"], as_version=4) == read(sample_site, "squares")
    assert "featbounds/data/NOTICE.md" in zipfile.ZipFile(files[wheel_name()]).namelist()
    together = zipfile.ZipFile(files["notebooks.zip"]).namelist()
    assert {"notebooks/02-means.ipynb", f"notebooks/{wheel_name()}"} <= set(together)


@pytest.fixture
def run_without_the_package(tmp_path):
    """Run a notebook in `tmp_path`, in a new environment that has all of ours but featbounds."""
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "featbounds" not in path.name and path.name != "__pycache__":
            (packages / path.name).symlink_to(path)

    def run(notebook):
        nbformat.write(notebook, tmp_path / "mine.ipynb")
        program = "from nbclient.cli import main; main(['--inplace', 'mine.ipynb'])"
        path = f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            [tmp_path / "env/bin/python", "-c", program],
            cwd=tmp_path,
            env={**os.environ, "PATH": path, "PIP_NO_INDEX": "1", "PYTHONPATH": ""},
            capture_output=True,
            text=True,
        )
        return done.stderr if done.returncode else (tmp_path / "mine.ipynb").read_text("utf-8")

    return run


def test_a_download_installs_its_package_after_the_site_has_moved_on(
    published, run_without_the_package, tmp_path, monkeypatch
):
    (published[0] / "notebooks" / wheel_name()).unlink()
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # 0 turns it on: use the flit that is here
    result = run_without_the_package(read(published[0], "squares"))
    assert "slider-frame" in result and NOTE not in result
    assert list(tmp_path.glob("env/lib/*/site-packages/featbounds/data/NOTICE.md"))


def test_without_an_address_a_download_says_what_it_needs_and_takes_another_seed(
    sample_site, run_without_the_package, tmp_path
):
    notebook = read(sample_site, "squares")
    assert f"Put ./{wheel_name()} from the book's site" in run_without_the_package(notebook)
    shutil.copy(sample_site / "notebooks" / wheel_name(), tmp_path)
    settings = code_of(notebook)[1]
    settings.source = settings.source.replace("SEED = 0", "SEED = 1")
    result = run_without_the_package(notebook)
    assert "slider-frame" in result and f"{NOTE} says “the mean is 0.081”" in result


def test_delivery_updates_only_what_the_reader_left_alone(tmp_path):
    edition, own = tmp_path / "edition", tmp_path / "own"
    edition.mkdir()

    def write(folder, **files):
        for name, text in files.items():
            (folder / name).write_text(text)

    write(edition, untouched="1", changed="1", deleted="1", dropped="1", kept="1")
    assert deliver(edition, own) == []
    write(own, changed="mine", added="mine", kept="mine")
    (own / "deleted").unlink()
    assert deliver(edition, own) == []
    write(edition, untouched="2", changed="2", added="2")
    (edition / "dropped").unlink()
    (edition / "kept").unlink()
    for _ in range(2):
        assert deliver(edition, own) == ["added", "changed"]
        found = {path.name: path.read_text() for path in own.glob("[a-z]*")}
        mine = dict.fromkeys(["changed", "added", "kept"], "mine")
        assert found == {"untouched": "2", "deleted": "1", **mine}
