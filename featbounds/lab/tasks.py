"""The tasks that a chapter runs over: every shipped embedding, or the reader's own."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from featbounds import datasets
from featbounds._core.inputs import unit_rows
from featbounds._core.types import Array
from featbounds.datasets import Labelled
from featbounds.lab.settings import own_or

__all__ = ["class_pairs", "embeddings"]


def embeddings(own: tuple[Any, Any] | None, n_rows: int) -> dict[tuple[str, str], Labelled]:
    """At most `n_rows` rows of each embedding, by task and encoder.

    The shipped rows are scaled to unit length. If `own` holds the reader's features and labels,
    they are the only entry, and keep their lengths.

    Example:
        >>> found = embeddings(None, n_rows=100)
        >>> len(found), found["polarity", "minilm"].features.shape
        (15, (100, 96))
    """
    features, labels = own_or(own, np.empty(0), np.empty(0))
    if own is not None:
        return {("your task", "your encoder"): Labelled(features[:n_rows], labels[:n_rows])}
    found = {}
    for task in datasets.TASK_CLASSES:
        encoders, labels = datasets.embeddings(task)
        for encoder, features in encoders.items():
            found[task, encoder] = Labelled(unit_rows(features[:n_rows]), labels[:n_rows])
    return found


def class_pairs(features: Array, labels: Array) -> Iterator[Labelled]:
    """The rows of each two classes, as smaller tasks. A task of two classes has none.

    Example:
        >>> rows = np.eye(4)
        >>> [pair.labels.tolist() for pair in class_pairs(rows, np.array([0, 1, 2, 0]))]
        [[0, 1, 0], [0, 2, 0], [1, 2]]
        >>> list(class_pairs(rows, np.array([0, 1, 1, 0])))
        []
    """
    classes = np.unique(labels)
    if len(classes) > 2:
        for pair in combinations(classes, 2):
            used = np.isin(labels, pair)
            yield Labelled(features[used], labels[used])
