"""A second build writes only what an edit has changed, and all of that."""

import shutil

from tests.book.editions import page_of, read, text_of


def test_an_edit_reaches_its_page_and_a_new_number_reaches_every_page(build, sample, tmp_path):
    source = shutil.copytree(sample, tmp_path / "book")
    means = source / "run/means.ipynb"

    def rebuild(old="", new=""):
        means.write_text(means.read_text("utf-8").replace(old, new), "utf-8")
        return build(source, tmp_path, BOOK_EXECUTED=str(source / "run")) / "html"

    site = rebuild()
    written = (site / "chapters/squares.html").stat().st_mtime_ns
    rebuild("Both means", "The two means")
    assert "The two means" in text_of(read(site, "means"))
    assert (site / "chapters/squares.html").stat().st_mtime_ns == written

    box = r":::{prf:theorem} First\n:label: thm-first\nTrue.\n:::\n\n"
    rebuild(":::{prf:theorem} Two", f"{box}:::{{prf:theorem}} Two")
    assert page_of(site, "squares").select_one("a[href$=thm-means]").text == "Theorem 2.2"
    assert "[Theorem 2.2]" in text_of(read(site, "squares"))
