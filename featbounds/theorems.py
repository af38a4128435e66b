"""The report's theorems, evaluated for a model that you have trained."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

import numpy as np

from featbounds._core import arguments
from featbounds._core.containers import check_order
from featbounds._core.labels import find_labels, read_groups
from featbounds._core.results import Result, Table, confidence, counted, round_up
from featbounds._core.scorers import READABLE, Scorer, from_head, from_sklearn
from featbounds._core.sources import find_sources
from featbounds._core.summary import Section, sections_html, sections_text
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._theorem_rows import (
    PAIRED_ROWS,
    Bound,
    Scored,
    error_from_complexity,
    floors,
    held_out,
    high_loss,
    theorem_5,
    theorem_6,
    with_bias_as_feature,
)
from featbounds.head import Head
from featbounds.losses import margins, ramp_loss

__all__ = ["Bound", "TheoremTable", "theorem_table"]

_TIE = 1e-4  # scores this close, relative to the largest, may swap places in float32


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
        n_test_sources: The number of their sources. If it is smaller, the held-out bound is about
            a row from a new source.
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
    n_test_sources: int
    beta: float
    epsilon: float
    delta: float

    def __getitem__(self, name: str) -> Bound:
        by_name = {row.name: row for row in self.rows}
        arguments.choice("name", name, by_name)
        return by_name[name]

    def __str__(self) -> str:
        return sections_text(self._sections())

    def _repr_html_(self) -> str:
        return sections_html(self._sections())

    def _sections(self) -> list[Section]:
        model = f"a network of {len(self.budgets) + 1} layers" if self.budgets else "a linear model"
        title = (
            f"The theorems for {model} with {counted(self.n_scores, 'score')}, on "
            f"{self.n_rows:,} training and {self.n_test:,} test rows, with beta = "
            f"{self.beta:.3g}. For Theorems 1-4, the scores' slope is at most W = "
            f"{self.lipschitz:.3g}. Theorem 5 counts a bias as one more weight, and has W = "
            f"{self.weight_norm:.3g} and B = {self.max_norm:.3g}."
        )
        header = ("result", "bounds the", "bound", "truth", "kind")
        table = Table("", [_cells(row) for row in self.rows], "<<>><", header)
        floored = "the" if self.n_test <= PAIRED_ROWS else f"{PAIRED_ROWS:,} random"
        new = "new rows"
        if self.n_test_sources < self.n_test:
            new = f"a row from a new source (the test rows have {self.n_test_sources:,} sources)"
        meaning = (
            "The truth is estimated from the test rows or, for a complexity, with random signs. "
            f"The floors are certain, and are about {floored} test rows. The held-out bound is "
            f"about {new}, with {confidence(self.delta)}. A measured bound is no promise: it takes "
            "from the model and the rows what the theorem needs to know in advance."
        )
        reasons = [f"* {row.name} is vacuous: {row.reason}" for row in self.rows if row.vacuous]
        opening = Section("", title, self.cautions, table, note=meaning)
        return [opening, *(Section("", reason) for reason in reasons)]


def _cells(row: Bound) -> tuple[str, ...]:
    """A floor is rounded down and any other bound up, so that each stays true."""
    rounded_down = math.floor(1000 * row.bound) / 1000
    bound = f">= {rounded_down:.3f}" if row.lower else f"<= {round_up(row.bound)}"
    kind = ("guarantee" if row.guarantee else "measured") + (" *" if row.vacuous else "")
    return row.name, row.quantity, bound, f"{row.truth:.3f}", kind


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
    train_sources, test_sources = _sources(train, offered, groups)
    unseen = np.flatnonzero(~np.isin(test_sources, train_sources))
    if (n_test_sources := len(np.unique(test_sources[unseen]))) < 2:
        raise ValueError(
            "test must hold rows that the model has not seen, from at least 2 sources, but nearly "
            "all share one with a training row or with each other. If the rows are independent, "
            "pass groups=(range(m), range(m, m + n)) for m training and n test rows"
        )
    held = offered.take(unseen)
    paired = held.take(random.permutation(len(unseen))[:PAIRED_ROWS])

    inputs, weight_norm = with_bias_as_feature(scorer, train.features)
    max_norm = float(np.linalg.norm(inputs, axis=1).max())
    complexities = [theorem_5(inputs, weight_norm, max_norm, random)]
    if len(scorer.layers) > 1:
        first_layer = complexities[0].bound
        complexities.append(theorem_6(scorer, inputs, weight_norm, max_norm, first_layer, random))
    rows = (
        *floors(scorer, paired, beta),
        high_loss(scorer, train, paired, beta=beta, epsilon=epsilon),
        *complexities,
        error_from_complexity(scorer, train, held, complexities[-1].bound, beta=beta, delta=delta),
        held_out(held, test_sources[unseen], delta, random),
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
        n_test_sources=n_test_sources,
        beta=beta,
        epsilon=epsilon,
        delta=delta,
        n_rows=len(train.labels),
        n_total=len(train.labels),
        normalize=isinstance(model, Head) and model.normalize,
        cautions=tuple(_cautions(train_sources, left_out=len(test_sources) - len(unseen))),
    )


def _read(model: Any, scorer: Scorer, which: str, pair: Any, beta: float) -> Scored:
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
    return Scored(features, codes, answers, ramp_loss(margins(scores, codes), beta))


def _as_pair(name: str, pair: Any) -> tuple[Any, Any]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"{name} must be a pair, got {brief(pair)}")
    return pair[0], pair[1]


def _sources(train: Scored, test: Scored, groups: Any) -> tuple[Array, Array]:
    """The source of each training row and of each test row, in one numbering."""
    m, labels = len(train.labels), np.r_[train.labels, test.labels]
    if groups is None:
        sources = find_sources(np.concatenate([train.features, test.features]), labels)
    else:
        parts = [np.asarray(part, object) for part in _as_pair("groups", groups)]
        if (lengths := [len(part) for part in parts]) != [m, len(test.labels)]:
            raise ValueError(f"groups must have lengths {[m, len(test.labels)]}, got {lengths}")
        sources = read_groups(np.concatenate(parts))
    return sources[:m], sources[m:]


def _cautions(train_sources: Array, *, left_out: int) -> Iterator[str]:
    if left_out:
        yield (
            f"the table leaves out {counted(left_out, 'test row')} that share a source with a "
            "training row, so it is about rows from new sources."
        )
    if (count := len(np.unique(train_sources))) < len(train_sources):
        yield (
            f"the training rows have only {counted(count, 'source')}. The measured bounds take "
            "every row to be independent, so they may be too small."
        )
