"""The book's terms files, and the glossary and notation page that are made from them."""

import re
import unicodedata

from bs4 import BeautifulSoup

from tools.book.content import vocabulary

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def test_the_pages_list_every_term_and_symbol(root, html):
    known = vocabulary.read(root.glob("chapters/terms/*.toml"))
    assert len(soup(html / "chapters/glossary.html").select("dl.terms > dt[id]")) == len(
        known.terms
    )
    rows = soup(html / "chapters/notation.html").select(".symbols p[id]")
    assert len(rows) == len(known.symbols)


def test_every_greek_letter_in_a_box_is_on_the_notation_page(root, chapter):
    def greek(text):
        commands = re.findall(r"\\(?:var)?([A-Za-z]+)", text)
        return {command for command in commands if command.lower() in GREEK}

    symbols = vocabulary.read(root.glob("chapters/terms/*.toml")).symbols
    text = "\n".join(cell.source for cell in chapter[1])
    boxes = re.findall(r"^(:{3,})\{prf:(?!proof)(.*?)^\1$", text, re.MULTILINE | re.DOTALL)
    assert greek("".join(box for _, box in boxes)) <= greek(" ".join(s.tex for s in symbols))
