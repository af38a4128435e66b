"""Rows whose labels deserve a second look."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from featbounds._core.results import Result, Table, as_text, counted
from featbounds._core.sample import Sample, read_sources
from featbounds._core.types import Array, ArrayLike, Seed
from featbounds._solvers.judges import judge

__all__ = ["LabelCheck", "Suspect", "check_labels"]

_SUSPECT = 0.75  # another label has three times the support
_PRINTED = 5


class Suspect(NamedTuple):
    """A row for which other rows suggest another label. `vote` is that label's share."""

    row: int
    label: Any
    suggested: Any
    vote: float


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
        scored = counted(np.count_nonzero(self.scores >= 0), "row")
        found = counted(len(self.suspects), "suspect")
        title = f"Labels, judged by {self._rows_used()}: {found} among {scored}"
        if not self.suspects:
            return as_text([f"{title}.", *self._cautions()])
        rows = [
            (str(s.row), str(s.label), str(s.suggested), f"{self.scores[s.row]:.4f}")
            for s in self.suspects[:_PRINTED]
        ]
        order = "highest score first" if len(rows) == len(self.suspects) else "the highest five"
        table = Table(f"{title}, {order}", rows, "><<>", ("row", "label", "suggested", "score"))
        return as_text([table, *self._cautions()])


def check_labels(
    features: ArrayLike,
    labels: ArrayLike,
    *,
    normalize: bool = False,
    max_rows: int | None = 50_000,
    groups: ArrayLike | None = None,
    rng: Seed = 0,
) -> LabelCheck:
    """Score the label of every row. :doc:`/chapters/your-embeddings` shows it at work.

    Two judges, trained without the row or its source, give support to each label: a logistic head
    and a vote among 20 neighbours. No label gains support from being common, so a row is not
    suspect for its class being rare. Nor is it suspect if three quarters of its neighbours share
    its label. Where one class has plainly been given another's label, and not the reverse, the
    first class gains support. `max_rows` limits only what the judges learn from.

    Args:
        features: Shape (n, f). A memory map is read in pieces, and never converted whole.
        labels: Shape (n,), any class names.
        normalize: Scale each row to unit length first.
        max_rows: Past this many rows, use a uniform sample. None uses all.
        groups: Shape (n,). Rows with one value share a source. By default, sources are found.
        rng: A seed or Generator for every random choice.

    Returns:
        A `LabelCheck`, with a score for every row and the suspects, worst first.

    Example:
        >>> from featbounds import check_labels
        >>> labels = ["cat"] * 30 + ["dog"] * 30
        >>> labels[7] = "dog"
        >>> check_labels([*range(30), *range(100, 130)], labels).suspects[0][:3]
        (7, 'dog', 'cat')
    """
    sample = read_sources(
        features, labels, normalize=normalize, max_rows=max_rows, groups=groups, rng=rng
    )
    return check_sample(sample, np.arange(sample.n_total))


def check_sample(sample: Sample, rows: Array) -> LabelCheck:
    """`check_labels` for these rows of the input, with the sample as the judges' teacher."""
    judged, votes, rivals = judge(sample, rows)
    scores = np.full(sample.n_total, np.nan)
    scores[rows] = judged
    worst = np.argsort(-judged, kind="stable")[: np.count_nonzero(judged > _SUSPECT)]
    suspects = tuple(
        Suspect(
            row=int(rows[i]),
            label=sample.classes[sample.given.labels[rows[i]]],
            suggested=sample.classes[rivals[i]],
            vote=float(votes[i]),
        )
        for i in worst
    )
    origin = sample.origin(errors=True, distances=False)
    return LabelCheck(scores=scores, suspects=suspects, **origin)
