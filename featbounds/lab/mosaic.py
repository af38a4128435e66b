"""A scatter plot whose marks are the examples' own pictures."""

from typing import NamedTuple

import numpy as np

from featbounds._core.types import Array

__all__ = ["Mosaic", "mosaic"]


class Mosaic(NamedTuple):
    """The arguments of matplotlib's `imshow`.

    Attributes:
        pixels: One picture made of many, 0 wherever no point lies.
        extent: Its left, right, bottom and top, in the coordinates of the points.
    """

    pixels: Array
    extent: tuple[float, float, float, float]


def mosaic(pictures: Array, points: Array, *, across: int, down: int) -> Mosaic:
    """Lay a grid over the points, and fill each cell with the first picture that falls in it.

    Args:
        pictures: Shape (n, height, width).
        points: Shape (n, 2), the place of each picture.
        across: The number of cells from left to right.
        down: The number of cells from top to bottom.

    Example:
        >>> pictures = np.array([[[7.0]], [[9.0]]])
        >>> mosaic(pictures, np.array([[0, 0], [1, 1]]), across=2, down=2).pixels
        array([[0., 9.],
               [7., 0.]])
    """
    if pictures.ndim != 3 or points.shape != (len(pictures), 2):
        raise ValueError(
            "pictures must have shape (n, height, width) and points (n, 2), "
            f"got {pictures.shape} and {points.shape}"
        )
    low, high, shape = points.min(axis=0), points.max(axis=0), np.array([across, down])
    if not (low < high).all():
        raise ValueError(f"the points must spread in both directions, but span {low} to {high}")
    cells = np.minimum((points - low) / (high - low) * shape, shape - 1).astype(int)
    filled, first = np.unique(cells, axis=0, return_index=True)
    tiles = np.zeros((down, across, *pictures.shape[1:]))
    tiles[down - 1 - filled[:, 1], filled[:, 0]] = pictures[first]
    pixels = tiles.swapaxes(1, 2).reshape(down * pictures.shape[1], -1)
    return Mosaic(pixels, (low[0], high[0], low[1], high[1]))
