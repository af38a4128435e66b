"""The rows of `theorem_table`: each bound beside its quantity, and why it may be vacuous."""

import math
from typing import NamedTuple

import numpy as np

from featbounds import gap_bounds, rademacher
from featbounds._core.inputs import unit_rows
from featbounds._core.pairs import Pairs, slices
from featbounds._core.scorers import Scorer
from featbounds._core.types import Array, Seed
from featbounds.coverage import neighbour_radius
from featbounds.floor import loss_floor
from featbounds.head import holdout_bound

PAIRED_ROWS = 2_000  # of each set, wherever the time grows as n² or faster
_BLOCK_PAIRS = 2**21  # distances in memory at once
_SIGN_DRAWS = 200  # enough for two digits of a complexity
_LEAST_SHOWN = 0.001  # a bound this near to 0 or 1 is printed as 0 or 1


class Bound(NamedTuple):
    """One row of a `TheoremTable`.

    Attributes:
        name: The theorem.
        quantity: What it bounds.
        lower: True for a floor, and False for an upper bound.
        bound: Its value.
        truth: The quantity itself: measured on the test rows or, for a complexity, estimated with
            random signs. For Theorem 6 the estimate is from below. The held-out row counts one
            test row of each source.
        guarantee: False if measured values stand in for what the theorem needs to know in advance.
        reason: Why the bound is vacuous, and what would change that. Empty if it is not.
    """

    name: str
    quantity: str
    lower: bool
    bound: float
    truth: float
    guarantee: bool
    reason: str = ""

    @property
    def vacuous(self) -> bool:
        """Whether the bound says nothing. One on the error must beat guessing to say something."""
        return bool(self.reason)


class Scored(NamedTuple):
    """Rows as the model sees them."""

    features: Array
    labels: Array  # positions in the model's classes
    answers: Array  # likewise
    losses: Array  # ramp losses

    def take(self, rows: Array) -> "Scored":
        return Scored(*(column[rows] for column in self))


def floors(scorer: Scorer, test: Scored, beta: float) -> tuple[Bound, Bound]:
    """Theorem 1 or 2, and the matching floor. On given rows, any W-Lipschitz scorer obeys them."""
    one_score = scorer.n_scores == 1
    floor = loss_floor(
        test.features,
        test.labels,
        lipschitz=scorer.lipschitz,
        beta=beta,
        scores="one" if one_score else "per-class",
    )

    def row(name: str, bound: float, reach: float) -> Bound:
        reason = (
            f"almost no two rows with different labels lie within {reach:.3g}. A smaller W or "
            "beta would widen that radius."
        )
        return Bound(
            name=name,
            quantity="ramp loss",
            lower=True,
            bound=bound,
            truth=float(test.losses.mean()),
            guarantee=True,
            reason=reason if bound < _LEAST_SHOWN else "",
        )

    pairwise = row("Theorem 1" if one_score else "Theorem 2", floor.pairwise, floor.radius)
    return pairwise, row("matching floor", floor.matching, 2 * floor.radius)


def high_loss(scorer: Scorer, train: Scored, test: Scored, *, beta: float, epsilon: float) -> Bound:
    """Theorem 3 or 4, with E(1 - q)^m measured as the share of test rows that have no neighbour."""
    one_score, n = scorer.n_scores == 1, len(test.labels)
    radius = neighbour_radius(
        epsilon=epsilon, lipschitz=scorer.lipschitz, beta=beta, one_score=one_score
    )
    pairs, covered = Pairs(np.concatenate([test.features, train.features])), np.empty(n, bool)
    for rows in slices(n, _BLOCK_PAIRS // len(train.labels)):
        near = pairs.within(rows, radius, slice(n, None))
        covered[rows] = np.any(near & (test.labels[rows, None] == train.labels), axis=1)
    miss, worst = float(1 - covered.mean()), float(train.losses.max())
    reasons = []
    if miss > 1 - _LEAST_SHOWN:
        reasons.append(
            f"almost no test row has a training row of its class within {radius:.3g}. That needs "
            "tighter classes, or a smaller W."
        )
    if worst + epsilon >= 1:
        reasons.append(
            f"a training row already loses {worst:.2f}, so no loss can be {epsilon:g} higher. "
            "That needs a wide margin on every training row."
        )
    return Bound(
        name="Theorem 3" if one_score else "Theorem 4",
        quantity="high-loss rate",
        lower=False,
        bound=miss,
        truth=float(np.mean(test.losses > worst + epsilon)),
        guarantee=False,
        reason=" And ".join(reasons),
    )


def with_bias_as_feature(scorer: Scorer, features: Array) -> tuple[Array, float]:
    """The theorems' linear scorers have no bias. Returns features for which that is so, and W."""
    weights, biases = scorer.layers[0]
    if biases.any():
        features = np.column_stack([features, np.ones(len(features))])
        weights = np.column_stack([weights, biases])
    return features, float(np.linalg.norm(weights, axis=1).max())


def theorem_5(inputs: Array, weight_norm: float, max_norm: float, random: Seed) -> Bound:
    """The complexity of the linear scorers that hold each unit of the first layer."""
    m = len(inputs)
    measured = rademacher.linear_complexity(
        inputs, lipschitz=weight_norm, m=m, draws=_SIGN_DRAWS, max_rows=PAIRED_ROWS, rng=random
    )
    # The pairs may be those of a sample, but B and the mean are those of all the rows.
    mean_norm = float(np.linalg.norm(inputs.mean(axis=0)))
    bound = min(
        rademacher.congregation_bound(
            lipschitz=weight_norm,
            max_norm=max_norm,
            mean_norm=mean_norm,
            radius=radius,
            congregation=congregation,
            m=m,
        )
        for radius, congregation in zip(measured.radii, measured.congregation, strict=True)
    )
    return _complexity(
        "Theorem 5",
        "linear complexity",
        bound=bound,
        truth=measured.estimate,
        largest=weight_norm * max_norm,
    )


def theorem_6(
    scorer: Scorer,
    inputs: Array,
    weight_norm: float,
    max_norm: float,
    bound: float,
    random: np.random.Generator,
) -> Bound:
    """The complexity of the whole network, beside what one chain of units reaches."""
    fits = [_chain_fit(scorer, inputs, weight_norm, random) for _ in range(_SIGN_DRAWS)]
    return _complexity(
        "Theorem 6",
        "network complexity",
        bound=network_complexity(scorer, bound, m=len(inputs)),
        truth=float(np.mean(fits)),
        largest=largest_score(scorer, weight_norm * max_norm),
    )


def network_complexity(scorer: Scorer, bound: float, *, m: int) -> float:
    """Carry a bound on the first layer's complexity through the other layers.

    The theorem's later layers have no bias. One of size at most b adds the complexity of the
    constants from -b to b, which is at most b/√m.
    """
    sigma = scorer.activation
    for layer in scorer.layers[1:]:
        bound = rademacher.network_bound(
            bound,
            budgets=[layer.budget],
            m=m,
            slope=sigma.slope,
            at_zero=sigma.at_zero,
            odd=sigma.odd,
        )
        bound += layer.largest_bias / math.sqrt(m)
    return bound


def largest_score(scorer: Scorer, largest: float) -> float:
    """Carry a bound on the size of the first layer's values through the other layers."""
    for layer in scorer.layers[1:]:  # each activation rises, and is largest in size to the right
        largest = layer.budget * float(scorer.activation.apply(np.array(largest)))
        largest += layer.largest_bias
    return largest


def _chain_fit(
    scorer: Scorer, inputs: Array, weight_norm: float, random: np.random.Generator
) -> float:
    """The mean margin on random signs of one network of the class, with one unit to a layer."""
    signs = random.choice([-1.0, 1.0], len(inputs))
    direction = unit_rows(signs @ inputs)
    values = np.outer([weight_norm, -weight_norm], inputs @ direction)
    for layer in scorer.layers[1:]:
        values = layer.budget * scorer.activation.apply(values)
    from_bias = scorer.layers[-1].largest_bias * abs(signs.mean())
    return float(np.abs(values @ signs).max() / len(inputs) + from_bias)


def _complexity(name: str, quantity: str, *, bound: float, truth: float, largest: float) -> Bound:
    reason = f"no score exceeds {largest:.3g}, and neither can a complexity. It needs more rows."
    return Bound(
        name=name,
        quantity=quantity,
        lower=False,
        bound=bound,
        truth=truth,
        guarantee=False,
        reason=reason if bound >= largest else "",
    )


def error_from_complexity(
    scorer: Scorer, train: Scored, test: Scored, complexity: float, *, beta: float, delta: float
) -> Bound:
    """The training ramp loss plus the gap. It would be a guarantee if W had been fixed first."""
    m, loss, guess = len(train.labels), float(train.losses.mean()), _guessing(test)
    gap = gap_bounds.ramp_gap(
        complexity, m=m, n_scores=scorer.n_scores, empirical=False, beta=beta, delta=delta
    )
    reason = ""
    if loss >= guess:
        reason = (
            f"the training ramp loss, {loss:.3f}, is already no better than guessing, "
            f"{guess:.3f}. A larger beta would lower it, and widen the gap."
        )
    elif loss + gap >= guess:
        needed = gap_bounds.samples_needed(gap * math.sqrt(m), gap=guess - loss)
        two_digits = float(f"{needed:.2g}")
        reason = (
            f"it adds a gap of {gap:,.2f} to the training ramp loss, {loss:.3f}. To beat guessing, "
            f"{guess:.3f}, it needs smaller weights, or about {two_digits:,.0f} "
            "training rows with the same weights and loss."
        )
    return Bound(
        name="Rademacher",
        quantity="error",
        lower=False,
        bound=loss + gap,
        truth=float(np.mean(test.answers != test.labels)),
        guarantee=False,
        reason=reason,
    )


def held_out(test: Scored, sources: Array, delta: float, random: np.random.Generator) -> Bound:
    """The exact limit, from one random test row of each source."""
    limit = holdout_bound(test.answers, test.labels, delta=delta, groups=sources, rng=random)
    guess = _guessing(test)
    reason = (
        f"it is no better than guessing, {guess:.3f}. That needs a better model, or more test rows."
    )
    return Bound(
        name="held-out",
        quantity="error",
        lower=False,
        bound=limit.bound,
        truth=limit.error,
        guarantee=True,
        reason=reason if limit.bound >= guess else "",
    )


def _guessing(rows: Scored) -> float:
    """The error of always answering the largest class."""
    return float(1 - np.bincount(rows.labels).max() / len(rows.labels))
