import pytest

from featbounds.lab.exercises import Case, Check

check = Check(
    Case("an ordered list", ([1, 2],), [1, 2], "Keep both."),
    Case("a reversed list", ([2, 1],), [1, 2], "Put the least first."),
)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (sorted, "Correct: 2 of 2"),
        (list, "reversed list the answer is [1 2], and yours is [2 1].\nPut the least first."),
        (list.sort, "returns nothing"),
        (min, "shape (2,), and yours ()"),
        (lambda x: x[5], "IndexError: list index out of range\nin line "),
        (lambda x: "two", "made of numbers, and yours is 'two'"),
        (print, "[1, 2]\nNot yet. The function prints, but returns nothing"),
        (lambda x: [1.00001, 2], "the answer is [1 2], and yours is [1.00001 2]"),
    ],
)
def test_a_check_says_what_is_wrong(capsys, function, message):
    check(function)
    assert message in capsys.readouterr().out


def test_a_function_cannot_change_the_cases():
    check(lambda x: x.sort() or x)
    assert check.cases[1].arguments == ([2, 1],)
