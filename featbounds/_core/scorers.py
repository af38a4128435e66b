"""A fitted classifier as the theorems see it: features, then layers of weights and biases."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from featbounds._core.inputs import read_features, read_table
from featbounds._core.types import Array

READABLE = (
    "model must be a Head, or a fitted scikit-learn linear classifier (such as LogisticRegression, "
    "LinearSVC or RidgeClassifier) or MLPClassifier, alone or as the last step of a Pipeline"
)
_MOST_DENSE_CELLS = 25_000_000  # 200 MB, of which the table makes a few copies


class Activation(NamedTuple):
    """What Theorem 6 needs to know of σ."""

    apply: Callable[[Array], Array]
    slope: float  # its Lipschitz constant
    at_zero: float
    odd: bool  # whether σ - σ(0) is


ACTIVATIONS = {
    "identity": Activation(lambda values: values, slope=1, at_zero=0, odd=True),
    "relu": Activation(lambda values: np.maximum(values, 0), slope=1, at_zero=0, odd=False),
    "tanh": Activation(np.tanh, slope=1, at_zero=0, odd=True),
    "logistic": Activation(special.expit, slope=1 / 4, at_zero=1 / 2, odd=True),
}


class Layer(NamedTuple):
    weights: Array  # (units, inputs)
    biases: Array  # (units,)

    @property
    def budget(self) -> float:
        """The largest ℓ1 norm of a unit's weights."""
        return float(np.abs(self.weights).sum(axis=1).max())

    @property
    def largest_bias(self) -> float:
        return float(np.abs(self.biases).max())


@dataclass(frozen=True, eq=False)
class Scorer:
    """Layers with an activation between them. Two classes have one score, more have one each."""

    layers: tuple[Layer, ...]
    activation: Activation
    classes: tuple[Any, ...]
    read: Callable[[Any], Array]  # from the user's rows to the features that the first layer sees

    @property
    def n_scores(self) -> int:
        return len(self.layers[-1].weights)

    @property
    def lipschitz(self) -> float:
        """A Lipschitz constant of every score. For one layer it is the least."""
        *hidden, last = self.layers
        stretches = (self.activation.slope * np.linalg.norm(h.weights, ord=2) for h in hidden)
        return float(math.prod(stretches) * np.linalg.norm(last.weights, axis=1).max())

    def scores(self, features: Array) -> Array:
        """Shape (n,) for one score, which favours the second class, and otherwise (n, K)."""
        first, *later = self.layers
        values = features @ first.weights.T + first.biases
        for layer in later:
            values = self.activation.apply(values) @ layer.weights.T + layer.biases
        return values[:, 0] if self.n_scores == 1 else values


def from_head(head: Any) -> Scorer:
    """The scorer of a `Head`. Of two scores, only the difference decides."""
    weights, biases = head.weights, head.biases
    if len(weights) == 2:
        weights, biases = np.diff(weights, axis=0), np.diff(biases)
    return Scorer(
        layers=(Layer(weights, biases),),
        activation=ACTIVATIONS["identity"],
        classes=head.classes,
        read=lambda rows: read_features(rows, head.normalize, weights.shape[1], head.columns),
    )


def from_sklearn(model: Any) -> Scorer:
    """The scorer of a scikit-learn classifier. A pipeline's earlier steps make its features."""
    steps, last = [], _winner(model)
    while hasattr(last, "steps"):
        *earlier, last = (step for _, step in last.steps)
        steps += [step for step in earlier if step not in (None, "passthrough")]
        last = _winner(last)
    if not hasattr(last, "classes_") or not (hasattr(last, "coefs_") or hasattr(last, "coef_")):
        raise ValueError(
            f"{READABLE}; this {type(last).__name__} is another kind, or is not fitted"
        )

    def read(rows: Any) -> Array:
        for step in steps:
            rows = step.transform(rows)
        table, _ = read_table(_dense(rows) if sparse.issparse(rows) else rows)
        return read_features(table, normalize=False, width=table.shape[1], columns=None)

    if hasattr(last, "coefs_"):
        pairs = zip(last.coefs_, last.intercepts_, strict=True)
        layers = tuple(_layer(weights.T, biases) for weights, biases in pairs)
    else:
        layers = (_layer(last.coef_, last.intercept_),)
    activation = ACTIVATIONS[last.activation if len(layers) > 1 else "identity"]
    return Scorer(layers=layers, activation=activation, classes=tuple(last.classes_), read=read)


def _winner(model: Any) -> Any:
    """The model that a search, such as `GridSearchCV`, has chosen. Any other model is itself."""
    return getattr(model, "best_estimator_", model)


def _dense(features: Any) -> Array:
    """A one-hot encoder or a vectorizer makes sparse features, which the user never holds."""
    if math.prod(features.shape) > _MOST_DENSE_CELLS:
        raise ValueError(
            f"the model's features have shape {features.shape}, but the table holds at most "
            f"{_MOST_DENSE_CELLS:,} values. holdout_bound needs only the model's answers"
        )
    return features.toarray()


def _layer(weights: Any, biases: Any) -> Layer:
    matrix = np.atleast_2d(weights.toarray() if sparse.issparse(weights) else weights)
    return Layer(matrix.astype(float), np.broadcast_to(biases, len(matrix)).astype(float))
