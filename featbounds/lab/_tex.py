"""TeX for a sympy expression whose symbols are named in TeX, in the order that a person writes."""

import re
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

# A name such as "\mathbb E Z" would swallow a factor or a power that followed it.
_OPEN_ENDED = re.compile(r"\\(mathbb ?\{?E|sum|prod|max|min|sup|inf|ln|operatorname).*[^)\]]$")
_GREEK = re.compile(r"\\[a-z]+$")


class _Printer(LatexPrinter):
    def _needs_brackets(self, expr: Any) -> bool:
        return not expr.is_Symbol and super()._needs_brackets(expr)

    def _helper_print_standard_power(self, expr: Any, template: str) -> str:
        name = self._settings["symbol_names"].get(expr.base)
        if name is None:
            return super()._helper_print_standard_power(expr, template)
        if _OPEN_ENDED.match(name) or re.search(r"\^(\w|\{[^{}]*\}|\\\w+)$", name):
            name = rf"\left({name}\right)"
        return template % (name, self._print(expr.exp))

    def _as_ordered_terms(self, expr: Any, order: Any = None) -> list[Any]:
        """What is added comes before what is taken away, and a leading number comes first."""
        terms = super()._as_ordered_terms(expr, order)
        return sorted(terms, key=lambda term: (term.could_extract_minus_sign(), not term.is_Number))

    def _print_Mul(self, expr: Any) -> str:
        """Write √2 √x / (2 √m) as one root, and a product of exponentials as one."""
        factors = sp.Mul.make_args(expr)
        roots = [factor for factor in factors if factor.is_Pow and abs(factor.exp) == sp.S.Half]
        powers = [factor for factor in factors if isinstance(factor, sp.exp)]
        if len(powers) > 1:
            merged = sp.exp(sum(power.exp for power in powers))
            return self._print(expr / sp.Mul(*powers) * self._named(self._print(merged)))
        if len(roots) < 2 or all(root.exp < 0 for root in roots if not root.is_number):
            return super()._print_Mul(expr)
        rest = sp.Mul(*(factor for factor in factors if factor not in roots))
        above = [root.base for root in roots if root.exp > 0 and not root.is_number]
        below = [root.base for root in roots if root.exp < 0 and not root.is_number]
        number = sp.Mul(*(root for root in roots if root.is_number)) ** 2
        if number.is_Integer and rest.as_coeff_Mul()[0].q % number == 0:
            rest, number = rest * number, 1 / number
        top, bottom = sp.fraction(number)
        inside = self._product([top, *above])
        if below or bottom != 1:
            inside = rf"\frac{{{inside}}}{{{self._product([bottom, *below])}}}"
        return self._print(rest * self._named(rf"\sqrt{{{inside}}}"))

    def _product(self, factors: list[Any]) -> str:
        return self._print(sp.Mul(*(factor for factor in factors if factor != 1), evaluate=False))

    def _named(self, name: str) -> Any:
        """A symbol that prints as the given TeX, at the end of a product."""
        symbol = sp.Symbol(f"z{len(self._settings['symbol_names']):03}")
        self._settings["symbol_names"][symbol] = name
        return symbol

    def _print_log(self, expr: Any, exp: str | None = None) -> str:
        inside = self._print(expr.args[0])
        text = rf"\ln {inside}" if expr.args[0].is_Atom else rf"\ln\left({inside}\right)"
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _print_clip(self, expr: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\operatorname{{clip}}\left({self._print(expr.args[0])}\right){power}"


def _place(symbol: Any) -> tuple[bool, bool, bool, str]:
    """Greek letters lead a product, then capitals, then other letters, then compound names."""
    name = symbol.name
    greek = bool(_GREEK.match(name))
    compound = not greek and len(name) > 1
    return bool(_OPEN_ENDED.match(name)), compound, not greek, name


def tex(expression: Any) -> str:
    """sympy prints in the order of names, so each symbol is renamed for its place."""
    symbols = sorted(expression.atoms(sp.Symbol), key=_place)
    renamed = {s: sp.Symbol(f"s{k:03}", **s.assumptions0) for k, s in enumerate(symbols)}
    names = {new: old.name for old, new in renamed.items()}
    printer = _Printer({"symbol_names": names, "inv_trig_style": "full"})
    return printer.doprint(expression.xreplace(renamed))
