"""The terms files, and the glossary, notation, lists and links that are made from them."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from sphinx.cmd.build import build_main
from sphinx.errors import ExtensionError

from tools.book.content import vocabulary

TERMS = """
[[term]]
name = "margin"
meaning = 'The lead $\\gamma$.'
at = "eq-lead"

[[term]]
name = "margin loss"
also = ["ramp"]
meaning = "A loss."
at = "def-loss"

[[term]]
name = "Markov's inequality"
meaning = "A bound."
at = "%s"
"""
CHAPTER = """# The margin

`margin`, $margin$, [margin](https://example.org), marginal and max-margin are no uses.

:::{prf:proof}
:class: dropdown
A folded margin.
:::

A Margin
loss, a ramp, two **margins**, another margin, and Markov's inequality.

$$ a = b $$ (eq-lead)

(heading)=
## More

:::{prf:definition} The loss
:label: def-loss
Text.
:::
"""


@pytest.fixture
def small_book(tmp_path, capsys):
    """Build a book of one chapter from a terms file. Return its folder and the warnings."""

    def run(terms, builder="html"):
        (tmp_path / "chapters/terms").mkdir(parents=True)
        cells = [nbformat.v4.new_markdown_cell(CHAPTER)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "chapters/one.ipynb")
        extensions = ["myst_nb", "sphinx_external_toc", "sphinxcontrib.bibtex"]
        files = {
            "conf.py": f"extensions = {[*extensions, 'tools.book']}\nbibtex_bibfiles = []\n"
            "myst_enable_extensions = ['colon_fence', 'dollarmath']\nnb_execution_mode = 'off'\n"
            "html_theme = 'sphinx_book_theme'",
            "_toc.yml": "root: chapters/glossary\nentries:\n- file: chapters/one",
            "chapters/glossary.md": "# Glossary\n```{book-glossary}\n```",
            "chapters/terms/one.toml": terms,
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        out = tmp_path / "_build"
        assert build_main(["-q", "-n", "-b", builder, str(tmp_path), str(out)]) == 0
        return out, capsys.readouterr().err

    return run


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def test_only_the_first_use_in_open_prose_is_linked(small_book):
    out, warnings = small_book(TERMS % "heading")
    assert warnings == ""
    links = soup(out / "chapters/one.html").select("a:has(> .term-link)")
    assert [(link.text, link["href"]) for link in links] == [
        ("Margin\nloss", "glossary.html#term-margin-loss"),
        ("margins", "glossary.html#term-margin"),
        ("Markov’s inequality", "glossary.html#term-markov-s-inequality"),
    ]
    places = soup(out / "chapters/glossary.html").select(".defined-at a:first-of-type")
    assert [link["href"] for link in places] == [
        "one.html#defined-margin",
        "one.html#defined-margin-loss",
        "one.html#defined-markov-s-inequality",
    ]


def test_a_folded_proof_has_a_title_to_open_it_by(small_book):
    out, _ = small_book(TERMS % "heading")
    proof = soup(out / "chapters/one.html").select_one(".proof > details")
    assert (proof.summary.text, proof.p.text.strip()) == ("Proof", "A folded margin.")


def test_terms_reach_the_index_of_the_pdf(small_book):
    out, warnings = small_book(TERMS % "heading", "latex")
    tex = next(out.glob("*.tex")).read_text(encoding="utf-8")
    assert warnings == ""
    entries = re.findall(r"\\index\{(.*?)@", tex.replace(r"\textquotesingle{}", "'"))
    assert "|see" in tex and "ramp" in entries
    entries.remove("ramp")
    assert sorted(entries) == ["Markov's inequality", "margin", "margin loss"]


def test_the_build_names_a_lost_label_and_a_term_defined_twice(small_book):
    _, warnings = small_book(TERMS % "nowhere" + '[[term]]\nname = "Ramp"\nmeaning = "Again."')
    assert "nowhere" in warnings
    assert '"Ramp" is defined in chapters/one and again' in warnings


@pytest.mark.parametrize("text", ["[[term]]\nname = 'x'", "[[terms]]\nname = 'x'", "name ="])
def test_a_malformed_terms_file_is_named(tmp_path, text):
    (tmp_path / "one.toml").write_text(text)
    with pytest.raises(ExtensionError, match=r"one\.toml"):
        vocabulary.read([tmp_path / "one.toml"])


def test_a_term_is_also_filed_under_synonyms_that_start_differently():
    also = ["alignments", "alignment", "locally aligned"]
    term = vocabulary.Term("one", "local alignment", "", also=also, see=["LA"])
    assert term.synonyms == ["LA", "alignment"]
