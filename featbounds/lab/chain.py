"""A check that reads like the proof: each step is verified, then shown typeset.

Symbols are named by their TeX, as the result's box writes them. A notebook stores what a check
derived with its output, and the book's build compares that with the TeX of the box.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import sympy as sp

from featbounds.lab import symbolic
from featbounds.lab._tex import tex
from featbounds.lab.symbolic import Expr

__all__ = ["Chain", "Enumeration", "names"]

RECORD = "application/vnd.featbounds.proof+json"  # the output that holds what was derived
_ROUNDING = 1e-9  # the relative difference within which an enumerated case is an equality
_NEAR_ZERO = 1e-13  # what a sum of floats may leave where the exact answer is 0
_TEX = {"==": "=", "<=": r"\le", ">=": r"\ge"}
_REVERSED = {"==": "==", "<=": ">=", ">=": "<="}

Boxes = str | Sequence[str]


def names(*texs: str, **assumptions: bool) -> Any:
    r"""A real symbol for each piece of TeX, with any further assumptions of sympy's.

    Example:
        >>> names("R(h)", r"\beta", positive=True)
        (R(h), \beta)
    """
    symbols = tuple(sp.Symbol(name, real=True, **assumptions) for name in texs)
    return symbols[0] if len(symbols) == 1 else symbols


class _Step(NamedTuple):
    relation: str
    line: Expr
    why: str
    facts: tuple[Expr, ...]  # what the step takes on trust


class _Shown:
    """What a notebook shows and stores of a check."""

    def __init__(self, of: Boxes) -> None:
        self._boxes = [of] if isinstance(of, str) else list(of)
        self._name = " and ".join(self._boxes)

    def _rows(self) -> list[str]:
        raise NotImplementedError

    def _relations(self) -> tuple[list[tuple[Expr, str, Expr]], list[Expr]]:
        """What was derived, and what was taken on trust."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        derived, facts = self._relations()
        given = [(fact.lhs, fact.rel_op, fact.rhs) for fact in facts]
        record = {"of": self._boxes, "derived": _stored(derived), "given": _stored(given)}
        rows = r" \\[4pt] ".join(self._rows())
        return {"text/latex": rf"$$\begin{{aligned}} {rows} \end{{aligned}}$$", RECORD: record}


class Chain(_Shown):
    """The steps of a proof, from `start` to the formula of the box whose label is `of`.

    Each method adds one line and its reason, raises if sympy cannot justify the step, and returns
    the chain. A step that rests on a fact from outside algebra is starred.

    Example:
        >>> import sympy as sp
        >>> P, t, variance = names("P", "t", "V", positive=True)
        >>> proof = Chain(P, of="thm-chebyshev")
        >>> _ = proof.using(P <= variance / t**2, "Markov's inequality")
        >>> proof.using(variance <= sp.Rational(1, 4), "a coin's variance")
        P
          <= V/t**2  (Markov's inequality*)
          <= 1/(4*t**2)  (a coin's variance*)
    """

    def __init__(self, start: Expr, *, of: Boxes) -> None:
        super().__init__(of)
        self._start = sp.sympify(start)
        self._steps: list[_Step] = []

    @property
    def last(self) -> Expr:
        """The chain's last line, to compare with the package or to build the next line from."""
        return self._steps[-1].line if self._steps else self._start

    def equals(self, line: Expr, why: str) -> Self:
        """Rewrite the last line. The two must be identical as algebra."""
        symbolic.identity(self.last, line, of=f"{self._name}, “{why}”")
        return self._add("==", line, why, ())

    def at_most(
        self, line: Expr, why: str, *, slack: Sequence[Expr] = (), given: Sequence[Expr] = ()
    ) -> Self:
        """Bound the last line from above, by `symbolic.inequality`."""
        symbolic.inequality(self.last, line, slack=slack, given=given, of=f"{self._name}, “{why}”")
        return self._add("<=", line, why, given)

    def at_least(
        self, line: Expr, why: str, *, slack: Sequence[Expr] = (), given: Sequence[Expr] = ()
    ) -> Self:
        """Bound the last line from below, by `symbolic.inequality`."""
        symbolic.inequality(line, self.last, slack=slack, given=given, of=f"{self._name}, “{why}”")
        return self._add(">=", line, why, given)

    def using(self, facts: Expr | Sequence[Expr], why: str) -> Self:
        """Put the right side of a fact, or of several in turn, in place of its left side.

        A fact is a definition, a choice, an assumption or an earlier result, written with
        `sympy.Eq`, `<=` or `>=`. sympy works out the new line, and whether it is larger or smaller.
        """
        facts = list(facts) if isinstance(facts, Sequence) else [facts]
        line, relations = self.last, []
        for fact in facts:
            if getattr(fact, "rel_op", None) not in _TEX:
                raise ValueError(f"a fact uses Eq, <= or >= and is left open by sympy, got {fact}")
            relation, line = self._substitute(fact, line)
            relations.append(relation)
        return self._add(self._combined(relations), line, why, facts)

    def _substitute(self, fact: Expr, line: Expr) -> tuple[str, Expr]:
        is_equation = fact.rel_op == "=="
        # Between two nonnegative ends, only the positive values matter for the slope.
        positive = not is_equation and fact.lts.is_nonnegative
        between = sp.Dummy(positive=True) if positive else sp.Dummy(real=True)
        general = line.subs(fact.lhs, between)
        if not general.has(between):
            raise AssertionError(f"{self._name}: {fact.lhs} does not occur in {line}")
        symbolic.identity(general.subs(between, fact.lhs), line, of=self._name)
        new_line = general.subs(between, fact.rhs)
        if is_equation:
            return "==", new_line
        slope = general.diff(between)
        sign = symbolic.sign_of(slope, []) or symbolic.sign_of(sp.factor(slope), [])
        if sign is None:
            raise AssertionError(f"{self._name}: {line} is not plainly monotone in {fact.lhs}")
        return (fact.rel_op if sign > 0 else _REVERSED[fact.rel_op]), new_line

    def _combined(self, relations: Iterable[str]) -> str:
        directions = set(relations) - {"=="}
        if len(directions) > 1:
            raise AssertionError(f"{self._name}: the steps point in both directions")
        return directions.pop() if directions else "=="

    def _add(self, relation: str, line: Expr, why: str, facts: Sequence[Expr]) -> Self:
        self._combined([relation, *(step.relation for step in self._steps)])
        self._steps.append(_Step(relation, sp.sympify(line), why, tuple(facts)))
        return self

    def _relations(self) -> tuple[list[tuple[Expr, str, Expr]], list[Expr]]:
        lines = [self._start, *(step.line for step in self._steps)]
        relations = [step.relation for step in self._steps]
        derived = [
            (lines[first], self._combined(relations[first:last]), lines[last])
            for last in range(len(lines))
            for first in range(last)
        ]
        return derived, [fact for step in self._steps for fact in step.facts]

    def _rows(self) -> list[str]:
        rows = [rf"& {tex(self._start)}"]
        for step in self._steps:
            star = r"^{\ast}" if step.facts else ""
            reason = rf"\text{{{step.why}}}{star}"
            rows.append(rf"& \quad {_TEX[step.relation]} {tex(step.line)} && {reason}")
        if any(step.facts for step in self._steps):
            rows.append(r"& && {}^{\ast}\text{takes a fact as given}")
        return rows

    def __repr__(self) -> str:
        steps = [
            f"  {step.relation} {step.line}  ({step.why}{'*' if step.facts else ''})"
            for step in self._steps
        ]
        return "\n".join([str(self._start), *steps])


class Enumeration(_Shown):
    """A box's formula that is not algebra, tried on every case of a finite problem.

    Args:
        claims: A relation between named symbols, or several.
        cases: The values of those symbols in each case, worked out without the formula.
        of: The label of the box, or several.
        given: The box's conditions. Cases that do not meet them are passed over.

    Example:
        >>> union, total = names("U", "T")
        >>> pairs = [({1}, {2}), ({1}, {1, 2})]
        >>> cases = [{union: len(a | b), total: len(a) + len(b)} for a, b in pairs]
        >>> Enumeration(union <= total, cases, of="lem-union-bound")
        U <= T in all 2 cases, with equality in 1
    """

    def __init__(
        self,
        claims: Expr | Sequence[Expr],
        cases: Iterable[Mapping[Expr, Any]],
        *,
        of: Boxes,
        given: Sequence[Expr] = (),
    ) -> None:
        super().__init__(of)
        self._given, kept = list(given), list(cases)
        for condition in given:
            signs = _signs(condition, kept)
            kept = [case for case, sign in zip(kept, signs, strict=True) if _fits(condition, sign)]
        if not kept:
            raise AssertionError(f"{self._name}: there is no case to try")
        claims = claims if isinstance(claims, Sequence) else [claims]
        self._verdicts = [(claim, self._verdict(claim, kept)) for claim in claims]

    def _verdict(self, claim: Expr, cases: list[Mapping[Expr, Any]]) -> str:
        signs = _signs(claim, cases)
        for case, sign in zip(cases, signs, strict=True):
            if not _fits(claim, sign):
                raise AssertionError(f"{self._name}: {claim} fails at {case}")
        verdict = f"in all {len(cases):,} cases" if len(cases) > 1 else "in the one case"
        if claim.rel_op != "==" and 0 in signs:
            verdict += f", with equality in {signs.count(0):,}"
        return verdict

    def _relations(self) -> tuple[list[tuple[Expr, str, Expr]], list[Expr]]:
        return [(claim.lhs, claim.rel_op, claim.rhs) for claim, _ in self._verdicts], self._given

    def _rows(self) -> list[str]:
        return [
            row
            for claim, verdict in self._verdicts
            for row in (rf"& {tex(claim)}", rf"& \quad \text{{{verdict}}}")
        ]

    def __repr__(self) -> str:
        return "\n".join(f"{claim} {verdict}" for claim, verdict in self._verdicts)


def _signs(relation: Expr, cases: list[Mapping[Expr, Any]]) -> list[int]:
    """The sign of the left side minus the right side in each case."""
    symbols = list(relation.free_symbols)
    both = [symbolic.exact(relation.lhs), symbolic.exact(relation.rhs)]
    sides = sp.lambdify(symbols, both, "mpmath", dummify=True)
    signs = []
    for case in cases:
        values = [int(case[s]) if s.is_integer else float(case[s]) for s in symbols]
        left, right = map(float, sides(*values))
        if math.isnan(left) or math.isnan(right):
            raise ValueError(f"{relation} is undefined at {case}")
        equal = math.isclose(left, right, rel_tol=_ROUNDING, abs_tol=_NEAR_ZERO)
        signs.append(0 if equal else 1 if left > right else -1)
    return signs


def _fits(relation: Expr, sign: int) -> bool:
    return bool(relation.func(sign, 0))


def _stored(relations: list[tuple[Expr, str, Expr]]) -> list[list[str]]:
    return [[sp.srepr(left), relation, sp.srepr(right)] for left, relation, right in relations]
