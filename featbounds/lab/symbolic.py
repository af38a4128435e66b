"""Provers for single steps of algebra. Each raises AssertionError unless it can prove the claim.

The argument `of` names the result that a claim belongs to, for the error's message. To show a
proof's steps to the reader, use `featbounds.lab.chain`, which calls these.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from featbounds.lab._extrema import Max, Min, clip, unevaluated
from featbounds.lab._piecewise import why_negative

__all__ = ["Max", "Min", "agrees", "clip", "identity", "inequality"]

Expr = Any  # a sympy expression, matrix or relation, or an exact number


def identity(left: Expr, right: Expr, *, of: str = "") -> None:
    """Prove left = right by simplifying the difference to zero. Matrices are allowed.

    Example:
        >>> import sympy as sp
        >>> a, b = sp.symbols("a b")
        >>> identity((a + b) * (a - b), a**2 - b**2)
    """
    difference = sp.simplify(sp.expand((exact(left) - exact(right)).doit()))
    if not (difference.is_zero_matrix if difference.is_Matrix else difference.is_zero):
        raise _failure(of, f"the two sides differ by {difference}")


def inequality(
    smaller: Expr,
    larger: Expr,
    *,
    slack: Sequence[Expr] = (),
    given: Sequence[Expr] = (),
    of: str = "",
) -> None:
    """Prove smaller ≤ larger wherever the relations in `given` hold.

    With `slack`, the difference must be the sum of those terms, each nonnegative on its face.
    Without it, the difference is factored. If that does not show its sign, it is split at each
    Min, Max, clip and Abs, and an exact linear program settles each piece. Nest this module's
    `Min` and `Max`, since sympy's own can lose an argument before the claim arrives here.

    Example:
        >>> import sympy as sp
        >>> a, b = sp.symbols("a b", real=True)
        >>> inequality(2 * a * b, a**2 + b**2, slack=[(a - b) ** 2])
        >>> inequality(abs(a + b), abs(a) + abs(b))
        >>> inequality(a**2, a, slack=[a * (1 - a)], given=[a >= 0, a <= 1])
    """
    smaller, larger = exact(smaller), exact(larger)
    known = [side for relation in given for side in _as_nonnegative(exact(relation))]
    if smaller.is_real is False or not (given or smaller.is_real or larger.is_real):
        raise ValueError(f"{smaller} is not known to be real: declare its symbols real or positive")
    if slack:
        identity(larger - smaller, sp.Add(*map(exact, slack)), of=of)
        for term in map(exact, slack):
            if sign_of(term, known) != 1:
                raise _failure(of, f"the term {term} is not known to be nonnegative")
    elif sign_of(sp.factor(larger - smaller), []) != 1 and (
        reason := why_negative(larger - smaller, known)
    ):
        raise _failure(of, reason)


def agrees(
    formula: Expr,
    function: Callable[..., Any],
    ranges: Mapping[Expr, tuple[float, float]],
    *,
    of: str = "",
) -> None:
    """Check that a function computes a formula, at 25 seeded random points.

    Args:
        formula: The expression that a proof arrived at.
        function: Takes one number for each symbol of `ranges`, in that order.
        ranges: The least and greatest value of each symbol. An integer symbol gets integers.
        of: The result's name.

    Example:
        >>> import numpy as np, sympy as sp
        >>> t = sp.symbols("t", positive=True)
        >>> agrees(sp.sqrt(t), np.sqrt, {t: (0, 9)})
    """
    formula, rng = exact(formula), np.random.default_rng(0)
    for _ in range(25):
        point = {
            s: int(rng.integers(int(low), int(high) + 1))
            if s.is_integer
            else rng.uniform(low, high)
            for s, (low, high) in ranges.items()
        }
        expected, found = float(formula.subs(point).doit()), float(function(*point.values()))
        if not np.isclose(found, expected, rtol=1e-7, atol=1e-12):
            raise _failure(of, f"the code gives {found} and the formula {expected} at {point}")


def exact(value: Expr) -> Expr:
    """The value as a sympy object with no float in it, and with this module's Min and Max."""
    expression = sp.sympify(value, strict=not isinstance(value, sp.MatrixBase))
    if expression.has(sp.Float):
        raise ValueError(f"{expression} holds a float; use sympy.Rational")
    return unevaluated(expression)


def sign_of(term: Expr, known: Sequence[Expr]) -> int | None:
    """1 if a term is plainly ≥ 0, and -1 if plainly ≤ 0, where each of `known` is ≥ 0."""
    for sign in (1, -1):
        beyond_known = (sp.expand(sign * term - side) for side in known)
        if (sign * term).is_nonnegative or any(rest.is_nonnegative for rest in beyond_known):
            return sign
    if not (term.is_Mul or term.is_Add or term.is_Pow):
        return None
    signs = [sign_of(part, known) for part in term.args]
    if term.is_Mul and None not in signs:
        return -1 if signs.count(-1) % 2 else 1
    if term.is_Add and len(set(signs)) == 1:
        return signs[0]
    if term.is_Pow and signs[0] == 1 and term.exp.is_real:
        return 1
    if term.is_Pow and signs[0] == -1 and term.exp.is_Integer:
        return -1 if term.exp.is_odd else 1
    return None


def _failure(result: str, reason: str) -> AssertionError:
    return AssertionError(f"{result}: {reason}" if result else reason)


def _as_nonnegative(relation: Expr) -> list[Expr]:
    if isinstance(relation, sp.Eq):
        return [relation.lhs - relation.rhs, relation.rhs - relation.lhs]
    if getattr(relation, "rel_op", None) in ("<", "<=", ">", ">="):
        return [relation.gts - relation.lts]
    raise ValueError(f"each thing given must be a relation that sympy leaves open, got {relation}")
