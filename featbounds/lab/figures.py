"""The book's figure style, what a notebook stores with a figure, and a slider."""

import base64
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, TypeVar

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from featbounds._core.figures import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PURPLE,
    RED,
    SKY,
    STYLE,
)
from featbounds._core.progress import show_progress
from featbounds.lab import plotted

__all__ = [
    "BLACK",
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PALETTE",
    "PURPLE",
    "RED",
    "SKY",
    "Slider",
    "slider",
    "use_book_style",
]

T = TypeVar("T")

PLOTTED, VECTORS = "plotted", "vectors"  # keys in the metadata of a figure's output
EXPORT = "FEATBOUNDS_EXPORT_FIGURES"  # if this variable is set, outputs carry PDF and SVG too

_ON_INPUT = (
    "const frames = this.closest('.slider').querySelectorAll('.slider-frame');"
    "frames.forEach((frame, i) => frame.hidden = i != this.value);"
    "this.setAttribute('aria-valuetext', frames[this.value].textContent)"
)


def use_book_style() -> None:
    """Set the figure style, and make a notebook's outputs fit for regression tests.

    Each figure's output then holds the numbers that it plots. Progress bars are turned off,
    since their timings cannot be compared.
    """
    plt.close(plt.figure())  # a notebook's backend resets some settings when it starts
    plt.rcParams.update(STYLE)
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it frets over the fonts' dates
    show_progress(False)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.display_formatter.mimebundle_formatter.for_type(Figure, _bundle)


def _bundle(figure: Figure) -> tuple[dict[str, Any], dict[str, Any]]:
    metadata: dict[str, Any] = {PLOTTED: plotted.record(figure)}
    if os.environ.get(EXPORT):
        metadata[VECTORS] = _vectors(figure)
    return {}, metadata


def _saved(figure: Figure, **options: Any) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, **options)
    return buffer.getvalue()


def _vectors(figure: Figure, suffix: str = "", **options: Any) -> dict[str, str]:
    """The figure's PDF and SVG files in base64, by the ending of their names."""
    return {
        f"{suffix}.{kind}": base64.b64encode(
            _saved(figure, format=kind, dpi=300, metadata={date: None}, **options)
        ).decode()
        for kind, date in (("pdf", "CreationDate"), ("svg", "Date"))
    }


def _write_below(figure: Figure, line: str) -> None:
    """Add a line under a figure that is laid out already. A tight crop then takes it in."""
    figure.set_layout_engine("none")
    for legend in figure.legends:  # or it would follow the edge of the crop, onto the line
        legend.set_bbox_to_anchor((0, 0, 1, 1), transform=figure.transFigure)
    figure.text(0.5, -0.01, line, ha="center", va="top", parse_math=False)


@dataclass(frozen=True, repr=False)
class Slider:
    """Pictures drawn in advance, behind a range input. A notebook shows it as HTML."""

    images: tuple[bytes, ...]
    readouts: tuple[str, ...]
    label: str
    alt: str
    start: int
    metadata: dict[str, Any] = field(default_factory=dict, compare=False)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, self.metadata

    def __repr__(self) -> str:
        return "\n".join([f"Slider for {self.label}", *self.readouts])

    def _repr_html_(self) -> str:
        frames = "\n".join(
            f'<div class="slider-frame"{"" if i == self.start else " hidden"}>'
            f'<img alt="{escape(f"{self.alt} {readout}")}" style="max-width:100%" '
            f'src="data:image/webp;base64,{base64.b64encode(image).decode()}">'
            f'<p class="slider-readout">{escape(readout)}</p></div>'
            for i, (image, readout) in enumerate(zip(self.images, self.readouts, strict=True))
        )
        return (
            f'<div class="slider">\n<label>{escape(self.label)} <input type="range" min="0" '
            f'max="{len(self.images) - 1}" value="{self.start}" autocomplete="off" '
            f'aria-valuetext="{escape(self.readouts[self.start])}" oninput="{_ON_INPUT}"></label>'
            f"\n{frames}\n</div>"
        )


def slider(
    draw: Callable[[T], str], values: Sequence[T], *, label: str, alt: str, start: int = 0
) -> Slider:
    """Draw one frame for each value.

    Args:
        draw: Makes a new figure for a value and returns a line of plain text with its key
            numbers. The line is shown under the frame, and nbval compares it.
        values: The slider's stops.
        label: The name of the parameter, in plain text.
        alt: What the frames show, for a screen reader.
        start: The position in `values` of the frame shown first.
    """
    if not 0 <= start < len(values):
        raise ValueError(f"start must be a position among the {len(values)} values, got {start}")
    images, readouts = [], []
    series: dict[str, str] = {}
    vectors: dict[str, str] = {}
    exported = {0, len(values) // 2, len(values) - 1} if os.environ.get(EXPORT) else set()
    for k, value in enumerate(values):
        readouts.append(draw(value))
        figure = plt.gcf()
        series |= {f"frame {k + 1}, {name}": v for name, v in plotted.record(figure).items()}
        images.append(_saved(figure, format="webp", pil_kwargs={"quality": 85, "method": 2}))
        if k in exported:
            _write_below(figure, readouts[-1])
            vectors |= _vectors(figure, f"-frame-{k + 1:02}", bbox_inches="tight")
        plt.close(figure)
    metadata = {PLOTTED: series, VECTORS: vectors} if vectors else {PLOTTED: series}
    return Slider(tuple(images), tuple(readouts), label, alt, start, metadata)
