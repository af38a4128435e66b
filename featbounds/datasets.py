"""The real data that ships with the package. `data/NOTICE.md` holds its licences and credits."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from featbounds._core import arguments
from featbounds._core.types import Array

__all__ = ["FASHION_CLASSES", "TASK_CLASSES", "Embedded", "Labelled", "embeddings", "fashion_mnist"]

FASHION_CLASSES = (
    "T-shirt",
    "trouser",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle boot",
)
TASK_CLASSES = {
    "fashion": FASHION_CLASSES,
    "subjectivity": ("objective", "subjective"),
    "polarity": ("negative", "positive"),
}


class Labelled(NamedTuple):
    """Rows and their class numbers."""

    features: Array
    labels: Array


class Embedded(NamedTuple):
    """The same rows under several encoders, by name, and their class numbers."""

    features: dict[str, Array]
    labels: Array


def fashion_mnist(split: str = "train") -> Labelled:
    """Fashion-MNIST images, flattened, with pixels from 0 to 1.

    Args:
        split: "train" (60,000 rows) or "test" (10,000), at 14×14 pixels and 16 grey levels; or
            "full-size", the first 5,000 test images at their original 28×28.

    Returns:
        The images as `features`, and their class numbers as `labels`.

    Example:
        >>> from featbounds.datasets import FASHION_CLASSES, fashion_mnist
        >>> images, labels = fashion_mnist("test")
        >>> images.shape, FASHION_CLASSES[labels[0]]
        ((10000, 196), 'ankle boot')
    """
    arguments.choice("split", split, ("train", "test", "full-size"))
    if split == "full-size":
        images, labels = _load("fashion_mnist", "full_size", "test_labels").values()
        return Labelled(images / 255, labels[: len(images)].astype(int))
    packed, labels = _load("fashion_mnist", split, f"{split}_labels").values()
    levels = np.stack([packed >> 4, packed & 15], axis=-1).reshape(len(packed), -1)
    return Labelled(levels / 15, labels.astype(int))


def embeddings(task: str = "fashion") -> Embedded:
    """2,000 rows of one task under five encoders, each projected to 96 columns.

    The projection, centring included, was fitted on other rows. Class names are in
    `TASK_CLASSES`.

    Args:
        task: "fashion" (the first 2,000 test images), "subjectivity" or "polarity" (sentences).

    Returns:
        Each encoder's `features`, by name, and the class numbers as `labels`.

    Example:
        >>> from featbounds.datasets import embeddings
        >>> features, labels = embeddings("polarity")
        >>> list(features), features["minilm"].shape
        (['tf-idf', 'minilm', 'e5-small', 'distilbert', 'distilgpt2'], (2000, 96))
    """
    arguments.choice("task", task, TASK_CLASSES)
    arrays = _load(f"embeddings_{task}")
    labels = arrays.pop("labels").astype(int)
    return Embedded({name: np.array(a, float, order="C") for name, a in arrays.items()}, labels)


def _load(name: str, *keys: str) -> dict[str, Array]:
    with (files("featbounds") / "data" / f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return {key: stored[key] for key in keys or stored}
