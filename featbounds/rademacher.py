"""Rademacher complexity of linear scorers and of ℓ1 networks: Theorems 5 and 6.

The complexity is E sup_h (1/m) Σ ξ_i h(φ_i), with no absolute value. Linear scorers have
‖w‖ ≤ W and no bias term. `featbounds.gap_bounds` turns a complexity into a guarantee.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from featbounds._core import arguments
from featbounds._core.inputs import read_table
from featbounds._core.progress import progress
from featbounds._core.results import Result
from featbounds._core.sample import read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds.geometry import measure_sample

__all__ = [
    "Complexity",
    "classical_bound",
    "congregation_bound",
    "linear_complexity",
    "network_bound",
    "second_moment_bound",
]

_RADII = 201  # from 0 to 2B, in steps of a hundredth of B


def classical_bound(*, lipschitz: float, max_norm: float, m: int) -> float:
    """WB/√m bounds the complexity of linear scorers, if no feature vector is longer than B.

    Returns:
        An upper bound on the complexity. It is proved in :doc:`/chapters/rademacher`.

    Example:
        >>> from featbounds.rademacher import classical_bound
        >>> classical_bound(lipschitz=2, max_norm=3, m=100)
        0.6
    """
    lipschitz = arguments.positive("lipschitz", lipschitz)
    max_norm = arguments.nonnegative("max_norm", max_norm)
    return lipschitz * max_norm / math.sqrt(arguments.count("m", m))


def second_moment_bound(*, lipschitz: float, second_moment: float, m: int) -> float:
    """W·√(E‖φ‖²/m) bounds the complexity of linear scorers.

    Given the mean of ‖φ_i‖² over a sample of m rows, it bounds that sample's complexity.

    Returns:
        An upper bound on the complexity. It is proved in :doc:`/chapters/rademacher`.

    Example:
        >>> from featbounds.rademacher import second_moment_bound
        >>> second_moment_bound(lipschitz=2, second_moment=9, m=100)
        0.6
    """
    typical_norm = math.sqrt(arguments.nonnegative("second_moment", second_moment))
    return classical_bound(lipschitz=lipschitz, max_norm=typical_norm, m=m)


def congregation_bound(
    *,
    lipschitz: float,
    max_norm: float,
    mean_norm: float,
    radius: float,
    congregation: float,
    m: int,
) -> float:
    """Theorem 5: linear scorers have complexity at most W·√((‖μ‖² + α²p_c/2 + 2B²(1 - p_c))/m).

    It is never below `second_moment_bound`, from which it is derived.

    Args:
        lipschitz: W, a bound on the length of the weights.
        max_norm: B, a bound on every feature vector's length.
        mean_norm: ‖μ‖, the length of the mean feature vector.
        radius: α.
        congregation: p_c(α), the chance that two independent draws are within α.
        m: The size of the training set.

    Returns:
        An upper bound on the complexity. It is proved in :doc:`/chapters/rademacher`.

    Example:
        >>> from featbounds.rademacher import congregation_bound
        >>> congregation_bound(
        ...     lipschitz=1, max_norm=1, mean_norm=0, radius=2, congregation=1, m=8
        ... )
        0.5
    """
    max_norm = arguments.nonnegative("max_norm", max_norm)
    mean_norm = arguments.nonnegative("mean_norm", mean_norm)
    radius = arguments.nonnegative("radius", radius)
    close = arguments.probability("congregation", congregation)
    typical_norm = math.hypot(
        mean_norm, radius * math.sqrt(close / 2), max_norm * math.sqrt(2 * (1 - close))
    )
    return classical_bound(lipschitz=lipschitz, max_norm=typical_norm, m=m)


def network_bound(
    complexity: float,
    *,
    budgets: ArrayLike,
    m: int,
    slope: float,
    at_zero: float,
    odd: bool = False,
) -> float:
    """Theorem 6: each layer takes a complexity R to at most 2·B_i·L·R + B_i·abs(σ(0))/√m.

    `slope` and `at_zero` have no default, because ReLU's, 1 and 0, would give too small a bound
    for the sigmoid or softplus. If activations differ, call this once for each layer.

    Args:
        complexity: The first layer's complexity, or a bound on it. That layer must contain the
            zero function, as linear scorers do.
        budgets: B_2, ..., B_N. A unit of layer i has incoming weights of ℓ1 norm at most B_i.
        m: The size of the training set.
        slope: L, the Lipschitz constant of the activation σ.
        at_zero: abs(σ(0)).
        odd: True drops the factor 2. It needs σ - σ(0) to be odd, as for tanh and the sigmoid,
            and a first layer that holds -h whenever it holds h, as linear scorers do.

    Returns:
        An upper bound on the complexity of the last layer. It is proved in
        :doc:`/chapters/networks`.

    Example:
        >>> from featbounds.rademacher import network_bound
        >>> network_bound(0.125, budgets=[1, 3], m=64, slope=1, at_zero=0)  # ReLU
        1.5
        >>> network_bound(0.125, budgets=[1], m=64, slope=1 / 4, at_zero=1 / 2)  # the sigmoid
        0.125
    """
    complexity = arguments.nonnegative("complexity", complexity)
    slope = arguments.nonnegative("slope", slope)
    constant = arguments.nonnegative("at_zero", at_zero) / math.sqrt(arguments.count("m", m))
    for budget in arguments.each(arguments.nonnegative, "budgets", budgets).tolist():
        complexity = budget * ((1 if odd else 2) * slope * complexity + constant)
    return complexity


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Complexity(Result):
    """What `linear_complexity` returns.

    The numbers are about m draws, with replacement, from the rows used. For the population that
    those rows came from, all of them are estimates.

    Attributes:
        estimate: A Monte Carlo estimate of the complexity.
        standard_error: Its standard error.
        second_moment_bound: W·√(E‖φ‖²/m). With m = n_rows it also bounds the complexity of the
            rows themselves, so it may be passed to `gap_bounds` with `empirical=True`.
        classical_bound: WB/√m, where B is the length of the longest row.
        radii: An even grid of radii from 0 to 2B.
        congregation: p_c at each, for independent draws: a row may meet itself.
        congregation_bounds: Theorem 5 at each.
    """

    estimate: float
    standard_error: float
    second_moment_bound: float
    classical_bound: float
    radii: Array
    congregation: Array
    congregation_bounds: Array
    lipschitz: float
    m: int
    draws: int

    @property
    def congregation_bound(self) -> float:
        """Theorem 5 at the best of the radii."""
        return float(self.congregation_bounds.min())

    @property
    def best_radius(self) -> float:
        """The radius at which Theorem 5 is smallest."""
        return float(self.radii[self.congregation_bounds.argmin()])

    def __str__(self) -> str:
        title = (
            f"Rademacher complexity of linear scorers (W = {self.lipschitz:.4g}) for "
            f"m = {self.m:,} draws from {self._rows_used()}"
        )
        rows = [
            ("Monte Carlo estimate", f"{self.estimate:.3g} ± {self.standard_error:.1g}"),
            ("second-moment bound", f"{self.second_moment_bound:.3g}"),
            (f"Theorem 5, at radius {self.best_radius:.3g}", f"{self.congregation_bound:.3g}"),
            ("classical bound", f"{self.classical_bound:.3g}"),
        ]
        meaning = (
            "It is the mean margin that the best such scorer reaches on random labels. For the "
            "population behind these rows, all four numbers are estimates."
        )
        return self._text(title, rows, "<<", meaning)


def linear_complexity(
    features: ArrayLike,
    *,
    lipschitz: float,
    m: int | None = None,
    draws: int = 400,
    normalize: bool = False,
    max_rows: int | None = 5_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Complexity:
    """Estimate the complexity (W/m)·E‖Σ ξ_i φ_i‖ of linear scorers, beside its three bounds.

    Args:
        features: Shape (n, f). Labels play no part.
        lipschitz: W, the bound on ‖w‖.
        m: The size of the training set. By default, the number of rows used.
        draws: How many training sets with random signs the estimate averages over.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator, for that sample and for the estimate.

    Returns:
        A `Complexity`. Its bounds are proved in :doc:`/chapters/rademacher`.

    Example:
        >>> from featbounds.rademacher import linear_complexity
        >>> result = linear_complexity([[3, 4], [-3, -4]], lipschitz=1, m=1)
        >>> result.estimate, result.classical_bound
        (5.0, 5.0)
    """
    lipschitz = arguments.positive("lipschitz", lipschitz)
    draws = arguments.count("draws", draws, least=2)
    random = arguments.generator(rng)
    if isinstance(features, Iterator):  # it is read twice
        features = list(features)
    one_class = np.zeros(len(read_table(features)[0]), int)
    sample = read_sample(features, one_class, normalize, max_rows, groups, random)
    m = sample.n_rows if m is None else arguments.count("m", m)
    # Work in units of a power of two: no digit changes, and no square overflows.
    unit = math.ldexp(0.5, math.frexp(np.abs(sample.features).max())[1])
    rows, scale = sample.features / unit, lipschitz * unit

    squares = np.einsum("ij,ij->i", rows, rows)
    longest, mean_norm = math.sqrt(squares.max()), float(np.linalg.norm(rows.mean(axis=0)))
    radii = np.linspace(0, 2 * longest, _RADII)
    geometry = measure_sample(replace(sample, features=rows), radii, np.random.default_rng(0))
    congregation = (2 * geometry.close_pairs + len(rows)) / len(rows) ** 2
    bounds = [
        congregation_bound(
            lipschitz=scale, max_norm=longest, mean_norm=mean_norm, radius=a, congregation=p, m=m
        )
        for a, p in zip(radii, congregation, strict=True)
    ]
    lengths = [_signed_sum_length(rows, m, random) for _ in progress(range(draws), "random signs")]
    return Complexity(
        estimate=scale * float(np.mean(lengths)) / m,
        standard_error=scale * float(np.std(lengths, ddof=1)) / (m * math.sqrt(draws)),
        second_moment_bound=second_moment_bound(lipschitz=scale, second_moment=squares.mean(), m=m),
        classical_bound=classical_bound(lipschitz=scale, max_norm=longest, m=m),
        radii=radii * unit,
        congregation=congregation,
        congregation_bounds=np.array(bounds),
        lipschitz=lipschitz,
        m=m,
        draws=draws,
        **sample.origin(),
    )


def _signed_sum_length(rows: Array, m: int, random: np.random.Generator) -> float:
    """‖Σ ξ_i φ_i‖ over m draws. Counting each row's two signs makes the cost independent of m."""
    cells = 2 * len(rows)
    plus, minus = random.multinomial(m, np.full(cells, 1 / cells)).reshape(2, -1)
    return float(np.linalg.norm((plus - minus).astype(float) @ rows))
