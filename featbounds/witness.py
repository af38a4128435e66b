"""A Lipschitz scorer that reaches given losses on given rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featbounds._core.inputs import read_features
from featbounds._core.pairs import Pairs, slices
from featbounds._core.results import ReadOnly
from featbounds._core.types import Array, ArrayLike

__all__ = ["Witness"]

_BLOCK_ROWS = 1024  # their distances to 10,000 anchors take 80 MB


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Witness(ReadOnly):
    """The scorer h(v, y) = max over anchors i of class y of (height_i - W·‖v - anchor_i‖).

    Each cone is W-Lipschitz, and so is their maximum. A cone's height is half its anchor's
    margin. A class with no anchor scores a fixed amount less than the lowest of the others. The
    one-score form is half the difference of two such scores, with cones twice as high.

    Attributes:
        anchors: The rows at the tips of the cones.
        anchor_labels: Their classes, as positions among the sorted labels.
        margins: The margin that the scorer reaches, or beats, at each anchor.

    Example:
        >>> from featbounds import loss_floor
        >>> scorer = loss_floor([[0], [2]], ["no", "yes"], lipschitz=1).scorer
        >>> scorer([[0], [0.5], [2]])
        array([-1. , -0.5,  1. ])
    """

    anchors: Array
    anchor_labels: Array
    margins: Array
    n_classes: int
    lipschitz: float
    one_score: bool
    normalize: bool
    columns: tuple[Any, ...] | None = None

    def __call__(self, features: ArrayLike) -> Array:
        """Scores of shape (n,), positive for the later of two sorted labels, or (n, K)."""
        width = self.anchors.shape[1]
        return self.score(read_features(features, self.normalize, width, self.columns))

    def score(self, points: Array) -> Array:
        """The same, for float64 rows that are already checked and scaled."""
        heights = self.margins if self.one_score else self.margins / 2
        present = np.unique(self.anchor_labels)
        members = [np.flatnonzero(self.anchor_labels == label) for label in present]
        scores = np.empty((len(points), self.n_classes))
        pairs = Pairs(np.concatenate([points, self.anchors]))
        for rows in slices(len(points), _BLOCK_ROWS):
            cones = heights - self.lipschitz * pairs.distances(rows, slice(len(points), None))
            best = np.column_stack([cones[:, own].max(axis=1) for own in members])
            scores[rows] = best.min(axis=1, keepdims=True) - 2 * heights.max()
            scores[rows, present] = best
        return (scores[:, 1] - scores[:, 0]) / 2 if self.one_score else scores

    def __repr__(self) -> str:
        return f"<{self.lipschitz:g}-Lipschitz scorer made of {len(self.anchors):,} cones>"
