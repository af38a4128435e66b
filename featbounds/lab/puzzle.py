"""The images and the untrained network of the puzzle, which two chapters share."""

from typing import NamedTuple

import numpy as np

from featbounds import datasets
from featbounds._core.inputs import unit_rows
from featbounds._core.types import Array
from featbounds.datasets import Labelled
from featbounds.lab.training import Network

__all__ = ["LENGTH", "WIDTHS", "Puzzle", "load", "prepare"]

WIDTHS = (196, 256, 10)  # pixels, hidden units and classes
LENGTH = 4  # of each input: about that of an image less its mean


class Puzzle(NamedTuple):
    """Fashion-MNIST, prepared and divided.

    Attributes:
        sample: The first m training images, with their true labels.
        noise: The same images, with labels drawn at random.
        others: The rest of the training images, with their true labels.
        test: The test images, with their true labels.
        test_noise: The test images, with labels drawn at random.
        seed: What `start` draws its weights from.
    """

    sample: Labelled
    noise: Labelled
    others: Labelled
    test: Labelled
    test_noise: Labelled
    seed: int

    def start(self) -> Network:
        """The untrained network: a new copy of the same weights at each call."""
        return Network.random(WIDTHS, rng=self.seed)


def prepare(images: Array) -> Array:
    """Each image less its own mean, at `LENGTH`. No row depends on another.

    Example:
        >>> prepare(np.array([[0, 0, 1, 1], [1, 1, 1, 1]])).tolist()
        [[-2.0, -2.0, 2.0, 2.0], [0.0, 0.0, 0.0, 0.0]]
    """
    return LENGTH * unit_rows(images - images.mean(axis=1, keepdims=True))


def load(m: int, seed: int) -> Puzzle:
    """The puzzle with m training images. The seed gives the random labels and the weights."""
    images, labels = datasets.fashion_mnist("train")
    test_images, test_labels = datasets.fashion_mnist("test")
    inputs, test_inputs = prepare(images), prepare(test_images)
    (random,) = np.random.default_rng(seed).spawn(1)  # independent of the weights
    return Puzzle(
        sample=Labelled(inputs[:m], labels[:m]),
        noise=Labelled(inputs[:m], random.integers(WIDTHS[-1], size=m)),
        others=Labelled(inputs[m:], labels[m:]),
        test=Labelled(test_inputs, test_labels),
        test_noise=Labelled(test_inputs, random.integers(WIDTHS[-1], size=len(test_labels))),
        seed=seed,
    )
