"""What all results share: they are frozen, record their rows and print as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from html import escape
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

_LINE_WIDTH = 80
_LONGEST_WORD = 9  # letters; a longer name may be broken, so that a table fits a phone


class ReadOnly:
    """Makes the arrays of a frozen dataclass read-only, also after pickling or copying."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ReadOnly):
    """The fields that every result has.

    Attributes:
        n_rows: The number of rows used, out of the `n_total` given.
        normalize: Whether rows were scaled to unit length.
        n_groups: The number of groups, if `groups` was given.
        n_sources: The number of sources among the rows used, given or found, if some of them
            have several rows. None if each row counts as a source of its own.
        columns: The names of the columns, if they had any.
        cautions: A sentence for each trait of the rows that makes the numbers easy to misread.
    """

    n_rows: int
    n_total: int
    normalize: bool
    n_groups: int | None = None
    n_sources: int | None = None
    columns: tuple[Any, ...] | None = None
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return self._rows_used()

    def _text(self, title: str, rows: Sequence[Sequence[str]], align: str, meaning: str) -> str:
        notes = map(paragraph, [meaning, *self._cautions()])
        return "\n".join([paragraph(title), text_table(rows, align), *notes])

    def _cautions(self) -> list[str]:
        return [f"Caution: {caution}" for caution in self.cautions]

    @property
    def _new_rows(self) -> str:
        """What an error or a bound is about."""
        if self.n_groups and self.n_groups < self.n_total:
            return "a row from a new group"
        return "a row from a new source" if self.n_sources else "new rows"

    def _rows_used(self) -> str:
        def part(used: int, total: int, unit: str) -> str:
            whole = f"{total:,} {unit}"
            return whole if used == total else f"a uniform sample of {used:,} of the {whole}"

        text = part(self.n_rows, self.n_total, "rows")
        one_each = self.n_sources in (None, self.n_rows)
        if self.n_groups and self.n_groups < self.n_total:
            groups = part(self.n_sources or self.n_rows, self.n_groups, "groups")
            text = f"one row each from {groups}" if one_each else f"{text} in {groups}"
        elif self.n_sources:
            sources = f"{self.n_sources:,} sources found"
            among = f"one row each from {sources} among {self.n_total:,} rows"
            text = among if one_each else f"{text}, with {sources}"
        return text + (", scaled to unit length" if self.normalize else "")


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


def promise(head: str, error: str, rows: str, *, bound: float, delta: float, guess: float) -> str:
    """What a bound on a head's error means. `rows` is a result's `_new_rows`."""
    worse = f" That is no better than guessing, which has {error} {guess:.3f} on these rows."
    claim = f"{head} has at most this bound as its {error} on {rows}."
    return f"With {confidence(delta)}, {claim}{worse if bound >= guess else ''}"


def paragraph(text: str) -> str:
    """Wrapped text. The package's own words are ASCII, which any stream can take."""
    return fill(text.replace(" ± ", " +/- "), _LINE_WIDTH)


def text_table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Indented columns. `align` holds "<" or ">" for each."""
    rows = [[" ".join(cell.replace(" ± ", " +/- ").splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map("{:{}{}}".format, row, align, widths)) for row in rows)
    return "\n".join("  " + line.rstrip() for line in lines)


class Table(NamedTuple):
    """Text cells, for results that print as text and as HTML. The heading may be empty."""

    heading: str
    rows: Sequence[Sequence[str]]
    align: str
    header: Sequence[str] = ()

    def text(self) -> str:
        rows = [self.header, *self.rows] if self.header else self.rows
        return f"{paragraph(self.heading)}\n{text_table(rows, self.align)}".lstrip("\n")

    def html(self) -> str:
        heading = [f"<p><b>{as_html(self.heading)}</b></p>"] if self.heading else []
        header = [self._html_row(self.header, "th")] if self.header else []
        rows = [self._html_row(row, "td") for row in self.rows]
        table = '<table style="margin:0 0 1em;display:block;overflow-x:auto">'
        return "\n".join([*heading, table, *header, *rows, "</table>"])

    def _html_row(self, cells: Sequence[str], tag: str) -> str:
        parts = []
        for cell, side in zip(cells, self.align, strict=True):
            style = f"padding:0.2em min(0.7em,1vw);text-align:{'left' if side == '<' else 'right'}"
            if side == "<" and max(map(len, cell.split()), default=0) > _LONGEST_WORD:
                style += ";overflow-wrap:anywhere"
            text = as_html(cell).replace("± ", "±&nbsp;")
            parts.append(f'<{tag} style="{style}">{text}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"


def as_text(parts: Sequence[str | Table]) -> str:
    return "\n\n".join(paragraph(p) if isinstance(p, str) else p.text() for p in parts)


def as_html(text: str) -> str:
    # JupyterLab typesets whatever lies between two dollar signs in one run of text.
    return escape(text).replace("$", "<span>$</span>")
