from fractions import Fraction

import numpy as np
import pytest

from featbounds.lab.quotes import NOTE, prose


@pytest.mark.parametrize(
    ("sentence", "fits", "misfits"),
    [
        ("it is {0.39}", 0.394, 0.396),
        ("it is {0.390}", 0.3904, 0.391),
        ("it is {12%}", 0.124, 12),
        ("it is {52,736}", 52736, 52737),
        ("it is {−0.3}", -0.3, 0.3),
        ("it is {16/125}", Fraction(80, 625), 0.1281),
        ("it is {1}", 1, np.nan),
        ("all are low", np.array([True, True]), np.array([True, False])),
    ],
)
def test_a_note_appears_only_when_the_sentence_does_not_fit(capsys, sentence, fits, misfits):
    with prose() as says:
        says(sentence, fits)
        assert capsys.readouterr().out == ""
        says(sentence, misfits)
    note = capsys.readouterr().out
    assert note.startswith(NOTE) and sentence.replace("{", "").replace("}", "") in note


@pytest.mark.parametrize(
    "arguments",
    [("no braces", 0.5), ("{1} and {2}", 1), ("{1}", 1, 2), ("of nothing", np.array([], bool))],
)
def test_a_quotation_that_compares_nothing_leaves_a_note(capsys, arguments):
    with prose() as says:
        says(*arguments)
    assert capsys.readouterr().out.startswith(NOTE)


def test_the_run_goes_on_after_an_error(capsys):
    with prose() as says:
        says("the third is {3}", [1, 2][2])
    assert "IndexError" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rounded", "fits", "misfits"), [("up", 0.381, 0.391), ("down", 0.399, 0.389)]
)
def test_a_bound_is_quoted_on_its_safe_side(capsys, rounded, fits, misfits):
    with prose() as says:
        says("it is {0.39}", fits, rounded=rounded)
        assert capsys.readouterr().out == ""
        says("it is {0.39}", misfits, rounded=rounded)
    assert capsys.readouterr().out.startswith(NOTE)
