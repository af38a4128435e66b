"""Floors on the ramp loss of every Lipschitz scorer: Theorems 1-2 and the matching floor."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from featbounds._core import arguments
from featbounds._core.pairs import Pairs
from featbounds._core.results import Result
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.matching import round_losses, solve
from featbounds.losses import margins, ramp_loss
from featbounds.witness import Witness

__all__ = ["Floor", "loss_floor", "pairwise_floor", "two_class_floor"]

ROW_LIMIT = 10_000  # the matching holds two n×n float64 matrices: 1.6 GB at this size

Scores = Literal["auto", "one", "per-class"]


def pairwise_floor(conflict: float, *, rarest_share: float = 0) -> float:
    """Theorems 1 and 2: every W-Lipschitz scorer has ramp risk at least p̃ / (2(1 - π_min)).

    Args:
        conflict: p̃, the chance that two draws differ in label and are within 1/(βW) for one
            score, or 1/(2βW) for one score per class.
        rarest_share: π_min, the probability of the rarest class, or any lower bound on it. The
            default gives the theorems' p̃/2. Any other value needs independent draws: multiply
            a share of the pairs of distinct rows by (n - 1)/n.

    Returns:
        A lower bound on the ramp risk. It is proved in :doc:`/chapters/loss-floor`.

    Example:
        >>> from featbounds.floor import pairwise_floor
        >>> pairwise_floor(0.375), pairwise_floor(0.375, rarest_share=0.25)
        (0.1875, 0.25)
    """
    conflict = arguments.probability("conflict", conflict)
    rarest_share = arguments.probability("rarest_share", rarest_share)
    if rarest_share > 0.5:
        raise ValueError(f"rarest_share must be at most 1/2, got {rarest_share!r}")
    return conflict / (2 * (1 - rarest_share))


def two_class_floor(conflict: float) -> float:
    """With two classes, every W-Lipschitz scorer has ramp risk at least (1 - √(1 - 2p̃))/2.

    No better floor follows from p̃ alone. `conflict` is p̃ as in `pairwise_floor`, for independent
    draws, and with two classes that is at most 1/2.

    Returns:
        A lower bound on the ramp risk. It is proved in :doc:`/chapters/loss-floor`.

    Example:
        >>> from featbounds.floor import two_class_floor
        >>> two_class_floor(0.375)
        0.25
    """
    conflict = arguments.probability("conflict", conflict)
    if conflict > 0.5:
        raise ValueError(f"conflict must be at most 1/2 with two classes, got {conflict!r}")
    return conflict / (1 + math.sqrt(1 - 2 * conflict))  # the same, without cancellation


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Floor(Result):
    """What `loss_floor` returns. Its numbers are mean ramp losses, not error rates.

    With OPT the least loss of any W-Lipschitz scorer on these rows, and up to rounding,
    pairwise ≤ matching ≤ OPT ≤ witness ≤ 2·matching.

    Attributes:
        pairwise: Theorem 1 or 2: half the share of all pairs that lie within `radius` and
            differ in label.
        matching: The matching floor.
        witness: The loss of `scorer`, evaluated on the rows.
        scorer: A W-Lipschitz scorer; call it on any features.
        conflicts: Shape (k, 2). Each row paired with its nearest row of another label, where
            the two must lose something between them. Each pair is listed once, by position in
            the input, and the closest comes first.
        conflict_distances: The distance within each of those pairs.
        assignment: Shape (k, 2). The pairs that prove `matching`. A row is at most once in each
            column, and `matching` is the pairs' total forced loss over 2n.
        rows: The input positions of the rows used.
        row_floors: For each of those, its part of the floor. Their mean is `matching`. They
            bound the total only: a scorer may spare one row at the cost of another.
        row_losses: For each of those, the loss of `scorer`. Their mean is `witness`.
        radius: 1/(βW) for one score, 1/(2βW) for one per class.
        scores: "one" or "per-class".
        classes: The sorted labels, in the order of the scorer's columns.
    """

    pairwise: float
    matching: float
    witness: float
    scorer: Witness
    conflicts: Array
    conflict_distances: Array
    assignment: Array
    rows: Array
    row_floors: Array
    row_losses: Array
    lipschitz: float
    beta: float
    radius: float
    scores: str
    classes: tuple[Any, ...]

    def population(self, delta: float = 0.05) -> float:
        """A floor on the true ramp risk of every W-Lipschitz scorer, with probability 1 - δ.

        It is max(0, matching - √(ln(1/δ)/2n)). The rows must be independent draws. W, β and
        the features, centring included, must be fixed before seeing them; to try k choices, pass
        δ/k.

        Returns:
            A lower bound on the ramp risk. It is proved in :doc:`/chapters/matching-floor`.
        """
        delta = arguments.open_probability("delta", delta)
        return max(0.0, self.matching - math.sqrt(-math.log(delta) / (2 * self.n_rows)))

    def __str__(self) -> str:
        one = self.scores == "one"
        title = (
            f"Ramp-loss floor on {self._rows_used()} (W = {self.lipschitz:.4g}, "
            f"beta = {self.beta:.4g}, {'one score' if one else 'one score per class'})"
        )
        rows = [
            (f"pairwise floor (Theorem {1 if one else 2})", f"{self.pairwise:.3g}"),
            ("matching floor", f"{self.matching:.3g}"),
            ("witness", f"{self.witness:.3g}"),
        ]
        meaning = (
            "No W-Lipschitz scorer has a mean ramp loss below the matching floor on these rows, "
            "and one has the witness's. Ramp loss counts narrow wins too: it is not an error rate."
        )
        return self._text(title, rows, "<<", meaning)


def loss_floor(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    lipschitz: float,
    beta: float = 1,
    scores: Scores = "auto",
    normalize: bool = False,
    max_rows: int | None = 5_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> Floor:
    """Bracket the least ramp loss that any W-Lipschitz scorer can have on these rows.

    Two rows with different labels at distance d must lose min(1, max(0, 2 - L·d)) between them,
    where L = βW for one score and 2βW for one score per class. It holds at most 10,000 rows.

    Args:
        features: Shape (n, f).
        labels: Shape (n,), any class names.
        lipschitz: W, the most that a score may change per unit of distance.
        beta: The slope β of the ramp loss.
        scores: "one" or "per-class". "auto" takes one score unless there are over two classes.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Returns:
        A `Floor`. Its pairwise floor is proved in :doc:`/chapters/loss-floor`, and the rest in
        :doc:`/chapters/matching-floor`.

    Example:
        Rows 0 and 1 are 1/2 apart, so they lose 1 between them. The other two need lose nothing.

        >>> from featbounds import loss_floor
        >>> floor = loss_floor([[0], [0.5], [5], [9]], ["a", "b", "a", "b"], lipschitz=1)
        >>> floor.matching, floor.witness, floor.conflicts.tolist()
        (0.25, 0.25, [[0, 1]])
    """
    lipschitz = arguments.positive("lipschitz", lipschitz)
    beta = arguments.positive("beta", beta)
    arguments.positive("2 * beta * lipschitz", 2 * beta * lipschitz)
    arguments.choice("scores", scores, ("auto", "one", "per-class"))
    sample = read_sample(features, labels, normalize, max_rows, groups, rng, ROW_LIMIT)
    if scores == "one" and len(sample.classes) > 2:
        raise ValueError(f"scores='one' needs at most 2 classes, got {len(sample.classes)}")
    return _floor_of_sample(sample, lipschitz, beta, scores)


def _floor_of_sample(sample: Sample, lipschitz: float, beta: float, scores: Scores) -> Floor:
    """`loss_floor`, for rows that are already checked."""
    n, labels = sample.n_rows, sample.labels
    one_score = scores == "one" or (scores == "auto" and len(sample.classes) <= 2)
    slope = beta * lipschitz * (1 if one_score else 2)
    pairs = Pairs(sample.features)
    gaps, close_conflicts, nearest = _survey(pairs, labels, slope)

    assignment, solutions = solve(gaps, labels)
    matching = np.minimum(gaps[assignment[:, 0], assignment[:, 1]], 1).sum() / (2 * n)
    targets = round_losses(gaps, labels, solutions)
    del gaps

    kept = targets < 1
    scorer = Witness(
        anchors=sample.features[kept],
        anchor_labels=labels[kept],
        margins=(1 - targets[kept]) / beta,
        n_classes=max(2, len(sample.classes)),
        lipschitz=lipschitz,
        one_score=one_score,
        normalize=sample.normalize,
        columns=sample.columns,
    )
    row_losses = ramp_loss(margins(scorer.score(sample.features), labels), beta)

    conflicts, distances = pairs.rivals(labels, nearest)
    worst_first = np.argsort((distances * slope).round(10), kind="stable")
    worst_first = worst_first[distances[worst_first] < 2 / slope]
    return Floor(
        pairwise=pairwise_floor(close_conflicts / (n * (n - 1))),
        matching=float(matching),
        witness=float(row_losses.mean()),
        scorer=scorer,
        conflicts=sample.rows[conflicts[worst_first]],
        conflict_distances=distances[worst_first],
        assignment=sample.rows[assignment],
        rows=sample.rows,
        row_floors=solutions[0],
        row_losses=row_losses,
        lipschitz=lipschitz,
        beta=beta,
        radius=1 / slope,
        scores="one" if one_score else "per-class",
        classes=sample.classes,
        **sample.origin(),
    )


def _survey(pairs: Pairs, labels: Array, slope: float) -> tuple[Array, int, Array]:
    """Across labels: the gaps max(0, 2 - slope·d), how many reach 1, and each row's nearest."""
    gaps, nearest = np.empty((len(pairs), len(pairs))), np.empty(len(pairs), np.intp)

    def visit(rows: slice) -> int:
        differ = labels[rows, None] != labels
        distances = np.where(differ, pairs.distances(rows), np.inf)
        gaps[rows], nearest[rows] = np.maximum(2 - slope * distances, 0), distances.argmin(axis=1)
        if np.any(np.abs(gaps[rows] - 1) < 1e-7):  # too near the radius to trust the rounding
            return int(np.count_nonzero(pairs.within(rows, 1 / slope) & differ))
        return int(np.count_nonzero(gaps[rows] > 1))

    return gaps, sum(pairs.map(visit, pairs.strips(), "finding conflicts")), nearest
