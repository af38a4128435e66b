from pathlib import Path

import nbformat
import pytest
import sympy as sp

from featbounds.lab.chain import Chain, names
from featbounds.lab.symbolic import Min, clip
from tools.checks.chapter import Cell, Chapter
from tools.checks.formulas import each_formula_is_derived
from tools.mutation.changes import tex_mutants

R, beta, W, m, P = names("R(h)", r"\beta", "W", "m", r"P(Z \ge 1)", positive=True)
i = names("i", integer=True)
FORMULAS = {
    r"\tfrac12 \bigl(1 - P(Z \ge 1)\bigr)\, W.": (1 - P) * W / 2,
    r"\operatorname{clip}(2 - 2\beta W)": clip(2 - 2 * beta * W),
    r"\sqrt{\frac{\ln(2/\beta)}{2m}} + \frac W{\sqrt m}": sp.sqrt(sp.log(2 / beta) / (2 * m))
    + W / sp.sqrt(m),
    r"e^{-2mW^2/\beta^2}": sp.exp(-2 * m * W**2 / beta**2),
    r"\sum_{i=0}^{W} \binom mi": sp.Sum(sp.binomial(m, i), (i, 0, W)),
    r"\min(3, |W - m|)": Min(3, abs(W - m)),
}


def faults(text, check, folder=Path("/nowhere")):
    output = nbformat.v4.new_output("display_data", check._repr_mimebundle_())
    cells = [
        nbformat.v4.new_markdown_cell(f":::{{prf:lemma}} Title\n:label: claim-9\n{text}\n:::"),
        nbformat.v4.new_code_cell(outputs=[output]),
    ]
    chapter = Chapter("page", [Cell(*pair) for pair in enumerate(cells)], folder)
    return [fault.what for fault in each_formula_is_derived(chapter)]


def bound(expression):
    return Chain(R, of="claim-9").using(sp.Le(R, expression, evaluate=False), "why")


@pytest.mark.parametrize(("tex", "expression"), FORMULAS.items())
def test_the_formula_passes_and_every_change_to_it_names_the_box(tex, expression):
    check, text = bound(expression), rf"$$R(h) \le {tex}$$"
    assert faults(text, check) == []
    assert faults(rf"$${tex.rstrip('.')} \ge R(h)$$", check) == []
    for change, wrong in tex_mutants(text):
        found = faults(wrong, check)
        assert found and found[0].startswith("the box claim-9"), change


def test_an_inline_constant_is_tied_too():
    check = bound(W).using(sp.Eq(W, 1 / beta), "why")
    text = r"Let $m \ge 2$ and $W = {}/\beta$. Then $$R(h) \le W.$$"
    assert faults(text.format(1), check) == [] and faults(text.format(2), check)


def test_a_box_needs_a_check_that_derives_something():
    assert "no Chain" in faults(r"$$R(h) \le W$$", Chain(R, of="claim-8"))[0]
    only_assumed = bound(2 * W).using(sp.Eq(W, m), "why")
    assert "derives none" in faults("$$W = m$$", only_assumed)[0]


def test_a_formula_listed_as_untied_must_still_match_the_ledger(tmp_path):
    (tmp_path / "ledger").mkdir()
    (tmp_path / "ledger/page.toml").write_text(
        "[[row]]\ntitle = 'T'\nsource = 'textbook'\nverdict = 'holds'\ntrue = 'So.'\n"
        "boxes = ['claim-9']\nchecks = [{ how = 'symbolic', cell = 'check' }]\n"
        r"untied = [{ formula = 'w_t \to 2', why = 'A limit.' }]"
    )
    assert faults(r"$$w_t \to 2.$$", bound(W), tmp_path) == []
    assert faults(r"$$w_t \to 3.$$", bound(W), tmp_path)
