"""The centre and the spread of some rows, with stray rows left out. No square overflows here."""

from dataclasses import dataclass

import numpy as np

from featbounds._core.pairs import blocks
from featbounds._core.types import Array

FAR = 20  # a row this many times as far from the centre as most rows are is a stray
_MOST = 0.75  # "most rows", so up to a quarter of the rows may be strays
_PILOT_ROWS = 300  # enough to tell how a column's values are spread
_LEAST_SPREAD = 1e-100  # of the largest; dividing by less could overflow


@dataclass(frozen=True, eq=False)
class Scaling:
    """The mean of each column, and its standard deviation over the largest. Strays are left out.

    A constant column gets the spread 1, so that dividing by it changes nothing.
    """

    centre: Array
    spreads: Array

    @classmethod
    def fit(cls, features: Array) -> "Scaling":
        features = features[~strays(features)]
        centre = np.sum(features / len(features), axis=0)
        spreads = np.where(np.ptp(features, axis=0) > 0, lengths((features - centre).T), 0)
        spreads /= spreads.max() or 1
        return cls(centre=centre, spreads=np.where(spreads > _LEAST_SPREAD, spreads, 1))


def strays(features: Array) -> Array:
    """Whether each row lies far from the rest, as a placeholder such as -9999 does."""
    centre = np.median(features[pilot_of(np.arange(len(features)))], axis=0)
    distances = np.concatenate([lengths(features[b] - centre) for b in blocks(*features.shape)])
    usual = np.quantile(distances, _MOST, method="higher")
    return (distances > FAR * usual) & (usual > 0)


def pilot_of(rows: Array, most: int = _PILOT_ROWS) -> Array:
    """At most so many of these positions, ascending: chosen at random, but alike in every call."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def lengths(rows: Array) -> Array:
    """The length of each row."""
    # A power of two changes no digit, and keeps the squares in range.
    _, exponents = np.frexp(np.abs(rows).max(axis=1))
    return np.ldexp(np.linalg.norm(np.ldexp(rows, -exponents[:, None]), axis=1), exponents)
