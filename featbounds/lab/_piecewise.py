"""The least value of a piecewise linear expression, by exact linear programs."""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy.solvers.simplex import UnboundedLPError, linprog

from featbounds.lab._extrema import Max, Min

Expr = Any
Point = dict[Expr, Expr]

_KINKS = (Min, Max, sp.Abs)


def why_negative(expression: Expr, known: list[Expr]) -> str | None:
    """How `expression` can be negative while each of `known` is at least 0. None if it cannot.

    Each nonlinear term counts as one more unknown, of which only the sign is known. That can
    lose a proof, but never makes a false one.
    """
    unknowns: dict[Expr, Expr] = {}
    objective = _linear(expression, unknowns)
    region = [-_linear(side, unknowns) for side in known]
    region += [-unknown for term, unknown in unknowns.items() if term.is_nonnegative]
    pieces = list(_pieces(objective, region, list(unknowns.values())))
    if not pieces:
        return "no point satisfies what is given, so the claim says nothing"
    for piece, its_region, start in pieces:
        try:
            least, point = _minimum(piece, its_region, start)
        except UnboundedLPError:
            return f"the claim fails without limit, with {list(unknowns)} as the unknowns"
        if least < 0:
            values = {term: point[unknown] for term, unknown in unknowns.items()}
            return f"the claim fails by {-least} at {values}"
    return None


def _linear(expression: Expr, unknowns: dict[Expr, Expr]) -> Expr:
    """The expression with a real unknown for each term that is no number, Min, Max or Abs."""
    terms = []
    for term in sp.Add.make_args(sp.expand(expression)):
        number, rest = term.as_coeff_Mul(rational=True)
        scale, kink = rest.as_independent(*_KINKS, as_Add=False)
        if rest == 1:
            terms.append(number)
        elif isinstance(kink, _KINKS) and scale.is_nonnegative:
            inside = [_linear(scale * argument, unknowns) for argument in kink.args]
            terms.append(number * kink.func(*inside))
        elif rest.is_real:
            terms.append(number * unknowns.setdefault(rest, sp.Dummy(real=True)))
        else:
            raise ValueError(f"{rest} is not known to be real: declare its symbols real")
    return sp.Add(*terms)


def _pieces(
    expression: Expr, region: list[Expr], symbols: list[Expr]
) -> Iterator[tuple[Expr, list[Expr], Point]]:
    """Split on the innermost Min, Max or Abs until what is left is linear.

    A region is a list of expressions that are ≤ 0 in it. Each piece comes with one of its points.
    """
    start = _some_point(region, symbols)
    if start is None:
        return
    kink = next((e for e in sp.postorder_traversal(expression) if isinstance(e, _KINKS)), None)
    if kink is None:
        yield expression, region, start
        return
    options = (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args
    sign = -1 if isinstance(kink, Min) else 1
    for winner in options:
        wins = [sign * (other - winner) for other in options if other != winner]
        yield from _pieces(expression.xreplace({kink: winner}), region + wins, symbols)


def _some_point(region: list[Expr], symbols: list[Expr]) -> Point | None:
    """Relax every constraint by one amount, and see whether that amount can fall to zero."""
    excess, origin = sp.Dummy(), dict.fromkeys(symbols, sp.S.Zero)
    start = {**origin, excess: max([sp.S.Zero, *(side.xreplace(origin) for side in region)])}
    least, point = _minimum(excess, [-excess, *(side - excess for side in region)], start)
    return {symbol: point[symbol] for symbol in symbols} if least == 0 else None


def _minimum(objective: Expr, region: list[Expr], start: Point) -> tuple[Expr, Point]:
    """An exact linear program, solved from a point of the region.

    sympy's own search for a first point can cycle, and then calls a region empty when it is not.
    That would silently skip a case, so it is never asked to search.
    """
    symbols = list(start)
    rows = [sp.expand(side) for side in (objective, sp.S.Zero, *region)]
    matrix, _ = sp.linear_eq_to_matrix(rows, symbols)
    steps = matrix.row_join(-matrix)  # a free step is the difference of two nonnegative ones
    room = sp.Matrix([-side.xreplace(start) for side in rows[1:]])
    change, step = linprog(steps[0, :], steps[1:, :], room)
    point = {s: start[s] + step[k] - step[k + len(symbols)] for k, s in enumerate(symbols)}
    return objective.xreplace(start) + change, point
