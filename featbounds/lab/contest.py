"""The bookkeeping of a contest between scores that rank encoders."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from featbounds._core.types import Array
from featbounds.datasets import Embedded
from featbounds.lab.rankings import Estimate, class_jackknife, regret, weighted_tau

__all__ = [
    "BY_RECORD",
    "MILLIONS_OF_WEIGHTS",
    "Split",
    "Standing",
    "mean_over_tasks",
    "print_table",
    "projection_changes",
    "split",
    "standings",
    "tabulate",
]

BY_RECORD = "fixed, by record"
MILLIONS_OF_WEIGHTS = {  # pretrained weights, so the baselines have none
    "pixels": 0,
    "resnet-50": 24,
    "dinov2-small": 22,
    "vit-base": 86,
    "untrained-resnet": 0,
    "tf-idf": 0,
    "minilm": 23,
    "e5-small": 33,
    "distilbert": 66,
    "distilgpt2": 82,
}

Table = dict[Any, Array]  # each score or accuracy of one task, as an array over the encoders
Tasks = Sequence[Collection[int]]


class Split(NamedTuple):
    """One task under one encoder: scoring rows and labels, then test rows and labels."""

    x: Array
    y: Array
    x_test: Array
    y_test: Array


class Standing(NamedTuple):
    """A score's mean τ, its mean regret, and by how much a reference score's τ is higher."""

    tau: Estimate
    regret: Estimate
    behind: Estimate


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
    measure: Callable[[Split], Mapping[Any, float]],
    data: Embedded,
    classes: Collection[int],
    scoring: Array,
) -> Table:
    """Measure the `split` of each encoder, and gather each named result into one array."""
    rows = [measure(split(x, data.labels, classes, scoring)) for x in data.features.values()]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def mean_over_tasks(values: Sequence[Any], tasks: Tasks) -> Estimate:
    """The mean over tasks of a value or an array, with the interval of `class_jackknife`."""
    table = np.asarray(values)
    return class_jackknife(lambda kept: table[kept].mean(axis=0), tasks)


def standings(
    tables: Sequence[Table], tasks: Tasks, names: Sequence[Any], *, target: str, reference: Any
) -> dict[Any, Standing]:
    """How well each named score ranks the encoders by `target`, on average over the tasks.

    The name `BY_RECORD` needs no entry in the tables. It ranks by the mean of `target` over the
    tasks that share no class with the one at hand, and the jackknife recomputes it too.

    Args:
        tables: One for each task, from `tabulate`.
        tasks: The classes of each task.
        names: The scores to judge.
        target: The accuracy that they should predict.
        reference: One of `names`, with which all are compared.
    """
    truth = np.array([table[target] for table in tables])
    disjoint = np.array([[set(a).isdisjoint(b) for b in tasks] for a in tasks])

    def marks(scores: Sequence[Array], kept: Array) -> Array:
        pairs = zip(scores, truth[kept], strict=True)
        return np.array([(weighted_tau(*pair), regret(*pair)) for pair in pairs])

    every = np.arange(len(tasks))
    fixed = {name: marks([t[name] for t in tables], every) for name in names if name != BY_RECORD}

    def marks_of(name: Any, kept: Array) -> Array:
        if name != BY_RECORD:
            return fixed[name][kept]
        return marks([truth[kept[disjoint[i, kept]]].mean(axis=0) for i in kept], kept)

    def means(kept: Array) -> Array:
        table = np.array([marks_of(name, kept).mean(axis=0) for name in names])
        return np.c_[table, table[names.index(reference), 0] - table[:, 0]]

    values, noises = class_jackknife(means, tasks)
    return {
        name: Standing(*map(Estimate, value, noise))
        for name, value, noise in zip(names, values, noises, strict=True)
    }


def projection_changes() -> dict[str, float]:
    """For each shipped encoder, the most that its projection to 96 columns changed an error."""
    record = json.loads((files("featbounds") / "data/projection.json").read_text(encoding="utf-8"))
    changes: dict[str, float] = {}
    for entries in record.values():
        for encoder, entry in entries.items():
            moved = (abs(entry["stored"][name] - error) for name, error in entry["full"].items())
            changes[encoder] = max(changes.get(encoder, 0), *moved)
    return changes


def print_table(
    title: str, columns: Sequence[str], rows: Mapping[str, Sequence[Any]], digits: int = 2
) -> None:
    """Print numbers in columns. An `Estimate` shows its interval, and None shows a dash.

    Example:
        >>> print_table("score", ["tau", "regret"], {"ours": [Estimate(0.5, 0.25), None]})
        score           tau  regret
          ours  0.50 ± 0.25       -
    """

    def text(value: Any) -> str:
        if isinstance(value, Estimate):
            return " ± ".join(map(text, value))
        return "-" if value is None else f"{round(float(value), 9):z.{digits}f}"

    lines = [[title, *columns], *([f"  {name}", *map(text, row)] for name, row in rows.items())]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *map(str.rjust, cells, widths), sep="  ")
