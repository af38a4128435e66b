"""Margins, the ramp loss and the zero-one loss, for one score and for one score per class."""

import numpy as np

from featbounds._core import arguments
from featbounds._core.containers import as_array, check_order
from featbounds._core.labels import read_labels
from featbounds._core.types import Array, ArrayLike

__all__ = ["margins", "ramp_loss", "zero_one_loss"]


def margins(scores: ArrayLike, labels: ArrayLike) -> Array:
    """By how much each row's own class wins.

    Args:
        scores: Shape (n,) for one score, or (n, K) for one per class.
        labels: With one score, 1 for the positive class, and for the other either -1 or 0
            throughout. With K scores, the column of each row's class.

    Returns:
        One margin for each row, as :doc:`/chapters/setup` defines them.

    Example:
        >>> from featbounds import margins
        >>> margins([0.5, 2.0], [1, -1])
        array([ 0.5, -2. ])
        >>> margins([[3.0, 1.0, 2.0]], [0])
        array([1.])
    """
    values, truth = _read(scores, labels)
    if values.ndim == 1:
        return np.where(truth == 1, values, -values)
    own = truth[:, None] == np.arange(values.shape[1])
    return values[own] - np.where(own, -np.inf, values).max(axis=1)


def ramp_loss(margin: ArrayLike, beta: float = 1) -> Array:
    """ℓ_β = min(1, max(0, 1 - β·margin)), elementwise.

    Returns:
        Losses from 0 to 1, in the shape of `margin`. See :doc:`/chapters/setup`.

    Example:
        >>> from featbounds import ramp_loss
        >>> ramp_loss([-1, 0.25, 1], beta=2)
        array([1. , 0.5, 0. ])
    """
    return np.clip(1 - arguments.positive("beta", beta) * np.asarray(margin, float), 0, 1)


def zero_one_loss(scores: ArrayLike, labels: ArrayLike) -> Array:
    """1 where the prediction is wrong. Arguments are those of `margins`.

    One score of exactly 0 predicts the negative class; tied scores predict the first column.

    Returns:
        A zero or a one for each row. Their mean is the error. See :doc:`/chapters/setup`.

    Example:
        >>> from featbounds import zero_one_loss
        >>> zero_one_loss([0.0, 0.0, 0.3], [-1, 1, 1])
        array([0., 1., 0.])
    """
    values, truth = _read(scores, labels)
    wrong = (values > 0) != (truth == 1) if values.ndim == 1 else values.argmax(axis=1) != truth
    return wrong.astype(float)


def _read(scores: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    check_order({"scores": scores, "labels": labels})
    values = as_array("scores", scores).astype(float, copy=False)
    codes, classes = read_labels(labels)
    if values.ndim not in (1, 2) or values.shape[1:] == (1,) or len(values) != len(codes):
        raise ValueError(
            f"scores must have shape (n,) or (n, K) with K ≥ 2 for labels of shape (n,), "
            f"got {values.shape} and {codes.shape}"
        )
    if not np.isfinite(values).all():
        raise ValueError(f"scores row {np.nonzero(~np.isfinite(values))[0][0]} is not finite")
    allowed = range(-1, 2) if values.ndim == 1 else range(values.shape[1])
    for label in classes:
        if label not in allowed:
            raise ValueError(
                f"labels must be whole numbers from {allowed[0]} to {allowed[-1]} for scores of "
                f"shape {values.shape}, got {label!r}"
            )
    if -1 in classes and 0 in classes:
        raise ValueError(
            f"labels hold both -1 and 0, which one score would count as one class: got {classes}. "
            "Give the positive class the label 1, or pass one score for each class"
        )
    return values, np.array(classes, int)[codes]
