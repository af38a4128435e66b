"""Which rows a head may learn from, once some sources are held out to test it."""

import math

import numpy as np

from featbounds._core import arguments
from featbounds._core.inputs import convert
from featbounds._core.sample import Sample
from featbounds._core.sources import find_sources
from featbounds._core.types import Array

_ENOUGH_EXAMPLES = 50  # of a class, for a head to learn it
_MOST_ADDED = 0.01  # of the training rows for one class, so that it does not seem common


def training_rows(sample: Sample, held: Array, order: Array) -> Array:
    """The input positions, in random order, of rows that share no source with the rows `held`.

    `order` lists the sources that are not held out. With groups, the choice depends on nothing
    that a held-out group holds, not even its size. So, given the head, one random row of each
    held-out group is an independent draw of a row from a new group.
    """
    groups, random = sample.given.groups, arguments.generator(sample.stream())
    if groups is not None:
        free = random.permutation(np.flatnonzero(~np.isin(groups, groups[sample.rows[held]])))
        room = len(free) if sample.max_rows is None else sample.max_rows - len(held)
        return np.r_[free[:room], _top_up(sample, free[:room], spare=free[room:])]
    others = np.setdiff1d(np.flatnonzero(np.isin(sample.sources, order)), sample.delegates)
    seen = sample.rows[np.r_[sample.delegates[order], random.permutation(others)]]
    added = _top_up(sample, seen, spare=random.permutation(_unsampled(sample)))
    return np.r_[seen, _unrelated(sample, added, sample.rows[held])]


def topped_up(sample: Sample) -> Array:
    """The input positions of the sample's rows in random order, then more of any rare class."""
    random = sample.stream()
    rows = random.permutation(sample.rows)
    return np.r_[rows, _top_up(sample, rows, spare=random.permutation(_unsampled(sample)))]


def _unsampled(sample: Sample) -> Array:
    return np.delete(np.arange(sample.n_total), sample.rows)


def _top_up(sample: Sample, seen: Array, spare: Array) -> Array:
    """Spare rows of the classes that `max_rows` has left with too few rows to learn from."""
    labels = sample.given.labels
    sizes = np.bincount(labels[seen], minlength=len(sample.classes))
    half_a_share = len(seen) / (2 * len(sizes))
    enough = math.ceil(min(_ENOUGH_EXAMPLES, _MOST_ADDED * len(seen), half_a_share))
    added = [spare[labels[spare] == c][: enough - sizes[c]] for c in np.flatnonzero(sizes < enough)]
    return np.concatenate([spare[:0], *added])


def _unrelated(sample: Sample, added: Array, held: Array) -> Array:
    """The added rows, which no search has seen yet, less those of a held-out row's source."""
    labels = sample.given.labels
    held = held[np.isin(labels[held], labels[added])]
    if not len(held):
        return added
    rows = np.union1d(added, held)
    sources = find_sources(convert(sample.given.table, rows, sample.normalize), labels[rows])
    return rows[~np.isin(sources, sources[np.isin(rows, held)])]
