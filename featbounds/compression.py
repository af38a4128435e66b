"""Bounds for a hypothesis that a few bits, or a few of its training examples, describe."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betainc, betaln

from featbounds._core import arguments
from featbounds._core.types import Array, ArrayLike
from featbounds.uniform import covering_gap

__all__ = ["compression_gap", "network_distance_bound", "stable_bound"]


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

    Returns:
        An upper bound on the size of the gap. It is proved in :doc:`/chapters/compression`.

    Example:
        With δ = 1/4 the root is √(8 ln 2/200) = 0.167.

        >>> from featbounds.compression import compression_gap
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

    Each layer adds the spectral norm of its change, times those of the new layers before it and
    of the old layers after it. The sum is multiplied by B, and by κ for each activation.

    Args:
        weights: The matrices W_1, …, W_N from input to output, each of shape (outputs, inputs).
        compressed: The other network's matrices W'_i, of the same shapes.
        input_norm: A bound B on the norm of every input.
        activation_lipschitz: The Lipschitz constant κ of the activation, which acts entry by
            entry between layers and must send 0 to 0. It is 1 for the ReLU.

    Returns:
        An upper bound on that distance, over all inputs of norm at most B. It is proved in
        :doc:`/chapters/compression`.

    Example:
        The networks 3·relu(2x) and 2·relu(x) differ by 4 at x = 1.

        >>> from featbounds.compression import network_distance_bound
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


def stable_bound(kept: int, *, m: int, delta: float = 0.05) -> float:
    """A bound on the error of a classifier that a stable rule rebuilds from s of m examples.

    A rule is stable if it keeps a set I exactly when it keeps all of I, given I alone, and no
    single other example would change that. The classifier must depend on the kept examples alone,
    and any new example that it gets wrong must change them. The examples on the margin of a
    hard-margin classifier are such a set.

    Args:
        kept: The number s of examples that the rule kept.
        m: The number of independent training examples.
        delta: The probability that the bound fails.

    Returns:
        The ε with C(m, s)·(1 - ε)^(m - s) = (δ/m)·Σ C(j, s)·(1 - ε)^(j - s), where j runs from s
        to m - 1; or 1 if s = m. It is proved in :doc:`/chapters/generalization`.

    Example:
        With one of two examples kept, 2(1 - ε) = δ/2.

        >>> from featbounds.compression import stable_bound
        >>> round(stable_bound(1, m=2, delta=0.2), 12)
        0.95
    """
    kept, m = arguments.count("kept", kept, least=0), arguments.count("m", m)
    delta = arguments.open_probability("delta", delta)
    if kept > m:
        raise ValueError(f"kept must be at most m = {m}, got {kept}")
    if kept == m:
        return 1.0
    rest = m - kept
    log_subsets = -math.log(rest) - betaln(kept + 1, rest)  # ln C(m, s)
    low, high = 0.0, 1.0
    # Bisection keeps an end that is known to lie above the root, until no float lies between.
    while low < (middle := (low + high) / 2) < high:
        # Both sides are multiplied by ε^(s + 1), so that neither overflows. The sum then becomes
        # the chance that m coins of bias ε show more than s heads.
        left = math.exp(log_subsets + (kept + 1) * math.log(middle) + rest * math.log1p(-middle))
        right = delta / m * betainc(kept + 1, rest, middle)
        if left < right:
            high = middle
        else:
            low = middle
    return high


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
