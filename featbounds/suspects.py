"""Rows whose labels deserve a second look."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from featbounds._core.inputs import convert
from featbounds._core.pairs import Pairs, slices
from featbounds._core.progress import progress
from featbounds._core.results import Result, Table, as_text, counted
from featbounds._core.sample import Sample, read_sample
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.logistic import Trainer

__all__ = ["Conflict", "LabelCheck", "Suspect", "check_labels"]

_FOLDS, _VOTERS, _NEIGHBOURS = 5, 10_000, 20
_SUSPECT = 0.75


class Suspect(NamedTuple):
    """A row for which other rows suggest another label. `vote` is that label's share."""

    row: int
    label: Any
    suggested: Any
    vote: float


class Conflict(NamedTuple):
    """Two close rows with different labels."""

    rows: tuple[int, int]
    labels: tuple[Any, Any]
    distance: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LabelCheck(Result):
    """What `check_labels` returns. `n_rows` counts the rows that the judges learned from.

    Attributes:
        scores: For each input row, the best other label's support over the sum of that and its
            own label's: 1/2 is a tie. It is not a probability. In a report, NaN outside the sample.
        suspects: The rows that score above 3/4, highest score first.
    """

    scores: Array
    suspects: tuple[Suspect, ...]

    def __str__(self) -> str:
        return as_text([self._table(f"Labels, judged by {self._rows_used()}:"), *self._cautions()])

    def _table(self, title: str) -> str | Table:
        scored = counted(np.count_nonzero(self.scores >= 0), "row")
        title += f" {counted(len(self.suspects), 'suspect')} among {scored}"
        rows = [
            (str(s.row), str(s.label), str(s.suggested), f"{self.scores[s.row]:.4f}")
            for s in self.suspects[:5]
        ]
        header = ("row", "label", "suggested", "score")
        return Table(f"{title}, highest score first", rows, "><<>", header) if rows else f"{title}."


def check_labels(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    normalize: bool = False,
    max_rows: int | None = 50_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> LabelCheck:
    """Score the label of every row, in time linear in the rows.

    Two judges, trained without the row or its group, give support to each label: a logistic head
    and a vote among 20 neighbours. No label gains support from being common, so a row is not
    suspect for its class being rare. `max_rows` and `groups` limit only what the judges learn from.

    Args:
        features: Shape (n, f). A memory map is read in pieces, and never converted whole.
        labels: Shape (n,), any class names.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source, so one random row of each is used.
        rng: A seed or Generator for every random choice.

    Example:
        >>> labels = ["cat"] * 30 + ["dog"] * 30
        >>> labels[7] = "dog"
        >>> check_labels([*range(30), *range(100, 130)], labels).suspects[0][:3]
        (7, 'dog', 'cat')
    """
    sample = read_sample(features, labels, normalize, max_rows, groups, rng)
    return check_sample(sample, np.arange(sample.n_total))


def check_sample(sample: Sample, rows: Array) -> LabelCheck:
    """`check_labels` for these rows of the input, with the sample as the judges' teacher."""
    labels, order = sample.given.labels, sample.stream().permutation(sample.n_rows)
    trainer = Trainer(sample.features, sample.labels, order)
    groups = np.arange(sample.n_total) if sample.given.groups is None else sample.given.groups
    # Deal each class out over the folds. A row shares its group's fold.
    folds, dealt = np.arange(sample.n_total), order[np.argsort(sample.labels[order], kind="stable")]
    folds[groups[sample.rows[dealt]]] = np.arange(sample.n_rows)
    folds = folds[groups] % _FOLDS
    (scores, votes), rivals = np.full((2, sample.n_total), np.nan), np.zeros(sample.n_total, int)
    for fold in range(_FOLDS):
        seen, judged = order[folds[sample.rows[order]] != fold], rows[folds[rows] == fold]
        known, weights = trainer.fit(seen, 20, 1e-3)
        taught = np.searchsorted(known, sample.labels[seen])
        shares, voters = np.bincount(taught) / len(seen), trainer.units[seen[:_VOTERS]].astype("f4")
        for block in progress(slices(len(judged), 128), f"checking labels, part {fold + 1}"):
            at = judged[block]
            units = trainer.frame(convert(sample.given.table, at, sample.normalize))
            head = softmax(units @ weights.T, axis=1) / shares
            support = np.sqrt(head * _vote(units, voters, taught, shares)) + 1e-300
            own = known == labels[at, None]
            # A rarer label must also overcome its rarity. An unseen label cannot be judged.
            support *= np.minimum(1, shares / np.maximum(own @ shares, 1e-300)[:, None])
            others = np.where(own, 0, support)
            best, mine = others.max(axis=1), np.sum(support * own, axis=1)
            scores[at] = np.where(own.any(axis=1), best / (best + mine), 0.5)
            votes[at], rivals[at] = best / support.sum(axis=1), known[others.argmax(axis=1)]
    worst = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > _SUSPECT)].tolist()
    name = sample.classes
    found = (Suspect(i, name[labels[i]], name[rivals[i]], float(votes[i])) for i in worst)
    return LabelCheck(scores=scores, suspects=tuple(found), **sample.origin(errors=True))


def _vote(units: Array, voters: Array, labels: Array, shares: Array) -> Array:
    """Each class's count among a row's nearest voters, over its count by chance. Ties all vote."""
    nearness, k = units.astype("f4") @ voters.T, min(_NEIGHBOURS, -(-len(voters) // 4))
    near = np.flatnonzero(nearness >= np.partition(nearness, -k, axis=1)[:, [-k]])
    cells = near // len(voters) * len(shares) + labels[near % len(voters)]
    counts = np.bincount(cells, minlength=len(units) * len(shares)).reshape(len(units), -1)
    return (counts + 0.5) / (counts.sum(axis=1, keepdims=True) * shares + 0.5)


def find_conflicts(sample: Sample, rivals: Array, radius: float, most: int) -> tuple[Conflict, ...]:
    """The closest pairs within `radius` of a row and its nearest row of another label."""
    labels, name = sample.labels, sample.classes
    ends, distances = Pairs(sample.features).rivals(labels, rivals)
    closest = np.argsort(distances, kind="stable")[: min(most, np.sum(distances <= radius))]
    return tuple(
        Conflict((int(sample.rows[i]), int(sample.rows[j])), (name[labels[i]], name[labels[j]]), d)
        for (i, j), d in zip(ends[closest], distances[closest].tolist(), strict=True)
    )
