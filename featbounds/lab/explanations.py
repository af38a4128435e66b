"""Each of the book's bounds on the error, applied to the max-margin classifier of one data set.

`signed` has shape (m, k). Its row i is y_i·x_i, and every row has length 1.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from featbounds import compression, gap_bounds, pac_bayes, rademacher, uniform
from featbounds._core import arguments
from featbounds._core.types import Array
from featbounds.lab.separable import hard_margin, support_bound

__all__ = ["BITS", "LENGTHS", "Guarantee", "guarantees"]

# The choices that may be made on the data. Both lists are fixed in advance.
LENGTHS = 2.0 ** np.arange(0, 8, 0.25)
BITS = range(1, 9)


class Guarantee(NamedTuple):
    """A bound on the error of a linear classifier, whose weights may carry N(0, I) noise."""

    bound: float
    weights: Array
    noisy: bool = False

    def error(self, signed: Array) -> float:
        """The classifier's error on these rows, averaged exactly over its noise."""
        margins = signed @ self.weights
        return float(np.mean(ndtr(-margins) if self.noisy else margins <= 0))


def guarantees(signed: Array, *, delta: float = 0.05) -> dict[str, Guarantee]:
    """Seven bounds by name. Each one, taken alone, holds with probability 1 - δ.

    "VC dimension", "covering", "Rademacher" and "support vectors" are about the max-margin
    classifier. "compression" is about its rounded weights, "PAC-Bayes" about its weights with
    noise, and "hold-out" about the max-margin classifier of the first half of the rows. A bound
    that picks from `LENGTHS` or `BITS` splits δ over the list, except PAC-Bayes, which holds for
    every posterior at once. No bound is cut off at 1.

    Example:
        >>> found = guarantees(np.tile([[0.6, 0.8], [0.6, -0.8]], (500, 1)))
        >>> print(f"{found['support vectors'].bound:.3f} {found['hold-out'].bound:.3f}")
        0.023 0.006
    """
    delta = arguments.open_probability("delta", delta)
    if np.ndim(signed) != 2 or len(signed) < 2:
        raise ValueError(f"signed must be a matrix of at least 2 rows, got {np.shape(signed)}")
    if not np.allclose(np.linalg.norm(signed, axis=1), 1):
        raise ValueError("every row of signed must have length 1")
    m, k = signed.shape
    weights, multipliers = hard_margin(signed)
    scorers = np.outer(LENGTHS, weights / np.linalg.norm(weights))
    ramps, share = np.clip(1 - scorers @ signed.T, 0, 1).mean(axis=1), delta / len(LENGTHS)
    covering = [_covering_gap(length, m, k, share) for length in LENGTHS]
    complexities = [rademacher.classical_bound(lipschitz=W, max_norm=1, m=m) for W in LENGTHS]
    margin = [gap_bounds.ramp_gap(complexity, m=m, delta=share) for complexity in complexities]
    support = support_bound(int(np.count_nonzero(multipliers)), m=m, delta=delta)
    return {
        "VC dimension": Guarantee(_vc_gap(m, k, delta), weights),
        "covering": Guarantee(float(np.min(ramps + covering)), weights),
        "compression": _least([_rounded(signed, weights, b, delta / len(BITS)) for b in BITS]),
        "Rademacher": Guarantee(float(np.min(ramps + margin)), weights),
        "support vectors": Guarantee(support, weights),
        "PAC-Bayes": _least([_noisy(signed, scorer, delta) for scorer in scorers]),
        "hold-out": _held_out(signed, delta),
    }


def _least(candidates: list[Guarantee]) -> Guarantee:
    return min(candidates, key=lambda candidate: candidate.bound)


def _vc_gap(m: int, k: int, delta: float) -> float:
    """Hyperplanes through the origin have VC dimension k, and at most 2^m labellings."""
    log_labellings = k * math.log(math.e * m / k) if m > k else m * math.log(2)
    return math.sqrt(2 * log_labellings / m) + uniform.validation_gap(n=m, delta=delta)


def _covering_gap(length: float, m: int, k: int, delta: float) -> float:
    """By volume, (1 + 2W/r)^k balls of radius r cover one of radius W. No data choose r."""
    return min(
        uniform.covering_gap(
            log_size=k * math.log1p(2 * length / radius), radius=radius, rho=1, m=m, delta=delta
        )
        for radius in np.geomspace(1e-4, 1, 25)
    )


def _rounded(signed: Array, weights: Array, bits: int, delta: float) -> Guarantee:
    """Round to 2^bits evenly spaced levels. The scale changes no answer, so it is not stored."""
    half = 2 ** (bits - 1)
    levels = np.minimum(np.floor(half * weights / np.abs(weights).max()), half - 1) + 0.5
    m, k = signed.shape
    gap = compression.compression_gap(bits=bits * k, distance=0, rho=1, m=m, delta=delta)
    return Guarantee(Guarantee(1, levels).error(signed) + gap, levels)


def _noisy(signed: Array, mean: Array, delta: float) -> Guarantee:
    error, kl = Guarantee(1, mean, noisy=True).error(signed), pac_bayes.gaussian_kl(mean)
    return Guarantee(pac_bayes.risk_bound(error, kl=kl, m=len(signed), delta=delta), mean, True)


def _held_out(signed: Array, delta: float) -> Guarantee:
    first, second = np.array_split(signed, 2)
    weights = hard_margin(first).weights
    error = Guarantee(1, weights).error(second)
    return Guarantee(pac_bayes.sampling_bound(error, n=len(second), delta=delta), weights)
