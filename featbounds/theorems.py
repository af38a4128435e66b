"""The report's theorems, evaluated for a model that you have trained."""

import math
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from featbounds import gap_bounds, rademacher
from featbounds._core import arguments
from featbounds._core.containers import check_order
from featbounds._core.inputs import unit_rows
from featbounds._core.labels import find_labels, read_groups
from featbounds._core.pairs import Pairs, slices
from featbounds._core.results import Result, confidence, counted, paragraph, round_up, text_table
from featbounds._core.scorers import READABLE, Scorer, from_head, from_sklearn
from featbounds._core.sources import find_sources
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds.coverage import neighbour_radius
from featbounds.floor import loss_floor
from featbounds.head import Head, holdout_bound
from featbounds.losses import margins, ramp_loss

__all__ = ["Bound", "TheoremTable", "theorem_table"]

_PAIRED_ROWS = 2_000  # of each set, wherever the time grows as n² or faster
_BLOCK_PAIRS = 2**21  # distances in memory at once
_SIGN_DRAWS = 200  # enough for two digits of a complexity
_LEAST_SHOWN = 0.001  # a bound this near to 0 or 1 is printed as 0 or 1
_TIE = 1e-4  # scores this close, relative to the largest, may swap places in float32


class Bound(NamedTuple):
    """One row of a `TheoremTable`.

    Attributes:
        name: The theorem.
        quantity: What it bounds.
        lower: True for a floor, and False for an upper bound.
        bound: Its value.
        truth: The quantity itself: measured on the test rows or, for a complexity, estimated with
            random signs. For Theorem 6 the estimate is from below.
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TheoremTable(Result):
    """What `theorem_table` returns. `table["Theorem 5"]` is the row of that name.

    Attributes:
        rows: One `Bound` for each theorem that applies. The held-out bound comes last.
        lipschitz: W for Theorems 1-4: the most that a score changes per unit of distance. For a
            network it is an upper bound, from the spectral norms of the hidden layers.
        weight_norm: W for Theorems 5 and 6: the largest norm of a unit of the first layer. A bias
            counts as the weight of one more feature, which is always 1.
        max_norm: B, the length of the longest training row, with that feature if there are biases.
        budgets: B_2, ..., B_N of Theorem 6. Empty for a linear model.
        n_scores: 1 for two classes, and otherwise the number of classes.
        training_loss: The mean ramp loss on the `n_rows` training rows.
        n_test: The number of test rows used.
        beta: The slope of the ramp loss.
        epsilon: A loss is high if it exceeds the worst training loss by more than this.
        delta: The chance that a bound on the error fails.
    """

    rows: tuple[Bound, ...]
    lipschitz: float
    weight_norm: float
    max_norm: float
    budgets: tuple[float, ...]
    n_scores: int
    training_loss: float
    n_test: int
    beta: float
    epsilon: float
    delta: float

    def __getitem__(self, name: str) -> Bound:
        by_name = {row.name: row for row in self.rows}
        arguments.choice("name", name, by_name)
        return by_name[name]

    def __str__(self) -> str:
        model = f"a network of {len(self.budgets) + 1} layers" if self.budgets else "a linear model"
        title = (
            f"The theorems for {model} with {counted(self.n_scores, 'score')}, on "
            f"{self.n_rows:,} training and {self.n_test:,} test rows, with beta = "
            f"{self.beta:.3g}. The scores' slope is at most W = {self.lipschitz:.3g}. Theorem 5 "
            f"counts a bias as a weight, and has W = {self.weight_norm:.3g} and "
            f"B = {self.max_norm:.3g}."
        )
        cells = [("", "bounds the", "bound", "truth", "kind"), *map(_cells, self.rows)]
        meaning = (
            "The floors are certain, and are about the test rows. The held-out bound is about new "
            f"rows, with {confidence(self.delta)}. A measured bound is no promise: it takes from "
            "the model and the rows what the theorem needs to know in advance."
        )
        reasons = [f"* {row.name} is vacuous: {row.reason}" for row in self.rows if row.vacuous]
        notes = [meaning, *reasons, *self._cautions()]
        return "\n".join([paragraph(title), text_table(cells, "<<>><"), *map(paragraph, notes)])


def _cells(row: Bound) -> tuple[str, ...]:
    """A floor is rounded down and any other bound up, so that each stays true."""
    bound = (
        f">= {math.floor(1000 * row.bound) / 1000:.3f}"
        if row.lower
        else f"<= {round_up(row.bound)}"
    )
    kind = ("guarantee" if row.guarantee else "measured") + (" *" if row.vacuous else "")
    return row.name, row.quantity, bound, f"{row.truth:.3f}", kind


class _Rows(NamedTuple):
    """Rows as the model sees them."""

    features: Array
    labels: Array  # positions in the model's classes
    answers: Array  # likewise
    losses: Array  # ramp losses

    def take(self, rows: Array) -> "_Rows":
        return _Rows(*(column[rows] for column in self))


def theorem_table(
    model: Any,
    features: ArrayLike,
    labels: ArrayLike,
    *,
    test: tuple[ArrayLike, ArrayLike],
    beta: float = 1,
    epsilon: float = 0.5,
    delta: float = 0.05,
    groups: tuple[ArrayLike, ArrayLike] | None = None,
    rng: Seed = 0,
) -> TheoremTable:
    """Put each theorem that applies to a fitted model beside the quantity that it bounds.

    Expect most to be vacuous: training makes W large. The theorems' features are what the first
    layer sees, after any scaler. The floors and the chance of a high loss use at most 2,000 test
    rows. Test rows that share a source with a training row are left out.

    Args:
        model: A `Head`, or a fitted scikit-learn linear classifier or `MLPClassifier`, alone or
            as the last step of a pipeline.
        features: Shape (m, f): the rows that the model was trained on.
        labels: Shape (m,): their labels, which must be among the model's classes.
        test: A pair of features and labels that had no part in training or choosing the model.
        beta: The slope β of the ramp loss.
        epsilon: A loss is high if it exceeds the worst training loss by more than ε.
        delta: The chance that a bound on the error fails.
        groups: A pair: the groups of the training rows, and those of the test rows. Without it,
            copies and runs of rows are found as in `fit_head`.
        rng: A seed or Generator for every random choice.

    Returns:
        A `TheoremTable`. Its rows are proved in :doc:`/chapters/loss-floor`,
        :doc:`/chapters/matching-floor`, :doc:`/chapters/high-loss`, :doc:`/chapters/rademacher`,
        :doc:`/chapters/networks` and :doc:`/chapters/your-embeddings`.

    Example:
        >>> from featbounds import datasets, fit_head, theorem_table
        >>> encoders, y = datasets.embeddings("subjectivity")
        >>> x = encoders["distilbert"]
        >>> head = fit_head(x[:300], y[:300])
        >>> table = theorem_table(head, x[:300], y[:300], test=(x[300:600], y[300:600]))
        >>> table["Theorem 1"].vacuous, table["held-out"].vacuous
        (True, False)
    """
    beta, epsilon = arguments.positive("beta", beta), arguments.positive("epsilon", epsilon)
    delta, random = arguments.open_probability("delta", delta), arguments.generator(rng)
    scorer = from_head(model) if isinstance(model, Head) else from_sklearn(model)
    if len(scorer.classes) < 2 or scorer.lipschitz == 0:
        raise ValueError("the model gives every row the same answer, so there is nothing to bound")
    train = _read(model, scorer, "training", (features, labels), beta)
    offered = _read(model, scorer, "test", test, beta)
    unseen, sources = _unseen(train, offered, groups)
    held = offered.take(unseen)
    paired = held.take(random.permutation(len(unseen))[:_PAIRED_ROWS])

    inputs, weight_norm = _with_bias_as_feature(scorer, train.features)
    max_norm = float(np.linalg.norm(inputs, axis=1).max())
    complexities = [_theorem_5(inputs, weight_norm, max_norm, random)]
    if len(scorer.layers) > 1:
        complexities.append(_theorem_6(scorer, inputs, weight_norm, complexities[0].bound, random))
    rows = (
        *_floors(scorer, paired, beta),
        _high_loss(scorer, train, paired, beta=beta, epsilon=epsilon),
        *complexities,
        _error_from_complexity(scorer, train, held, complexities[-1].bound, beta=beta, delta=delta),
        _held_out(held, sources, delta, random),
    )
    cautions = []
    if left_out := len(offered.labels) - len(unseen):
        cautions.append(
            f"the table leaves out {counted(left_out, 'test row')} that share a source with a "
            "training row, so it is about rows from new sources."
        )
    return TheoremTable(
        rows=rows,
        lipschitz=scorer.lipschitz,
        weight_norm=weight_norm,
        max_norm=max_norm,
        budgets=tuple(layer.budget for layer in scorer.layers[1:]),
        n_scores=scorer.n_scores,
        training_loss=float(train.losses.mean()),
        n_test=len(unseen),
        beta=beta,
        epsilon=epsilon,
        delta=delta,
        n_rows=len(train.labels),
        n_total=len(train.labels),
        normalize=isinstance(model, Head) and model.normalize,
        cautions=tuple(cautions),
    )


def _read(model: Any, scorer: Scorer, which: str, pair: Any, beta: float) -> _Rows:
    """Score the rows, and make sure that these scores are the ones behind the model's answers."""
    rows, labels = _as_pair(which, pair)
    check_order({f"the {which} features": rows, "their labels": labels})
    features, codes = scorer.read(rows), find_labels(labels, scorer.classes)
    if len(features) != len(codes) or len(codes) < 2:
        raise ValueError(
            f"the {which} features and labels must have one length of at least 2, "
            f"got shapes {features.shape} and {codes.shape}"
        )
    if codes.min() < 0:
        raise ValueError(
            f"the label of {which} row {codes.argmin()} is none of the model's classes, "
            f"{brief(np.asarray(scorer.classes, object).tolist())}. holdout_bound takes any labels"
        )
    predicted = model.predict(rows)
    scores, answers = scorer.scores(features), find_labels(predicted, scorer.classes)
    one_each = scorer.n_scores == (1 if len(scorer.classes) == 2 else len(scorer.classes))
    if not one_each or margins(scores, answers).min() < -_TIE * np.abs(scores).max():
        raise ValueError(f"{READABLE}; this one does not answer with its highest linear score")
    return _Rows(features, codes, answers, ramp_loss(margins(scores, codes), beta))


def _as_pair(name: str, pair: Any) -> tuple[Any, Any]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"{name} must be a pair, got {brief(pair)}")
    return pair[0], pair[1]


def _unseen(train: _Rows, test: _Rows, groups: Any) -> tuple[Array, Array]:
    """The test rows whose source gave no training row, and their sources."""
    m, labels = len(train.labels), np.r_[train.labels, test.labels]
    if groups is None:
        sources = find_sources(np.concatenate([train.features, test.features]), labels)
    else:
        parts = [np.asarray(part, object) for part in _as_pair("groups", groups)]
        if (lengths := [len(part) for part in parts]) != [m, len(test.labels)]:
            raise ValueError(f"groups must have lengths {[m, len(test.labels)]}, got {lengths}")
        sources = read_groups(np.concatenate(parts))
    unseen = np.flatnonzero(~np.isin(sources[m:], sources[:m]))
    if len(np.unique(sources[m:][unseen])) < 2:
        raise ValueError(
            "test must hold rows that the model has not seen, but nearly all of them share a "
            "source with a training row. If the rows are independent, say so with groups"
        )
    return unseen, sources[m:][unseen]


def _floors(scorer: Scorer, test: _Rows, beta: float) -> tuple[Bound, Bound]:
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


def _high_loss(scorer: Scorer, train: _Rows, test: _Rows, *, beta: float, epsilon: float) -> Bound:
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
        quantity="high loss",
        lower=False,
        bound=miss,
        truth=float(np.mean(test.losses > worst + epsilon)),
        guarantee=False,
        reason=" And ".join(reasons),
    )


def _with_bias_as_feature(scorer: Scorer, features: Array) -> tuple[Array, float]:
    """The theorems' linear scorers have no bias. Returns features for which that is so, and W."""
    weights, biases = scorer.layers[0]
    if biases.any():
        features = np.column_stack([features, np.ones(len(features))])
        weights = np.column_stack([weights, biases])
    return features, float(np.linalg.norm(weights, axis=1).max())


def _theorem_5(inputs: Array, weight_norm: float, max_norm: float, random: Seed) -> Bound:
    """The complexity of the linear scorers that hold each unit of the first layer."""
    m = len(inputs)
    measured = rademacher.linear_complexity(
        inputs, lipschitz=weight_norm, m=m, draws=_SIGN_DRAWS, max_rows=_PAIRED_ROWS, rng=random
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
    return _complexity("Theorem 5", bound, measured.estimate, largest=weight_norm * max_norm)


def _theorem_6(
    scorer: Scorer, inputs: Array, weight_norm: float, bound: float, random: np.random.Generator
) -> Bound:
    """Carry the first layer's bound through the others, beside what one chain of units reaches.

    The theorem's later layers have no bias. One of size at most b adds the complexity of the
    constants from -b to b, which is at most b/√m.
    """
    m, sigma = len(inputs), scorer.activation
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
    fits = [_chain_fit(scorer, inputs, weight_norm, random) for _ in range(_SIGN_DRAWS)]
    largest = weight_norm * np.linalg.norm(inputs, axis=1).max()
    for layer in scorer.layers[1:]:
        largest = layer.budget * sigma.apply(largest) + layer.largest_bias
    return _complexity("Theorem 6", bound, float(np.mean(fits)), largest=largest)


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


def _complexity(name: str, bound: float, truth: float, *, largest: float) -> Bound:
    reason = f"no score exceeds {largest:.3g}, and neither can a complexity. It needs more rows."
    return Bound(
        name=name,
        quantity="complexity",
        lower=False,
        bound=bound,
        truth=truth,
        guarantee=False,
        reason=reason if bound >= largest else "",
    )


def _error_from_complexity(
    scorer: Scorer, train: _Rows, test: _Rows, complexity: float, *, beta: float, delta: float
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
        reason = (
            f"it adds a gap of {gap:,.2f} to the training ramp loss, {loss:.3f}. To beat guessing, "
            f"{guess:.3f}, it needs smaller weights, or about {float(f'{needed:.2g}'):,.0f} "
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


def _held_out(test: _Rows, sources: Array, delta: float, random: np.random.Generator) -> Bound:
    limit = holdout_bound(test.answers, test.labels, delta=delta, groups=sources, rng=random)
    reason = (
        f"it is no better than guessing, {_guessing(test):.3f}. That needs a better model, or more "
        "test rows."
    )
    return Bound(
        name="held-out",
        quantity="error",
        lower=False,
        bound=limit.bound,
        truth=limit.error,
        guarantee=True,
        reason=reason if limit.bound >= _guessing(test) else "",
    )


def _guessing(rows: _Rows) -> float:
    """The error of always answering the largest class."""
    return float(1 - np.bincount(rows.labels).max() / len(rows.labels))
