"""The bookkeeping of a contest between scores that rank encoders."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from featbounds._core.types import Array
from featbounds.datasets import Embedded

__all__ = ["Estimate", "Split", "by_record", "class_jackknife", "split", "tabulate"]

DIGITS = 9  # scores that differ only by rounding error must count as tied

Tasks = Sequence[Collection[int]]  # the classes of each task


class Split(NamedTuple):
    """One task under one encoder: scoring rows and labels, then test rows and labels."""

    x: Array
    y: Array
    x_test: Array
    y_test: Array


class Estimate(NamedTuple):
    """A value, and the half-width of its 95% interval."""

    value: float
    noise: float

    def __str__(self) -> str:
        return " ± ".join(f"{round(number, DIGITS):z.2f}" for number in self)


def split(features: Array, labels: Array, classes: Collection[int], scoring: Array) -> Split:
    """The rows of some classes, relabelled from 0 and divided by the boolean mask `scoring`.

    All rows are shifted and scaled alike, so that the scoring rows have mean 0 and a mean squared
    length of 1.

    Example:
        >>> features, labels = np.array([[1.0], [5], [7], [9]]), np.array([3, 8, 4, 8])
        >>> task = split(features, labels, [3, 8], np.arange(4) < 2)
        >>> task.x.ravel(), task.y, task.x_test.ravel()
        (array([-1.,  1.]), array([0, 1]), array([3.]))
    """
    used = np.isin(labels, list(classes))
    x, y, seen = features[used], np.searchsorted(sorted(classes), labels[used]), scoring[used]
    if len(np.unique(y[seen])) < len(classes) or seen.all():
        raise ValueError("a task needs scoring rows of each class, and at least one test row")
    x = x - x[seen].mean(axis=0)
    x /= np.sqrt(np.mean(np.sum(x[seen] ** 2, axis=1)))
    return Split(x[seen], y[seen], x[~seen], y[~seen])


def tabulate(
    measure: Callable[[Split], Mapping[str, float]], data: Embedded, tasks: Tasks, scoring: Array
) -> dict[str, Array]:
    """Measure every `split`, and gather each named result in an array of tasks by encoders."""
    found = [
        [measure(split(x, data.labels, classes, scoring)) for x in data.features.values()]
        for classes in tasks
    ]
    return {
        name: np.round([[entry[name] for entry in row] for row in found], DIGITS)
        for name in found[0][0]
    }


def by_record(accuracy: Array, tasks: Tasks, kept: Array) -> Array:
    """For each kept task, every encoder's mean accuracy on the kept tasks with no class of its.

    Example:
        >>> accuracy = np.array([[0.9, 0.5], [0.6, 0.8]])
        >>> by_record(accuracy, [(0, 1), (2, 3)], np.arange(2)).tolist()
        [[0.6, 0.8], [0.9, 0.5]]
    """
    disjoint = np.array([[set(tasks[i]).isdisjoint(tasks[j]) for j in kept] for i in kept])
    return np.round(disjoint @ accuracy[kept] / disjoint.sum(axis=1, keepdims=True), DIGITS)


def class_jackknife(statistic: Callable[[Array], float], tasks: Tasks) -> Estimate:
    """A statistic of tasks that share classes, with an interval that allows for the sharing.

    The classes, each with its rows, are the independent units. Each is left out in turn, along
    with every task that uses it. The interval is approximate, and tends to be too wide.

    Args:
        statistic: Takes the positions of the tasks to use.
        tasks: The classes of each task: all subsets of one size.
    """
    classes = sorted(set().union(*tasks))
    left_out = [statistic(np.flatnonzero([c not in task for task in tasks])) for c in classes]
    freedom = len(classes) - 1
    noise = stats.t.ppf(0.975, freedom) * np.sqrt(freedom) * np.std(left_out)
    return Estimate(float(statistic(np.arange(len(tasks)))), float(noise))
