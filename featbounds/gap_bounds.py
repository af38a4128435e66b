"""Bounds on the generalization gap R(h) - R̂(h), from a Rademacher complexity.

Each holds with probability 1 - δ over m independent examples, for all scorers of a class at
once. The class, the features and the loss must be fixed before seeing the examples; to try k
choices, pass δ/k. A bound above the loss's span says nothing, and is returned as it is.

`n_scores` and `empirical` have no default, because a wrong guess would give too small a bound.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from featbounds._core import arguments

__all__ = ["LossConstants", "lipschitz_gap", "loss_constants", "ramp_gap", "samples_needed"]


class LossConstants(NamedTuple):
    """A loss's Lipschitz constant in the scores, and the length of its range."""

    rho: float
    span: float


def lipschitz_gap(
    complexity: float,
    *,
    rho: float,
    span: float,
    m: int,
    n_scores: int,
    empirical: bool,
    delta: float = 0.05,
) -> float:
    """2ρ·R + C·√(ln(1/δ)/2m) for one score. With K scores, 2ρ becomes 2√2·Kρ.

    Args:
        complexity: R, the complexity of a class that holds each single score, or a bound on it.
        rho: ρ, the loss's Lipschitz constant in the Euclidean norm of the scores.
        span: C, the length of an interval that holds every value of the loss.
        m: The size of the training set.
        n_scores: 1, or the number K of classes if each has its own score.
        empirical: True if R is the complexity on the training set itself. The last term is then
            3C·√(ln(2/δ)/2m), which pays for having measured it.
        delta: The probability that the bound fails.

    Returns:
        An upper bound on the gap. It is proved in :doc:`/chapters/rademacher`.

    Example:
        >>> from math import exp
        >>> from featbounds.gap_bounds import lipschitz_gap
        >>> known = dict(m=8, n_scores=1, empirical=False, delta=exp(-1))
        >>> lipschitz_gap(0.125, rho=2, span=3, **known)
        1.25
    """
    complexity = arguments.nonnegative("complexity", complexity)
    rho, span = arguments.nonnegative("rho", rho), arguments.nonnegative("span", span)
    m, n_scores = arguments.count("m", m), arguments.count("n_scores", n_scores)
    surprise = -math.log(arguments.open_probability("delta", delta))
    contraction = rho if n_scores == 1 else math.sqrt(2) * n_scores * rho
    if empirical:
        deviation = 3 * math.sqrt((surprise + math.log(2)) / (2 * m))
    else:
        deviation = math.sqrt(surprise / (2 * m))
    return 2 * contraction * complexity + span * deviation


def ramp_gap(
    complexity: float,
    *,
    m: int,
    n_scores: int,
    empirical: bool,
    beta: float = 1,
    delta: float = 0.05,
) -> float:
    """The ramp loss's gap: 2β·R + √(ln(1/δ)/2m) for one score. With K scores, 2β becomes 4Kβ.

    Arguments are as in `lipschitz_gap`.

    Returns:
        An upper bound on the gap. Added to the training ramp loss, it bounds the error. It is
        proved in :doc:`/chapters/rademacher`.

    Example:
        >>> from math import exp
        >>> from featbounds.gap_bounds import ramp_gap
        >>> known = dict(m=8, empirical=False, delta=exp(-1))
        >>> ramp_gap(0.125, n_scores=1, **known)
        0.5
        >>> round(ramp_gap(0.125, n_scores=3, **known), 9)
        1.75
    """
    beta = arguments.positive("beta", beta)
    rho = beta if arguments.count("n_scores", n_scores) == 1 else math.sqrt(2) * beta
    return lipschitz_gap(
        complexity, rho=rho, span=1, m=m, delta=delta, n_scores=n_scores, empirical=empirical
    )


def loss_constants(
    loss: Literal["hinge", "logistic", "cross-entropy"], *, max_score: float, n_scores: int = 1
) -> LossConstants:
    """The `rho` and `span` of a common loss, when no score exceeds `max_score` in size.

    Hinge and logistic losses take one score, and cross-entropy one per class. For linear scorers
    `max_score` is WB.

    Returns:
        The two constants that `lipschitz_gap` asks for. See :doc:`/chapters/rademacher`.

    Example:
        >>> from featbounds.gap_bounds import loss_constants
        >>> loss_constants("hinge", max_score=3)
        LossConstants(rho=1.0, span=4.0)
    """
    top = arguments.nonnegative("max_score", max_score)
    if loss == "cross-entropy":
        rivals = math.log(arguments.count("n_scores", n_scores, least=2) - 1)
        worst, best = np.logaddexp(0, [rivals + 2 * top, rivals - 2 * top])
        return LossConstants(math.sqrt(2), float(worst - best))
    if loss not in ("hinge", "logistic"):
        raise ValueError(f"loss must be 'hinge', 'logistic' or 'cross-entropy', got {loss!r}")
    if n_scores != 1:
        raise ValueError(f"n_scores must be 1 for the {loss} loss, got {n_scores!r}")
    return LossConstants(1.0, top + min(top, 1) if loss == "hinge" else top)


def samples_needed(bound_at_one: float, *, gap: float) -> int:
    """The least m at which a bound of the form c/√m is at most `gap`. Pass its value c at m = 1.

    Every bound here has that form, if the complexity comes from a formula of `rademacher`.

    Returns:
        A number of examples, at least 1. See :doc:`/chapters/rademacher`.

    Example:
        >>> from featbounds.gap_bounds import samples_needed
        >>> samples_needed(5, gap=0.25)
        400
    """
    ratio = arguments.nonnegative("bound_at_one", bound_at_one) / arguments.positive("gap", gap)
    size = arguments.nonnegative("(bound_at_one / gap)²", ratio * ratio)
    return max(1, math.ceil(size * (1 - 1e-15)))  # rounding must not add an example
