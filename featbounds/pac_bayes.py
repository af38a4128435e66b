"""PAC-Bayes bounds on the risk of a randomized predictor, for losses between 0 and 1."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from featbounds._core import arguments

__all__ = [
    "gap_bound",
    "gaussian_kl",
    "kl_inverse",
    "narrowing_kl",
    "risk_bound",
    "sampling_bound",
    "single_draw_bound",
]


def kl_inverse(q: float, budget: float) -> float:
    """The largest p with kl(q‖p) = q·ln(q/p) + (1 - q)·ln((1 - q)/(1 - p)) at most `budget`.

    Returns:
        That p, from q to 1. It turns a bound in kl form into a number, as in
        :doc:`/chapters/pac-bayes`.

    Example:
        kl(0‖p) = -ln(1 - p), which reaches ln 4 at p = 3/4.

        >>> import math
        >>> from featbounds.pac_bayes import kl_inverse
        >>> round(kl_inverse(0, math.log(4)), 12)
        0.75
    """
    q, budget = arguments.probability("q", q), arguments.nonnegative("budget", budget)
    low, high = q, 1.0
    for _ in range(60):  # bisection keeps an end that is known to lie above the root
        middle = (low + high) / 2
        kl = rel_entr(q, middle) + rel_entr(1 - q, 1 - middle)
        if kl <= budget:
            low = middle
        else:
            high = middle
    return high


def gaussian_kl(shift: ArrayLike, *, sigma: float = 1) -> float:
    """KL(Q‖P) = ‖shift‖²/(2σ²), for Gaussians of covariance σ²I whose means differ by `shift`.

    Returns:
        The divergence in nats. It is derived in :doc:`/chapters/pac-bayes`.

    Example:
        >>> from featbounds.pac_bayes import gaussian_kl
        >>> gaussian_kl([3, 4], sigma=5)
        0.5
    """
    scaled = np.asarray(shift, float) / arguments.positive("sigma", sigma)
    return arguments.finite("the squared length of shift", np.sum(scaled**2)) / 2


def narrowing_kl(ratios: ArrayLike) -> float:
    """Σ(a² - 1 - ln a²)/2, which `gaussian_kl` gains when Q is narrower than P.

    Along each of some orthogonal directions, a is Q's standard deviation over P's.

    Returns:
        The added divergence in nats. It is derived in :doc:`/chapters/pac-bayes`.

    Example:
        >>> import math
        >>> from featbounds.pac_bayes import narrowing_kl
        >>> narrowing_kl([1, 1]), round(narrowing_kl(1 / math.e) - (1 + math.exp(-2)) / 2, 12)
        (0.0, 0.0)
    """
    logs = 2 * np.log(arguments.each(arguments.positive, "ratios", ratios))
    return float(np.sum(np.expm1(logs) - logs) / 2)


def gap_bound(*, kl: float, m: int, delta: float = 0.05) -> float:
    """√((KL + ln(2m/δ)) / 2(m - 1)): a bound on R(Q) - R̂(Q).

    With probability 1 - δ over m ≥ 2 examples it holds for every posterior Q at once. `kl` is
    KL(Q‖P), for a prior P that was chosen without those examples.

    Returns:
        An upper bound on the gap of Q. It is proved in :doc:`/chapters/pac-bayes`.

    Example:
        >>> import math
        >>> from featbounds.pac_bayes import gap_bound
        >>> round(gap_bound(kl=4 - math.log(12), m=3, delta=0.5), 12)
        1.0
    """
    kl, m = arguments.nonnegative("kl", kl), arguments.count("m", m, least=2)
    delta = arguments.open_probability("delta", delta)
    return math.sqrt((kl + math.log(2 * m) - math.log(delta)) / (2 * (m - 1)))


def risk_bound(train_risk: float, *, kl: float, m: int, delta: float = 0.05) -> float:
    """The largest R with kl(R̂‖R) ≤ (KL + ln(2√m/δ))/m: a bound on the risk R(Q).

    It holds in the same sense as `gap_bound`, and is never above R̂ plus that bound.

    Returns:
        An upper bound on the risk of Q, at most 1. It is proved in :doc:`/chapters/pac-bayes`.

    Example:
        With no training loss and no divergence, (1 - R)⁴ = δ/4.

        >>> from featbounds.pac_bayes import risk_bound
        >>> round(risk_bound(0, kl=0, m=4, delta=0.25), 12)
        0.5
    """
    train_risk = arguments.probability("train_risk", train_risk)
    return single_draw_bound(train_risk, arguments.nonnegative("kl", kl), m, delta)


def single_draw_bound(train_error: float, log_ratio: float, m: int, delta: float = 0.05) -> float:
    """The largest R with kl(R̂‖R) ≤ (ln(q(h)/p(h)) + ln(2√m/δ))/m: a bound on one predictor's risk.

    It holds with probability 1 - δ over the m examples and one draw h from the posterior.
    `log_ratio`, which may be negative, compares the posterior's density q with the prior's p at
    h. To keep the best of k draws or posteriors, pass δ/k.

    Returns:
        An upper bound on the risk of h, at most 1. It is proved in :doc:`/chapters/pac-bayes`.

    Example:
        With no training error and equal densities, (1 - R)⁴ = δ/4.

        >>> from featbounds.pac_bayes import single_draw_bound
        >>> round(single_draw_bound(0, 0, 4, 0.25), 12)
        0.5
    """
    train_error = arguments.probability("train_error", train_error)
    log_ratio, m = arguments.finite("log_ratio", log_ratio), arguments.count("m", m)
    cost = math.log(2 * math.sqrt(m)) - math.log(arguments.open_probability("delta", delta))
    return kl_inverse(train_error, max(0, log_ratio + cost) / m)


def sampling_bound(mean: float, *, n: int, delta: float = 0.05) -> float:
    """The largest p with kl(mean‖p) ≤ ln(1/δ)/n: Chernoff's bound on an expectation.

    `mean` is the average of n independent losses, which may differ in distribution. With
    probability 1 - δ its expectation is at most the result. Use it for a Monte Carlo estimate,
    or for the error on held-out rows.

    Returns:
        An upper bound on the expectation, at most 1. It is proved in :doc:`/chapters/pac-bayes`.

    Example:
        A coin of bias 1/2 gives three tails in a row with probability 1/8.

        >>> from featbounds.pac_bayes import sampling_bound
        >>> round(sampling_bound(0, n=3, delta=1 / 8), 12)
        0.5
    """
    mean, n = arguments.probability("mean", mean), arguments.count("n", n)
    return kl_inverse(mean, -math.log(arguments.open_probability("delta", delta)) / n)
