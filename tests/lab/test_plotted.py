import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from featbounds.lab.plotted import differences, record

X = np.linspace(1, 2, 500)
GRID = np.outer(X[::25], X[::25])
DRAWINGS = {
    "line": lambda ax, c: ax.plot(X, c * np.sin(X), label="risk"),
    "level": lambda ax, c: ax.axhline(c * 0.3),
    "tail of a log plot": lambda ax, c: ax.semilogy([0, 1], [1, c * 1e-9]),
    "points": lambda ax, c: ax.scatter(X, c * X),
    "colours": lambda ax, c: ax.scatter(X, X, c=c * X),
    "bars": lambda ax, c: ax.bar(["a", "b"], [1, c]),
    "band": lambda ax, c: ax.fill_between(X, 0, c * X),
    "error bars": lambda ax, c: ax.errorbar([0], [0], yerr=c),
    "image": lambda ax, c: ax.imshow(c * GRID),
    "mesh": lambda ax, c: ax.pcolormesh(c * GRID),
    "contour": lambda ax, c: ax.contour(c * GRID, [2]),
    "arrows": lambda ax, c: ax.quiver([0], [0], [c], [1]),
    "disc": lambda ax, c: ax.add_patch(Circle((0, 0), c)),
    "inset": lambda ax, c: ax.inset_axes((0, 0, 0.5, 0.5)).plot([0, c]),
}


def drawn(draw, factor, **options):
    figure = Figure(**options)
    draw(figure.subplots(), factor)
    return record(figure)


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_a_change_is_noticed_but_not_rounding_or_layout(draw):
    stored = drawn(draw, 1)
    assert differences(stored, drawn(draw, 0.9))
    assert not differences(stored, drawn(draw, 1 + 1e-6, figsize=(3, 9), dpi=50))


def test_the_series_is_named():
    line = DRAWINGS["line"]
    limits, moved = differences(drawn(line, 1), drawn(line, 0.9))
    assert limits.startswith("panel 1, y axis, limits moved by")
    assert moved.startswith("panel 1, line 1 (risk), y moved by")
    assert "panel 1, line 1 (risk), x is gone" in differences(drawn(line, 1), {})
    assert "panel 1, line 1 (risk), x is new" in differences({}, drawn(line, 1))


def test_one_point_among_many_is_noticed():
    def draw(ax, c):
        ax.plot(np.where(X[77] == X, c, X))

    assert differences(drawn(draw, X[77]), drawn(draw, 1.3))
    assert differences(drawn(draw, X[77]), drawn(draw, np.nan))


SPOILERS = {
    "limits that hide the data": lambda ax: ax.set_ylim(5, 6),
    "an inverted axis": lambda ax: ax.invert_xaxis(),
    "a rescaled axis": lambda ax: ax.set_yscale("log"),
    "a hidden line": lambda ax: ax.lines[0].set_visible(False),
    "a transparent line": lambda ax: ax.lines[0].set_alpha(0),
    "a line of no width": lambda ax: ax.lines[0].set_linewidth(0),
    "a hidden bar": lambda ax: ax.patches[0].set_visible(False),
    "swapped tick labels": lambda ax: ax.set_xticks([0, 1], ["b", "a"]),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_figure_that_misleads_with_the_same_numbers_is_noticed(spoil):
    figure = Figure()
    ax = figure.subplots()
    ax.bar(["a", "b"], [1, 2])
    ax.plot([0, 1], [1, 2])
    stored = record(figure)
    spoil(ax)
    assert differences(stored, record(figure))


def test_bars_on_a_logarithmic_axis_are_compared_by_their_heights():
    def draw(ax, heights):
        ax.bar([0, 1, 2], heights, log=True)
        ax.set_ylim(0.5, 2000)

    assert differences(drawn(draw, [1, 10, 100]), drawn(draw, [1, 12, 100]))
