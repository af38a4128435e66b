import pytest

from tools.book.content.displays import Line, lines


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"a \le b, \qquad c = d", [r"a \le b,", "c = d"]),
        (r"a = b \quad\text{for all}\quad x > 0", ["a = b", r"\text{for all}\;\; x > 0"]),
        (r"f(a, \quad b) = \frac{c \quad d}{2}", [r"f(a, \;\; b) = \frac{c \quad d}{2}"]),
        (r"\left( a \quad b \right) \leftarrow c", [r"\left( a \quad b \right) \leftarrow c"]),
        (
            r"\begin{split}\begin{aligned} a &= b \\[2pt] c &= d\end{aligned}.\end{split}",
            ["a = b", "c = d."],
        ),
        (r"A = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}", None),
        (r"\begin{aligned} a \\ b \end{aligned} = \begin{aligned} c \\ d \end{aligned}", None),
        (r"x = \begin{cases} 1 & a \\ 2 & b \end{cases} + y", None),
    ],
)
def test_a_display_is_cut_only_where_its_author_parted_it(tex, expected):
    assert [" ".join(line.tex.split()) for line in lines(tex)] == (expected or [tex])


def stripped(tex):
    return [Line(line.tex.strip(), line.continues, line.reason.strip()) for line in lines(tex)]


def test_a_chain_keeps_each_reason_with_its_step():
    rows = r"& a \\ & \quad \le b && \text{why}^{\ast} \\ & && {}^{\ast}\text{given}"
    assert stripped(rf"\begin{{aligned}} {rows} \end{{aligned}}") == [
        Line("a"),
        Line(r"\le b", continues=True, reason=r"\text{why}^{\ast}"),
        Line("", reason=r"{}^{\ast}\text{given}"),
    ]


def test_each_case_becomes_an_equation_with_its_condition():
    assert stripped(r"x = \begin{cases} 1 & k < m, \\ 2 & k > m. \end{cases}") == [
        Line("x = 1", reason="k < m,"),
        Line("x = 2", reason="k > m."),
    ]
