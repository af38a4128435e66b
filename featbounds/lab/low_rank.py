"""Shorten a network's description, and measure how far that moves its outputs."""

import math
from typing import NamedTuple

import numpy as np

from featbounds._core import arguments
from featbounds._core.types import Array
from featbounds.lab.training import Network

__all__ = [
    "SCALE_BITS",
    "Encoded",
    "differences",
    "encode",
    "on_circle",
    "planar_distance",
    "round_weights",
    "searched_distance",
    "truncate",
]

SCALE_BITS = 32


class Encoded(NamedTuple):
    """A network, and a length in bits that is enough to write it down."""

    network: Network
    bits: int


def truncate(network: Network, rank: int) -> Network:
    """Replace each matrix by the closest one of at most this rank."""
    return Network([np.matmul(*_factors(matrix, rank)) for matrix in network.weights])


def encode(network: Network, *, rank: int, precision: int) -> Encoded:
    """Truncate, then round each matrix's two factors to `precision` bits a number, at least 2.

    Each factor also stores its scale as a float32. The length depends on the shapes, the rank
    and the precision, and not on the weights.

    Example:
        A 3×5 matrix of rank 1 takes 3 + 5 numbers and two scales.

        >>> encode(Network.random([5, 3], rng=0), rank=1, precision=4).bits
        96
    """
    pairs = [_factors(matrix, rank) for matrix in network.weights]
    weights = [_rounded(left, precision) @ _rounded(right, precision) for left, right in pairs]
    bits = sum(precision * factor.size + SCALE_BITS for pair in pairs for factor in pair)
    return Encoded(Network(weights), bits)


def round_weights(network: Network, *, precision: int) -> Encoded:
    """Round every weight to `precision` bits, at least 2, with one float32 scale for each matrix.

    Example:
        >>> round_weights(Network.random([5, 3], rng=0), precision=4).bits
        92
    """
    bits = sum(precision * matrix.size + SCALE_BITS for matrix in network.weights)
    return Encoded(Network([_rounded(matrix, precision) for matrix in network.weights]), bits)


def differences(first: Network, second: Network, inputs: Array) -> Array:
    """The distance between the two networks' outputs on each row."""
    return np.asarray(np.linalg.norm(first(inputs) - second(inputs), axis=1))


def searched_distance(first: Network, second: Network, starts: Array, steps: int = 30) -> float:
    """The largest difference that gradient ascent on the unit sphere finds from these rows.

    It is reached at some input, so it is a lower bound on the distance over the unit ball.
    """
    inputs, stride = _unit(starts), np.ones((len(starts), 1))
    for _ in range(steps):
        apart = first(inputs) - second(inputs)
        uphill = _pull_back(first, inputs, apart) - _pull_back(second, inputs, apart)
        moved = _unit(inputs + stride * _unit(uphill))
        better = (differences(first, second, moved) > np.linalg.norm(apart, axis=1))[:, None]
        inputs, stride = np.where(better, moved, inputs), np.where(better, stride, stride / 2)
    return float(differences(first, second, inputs).max())


def planar_distance(first: Network, second: Network) -> float:
    """The exact distance over the unit disc, for networks with two inputs.

    Without biases the worst input is on the circle. That splits into arcs on which both networks
    are linear, and on an arc the difference peaks at an end or along a top singular vector.
    """
    cuts = np.union1d(_kinks(first), _kinks(second))
    middles = on_circle((cuts[:-1] + cuts[1:]) / 2)
    last = len(first.weights)
    _, _, directions = np.linalg.svd(_local(first, middles, last) - _local(second, middles, last))
    peaks = directions[:, 0]
    return float(differences(first, second, np.r_[on_circle(cuts), peaks, -peaks]).max())


def on_circle(angles: Array) -> Array:
    """The unit vectors at these angles, as rows."""
    return np.c_[np.cos(angles), np.sin(angles)]


def _factors(matrix: Array, rank: int) -> tuple[Array, Array]:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    roots = np.sqrt(values[:rank])
    return left[:, :rank] * roots, roots[:, None] * right[:rank]


def _rounded(factor: Array, precision: int) -> Array:
    """The nearest of 2^precision - 1 evenly spaced values, of which zero is the middle one."""
    top = 2 ** (arguments.count("precision", precision, least=2) - 1) - 1
    step = float(np.float32(np.abs(factor).max() / top))
    return step * np.round(factor / step).clip(-top, top) if step else np.zeros_like(factor)


def _unit(rows: Array) -> Array:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def _pull_back(network: Network, inputs: Array, signal: Array) -> Array:
    """The gradient of ⟨signal, output⟩ in each input row."""
    hidden = network.layers(inputs)[1:-1]
    for matrix, values in zip(network.weights[:0:-1], hidden[::-1], strict=True):
        signal = signal @ matrix * (values > 0)
    return signal @ network.weights[0]


def _local(network: Network, inputs: Array, depth: int) -> Array:
    """For each row, the linear map from inputs near it to layer `depth`, before its ReLU."""
    maps = np.broadcast_to(network.weights[0], (len(inputs), *network.weights[0].shape))
    for matrix in network.weights[1:depth]:
        maps = matrix @ (maps * (maps @ inputs[:, :, None] > 0))
    return maps


def _kinks(network: Network) -> Array:
    """Sorted angles from 0 to 2π, between which no hidden unit switches on or off."""
    cuts = np.array([0, math.tau])
    for depth in range(1, len(network.weights)):
        maps = _local(network, on_circle((cuts[:-1] + cuts[1:]) / 2), depth)
        normal = np.arctan2(maps[..., 1], maps[..., 0])
        zeros = np.c_[normal - math.pi / 2, normal + math.pi / 2] % math.tau
        cuts = np.union1d(cuts, zeros[(cuts[:-1, None] < zeros) & (zeros < cuts[1:, None])])
    return cuts
