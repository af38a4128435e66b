import numpy as np
import pytest
import sympy as sp

from featbounds.lab.chain import RECORD, Chain, Enumeration, names
from featbounds.lab.symbolic import Max, clip

x, y = names("x", "y")
p, q, m = names("p", "q", "m", positive=True)


def derived(check):
    return [tuple(relation) for relation in check._repr_mimebundle_()[RECORD]["derived"]]


@pytest.mark.parametrize(
    "step",
    [
        lambda proof: proof.equals(x**2 + y**2, "why"),
        lambda proof: proof.at_most(x**2 + y**2, "why"),
        lambda proof: proof.at_least(5 * x * y, "why"),
        lambda proof: proof.using(p <= q, "why"),
        lambda proof: proof.using(x <= p, "why"),
        lambda proof: proof.at_least(4 * x * y, "why").at_most((x + y) ** 2, "why"),
    ],
)
def test_a_step_that_does_not_follow_names_the_box(step):
    with pytest.raises(AssertionError, match=r"^claim-9"):
        step(Chain((x + y) ** 2, of="claim-9"))


@pytest.mark.parametrize(
    ("line", "relation"),
    [
        (sp.sqrt(p / m), "<="),
        (m / p, ">="),
        (clip(2 - m * p), ">="),
        (Max(x, sp.log(p)), "<="),
        (sp.exp(-m * p) + x, ">="),
    ],
)
def test_a_fact_moves_the_line_the_way_that_numbers_do(line, relation):
    proof = Chain(line, of="box").using(p <= q, "why")
    assert derived(proof) == [(sp.srepr(line), relation, sp.srepr(line.subs(p, q)))]
    for small, extra, other, anything in np.random.default_rng(0).uniform(0.1, 2, (20, 4)):
        point = {p: small, q: small + extra, m: other, x: anything - 1}
        assert sp.Rel(float(line.subs(point)), float(proof.last.subs(point)), relation)


@pytest.mark.parametrize("line", [abs(p - 1), p * (1 - p), clip(p) - p, 1 / (1 - p), x * p])
def test_a_line_that_is_not_monotone_is_refused(line):
    with pytest.raises(AssertionError, match="not plainly monotone"):
        Chain(line, of="box").using(p <= q, "why")


def test_a_chain_relates_each_line_to_each_later_one():
    proof = Chain(x, of="box").using(sp.Eq(x, p), "one").at_most(2 * p, "two")
    assert [relation for _, relation, _ in derived(proof)] == ["==", "<=", "<="]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (sp.sqrt(sp.log(p) / (2 * m)), r"\sqrt{\frac{\ln p}{2 m}}"),
        (3 * q * sp.sqrt(2 * p / m), r"3 q \sqrt{\frac{2 p}{m}}"),
        (q / sp.sqrt(m), r"\frac{q}{\sqrt{m}}"),
        (names(r"\mathbb E Z") ** 2 * p, r"p \left(\mathbb E Z\right)^{2}"),
        (y - x, "y - x"),
    ],
)
def test_a_line_is_typeset_as_a_person_writes_it(line, shown):
    assert f"& {shown} " in Chain(line, of="box")._repr_mimebundle_()["text/latex"]


def test_an_enumeration_fails_on_one_bad_case_unless_a_condition_excludes_it():
    cases = [{x: 0, y: 1}, {x: 1, y: 1}, {x: 3, y: 2}]
    with pytest.raises(AssertionError, match=r"^box: x <= y fails at \{x: 3"):
        Enumeration(x <= y, cases, of="box")
    passed = Enumeration(x <= y, cases, of="box", given=[x < 3])
    assert repr(passed) == "x <= y in all 2 cases, with equality in 1"
    with pytest.raises(AssertionError, match="no case"):
        Enumeration(x <= y, cases, of="box", given=[x < 0])
