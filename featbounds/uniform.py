"""Bounds on the generalization gap that follow from Hoeffding's inequality.

Each is for a loss with values in [0, 1] and independent examples, and holds with probability at
least 1 - δ. None is cut off at 1, though a bound of 1 or more says nothing.
"""

import math

from featbounds._core import arguments

__all__ = ["covering_gap", "finite_class_gap", "validation_gap"]


def validation_gap(*, n: int, delta: float = 0.05) -> float:
    """√(ln(1/δ)/2n), which bounds the risk minus the mean loss on n held-out examples.

    Those examples must have had no part in choosing the hypothesis. The bound is one-sided. To
    pick one of k hypotheses on them, pass δ/k.

    Returns:
        An upper bound on the gap. It is proved in :doc:`/chapters/pillars`.

    Example:
        >>> import math
        >>> from featbounds.uniform import validation_gap
        >>> round(validation_gap(n=100, delta=math.exp(-2)), 6)
        0.1
    """
    n, delta = arguments.count("n", n), arguments.open_probability("delta", delta)
    return math.sqrt(-math.log(delta) / (2 * n))


def finite_class_gap(*, log_size: float, m: int, delta: float = 0.05) -> float:
    """√((ln|H| + ln(2/δ))/2m), which bounds the size of the gap for all of H at once.

    Args:
        log_size: ln|H|, for a class H fixed before the training set is drawn.
        m: The number of training examples.
        delta: The probability that the bound fails for some hypothesis.

    Returns:
        An upper bound on the size of the gap. It is proved in :doc:`/chapters/concentration`.

    Example:
        >>> import math
        >>> from featbounds.uniform import finite_class_gap
        >>> round(finite_class_gap(log_size=6, m=100, delta=2 * math.exp(-2)), 6)
        0.2
    """
    log_size, m = arguments.nonnegative("log_size", log_size), arguments.count("m", m)
    delta = arguments.open_probability("delta", delta)
    return math.sqrt((log_size + math.log(2) - math.log(delta)) / (2 * m))


def covering_gap(
    *, log_size: float, radius: float, rho: float, m: int, delta: float = 0.05
) -> float:
    """The finite-class bound of a cover plus 2ρ·radius. It holds for the whole covered class.

    Args:
        log_size: The logarithm of the number of hypotheses in the cover.
        radius: Each hypothesis of the class is this close to one of them, at every input.
        rho: The most that the loss changes per unit of prediction.
        m: The number of training examples.
        delta: The probability that the bound fails for some hypothesis.

    Returns:
        An upper bound on the size of the gap. It is proved in :doc:`/chapters/pillars`.

    Example:
        >>> import math
        >>> from featbounds.uniform import covering_gap
        >>> round(covering_gap(log_size=6, radius=0.05, rho=3, m=100, delta=2 * math.exp(-2)), 6)
        0.5
    """
    slack = 2 * arguments.positive("rho", rho) * arguments.nonnegative("radius", radius)
    return finite_class_gap(log_size=log_size, m=m, delta=delta) + slack
