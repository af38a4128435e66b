"""What all results share: they are frozen, record their rows and print as text."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from html import escape
from io import BytesIO
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from featbounds._core.figures import drawing

FORMAT_VERSION = 1  # of saved JSON: it rises when a key is removed or changes its meaning
ORIGIN = "n_rows n_total n_groups normalize"
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>featbounds</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<main style="font-family:sans-serif;max-width:46em;margin:2em auto;padding:0 1em">{}
<img alt="Error against labelled rows" style="width:100%" src="data:image/png;base64,{}"></main>"""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The fields that every result has.

    Attributes:
        n_rows: The number of rows used, out of the `n_total` given.
        normalize: Whether rows were scaled to unit length.
        n_groups: The number of groups, if `groups` was given.
        columns: The names of the columns, if they had any.
        cautions: A sentence for each trait of the rows that makes the numbers easy to misread.
    """

    n_rows: int
    n_total: int
    normalize: bool
    n_groups: int | None = None
    columns: tuple[Any, ...] | None = None
    cautions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return self._rows_used()

    def _text(self, title: str, rows: Sequence[Sequence[str]], align: str, meaning: str) -> str:
        notes = map(paragraph, [meaning, *self._cautions()])
        return "\n".join([paragraph(title), text_table(rows, align), *notes])

    def _cautions(self) -> list[str]:
        return [f"Caution: {caution}" for caution in self.cautions]

    def _rows_used(self) -> str:
        total, unit = self.n_groups or self.n_total, "groups" if self.n_groups else "rows"
        text = f"{total:,} {unit}"
        if self.n_rows < total:
            text = f"a uniform sample of {self.n_rows:,} of the {text}"
        text = f"one row each from {text}" if self.n_groups else text
        return text + (", scaled to unit length" if self.normalize else "")


class Summary(Result):
    """A result that also shows as HTML and can be saved."""

    to_dict: Callable[..., dict[str, Any]]
    plot: Callable[..., Any]
    _parts: Callable[..., list["str | Table"]]

    def save(self, path: str | Path) -> None:
        """Write one self-contained page (.html), or `to_dict()` with a `format_version` (.json)."""
        suffix, image = Path(path).suffix.lower(), BytesIO()
        if suffix == ".json":
            text = json.dumps({"format_version": FORMAT_VERSION, **self.to_dict()}, indent=1)
        elif suffix in (".html", ".htm"):
            with drawing(detached=True) as ax:
                self.plot(ax).figure.savefig(image, format="png")
            text = _PAGE.format(self._repr_html_(), b64encode(image.getvalue()).decode())
        else:
            raise ValueError(f"path must end in .html or .json, got {str(path)!r}")
        Path(path).write_text(text + "\n", encoding="utf-8")

    def __str__(self) -> str:
        return as_text([*self._parts(), *self._cautions()])

    def _repr_html_(self) -> str:
        parts = [*self._parts(), *self._cautions()]
        body = "\n".join(f"<p>{_html(p)}</p>" if isinstance(p, str) else p.html() for p in parts)
        return f'<div class="featbounds tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def pick(result: Any, names: str, **more: Any) -> dict[str, Any]:
    """The attributes with these space-separated names, and more entries."""
    return {name: getattr(result, name) for name in names.split()} | more


def counted(number: int | np.integer, noun: str) -> str:
    """Such as "1 label" or "2,000 classes"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def round_up(bound: float) -> str:
    """An upper bound to three decimals, rounded so that it stays true."""
    return f"{np.ceil(bound * 1000) / 1000:.3f}"


def confidence(delta: float) -> str:
    """1 - δ in words, rounded down so that a guarantee stays true."""
    percent = Context(4, ROUND_FLOOR).create_decimal(f"{100 * (1 - delta):.13g}")
    return f"{float(percent):g}% confidence"


def promise(head: str, error: str, bound: float, delta: float, guess: float) -> str:
    """What a bound on a head's error means."""
    worse = f" That is no better than guessing, which has {error} {guess:.3f} on these rows."
    claim = f"{head} has at most this bound as its {error} on new rows from the same source."
    return f"With {confidence(delta)}, {claim}{worse if bound >= guess else ''}"


def paragraph(text: str) -> str:
    """Wrapped text. The package's own words are ASCII, which any stream can take."""
    return fill(text.replace(" ± ", " +/- "), 80)


def text_table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Indented columns. `align` holds "<" or ">" for each."""
    rows = [[" ".join(cell.replace(" ± ", " +/- ").splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map("{:{}{}}".format, row, align, widths)) for row in rows)
    return "\n".join("  " + line.rstrip() for line in lines)


class Table(NamedTuple):
    """Text cells under a heading, for results that print as text and as HTML."""

    heading: str
    rows: Sequence[Sequence[str]]
    align: str
    header: Sequence[str] = ()

    def text(self) -> str:
        rows = [self.header, *self.rows] if self.header else self.rows
        return f"{paragraph(self.heading)}\n{text_table(rows, self.align)}"

    def html(self) -> str:
        sides = ["left" if a == "<" else "right" for a in self.align]
        th = '<th style="text-align:{};padding:0.15em 0.6em">{}</th>'
        td = '<td style="text-align:{};white-space:{};padding:0.15em 0.6em">{}</td>'
        lines = [map(th.format, sides, map(_html, self.header))] if self.header else []
        wraps = ["normal" if a == "<" else "nowrap" for a in self.align]  # keeps "1 ± 2" whole
        lines += [map(td.format, sides, wraps, map(_html, row)) for row in self.rows]
        rows = (f"<tr>{''.join(line)}</tr>" for line in lines)
        heading = f'<p style="margin-bottom:0.2em"><b>{_html(self.heading)}</b></p>'
        table = '<table style="margin:0 0 1em;display:block;overflow-x:auto">'
        return "\n".join([heading, table, *rows, "</table>"])


def as_text(parts: Sequence[str | Table]) -> str:
    return "\n\n".join(paragraph(p) if isinstance(p, str) else p.text() for p in parts)


def _html(text: str) -> str:
    # JupyterLab typesets whatever lies between two dollar signs in one run of text.
    return escape(text).replace("$", "<span>$</span>")


def plain(value: Any) -> Any:
    """The value as JSON holds it: lists, plain numbers, None for NaN, and otherwise text."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not np.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
