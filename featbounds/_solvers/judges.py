"""Two judges of a row's label, a logistic head and a vote, that have not seen its source."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from featbounds._core.inputs import convert
from featbounds._core.pairs import slices
from featbounds._core.progress import progress
from featbounds._core.sample import Sample
from featbounds._core.splits import topped_up
from featbounds._core.types import Array
from featbounds._solvers.logistic import Frame
from featbounds._solvers.trainer import PILOT_ROWS, Effort, Fit, Trainer

_FOLDS = 5
_EFFORT = Effort(steps=20, tolerance=1e-3)
_VOTERS = 10_000  # more would make the time grow faster than the rows
_NEIGHBOURS = 20
_AGREEING = 0.75  # with this share of its neighbours behind it, a label is not doubted
_BLOCK_ROWS = 128
_TINY = 1e-300  # keeps a ratio of two supports defined

_MOSTLY_LED = 2 / 3  # a class that leads on fewer of its own rows just overlaps another
_FLOW_BOOST = 9  # so a row is suspect where the flow accounts for a third of its label


class _Verdicts(NamedTuple):
    """What the judges say of each row."""

    own: Array  # the support for its label
    best: Array  # the support for the best other label
    rival: Array  # that other label
    total: Array  # the support for all labels
    backed: Array  # whether its neighbours back its label, or the judges never saw that label
    leader: Array  # the likeliest label, whatever the row's own is
    lead: Array  # the chance of that label


class Judgement(NamedTuple):
    """For each row: its score, and the best other label with its share of the support."""

    scores: Array
    votes: Array
    rivals: Array


def judge(sample: Sample, rows: Array) -> Judgement:
    """Judge these rows of the input, a fold of the sources at a time."""
    labels, teachers = sample.given.labels, topped_up(sample)
    pilot = teachers[:PILOT_ROWS]
    trainer = Trainer.prepare(convert(sample.given.table, pilot, sample.normalize), labels[pilot])
    folds = _folds(sample, trainer.frame, np.union1d(rows, teachers))
    found, penalty = [], None
    for fold in range(_FOLDS):
        seen, judged = teachers[folds[teachers] != fold], rows[folds[rows] == fold]
        units = _units(sample, trainer.frame, seen)
        if penalty is None:
            fit = trainer.tune(units, labels[seen], _EFFORT)
            penalty = fit.penalty
        else:
            fit = trainer.fit(units, labels[seen], penalty, _EFFORT)
        bench = _Bench.seat(fit, units, labels[seen])
        for block in progress(slices(len(judged), _BLOCK_ROWS), f"checking labels, {fold + 1}"):
            at = judged[block]
            found.append(bench.verdicts(_units(sample, trainer.frame, at), labels[at]))
    places = np.argsort(np.argsort(folds[rows], kind="stable"))  # undoes the order by fold
    verdicts = _Verdicts(*(np.concatenate(parts)[places] for parts in zip(*found, strict=True)))
    return _judgement(verdicts, labels[rows], len(sample.classes))


def _units(sample: Sample, frame: Frame, rows: Array) -> Array:
    return frame(convert(sample.given.table, rows, sample.normalize))


def _folds(sample: Sample, frame: Frame, needed: Array) -> Array:
    """A fold for each input row. Among the `needed` rows, a source lies in one fold."""
    order = sample.stream().permutation(sample.n_sources)
    labels = sample.labels[sample.delegates[order]]
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    by_class = order[np.argsort(first[codes], kind="stable")]  # the classes' names play no part
    dealt = (np.argsort(by_class) % _FOLDS)[sample.sources]  # so each fold has its share of a class
    if (groups := sample.given.groups) is not None:
        of_group = np.arange(groups.max() + 1) % _FOLDS
        of_group[groups[sample.rows]] = dealt
        return of_group[groups]
    folds = np.arange(sample.n_total) % _FOLDS
    folds[sample.rows] = dealt
    outside = np.setdiff1d(needed, sample.rows)
    if sample.shared and len(outside):  # the search saw no such row, so it follows its nearest
        sampled = frame(sample.features).astype(np.float32)
        for block in progress(slices(len(outside), _BLOCK_ROWS), "finding sources"):
            nearness = _units(sample, frame, outside[block]).astype(np.float32) @ sampled.T
            folds[outside[block]] = dealt[nearness.argmax(axis=1)]
    return folds


@dataclass(frozen=True, eq=False)
class _Bench:
    """The two judges of one fold. Classes are numbered as in `fit.classes`."""

    fit: Fit
    shares: Array  # of each class, among the rows that they learned from
    voters: Array
    ballots: Array  # each voter's class

    @classmethod
    def seat(cls, fit: Fit, units: Array, labels: Array) -> "_Bench":
        codes = np.searchsorted(fit.classes, labels)
        voting = np.argsort(_turns(codes), kind="stable")[:_VOTERS]
        return cls(
            fit=fit,
            shares=np.bincount(codes) / len(codes),
            voters=units[voting].astype(np.float32),
            ballots=codes[voting],
        )

    def verdicts(self, units: Array, labels: Array) -> _Verdicts:
        """Each judge gives a label its chance over its share. Support is the geometric mean."""
        counts = self._neighbours_by_class(units)
        neighbours = counts.sum(axis=1, keepdims=True)
        vote = (counts + 0.5) / (neighbours * self.shares + 0.5)
        head = softmax(units @ self.fit.weights.T, axis=1) / self.shares
        support = np.sqrt(head * vote) + _TINY
        chances = support * self.shares
        own = self.fit.classes == labels[:, None]
        # A rarer label must also overcome its rarity.
        support *= np.minimum(1, self.shares / np.maximum(own @ self.shares, _TINY)[:, None])
        others = np.where(own, 0, support)
        best, unseen = others.max(axis=1), ~own.any(axis=1)
        return _Verdicts(
            own=np.where(unseen, best, np.sum(support * own, axis=1)),  # an unseen label ties
            best=best,
            rival=self.fit.classes[others.argmax(axis=1)],
            total=support.sum(axis=1),
            backed=unseen | np.any(own & (counts >= _AGREEING * neighbours), axis=1),
            leader=self.fit.classes[chances.argmax(axis=1)],
            lead=chances.max(axis=1) / chances.sum(axis=1),
        )

    def _neighbours_by_class(self, units: Array) -> Array:
        """Each class's count among each row's nearest voters. Tied voters all count."""
        n_voters, n_classes = len(self.voters), len(self.shares)
        k = min(_NEIGHBOURS, -(-n_voters // 4))
        nearness = units.astype(np.float32) @ self.voters.T
        near = np.flatnonzero(nearness >= np.partition(nearness, -k, axis=1)[:, [-k]])
        row, voter = np.divmod(near, n_voters)
        cells = row * n_classes + self.ballots[voter]
        return np.bincount(cells, minlength=len(units) * n_classes).reshape(-1, n_classes)


def _turns(codes: Array) -> Array:
    """How far through its class each row comes, from 0 to 1. Any first part is then a fair one."""
    sizes, by_class = np.bincount(codes), np.argsort(codes, kind="stable")
    return (np.argsort(by_class) - (np.cumsum(sizes) - sizes)[codes]) / sizes[codes]


def _judgement(verdicts: _Verdicts, labels: Array, n_classes: int) -> Judgement:
    flows = _one_way_flows(verdicts, labels, n_classes)
    best = verdicts.best * np.maximum(1, _FLOW_BOOST * flows[verdicts.rival, labels])
    scores = best / (best + verdicts.own)
    return Judgement(
        scores=np.where(verdicts.backed, np.minimum(scores, 0.5), scores),
        votes=best / (verdicts.total - verdicts.best + best),
        rivals=verdicts.rival,
    )


def _one_way_flows(verdicts: _Verdicts, labels: Array, n_classes: int) -> Array:
    """Entry (a, b): how many rows of class a bear the label b, for each that bears a.

    It is counted on the quarter of the rows led by a where a is surest, since overlap puts few
    other labels there. Two standard errors and the flow from b to a are taken off.
    """
    flows, leaders = np.zeros((n_classes, n_classes)), verdicts.leader
    for a in np.unique(labels):
        if np.mean(leaders[labels == a] == a) < _MOSTLY_LED:
            continue
        led = np.flatnonzero(leaders == a)
        surest = led[verdicts.lead[led] >= np.quantile(verdicts.lead[led], 0.75)]
        counts = np.bincount(labels[surest], minlength=n_classes)
        flows[a] = np.clip((counts - 2 * np.sqrt(counts)) / max(counts[a], 1), 0, 1)
    return np.maximum(flows - flows.T, 0)
