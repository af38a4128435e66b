"""Small wrong versions of a formula, one change each."""

import ast
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")

OPPOSITE: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE},
}
# Defaults, indices, loops' ranges, messages and options are no part of a formula.
IGNORED = {"slice", "iter", "exc", "msg", "annotation", "returns", "decorator_list"}
OPTIONS = {"axis", "least", "size", "dtype"}

TEX_OPPOSITE = {r"\le": r"\ge", r"\ge": r"\le", "<": ">", ">": "<", "=": r"\le", "+": "-", "-": "+"}
TEX_PART = re.compile(r"\\\\\[\w+\]|\\text\{[^{}]*\}|\\[A-Za-z]+|.", re.DOTALL)


class Mutant(NamedTuple):
    """A copy of some code with one change, and that change in words."""

    change: str
    tree: ast.Module


def mutants(tree: ast.Module, within: list[ast.AST]) -> Iterator[Mutant]:
    """Each change to a constant, root, operator or inequality inside the given nodes of a tree."""
    seen: dict[str, int] = {}
    for parent, node in (pair for top in within for pair in _formula_nodes(top)):
        for wrong in _wrong_versions(node):
            shown = parent if isinstance(node, ast.Constant) else node
            before, after = ast.unparse(shown), ast.unparse(_replaced(shown, node, wrong))
            change = f"{before} → {after}"
            seen[change] = seen.get(change, 0) + 1
            again = f" (occurrence {seen[change]})" if seen[change] > 1 else ""
            mutated = ast.fix_missing_locations(_replaced(tree, node, wrong))
            yield Mutant(change + again, mutated)


def tex_mutants(tex: str) -> Iterator[tuple[str, str]]:
    """Each change to a digit, root, sign or relation of some TeX: in words, and the new TeX."""
    for part in TEX_PART.finditer(tex):
        if part[0].isdigit():
            wrong = str((int(part[0]) + 1) % 10)
        elif part[0] == r"\sqrt":
            wrong = " "
        elif part[0] in TEX_OPPOSITE:
            wrong = f"{TEX_OPPOSITE[part[0]]} "
        else:
            continue
        before, after = tex[: part.start()], tex[part.end() :]
        change = f"{before[-20:]}[{part[0]} → {wrong.strip()}]{after[:20]}"
        yield " ".join(change.split()), before + wrong + after


def _replaced(tree: T, old: ast.AST, new: ast.AST) -> T:
    return copy.deepcopy(tree, {id(old): new})


def _formula_nodes(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    for name, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) and name not in IGNORED else [value]:
            option = isinstance(node, ast.keyword) and node.arg in OPTIONS
            skipped = name in IGNORED or option or isinstance(node, ast.arguments | ast.JoinedStr)
            if isinstance(node, ast.AST) and not skipped:
                yield parent, node
                yield from _formula_nodes(node)


def _wrong_versions(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.Constant(value=bool()):
            return []
        case ast.Constant(value=int(n)):
            return [ast.Constant(n + 1), ast.parse(str(n - 1), mode="eval").body]
        case ast.Constant(value=float(x)):
            return [ast.Constant(2 * x or 1.0), ast.parse(str(x / 2 or -1.0), mode="eval").body]
        case ast.BinOp(left, op, right) if type(op) in OPPOSITE:
            return [ast.BinOp(left, OPPOSITE[type(op)](), right)]
        case ast.Compare(left, [op], others) if type(op) in OPPOSITE:
            return [ast.Compare(left, [OPPOSITE[type(op)]()], others)]
        case ast.Call(func, [inside]) if ast.unparse(func).split(".")[-1] == "sqrt":
            return [inside]
    return []
