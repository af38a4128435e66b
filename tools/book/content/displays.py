r"""Cut a displayed formula into lines, for a screen or a page on which it does not fit whole.

The cuts are those that the author made: between rows, and at `\quad` between statements. To break
one such line further is left to MathJax and TeX.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\\\(?:\[[\w.-]+\])?|\\[a-zA-Z]+|\\.|.", re.DOTALL)
OPENS = re.compile(r"\{|\\left|\\begin\{.*")
CLOSES = re.compile(r"\}|\\right|\\end\{.*")
ROWS = re.compile(
    r"\s*(?:\\displaystyle\s*)?\\begin\{(split|aligned|gathered|align\*?|gather\*?)\}"
    r"(?P<rows>.*)\\end\{\1\}(?P<stop>[\s.,;]*)",
    re.DOTALL,
)
ROW_END = r"\\\\.*"
CASES = re.compile(
    r"(?P<left>.*=)(?:\\;|\s)*\\begin\{cases\}(?P<rows>.*)\\end\{cases\}[\s.,]*",
    re.DOTALL,
)
# Words or a lone sign, such as "for all" or an arrow, which belong with what follows them.
LINKING = re.compile(r"\\text\{[^{}]*\}|\\(?:iff|implies|Long\w+arrow|Rightarrow)")
REASON = re.compile(r"(?:\\q?quad|\s)*((?:\{\}\S*?)?\\text.*)", re.DOTALL)  # it may follow a mark


class Line(NamedTuple):
    tex: str
    continues: bool = False  # it has no left side of its own
    reason: str = ""  # the TeX of the words in a chain's last column, or of a case's condition


def _depths(tex: str) -> Iterator[tuple[str, int]]:
    """Each token, and how many groups are open after it."""
    depth = 0
    for token in TOKEN.findall(tex):
        depth += bool(OPENS.fullmatch(token)) - bool(CLOSES.fullmatch(token))
        yield token, depth


def _split(tex: str, separator: str) -> list[str]:
    """The parts between the separators that stand in no group."""
    parts = [""]
    for token, depth in _depths(tex):
        if depth == 0 and re.fullmatch(separator, token):
            parts.append("")
        else:
            parts[-1] += token
    return [part.lstrip() if part.strip() else "" for part in parts]


def _rows(tex: str) -> str:
    """The formula without the environments that only stack its rows."""
    while whole := ROWS.fullmatch(tex):
        if any(depth < 0 for _, depth in _depths(whole["rows"])):
            break  # two environments, side by side
        tex = whole["rows"] + whole["stop"]
    return tex


def _statements(tex: str) -> list[str]:
    statements: list[str] = []
    unfinished = False
    for part in filter(None, _split(tex, r"\\q?quad")):
        if unfinished:
            statements[-1] += rf"\;\; {part}"
        else:
            statements.append(part)
        last = statements[-1]
        in_brackets = len(re.findall(r"[(\[]|\\\{", last)) > len(re.findall(r"[)\]]|\\\}", last))
        unfinished = in_brackets or bool(LINKING.fullmatch(part.strip()))
    return statements


def _cases(statement: str) -> list[Line]:
    """If the whole right side is by cases, an equation for each case, with its condition."""
    whole = CASES.fullmatch(statement)
    if not whole or any(depth < 0 for _, depth in _depths(whole["rows"])):
        return [Line(statement)]
    rows = [_split(row, "&") for row in _split(whole["rows"], ROW_END) if row]
    return [Line(f"{whole['left']} {value}", reason=" ".join(rest)) for value, *rest in rows]


def lines(tex: str) -> list[Line]:
    """The lines of a display, of which there is one if its author made no cut."""
    found: list[Line] = []
    for row in _split(_rows(tex), ROW_END):
        cells = _split(row, "&")
        reason = REASON.fullmatch(cells[-1]) if len(cells) > 2 and not cells[-2] else None
        if reason:
            del cells[-2:]
        sides = [" ".join(cells[k : k + 2]) for k in range(0, len(cells), 2)]
        statements = [statement for pair in sides for statement in _statements(pair)]
        parts = [line for statement in statements for line in _cases(statement)]
        if parts and found and not cells[0]:
            parts[0] = parts[0]._replace(continues=True)
        if reason and parts and not parts[-1].reason:
            parts[-1] = parts[-1]._replace(reason=reason[1])
        elif reason:
            parts.append(Line("", reason=reason[1]))
        found += parts
    return found
