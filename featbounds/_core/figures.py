"""The one figure style. Importing this module does not load matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#7F7F7F", "#222222"
PALETTE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY, BLACK)

STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 3.6),
    "figure.dpi": 130,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.size": 10.5,
    "axes.titlesize": 10.5,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "image.cmap": "cividis",
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
}


@contextmanager
def drawing(ax: Any = None) -> Iterator[Any]:
    """Yield the given axes, or new ones, with the style in force."""
    import matplotlib.pyplot as plt

    plt.close(plt.figure())  # start a notebook's backend first, or the context would undo that
    with plt.rc_context(STYLE):
        yield ax if ax is not None else plt.figure().subplots()


def literal(name: object) -> str:
    """A user's text, escaped so that matplotlib reads no mathematics into it."""
    return str(name).replace("$", r"\$")
