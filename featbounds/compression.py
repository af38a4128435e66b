"""A gap bound for a hypothesis that lies close to one with a short description."""

import math
from collections.abc import Sequence

import numpy as np

from featbounds._core import arguments
from featbounds._core.types import Array, ArrayLike
from featbounds.uniform import covering_gap

__all__ = ["compression_gap", "network_distance_bound"]


def compression_gap(
    *, bits: int, distance: float, rho: float, m: int, delta: float = 0.05
) -> float:
    """√((b ln 2 + ln(2/δ))/2m) + 2ρd, which bounds the size of the gap for a loss in [0, 1].

    Args:
        bits: The length b of a code, fixed before the training set is drawn. To pick one of J
            such codes afterwards, pass δ/J.
        distance: An upper bound d, over all inputs, on how far the hypothesis is from one that
            the code describes. The largest difference on a data set is not one.
        rho: The most that the loss changes per unit of prediction.
        m: The number of training examples.
        delta: The probability that the bound fails.

    Example:
        With δ = 1/4 the root is √(8 ln 2/200) = 0.167.

        >>> round(compression_gap(bits=5, distance=0.1, rho=1, m=100, delta=0.25), 3)
        0.367
    """
    log_size = arguments.count("bits", bits, least=0) * math.log(2)
    radius = arguments.nonnegative("distance", distance)
    return covering_gap(log_size=log_size, radius=radius, rho=rho, m=m, delta=delta)


def network_distance_bound(
    weights: Sequence[ArrayLike],
    compressed: Sequence[ArrayLike],
    *,
    input_norm: float,
    activation_lipschitz: float = 1,
) -> float:
    """The most that the outputs of two networks without biases can differ, in Euclidean norm.

    With spectral norms, it is B κ^(N-1) Σ_i (Π_{j<i} ‖W'_j‖) ‖W_i - W'_i‖ (Π_{j>i} ‖W_j‖).

    Args:
        weights: The matrices W_1, …, W_N from input to output, each of shape (outputs, inputs).
        compressed: The other network's matrices W'_i, of the same shapes.
        input_norm: A bound B on the norm of every input.
        activation_lipschitz: The Lipschitz constant κ of the activation, which acts entry by
            entry between layers and must send 0 to 0. It is 1 for the ReLU.

    Example:
        The networks 3·relu(2x) and 2·relu(x) differ by 4 at x = 1.

        >>> round(network_distance_bound([[[2]], [[3]]], [[[1]], [[2]]], input_norm=1), 12)
        4.0
    """
    size = arguments.nonnegative("input_norm", input_norm)
    slope = arguments.positive("activation_lipschitz", activation_lipschitz)
    first, second = _read_layers("weights", weights), _read_layers("compressed", compressed)
    shapes = [[matrix.shape for matrix in layers] for layers in (first, second)]
    if shapes[0] != shapes[1]:
        raise ValueError(f"compressed must have the shapes {shapes[0]} of weights, got {shapes[1]}")
    # After each layer, `size` bounds the second network's values and `apart` the difference. They
    # are logarithms, so that a zero factor still gives 0 after a product too large for a float.
    with np.errstate(divide="ignore", over="ignore"):
        size, apart = np.log(size), -np.inf
        for a, b in zip(first, second, strict=True):
            kept, moved, grown = np.log([np.linalg.norm(matrix, 2) for matrix in (a, a - b, b)])
            size, apart = size + grown, np.logaddexp(kept + apart, moved + size)
        return float(np.exp((len(first) - 1) * np.log(slope) + apart))


def _read_layers(name: str, layers: Sequence[ArrayLike]) -> list[Array]:
    matrices = [np.asarray(layer, float) for layer in layers]
    if not matrices:
        raise ValueError(f"{name} must hold at least one matrix")
    for i, matrix in enumerate(matrices):
        if matrix.ndim != 2 or matrix.size == 0:
            raise ValueError(f"{name}[{i}] must be a matrix, got shape {matrix.shape}")
        if not np.isfinite(matrix).all():
            raise ValueError(f"{name}[{i}] must be finite")
        if i and matrix.shape[1] != len(matrices[i - 1]):
            raise ValueError(
                f"{name}[{i}] must have a column for each of the {len(matrices[i - 1])} rows "
                f"of the layer before, got shape {matrix.shape}"
            )
    return matrices
