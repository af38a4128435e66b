"""Tie the TeX of each proved box to what the chapter's checks derived.

A check names its symbols in the box's own TeX. Here each name is swapped for a placeholder,
latex2sympy2_extended reads what is left, and the two sides are compared as numbers.
"""

import random
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import sympy as sp
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy

from featbounds.lab.chain import RECORD
from featbounds.lab.symbolic import Max, Min, clip
from tools.checks.chapter import Box, Chapter, Fault, Faults

FORMULA = re.compile(r"\$\$(?P<display>.+?)\$\$|\$(?P<inline>[^$]+)\$", re.DOTALL)

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_RELATIONS = {"=": "==", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">="}
_REVERSED = {"==": "==", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_SPACING = re.compile(
    r"\\(begin|end)\{(aligned|gathered)\}|\\\\(\[\w+\])?|\\[,;!: ]|&|(?<![_^])\{\}"
    r"|\\(left|right|[Bb]igg?[lr]?|displaystyle)(?![A-Za-z])"
)
_SYNONYMS = {
    r"\tfrac": r"\frac",
    r"\dfrac": r"\frac",
    r"\tbinom": r"\binom",
    r"\leq": r"\le",
    r"\geq": r"\ge",
    r"\lVert": r"\|",
    r"\rVert": r"\|",
}
_BETWEEN_FORMULAS = re.compile(r"\\q?quad(?![A-Za-z])|\\text\{[^{}]*\}")
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, "^": 1}
# The parser knows no clip. The book has no use for sinh, which stands in for it on both sides.
_CLIP = r"\operatorname { c l i p }"
_READING = ConversionConfig(interpret_as_mixed_fractions=False, lowercase_symbols=False)
_POINTS = 6  # enough that |a − b| and a − b differ at one of them
_DIGITS = 30


class Relation(NamedTuple):
    left: Any
    sign: str
    right: Any


def formulas_of(box: Box) -> list[re.Match[str]]:
    """Each display, and each inline relation that holds a fraction or a root."""

    def counts(formula: re.Match[str]) -> bool:
        tokens = set(_tokens(formula["inline"] or ""))
        states_a_constant = tokens & _RELATIONS.keys() and tokens & {"/", r"\frac", r"\sqrt"}
        return bool(formula["display"] or states_a_constant)

    return [formula for formula in FORMULA.finditer(box.body) if counts(formula)]


def each_formula_is_derived(chapter: Chapter) -> Faults:
    for box in chapter.proved_boxes:
        for problem in box_problems(chapter, box):
            yield Fault(box.cell, f"the box {box.label}: {problem}")


def box_problems(chapter: Chapter, box: Box) -> Iterator[str]:
    records = [r for cell in chapter.code for r in cell.shown(RECORD) if box.label in r["of"]]
    derived = [_restored(*stored) for record in records for stored in record["derived"]]
    given = [_restored(*stored) for record in records for stored in record["given"]]
    listed = [entry["formula"] for row in chapter.rows_of(box) for entry in row.get("untied", [])]
    written = [formula["display"] or formula["inline"] for formula in formulas_of(box)]
    for tex in listed:
        if _tokens(tex) not in map(_tokens, written):
            yield f"the ledger lists ${tex}$ as untied, but the box has no such formula"
    to_tie = [tex for tex in written if _tokens(tex) not in map(_tokens, listed)]
    if to_tie and not records:
        yield f'no Chain or Enumeration has of="{box.label}"'
        return
    symbols = sp.Tuple(*(side for r in derived + given for side in (r.left, r.right)))
    names = frozenset(symbol.name for symbol in symbols.atoms(sp.Symbol))
    found = []
    for tex in to_tie:
        try:
            relations = _read(tex, names)
        except ValueError as error:
            yield f"${' '.join(tex.split())}$ cannot be read: {error}"
            continue
        for relation in relations:
            found.append(relation)
            if not any(_same(relation, other) for other in derived + given):
                yield f"it says {' '.join(map(str, relation))}, which its check does not derive"
    if found and not listed and not any(_same(r, other) for r in found for other in derived):
        yield "its check derives none of its formulas"


@cache
def _restored(left: str, sign: str, right: str) -> Relation:
    ours = {"Min": Min, "Max": Max, "clip": clip}
    return Relation(sp.sympify(left, locals=ours), sign, sp.sympify(right, locals=ours))


def _tokens(tex: str) -> list[str]:
    """What the TeX says, without its spacing, its bracket sizes or its closing punctuation."""
    tokens = _TOKEN.findall(_SPACING.sub(" ", tex).strip().rstrip(".,;"))
    return [_SYNONYMS.get(token, token) for token in tokens]


def _read(tex: str, names: frozenset[str]) -> list[Relation]:
    """The relations that a formula states, between expressions in the given names."""
    longest_first = sorted(names, key=lambda name: (-len(_tokens(name)), name))
    symbols = {_placeholder(k): sp.Symbol(name) for k, name in enumerate(longest_first)}
    relations: list[Relation] = []
    for part in filter(_tokens, _BETWEEN_FORMULAS.split(tex)):
        text = f" {' '.join(_tokens(part))} ".replace(_CLIP, r"\sinh")
        for k, name in enumerate(longest_first):
            spelt = re.escape(" ".join(_tokens(name)))
            text = re.sub(rf"(?<= ){spelt}(?= )", _placeholder(k), text)
        sides, signs = _split(_braced(text.split()))
        if not signs:
            raise ValueError("it states no relation")
        parsed = [_expression(side, symbols) for side in sides]
        relations += map(Relation, parsed, signs, parsed[1:])
    return relations


def _placeholder(number: int) -> str:
    return "name" + "".join("abcdefghij"[int(digit)] for digit in str(number))


def _braced(tokens: list[str]) -> list[str]:
    r"""Spell out shorthand such as \frac12, which the parser refuses."""
    tokens = list(tokens)
    for start in reversed(range(len(tokens))):
        place = start + 1
        for _ in range(_ARGUMENTS.get(tokens[start], 0)):
            if tokens[place : place + 1] != ["{"]:
                tokens[place : place + 1] = ["{", *tokens[place : place + 1], "}"]
            place += 1 + _depths(tokens[place:]).index(0)
    return tokens


def _depths(tokens: list[str]) -> list[int]:
    """How many braces are open after each token."""
    depths = [0]
    for token in tokens:
        depths.append(depths[-1] + (token == "{") - (token == "}"))
    return depths[1:]


def _split(tokens: list[str]) -> tuple[list[list[str]], list[str]]:
    sides: list[list[str]] = [[]]
    signs = []
    for token, depth in zip(tokens, _depths(tokens), strict=True):
        if token in _RELATIONS and depth == 0:
            signs.append(_RELATIONS[token])
            sides.append([])
        else:
            sides[-1].append(token)
    return sides, signs


def _expression(tokens: list[str], symbols: dict[str, Any]) -> Any:
    pieces = [rf"\variable{{{token}}}" if token in symbols else token for token in tokens]
    text = "".join(
        f"{piece} " if re.fullmatch(r"\\[A-Za-z]+", piece) else piece for piece in pieces
    )
    shown = " ".join(str(symbols.get(token, token)) for token in tokens)
    expression = _parsed(text)
    if not isinstance(expression, sp.Expr):
        raise ValueError(f"“{shown}” is not algebra in the check's names")
    if unknown := sorted({s.name for s in expression.atoms(sp.Symbol)} - symbols.keys()):
        raise ValueError(f"in “{shown}”, the check has no name for {', '.join(unknown)}")
    with sp.evaluate(False):
        return expression.xreplace({s: symbols[s.name] for s in expression.atoms(sp.Symbol)})


@cache
def _parsed(text: str) -> Any:
    try:
        return latex2sympy(text, normalization_config=None, conversion_config=_READING)
    except Exception:  # the parser raises nothing more specific
        return None


def _same(written: Relation, derived: Relation) -> bool:
    turned = Relation(derived.right, _REVERSED[derived.sign], derived.left)
    return any(
        written.sign == sign and _equal(written.left, left) and _equal(written.right, right)
        for left, sign, right in (derived, turned)
    )


def _equal(one: Any, other: Any) -> bool:
    return all(
        abs(a - b) <= 1e-12 * max(abs(a), abs(b))
        for a, b in zip(_values(one), _values(other), strict=True)
    )


@cache
def _values(expression: Any) -> list[complex]:
    """The expression at a few points between 0 and 1, which depend on the symbols' names alone."""
    smooth = _smoothed(expression)
    values = []
    for k in range(_POINTS):
        point = {
            symbol: sp.Float(random.Random(f"{k} {symbol.name}").uniform(0.1, 0.9), _DIGITS)
            for symbol in smooth.free_symbols
        }
        value = smooth.xreplace(point).evalf(_DIGITS)
        values.append(complex(value) if value.is_finite and value.is_number else complex("nan"))
    return values


def _smoothed(node: Any) -> Any:
    """Replace each function that is flat somewhere, or needs whole numbers, by one that is not.

    At any point, the value then depends on every constant in the expression.
    """
    if isinstance(node, sp.Sum):
        parts = [_smoothed(part) for part in (node.function, *sp.flatten(node.limits))]
        return sp.sin(sum(weight * part for weight, part in enumerate(parts, 1)))
    parts = [_smoothed(part) for part in node.args]
    if isinstance(node, clip | sp.sinh):
        return sp.sin(parts[0] + 1) + 2
    if isinstance(node, Min | sp.Min):
        return sum(map(sp.sin, parts))
    if isinstance(node, Max | sp.Max):
        return sum(sp.sin(part + 1) for part in parts)
    if isinstance(node, sp.floor | sp.ceiling):
        return sp.sin(parts[0] + (2 if isinstance(node, sp.floor) else 3))
    if node.is_Symbol:
        return sp.Symbol(node.name)
    return node.func(*parts) if parts else node
