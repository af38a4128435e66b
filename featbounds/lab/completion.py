"""Filling in a matrix by training a product of square matrices on its known entries."""

from functools import reduce

import numpy as np

from featbounds._core.types import Array
from featbounds.lab.descent import Gradient

__all__ = ["completion_gradient", "completion_loss", "product", "tied_gradient"]


def product(factors: Array) -> Array:
    """W_N ⋯ W_1, where `factors` has shape (..., N, k, k) and lists W_1 first.

    Example:
        >>> product(np.array([[[1, 1], [0, 1]], [[2, 0], [0, 3]]])).tolist()
        [[2, 2], [0, 3]]
    """
    return reduce(np.matmul, np.moveaxis(factors, -3, 0)[::-1])


def completion_loss(matrix: Array, target: Array) -> Array:
    """Half the squared error on the entries of `target` that are not NaN, for each matrix.

    Example:
        >>> print(completion_loss(np.eye(2), np.array([[np.nan, 1], [1, 0]])))
        1.5
    """
    return (np.where(np.isnan(target), 0, matrix - target) ** 2).sum(axis=(-2, -1)) / 2


def completion_gradient(target: Array) -> Gradient:
    """The gradient of `completion_loss` of the product, in factors of shape (N, k, k)."""
    known, filled = np.isfinite(target).astype(float), np.nan_to_num(target)

    def gradient(factors: Array) -> Array:
        partial = [factors[0]]
        for factor in factors[1:]:
            partial.append(factor.dot(partial[-1]))
        signal, result = (partial[-1] - filled) * known, np.empty(factors.shape)
        for layer in range(len(factors) - 1, 0, -1):
            result[layer] = signal.dot(partial[layer - 1].T)
            signal = factors[layer].T.dot(signal)
        result[0] = signal
        return result

    return gradient


def tied_gradient(target: Array) -> Gradient:
    """The gradient in W_1 of two factors with W_2 = W_1ᵀ, for a symmetric `target`.

    Gradient flow keeps that relation. Storing one factor stops rounding error from breaking it.
    """
    if not np.array_equal(target, np.transpose(target), equal_nan=True):
        raise ValueError("target must be symmetric, in its unknown entries too")
    return lambda first: first @ np.where(np.isnan(target), 0, first.T @ first - target)
