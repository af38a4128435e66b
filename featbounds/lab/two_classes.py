"""Two-class tasks whose rows have length at most 1, as the margin bounds ask."""

from typing import NamedTuple

import numpy as np

from featbounds import datasets
from featbounds._core.inputs import unit_rows
from featbounds._core.types import Array

__all__ = ["Task", "image_pairs", "unit_task"]

_PARTS = 7  # 14,000 images then give 2,000 for the centre, 10,000 to train on and 2,000 to test on


class Task(NamedTuple):
    """Training rows and test rows, with labels ±1."""

    x: Array
    y: Array
    x_test: Array
    y_test: Array


def image_pairs(*pairs: tuple[str, str]) -> list[datasets.Labelled]:
    """For each pair of Fashion-MNIST class names, all its images, labelled 0 and 1."""
    splits = [datasets.fashion_mnist(split) for split in ("train", "test")]
    found = []
    for pair in pairs:
        first, second = map(datasets.FASHION_CLASSES.index, pair)
        kept = [(x, y, np.isin(y, [first, second])) for x, y in splits]
        images = np.concatenate([x[keep] for x, _, keep in kept])
        classes = np.concatenate([y[keep] for _, y, keep in kept])
        found.append(datasets.Labelled(images, (classes == second).astype(int)))
    return found


def unit_task(features: Array, labels: Array) -> Task:
    """Class 0 against the rest, with the rows centred and scaled to unit length.

    A bound needs features that are fixed before its sample is drawn. So the first seventh of the
    rows gives the centre and is then set aside. The last seventh is the test set.
    """
    if len(labels) < 2 * _PARTS:
        raise ValueError(f"a task needs at least {2 * _PARTS} rows, got {len(labels)}")
    part = len(labels) // _PARTS
    rows = unit_rows(features - features[:part].mean(axis=0))
    signs = np.where(labels == 0, 1, -1)
    return Task(rows[part:-part], signs[part:-part], rows[-part:], signs[-part:])
