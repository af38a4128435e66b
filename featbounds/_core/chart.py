"""The chart of a saved page: error against labelled rows, as SVG.

matplotlib's settings belong to the whole process, so it cannot draw for a page without either
obeying or changing the caller's. Here the browser sets the text, at one size on any screen.
"""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from featbounds._core.types import Array

_MOST_POINTS = 200  # of one line; a screen shows no more
_MOST_STEPS = 5  # between ticks of the error
_TICK_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


class Line(NamedTuple):
    """A curve with its entry in the legend. A single point is drawn as a dot."""

    name: str
    m: Array  # ascending
    error: Array
    colour: str
    dashes: Sequence[float] = ()  # lengths on and off, in line widths
    noise: Array | None = None  # the half-width of a band around it


class _Axes(NamedTuple):
    """Maps data to percentages of the plot's width, and of its height from the top."""

    fewest: float
    most: float
    top: float

    def x(self, m: Array | float) -> Array:
        return 100 * np.log(m / self.fewest) / math.log(self.most / self.fewest)

    def y(self, error: Array | float) -> Array:
        return 100 * (1 - np.clip(error, 0, self.top) / self.top)

    def points(self, m: Array, error: Array) -> str:
        kept = np.arange(len(m))
        if len(m) > _MOST_POINTS:
            kept = np.unique(np.geomspace(1, len(m), _MOST_POINTS).round().astype(int)) - 1
        pairs = zip(self.x(m[kept]), self.y(error[kept]), strict=True)
        return " ".join(f"{x:.2f},{y:.2f}" for x, y in pairs)


def chart(lines: Sequence[Line], quantity: str) -> str:
    """An HTML figure of the lines. `quantity` names what is on the vertical axis."""
    highest = max(line.error.max() for line in lines)
    step = next((s for s in _TICK_STEPS if highest <= _MOST_STEPS * s), _TICK_STEPS[-1])
    errors = step * np.arange(max(1, math.ceil(highest / step)) + 1)
    fewest, most = min(line.m[0] for line in lines), max(line.m[-1] for line in lines)
    axes = _Axes(fewest=fewest, most=max(most, 2 * fewest), top=errors[-1])
    legend = "".join(f"<li>{_key(line)}<span>{escape(line.name)}</span></li>" for line in lines)
    return (
        f"<figure><figcaption>{escape(quantity.capitalize())}</figcaption>\n"
        f'<svg class="plot" role="img" aria-label="{escape(quantity)} against labelled rows">\n'
        f"{_grid(axes, errors)}\n{''.join(_draw(line, axes) for line in lines)}</svg>\n"
        f'<p class="axis">Labelled rows</p><ul>{legend}</ul></figure>'
    )


def _grid(axes: _Axes, errors: Array) -> str:
    parts = []
    for error, y in zip(errors, axes.y(errors), strict=True):
        parts.append(f'<line class="grid" x2="100%" y1="{y:.2f}%" y2="{y:.2f}%"/>')
        parts.append(f'<text x="-6" y="{y:.2f}%" dy="4" text-anchor="end">{error:.3g}</text>')
    powers = [10**k for k in range(10) if axes.fewest <= 10**k <= axes.most]
    for m in powers if len(powers) > 1 else (axes.fewest, axes.most):
        x = f"{axes.x(m):.2f}%"
        parts.append(f'<line class="grid" x1="{x}" x2="{x}" y2="100%"/>')
        parts.append(f'<text x="{x}" y="100%" dy="18" text-anchor="middle">{m:,}</text>')
    return "\n".join(parts)


def _draw(line: Line, axes: _Axes) -> str:
    if len(line.m) == 1:
        x, y = axes.x(line.m[0]), axes.y(line.error[0])
        return f'<circle cx="{x:.2f}%" cy="{y:.2f}%" r="5" fill="{line.colour}"/>\n'
    band = ""
    if line.noise is not None:
        upper = axes.points(line.m, line.error + line.noise)
        lower = axes.points(line.m[::-1], (line.error - line.noise)[::-1])
        band = f'<polygon points="{upper} {lower}" fill="{line.colour}" opacity="0.15"/>'
    curve = f'<polyline points="{axes.points(line.m, line.error)}" {_stroke(line)}/>'
    return f'<svg viewBox="0 0 100 100" preserveAspectRatio="none">{band}{curve}</svg>\n'


def _key(line: Line) -> str:
    mark = f'<polyline points="0,6 32,6" {_stroke(line)}/>'
    if len(line.m) == 1:
        mark = f'<circle cx="16" cy="6" r="5" fill="{line.colour}"/>'
    return f'<svg width="32" height="12" aria-hidden="true">{mark}</svg>'


def _stroke(line: Line) -> str:
    dashes = " ".join(f"{2 * length:g}" for length in line.dashes) or "none"
    return (
        f'fill="none" stroke="{line.colour}" stroke-width="2" stroke-dasharray="{dashes}" '
        'vector-effect="non-scaling-stroke"'
    )
