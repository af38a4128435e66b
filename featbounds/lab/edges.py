"""Image features that are fixed by a formula, with nothing fitted to data."""

import numpy as np

from featbounds._core.types import Array

__all__ = ["CELLS", "DIRECTIONS", "SIDE", "edge_features", "edge_maps"]

SIDE, CELLS, DIRECTIONS = 14, 7, 8
_BRIGHTNESS_WEIGHT = 0.15
_BATCH = 200


def edge_maps(images: Array) -> Array:
    """How steeply each flattened 14×14 image brightens in 8 directions, pooled to a 7×7 grid.

    The shape is (n, 8, 7, 7). Direction 0 is rightwards and direction 2 is downwards.
    """
    padded = np.pad(np.sqrt(images).reshape(-1, SIDE, SIDE), ((0, 0), (1, 1), (1, 1)))
    right, down = np.diff(padded, axis=2), np.diff(padded, axis=1)
    slopes = np.stack([right[:, 1:] + right[:, :-1], down[:, :, 1:] + down[:, :, :-1]], axis=1)
    angles = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
    rises = np.c_[np.cos(angles), np.sin(angles)] @ slopes.reshape(len(images), 2, -1)
    np.maximum(rises, 0, out=rises)

    corners = SIDE + 1  # a slope belongs to the corner where four pixels meet
    centres = (np.arange(CELLS) + 0.5) * corners / CELLS - 0.5
    pool = np.exp(-((np.arange(corners)[:, None] - centres) ** 2) / 2)
    pool /= pool.sum(axis=0)
    pooled = pool.T @ (rises.reshape(-1, corners) @ pool).reshape(-1, corners, CELLS)
    pooled += 1e-9  # at 0 the cube root would magnify rounding errors
    return np.cbrt(pooled).reshape(-1, DIRECTIONS, CELLS, CELLS)


def edge_features(images: Array) -> Array:
    """392 columns of `edge_maps` and 196 of brightness. Each row depends on its own image only."""
    features = np.empty((len(images), DIRECTIONS * CELLS**2 + SIDE**2))
    for start in range(0, len(images), _BATCH):
        batch = images[start : start + _BATCH]
        edges, brightness = edge_maps(batch).reshape(len(batch), -1), np.cbrt(batch)
        brightness -= brightness.mean(axis=1, keepdims=True)
        features[start : start + _BATCH] = np.c_[
            _unit(edges), _BRIGHTNESS_WEIGHT * _unit(brightness)
        ]
    return features


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
