"""Losses with their gradients, Adam, and a small fully connected network, in plain numpy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise

import numpy as np
from scipy.special import log_softmax

from featbounds._core.types import Array, Seed

__all__ = [
    "BATCH",
    "RATE",
    "Adam",
    "Loss",
    "Network",
    "cross_entropy",
    "epochs",
    "fit_rows",
    "until_fit",
]

RATE, BATCH = 0.01, 250  # the step size and the rows in a step, when we train in the ordinary way

Loss = Callable[[Array, Array], tuple[float, Array]]


def cross_entropy(scores: Array, labels: Array) -> tuple[float, Array]:
    """The mean cross-entropy of (n, K) scores, and its gradient in the scores."""
    log_probabilities = log_softmax(scores, axis=1)
    own = np.arange(len(labels)), labels
    gradient = np.exp(log_probabilities)
    gradient[own] -= 1
    return float(-log_probabilities[own].mean()), gradient / len(labels)


class Adam:
    """Kingma and Ba's optimizer. `step` changes the parameters in place.

    Gradients below `epsilon` are not scaled up. Raise it to let weight decay take an unused weight
    smoothly to zero, where otherwise it would jitter in a way that depends on rounding.
    """

    def __init__(self, parameters: Sequence[Array], rate: float, epsilon: float = 1e-8) -> None:
        self.parameters, self.rate, self.epsilon, self.steps = parameters, rate, epsilon, 0
        self._moments = [(np.zeros_like(p), np.zeros_like(p)) for p in parameters]

    def step(self, gradients: Sequence[Array]) -> None:
        self.steps += 1
        for p, g, (mean, square) in zip(self.parameters, gradients, self._moments, strict=True):
            mean += 0.1 * (g - mean)
            square += 0.001 * (g * g - square)
            scale = np.sqrt(square / (1 - 0.999**self.steps)) + self.epsilon
            p -= self.rate / (1 - 0.9**self.steps) * mean / scale


@dataclass(eq=False)
class Network:
    """x ↦ W_L relu(… relu(W_1 x)), with no biases. Each matrix has shape (outputs, inputs)."""

    weights: list[Array]

    @classmethod
    def random(cls, widths: Sequence[int], rng: Seed, scale: float = 1) -> "Network":
        """Gaussian weights of variance 2·scale²/inputs. `widths` runs from input to output."""
        normal = np.random.default_rng(rng).standard_normal
        return cls([scale * np.sqrt(2 / a) * normal((b, a)) for a, b in pairwise(widths)])

    def layers(self, inputs: Array) -> list[Array]:
        """The inputs, each hidden layer's activations, and the scores."""
        values = [inputs]
        for matrix in self.weights[:-1]:
            values.append(np.maximum(values[-1] @ matrix.T, 0))
        return [*values, values[-1] @ self.weights[-1].T]

    def __call__(self, inputs: Array) -> Array:
        return self.layers(inputs)[-1]

    def error(self, inputs: Array, labels: Array) -> float:
        """The share of rows whose highest score is not their class's."""
        return float(np.mean(self(inputs).argmax(axis=1) != labels))

    def gradients(
        self, inputs: Array, labels: Array, loss: Loss = cross_entropy
    ) -> tuple[float, list[Array]]:
        """The loss, and its gradient in each weight matrix."""
        *below, scores = self.layers(inputs)
        value, signal = loss(scores, labels)
        gradients = []
        for depth in reversed(range(len(self.weights))):
            gradients.append(signal.T @ below[depth])
            if depth:
                signal = signal @ self.weights[depth] * (below[depth] > 0)
        return value, gradients[::-1]


def epochs(
    network: Network,
    inputs: Array,
    labels: Array,
    *,
    rate: float = 0.003,
    batch: int = 128,
    decay: float = 0,
    rng: Seed = 0,
    epsilon: float = 1e-8,
) -> Iterator[int]:
    """Train in place with Adam on cross-entropy + decay·‖W‖²/2, yielding each epoch's number.

    It never ends: the caller stops when it has seen enough.
    """
    random, adam = np.random.default_rng(rng), Adam(network.weights, rate, epsilon)
    for epoch in count(1):
        for rows in np.array_split(random.permutation(len(labels)), -(-len(labels) // batch)):
            _, gradients = network.gradients(inputs[rows], labels[rows])
            adam.step([g + decay * w for g, w in zip(gradients, network.weights, strict=True)])
        yield epoch


def until_fit(
    network: Network, inputs: Array, labels: Array, *, rng: Seed = 0, most: int = 1000
) -> Iterator[float]:
    """Train in place, yielding the training error after each epoch, until it is zero.

    This is `epochs` with `RATE` and `BATCH`. It gives up after `most` epochs.
    """
    for _ in islice(epochs(network, inputs, labels, rate=RATE, batch=BATCH, rng=rng), most):
        error = network.error(inputs, labels)
        yield error
        if error == 0:
            return


def fit_rows(network: Network, adam: Adam, inputs: Array, labels: Array, most: int = 200) -> None:
    """Take steps on all these rows at once until none is wrong, and `most` steps at the most.

    `adam` holds the network's weights, and keeps its momentum from one call to the next.
    """
    for _ in range(most):
        mistakes, gradients = network.gradients(inputs, labels, _mistakes)
        if mistakes == 0:
            return
        adam.step(gradients)


def _mistakes(scores: Array, labels: Array) -> tuple[float, Array]:
    """The number of wrong answers, with the gradient of the cross-entropy."""
    return float(np.sum(scores.argmax(axis=1) != labels)), cross_entropy(scores, labels)[1]
