"""Checks for the exercises in which the reader fills in a function."""

from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from io import StringIO
from traceback import extract_tb
from typing import Any

import numpy as np

__all__ = ["Case", "Check"]


@dataclass(frozen=True)
class Case:
    """One call with a known answer.

    Attributes:
        about: The input in words, to follow "For".
        arguments: What the reader's function is called with.
        expected: The right answer, a number or an array.
        hint: What has most likely gone wrong if this is the first case to fail.
        tolerance: The error allowed, both absolute and relative.
    """

    about: str
    arguments: tuple[Any, ...]
    expected: Any
    hint: str
    tolerance: float = 1e-6


class Check:
    """Try a function on some cases in turn, and say what is wrong with the first that fails.

    Example:
        >>> check = Check(Case("a negative number", (-2,), 2, "Drop the sign."))
        >>> check(lambda x: x)
        Not yet. For a negative number the answer is 2, and yours is -2.
        Drop the sign.
        >>> check(abs)
        Correct: 1 of 1 cases pass.
    """

    def __init__(self, first: Case, *others: Case) -> None:
        self.cases = (first, *others)

    def __call__(self, function: Callable[..., Any]) -> None:
        for case in self.cases:
            if fault := _fault(function, case):
                print(f"Not yet. {fault}")
                return
        print(f"Correct: {len(self.cases)} of {len(self.cases)} cases pass.")


def _fault(function: Callable[..., Any], case: Case) -> str | None:
    expected = np.asarray(case.expected, dtype=float)
    try:
        with redirect_stdout(StringIO()) as printed:
            returned = function(*deepcopy(case.arguments))
    except Exception as error:
        return f"For {case.about} your function raises {_described(error, function)}"
    finally:
        print(printed.getvalue(), end="")
    if returned is None and printed.getvalue():
        return "The function prints, but returns nothing: end it with `return` and the answer."
    if returned is None or returned is ...:
        return "The function returns nothing: put your code in place of the dots."
    try:
        found = np.asarray(returned, dtype=float)
    except (TypeError, ValueError):
        return f"For {case.about} the answer is made of numbers, and yours is {returned!r}."
    if found.shape != expected.shape:
        return f"For {case.about} the answer has shape {expected.shape}, and yours {found.shape}."
    if np.allclose(found, expected, rtol=case.tolerance, atol=case.tolerance):
        return None
    right, yours = _told_apart(expected, found)
    return f"For {case.about} the answer is {right}, and yours is {yours}.\n{case.hint}"


def _described(error: Exception, function: Callable[..., Any]) -> str:
    """The error, and the last line of the reader's own cell that it passed through."""
    cell = getattr(getattr(function, "__code__", None), "co_filename", None)
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename == cell]
    where = f"\nin line {frames[-1].lineno}: {frames[-1].line}" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def _told_apart(expected: np.ndarray, found: np.ndarray) -> tuple[str, str]:
    """Both answers, with the fewest digits from four upwards that show a difference."""
    for digits in range(4, 18):
        formatter: Any = {"float": f"{{:.{digits}g}}".format}
        right, yours = (np.array2string(a, formatter=formatter) for a in (expected, found))
        if right != yours:
            break
    return right, yours
