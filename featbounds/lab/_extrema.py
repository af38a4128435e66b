"""Min, Max and clip for proofs. sympy's own drop arguments that matter when they are nested."""

from typing import Any

import sympy as sp
from sympy.core.logic import fuzzy_and, fuzzy_or


class _Increasing(sp.Function):
    """A function that never falls as an argument grows. Of its slope, only that sign is known."""

    def fdiff(self, argindex: int = 1) -> Any:
        return sp.Dummy("slope", nonnegative=True)

    def _eval_is_real(self) -> bool | None:
        return fuzzy_and(argument.is_real for argument in self.args) or None

    def _eval_evalf(self, precision: int) -> Any:
        return self.func(*(argument._evalf(precision) for argument in self.args))


class _Extremum(_Increasing):
    """Drops an argument only if another is known to beat it."""

    sign: int

    @classmethod
    def eval(cls, *arguments: Any) -> Any:
        kept: list[Any] = []
        for new in sp.ordered(arguments):
            if not any(cls._beats(old, new) for old in kept):
                kept = [*(old for old in kept if not cls._beats(new, old)), new]
        if len(kept) == 1:
            return kept[0]
        return None if tuple(kept) == arguments else cls(*kept, evaluate=False)

    @classmethod
    def _beats(cls, one: Any, other: Any) -> bool:
        return bool((cls.sign * (one - other)).is_extended_nonnegative)

    def _eval_is_extended_nonnegative(self) -> bool | None:
        combine = fuzzy_or if self.sign > 0 else fuzzy_and
        return self.is_real and combine(argument.is_nonnegative for argument in self.args)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        inside = ", ".join(map(printer._print, self.args))
        power = f"^{{{exp}}}" if exp else ""
        return rf"\{type(self).__name__.lower()}\left({inside}\right){power}"


class Min(_Extremum):
    """The least of some real expressions."""

    sign = -1


class Max(_Extremum):
    """The greatest of some real expressions."""

    sign = 1


class clip(_Increasing):
    """min(1, max(0, t)), under the name that the book gives it."""

    @classmethod
    def eval(cls, t: Any) -> Any:
        return Min(1, Max(0, t)) if t.is_number else None

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return self.is_real


def unevaluated(expression: Any) -> Any:
    """Put Min and Max in place of sympy's and of clip, from the outside in.

    In that order sympy rebuilds none of its own.
    """
    if not expression.has(sp.Min, sp.Max, clip):
        return expression
    if isinstance(expression, sp.MatrixBase):
        return expression.applyfunc(unevaluated)
    arguments = [unevaluated(argument) for argument in expression.args]
    if isinstance(expression, clip):
        return Min(1, Max(0, *arguments))
    return {sp.Min: Min, sp.Max: Max}.get(expression.func, expression.func)(*arguments)
