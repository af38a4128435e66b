"""Finds the rows that share a source: copies, near-copies, and runs of adjacent rows.

Each search first probes, in time linear in the rows, for more likeness than independent rows
would show. Only then does it link rows, and it leans towards linking: a needless link loosens a
bound a little, while a missing one lets a head be tested on what it was trained on.

No search finds every dependence. Shuffled rows that are only somewhat alike escape, and so do
near-copies whose columns all take few values.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammainc

from featbounds._core.inputs import unit_rows
from featbounds._core.pairs import Pairs, blocks, first_equal
from featbounds._core.progress import progress
from featbounds._core.scaling import Scaling, pilot_of
from featbounds._core.types import Array

_NO_LINKS = np.empty((0, 2), np.intp)
_PROBES = 200  # rows that are tried first, which gives a share to about ±0.03

_LEAST_COPIED = 0.01  # a smaller share of copied rows moves an error by under 1% of itself
_COPY_ROWS = 2000  # of each class, among which equal pairs are counted
_OVER_CHANCE = 3  # equal pairs must be this many times as common as chance makes them
_RARE_COUNT = 1e-4  # and a Poisson count, whose tail is `gammainc`, this seldom as large

_LEAST_CLUMPED = 0.08  # of the probes; real independent rows stay below this
_FEWEST_CLUMPED = 8  # among few rows, chance alone can reach that share
_FEW_VALUES = 10  # a column with no more values than this is a grid, on which any rows clump
_LEAST_CLASS = 12  # a smaller class has too few gaps to judge one of them by
_MOST_RANKS = 300  # nearest classmates that are ranked, and so the largest clump
_WIDE_GAP = np.log(1.1)  # the next classmate is a tenth farther away
_RARE_GAP = 8  # times the mean gap, which an exponential exceeds with probability e^-8

_ALIKE = 0.05  # two rows are alike if only this share of random pairs are more so
_LEAST_ALIKE = 0.3  # of the adjacent pairs; sorted or slowly drifting real rows stay below this
_LEAST_RUN_ROWS = 40  # with fewer, chance alone can make that share alike
_LEAST_RUNS = 10  # one long recording is cut into this many, so that some can be held out


def find_sources(features: Array, labels: Array) -> Array:
    """Each row's source, numbered from 0 in the order of their first rows.

    A row that holds one value throughout is a placeholder, such as all zeros, and copies nothing.
    """
    n, width = features.shape
    real = np.flatnonzero(np.ptp(features, axis=1) > 0) if width > 1 else np.arange(n)
    if len(real) < 2:
        return np.arange(n)
    originals = first_equal(features)
    distinct = real[originals[real] == real]
    scaling = Scaling.fit(features[pilot_of(real)])
    links = [
        _copies(features, labels, real, originals),
        _near_copies(features, labels, distinct, scaling),
        _runs(features, labels, real, scaling),
    ]
    return _components(n, np.concatenate(links))


def merge_sources(partitions: list[Array]) -> Array:
    """The sources in which two rows are together if any of these partitions has them together."""
    n, links = len(partitions[0]), []
    for sources in partitions:
        first_rows = np.unique(sources, return_index=True)[1]
        links.append(np.column_stack([np.arange(n), first_rows[sources]]))
    return _components(n, np.concatenate(links))


def one_row_each(sources: Array, random: np.random.Generator) -> Array:
    """A uniformly random row of each source, in the order of the sources' numbers."""
    shuffled = random.permutation(len(sources))
    return shuffled[np.unique(sources[shuffled], return_index=True)[1]]


def _components(n: int, links: Array) -> Array:
    """Number the sets of linked rows. If all rows are linked, the links tell nothing apart."""
    graph = coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(n, n))
    count, sources = connected_components(graph, directed=False)
    return sources.astype(np.intp) if count > 1 else np.arange(n)


def _by_class(labels: Array, rows: Array) -> list[Array]:
    """These rows, a class at a time."""
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return np.split(rows, 1 + np.flatnonzero(np.diff(labels[rows])))


def _copies(features: Array, labels: Array, rows: Array, originals: Array) -> Array:
    """Link equal rows, unless the columns take so few values that chance explains them."""
    repeats = np.bincount(originals[rows])
    if repeats[repeats > 1].sum() < _LEAST_COPIED * len(rows):
        return _NO_LINKS
    found, expected = 0, 0.0
    for whole_class in _by_class(labels, rows):
        mates = pilot_of(whole_class, _COPY_ROWS)
        # By chance, two classmates are equal if each column happens to agree on its own.
        chance = np.prod(_agreements(features[mates]))
        counts = np.bincount(originals[mates])
        found += int(counts @ (counts - 1)) // 2
        expected += chance * math.comb(len(mates), 2)
    if found <= _OVER_CHANCE * expected or gammainc(found, expected) > _RARE_COUNT:
        return _NO_LINKS
    return np.column_stack([rows, originals[rows]])


def _agreements(features: Array) -> Array:
    """For each column, the chance that two draws from its values are equal."""
    ordered, places = np.sort(features, axis=0), np.arange(len(features))[:, None]
    is_new = np.diff(ordered, axis=0, prepend=-np.inf) > 0
    equal_before = places - np.maximum.accumulate(places * is_new, axis=0)
    return np.mean(2 * equal_before + 1, axis=0) / len(features)


def _near_copies(features: Array, labels: Array, rows: Array, scaling: Scaling) -> Array:
    """Link classmates that lie in each other's clump: a few near rows, and then a wide gap."""
    pilot = np.sort(features[pilot_of(rows)], axis=0)
    columns = np.flatnonzero(np.count_nonzero(np.diff(pilot, axis=0), axis=0) >= _FEW_VALUES)
    rows = rows[np.bincount(labels[rows])[labels[rows]] >= _LEAST_CLASS]
    if not len(columns) or not len(rows):
        return _NO_LINKS

    def pairs_of(mates: Array) -> Pairs:
        values = features[np.ix_(mates, columns)]
        values /= scaling.spreads[columns]
        return Pairs(values)

    classes, probes, clumped = _by_class(labels, rows), pilot_of(rows, _PROBES), 0
    for mates in classes:
        if (probed := np.isin(mates, probes)).any():
            clumped += _count_clumped(pairs_of(np.r_[mates[probed], mates[~probed]]), probed.sum())
    if clumped < max(_LEAST_CLUMPED * len(probes), _FEWEST_CLUMPED):
        return _NO_LINKS
    return np.concatenate([mates[_mutual_clumps(pairs_of(mates))] for mates in classes])


def _count_clumped(pairs: Pairs, probes: int) -> int:
    """How many of the first rows have a gap that is both wide and rare."""
    rare = (_gaps(pairs, strip)[2] for strip in pairs.strips(probes))
    return sum(int(strip.any(axis=1).sum()) for strip in rare)


def _mutual_clumps(pairs: Pairs) -> Array:
    """The pairs of rows of which each is before the other's widest gap, or its last rare one."""
    n, found = len(pairs), []
    for strip in progress(pairs.strips(), "finding near-copies"):
        nearest, gaps, rare = _gaps(pairs, strip)
        closes = rare | ((gaps > _WIDE_GAP) & (gaps == gaps.max(axis=1, keepdims=True)))
        inside = np.logical_or.accumulate(closes[:, ::-1], axis=1)[:, ::-1]
        row, rank = np.nonzero(inside)
        found.append(np.column_stack([strip.start + row, nearest[row, rank]]))
    links = np.concatenate(found)
    forwards, backwards = links @ [n, 1], links @ [1, n]  # one number for each ordered pair
    return links[np.isin(forwards, backwards)]


def _gaps(pairs: Pairs, strip: slice) -> tuple[Array, Array, Array]:
    """For each row and rank j: the j-th nearest row, ln(d_{j+1}/d_j), and whether that is rare.

    Among independent rows in D dimensions, j·ln(d_{j+1}/d_j) is exponential with mean 1/D at every
    rank. So a gap is judged by the row's other gaps, and rows in few dimensions are not mistaken.
    Only ranks that could end a clump are returned: a large share of a class is a cluster.
    """
    n = len(pairs)
    distances = pairs.distances(strip)
    distances[np.arange(len(distances)), np.arange(n)[strip]] = np.inf
    kept = min(_MOST_RANKS, 3 * n // 4)  # the farthest rows are outliers, with gaps of their own
    nearest = np.argpartition(distances, kept, axis=1)[:, :kept]
    near = np.take_along_axis(distances, nearest, axis=1)
    nearest = np.take_along_axis(nearest, np.argsort(near, axis=1), axis=1)
    gaps = np.diff(np.log(np.sort(near, axis=1) + np.finfo(float).tiny))
    scaled = gaps * np.arange(1, kept)
    mean_of_others = (scaled.sum(axis=1, keepdims=True) - scaled) / (kept - 2)
    rare = (gaps > _WIDE_GAP) & (scaled > _RARE_GAP * mean_of_others)
    largest = min(max(min(n // 3, 30), n // 12), kept - 1)  # 30 rows, or a twelfth of a large class
    return nearest[:, :largest], gaps[:, :largest], rare[:, :largest]


def _runs(features: Array, labels: Array, rows: Array, scaling: Scaling) -> Array:
    """Link adjacent rows, if they are far more alike than after a shuffle within each class.

    That shuffle changes nothing in the law of independent rows, even if they are sorted by label.
    """
    n, own = len(rows), labels[rows]
    columns = _unsorted_columns(features, labels, pilot_of(rows))
    if n < _LEAST_RUN_ROWS or not len(columns):
        return _NO_LINKS
    likeness = _likeness(features, labels, rows, columns, scaling)
    shuffled, draws = np.empty(n, np.intp), np.random.default_rng(0).random(n)
    shuffled[np.argsort(own, kind="stable")] = rows[np.lexsort([draws, own])]
    probes = pilot_of(np.arange(n - 1), _PROBES)
    alike = np.quantile(likeness(shuffled[probes], shuffled[probes + 1]), 1 - _ALIKE)
    if np.mean(likeness(rows[probes], rows[probes + 1]) > alike) < _LEAST_ALIKE:
        return _NO_LINKS
    adjacent, skipping = likeness(rows[:-1], rows[1:]), likeness(rows[:-2], rows[2:])
    by_chance = np.sort(likeness(shuffled[:-1], shuffled[1:]))
    # The level that best tells adjacent pairs from shuffled ones, as in Kolmogorov's statistic.
    lead = np.arange(n - 1) - np.searchsorted(np.sort(adjacent), by_chance, side="right")
    level = by_chance[lead.argmax()]
    # A row stays with the next if any pair that spans the two is alike, so one odd row cuts no run.
    ties = np.max([adjacent, np.r_[-1, skipping], np.r_[skipping, -1]], axis=0)
    joined = ties > level
    joined[np.argsort(ties, kind="stable")[: _LEAST_RUNS - 1]] = False
    return np.column_stack([rows[:-1], rows[1:]])[joined]


def _likeness(
    features: Array, labels: Array, rows: Array, columns: Array, scaling: Scaling
) -> Callable[[Array, Array], Array]:
    """A function that gives the cosine of pairs of rows, each seen from the centre of its class."""
    centres = np.zeros((labels.max() + 1, features.shape[1]))
    for mates in _by_class(labels, rows):
        centres[labels[mates[0]]] = np.median(features[pilot_of(mates)], axis=0)

    def directions(some: Array) -> Array:
        offsets = (features[some] - centres[labels[some]]) / scaling.spreads
        return unit_rows(offsets[:, columns])

    def likeness(first: Array, second: Array) -> Array:
        cosines = np.empty(len(first))
        for block in blocks(len(first), len(columns)):
            cosines[block] = np.vecdot(directions(first[block]), directions(second[block]))
        return cosines

    return likeness


def _unsorted_columns(features: Array, labels: Array, rows: Array) -> Array:
    """The columns but those that only rise, or only fall, in each class: sorting is no source."""
    rows = rows[np.argsort(labels[rows], kind="stable")]
    steps = np.diff(features[rows], axis=0)[np.diff(labels[rows]) == 0]
    return np.flatnonzero((steps > 0).any(axis=0) & (steps < 0).any(axis=0))
