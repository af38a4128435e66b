"""The book's terms files, and the glossary and notation page that are made from them."""

from bs4 import BeautifulSoup

from tools.book.content import vocabulary


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def test_the_pages_list_every_term_and_symbol(root, html):
    known = vocabulary.read(root.glob("chapters/terms/*.toml"))
    assert len(soup(html / "chapters/glossary.html").select("dl.terms > dt[id]")) == len(
        known.terms
    )
    rows = soup(html / "chapters/notation.html").select(".symbols p[id]")
    assert len(rows) == len(known.symbols)
