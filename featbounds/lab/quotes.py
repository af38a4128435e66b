"""Compare what a chapter's prose says with what its cells computed, without stopping the run."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

__all__ = ["NOTE", "prose"]

NOTE = "Note: the text"
QUOTED = re.compile(r"\{([-−+]?[\d.,/]+%?)\}")
_compare = True


@contextmanager
def prose() -> Iterator[Callable[..., None]]:
    """Yield `says(phrase, *values)`, which prints a note if a phrase of the text no longer fits.

    Each number in braces takes one value, which must round to it: to the nearest, or up or down
    with `rounded="up"` or `rounded="down"`. A phrase without braces takes one truth value. An
    error inside the block becomes a note too, since other settings may remove the very thing that
    a phrase is about.

    Example:
        >>> with prose() as says:
        ...     says("the floor is {0.33}, or {33%}", 1 / 3, 1 / 3)
        ...     says("the error is below the floor", 0.1 < 1 / 3)
        ...     says("the error is {0.2}", 0.1)
        Note: the text says “the error is 0.2”, but this run gives 0.1.
    """
    try:
        yield _says
    except Exception as error:
        if _compare:
            print(f"{NOTE} here is about something that this run did not produce ({error!r}).")


def compare_with_text(wanted: bool) -> None:
    """Turn the comparisons on, or turn them off with one note, for a run on the reader's data."""
    global _compare
    _compare = wanted
    if not wanted:
        print(f"{NOTE} describes the shipped data. The figures and printed numbers show yours.")


def _says(sentence: str, *values: Any, rounded: str = "nearest") -> None:
    if not _compare:
        return
    numbers = QUOTED.findall(sentence)
    if len(values) != max(len(numbers), 1):
        raise ValueError(f"{len(values)} values do not fit the braces of “{sentence}”")
    if numbers:
        fits = all(_rounds_to(*pair, rounded) for pair in zip(values, numbers, strict=True))
        found = "gives " + ", ".join(f"{float(value):.6g}" for value in values)
    elif np.asarray(values[0]).dtype == bool and np.size(values[0]):
        fits, found = bool(np.all(values[0])), "does not bear that out"
    else:
        raise ValueError(f"“{sentence}” has no number in braces, so it needs a truth value")
    if not fits:
        plain = QUOTED.sub(r"\1", sentence)
        print(f"{NOTE} says “{plain}”, but this run {found}.")


def _rounds_to(value: Any, number: str, rounded: str) -> bool:
    digits = number.replace(",", "").replace("−", "-").removesuffix("%")
    scaled = float(value) * (100 if number.endswith("%") else 1)
    half_unit = 0 if "/" in digits else 0.5 * 10 ** -len(digits.partition(".")[2])
    middle = Fraction(digits) + {"nearest": 0, "up": -half_unit, "down": half_unit}[rounded]
    return abs(scaled - middle) <= half_unit + 1e-12
