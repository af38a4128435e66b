"""Train a network whose output is scaled, which moves it between feature learning and laziness."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from featbounds._core import arguments
from featbounds._core.types import Array
from featbounds.lab.training import Network, cross_entropy

__all__ = ["Fitted", "fit_scaled"]


class Fitted(NamedTuple):
    """A network before and after `fit_scaled`, and the number of steps in between."""

    start: Network
    end: Network
    steps: int

    @property
    def movement(self) -> float:
        """How far the first layer's weights moved, as a share of their starting norm."""
        before, after = self.start.weights[0], self.end.weights[0]
        return float(np.linalg.norm(after - before) / np.linalg.norm(before))

    def error(self, inputs: Array, labels: Array) -> float:
        """The error of the trained model, whose scores are the change in the network's."""
        return float(np.mean((self.end(inputs) - self.start(inputs)).argmax(axis=1) != labels))


def fit_scaled(
    start: Network,
    inputs: Array,
    labels: Array,
    *,
    scale: float,
    rate: float = 0.05,
    loss: float = 0.01,
    most_steps: int = 5_000,
) -> Fitted:
    """Train the scores κ·(h(x) - h₀(x)) until they fit, where κ is `scale` and h₀ is `start`.

    The optimizer is full-batch gradient descent with momentum 0.95 and step size `rate`/κ², so
    the first steps change the scores by the same amount at every κ.

    Args:
        start: The untrained network. It is left as it is.
        inputs: Shape (m, k).
        labels: Class numbers, of shape (m,).
        scale: The factor κ on the output.
        rate: The step size at κ = 1.
        loss: Stop once the mean cross-entropy is below this and every row is classified rightly.
        most_steps: Raise a RuntimeError if that takes more steps than this.
    """
    scale, rate = arguments.positive("scale", scale), arguments.positive("rate", rate)
    network, offset = deepcopy(start), start(inputs)
    velocities = [np.zeros_like(matrix) for matrix in network.weights]

    def scaled_loss(outputs: Array, labels: Array) -> tuple[float, Array]:
        value, gradient = cross_entropy(scale * (outputs - offset), labels)
        return value, scale * gradient

    for step in range(most_steps + 1):
        value, gradients = network.gradients(inputs, labels, scaled_loss)
        if value < loss and (fitted := Fitted(start, network, step)).error(inputs, labels) == 0:
            return fitted
        for matrix, velocity, gradient in zip(network.weights, velocities, gradients, strict=True):
            velocity[:] = 0.95 * velocity - rate / scale**2 * gradient
            matrix += velocity
    raise RuntimeError(f"no fit after {most_steps} steps at scale {scale}: try another rate")
